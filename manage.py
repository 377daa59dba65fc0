#!/usr/bin/env python
"""Django's own commands, on the data folder that FLAWLINE_HOME names."""

import os

from django.core.management import execute_from_command_line

if __name__ == "__main__":
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "flawline.platform.settings")
    execute_from_command_line()
