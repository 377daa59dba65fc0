"""What all endpoints share: authentication, permissions, JSON, errors and pages."""
