import shutil

import pytest
from django.conf import settings
from django.core.management import call_command
from django.db import connection

from flawline.platform.keeping import reading
from flawline.platform.keeping.backup import PASSING_TABLES, write_backup
from flawline.platform.keeping.restore import restore_backup
from flawline.platform.keeping.rows import kept_tables
from flawline.platform.storage import files_under, read_bytes
from tests.releases.sample import fill

_made = {}


@pytest.fixture(autouse=True)
def _no_waiting(monkeypatch):
    monkeypatch.setattr(reading, "SETTLE_SECONDS", 0)


def empty():
    call_command("flush", interactive=False, inhibit_post_migrate=True)
    shutil.rmtree(settings.HOME / "files", ignore_errors=True)


def contents(without=()):
    """All rows as the ORM reads them, and all files."""
    tables = {table: model for table, model in kept_tables().items() if table not in {*PASSING_TABLES, *without}}
    rows = {table: list(model.objects.order_by("pk").values()) for table, model in tables.items()}
    return rows | {name: read_bytes(name) for name in files_under("")}


@pytest.fixture
def backup(database, tmp_path_factory):
    """A backup of the sample. The installation is left empty."""
    if not _made:
        fill(folder := tmp_path_factory.mktemp("sample"), train=False)
        write_backup(folder / "sample.tar")
        _made["path"] = folder / "sample.tar"
        empty()
    return _made["path"]


@pytest.fixture
def filled(backup):
    restore_backup(backup)


@pytest.fixture
def home(filled, installation):
    """The data folder of `installation`, filled faster than its own command would."""
    shutil.copytree(settings.HOME / "files", installation.home / "files")
    with connection.cursor() as cursor:
        cursor.execute("VACUUM INTO %s", [str(installation.home / "flawline.sqlite3")])
    return installation.home
