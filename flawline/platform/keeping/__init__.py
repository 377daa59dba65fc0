"""Keeping data: upgrades, backups, restoring and verifying."""
