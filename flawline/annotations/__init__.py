"""Images, classes, labels, review, import and export, and frozen versions."""
