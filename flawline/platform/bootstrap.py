"""Bringing up Django and the database in a process of ours."""

import os
from functools import cache

import django

from flawline.platform.keeping.schema import upgrade


def start_django() -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "flawline.platform.settings"
    django.setup()


@cache
def open_data_folder() -> None:
    """Start Django, and create or upgrade the database if it needs it."""
    start_django()
    upgrade()
