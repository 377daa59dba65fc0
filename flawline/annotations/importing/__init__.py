"""Taking a folder, zip or upload into a project."""
