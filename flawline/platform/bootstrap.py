"""Bringing up Django and the database in a process of ours."""

import os
from functools import cache

import django
from django.conf import settings
from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from filelock import FileLock


def start_django() -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "flawline.platform.settings"
    django.setup()


@cache
def open_data_folder() -> None:
    """Start Django, and create or migrate the database if it needs it."""
    start_django()
    with FileLock(settings.HOME / "migrate.lock"):
        executor = MigrationExecutor(connection)
        if executor.migration_plan(executor.loader.graph.leaf_nodes()):
            call_command("migrate", verbosity=0, skip_checks=True)
