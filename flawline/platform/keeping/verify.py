"""Checking that the database and the stored files agree. It changes nothing."""

import time
from contextlib import closing, suppress
from dataclasses import dataclass
from datetime import timedelta

from django.core.files.storage import default_storage
from django.db import DatabaseError, IntegrityError, connection
from django.utils.timezone import now

from flawline.platform.keeping import reading
from flawline.platform.keeping.inventory import Fault, Inventory, file_kinds
from flawline.platform.keeping.reading import Progress, no_progress, snapshot_with_files
from flawline.platform.models import Job
from flawline.platform.parallel import in_parallel
from flawline.platform.storage import files_under

_UNSETTLED = timedelta(hours=1)  # for which a running job's file may wait for its row


@dataclass(frozen=True)
class Orphan:
    file: str
    byte_count: int


@dataclass(frozen=True)
class Findings:
    sound: bool  # orphans only waste space
    files: int
    database: list[str]
    faults: list[Fault]
    orphans: list[Orphan]


def verify_installation(progress: Progress = no_progress) -> Findings:
    progress(0, None, "Checking the database")
    if damage := _database_damage():
        return Findings(False, 0, damage, [], [])
    with closing(Inventory()) as inventory, snapshot_with_files(inventory, progress):
        files, faults = inventory.count_present(), inventory.faults()
    progress(0, None, "Looking for orphans")
    return Findings(not faults, files, [], faults, _orphans())


def _database_damage() -> list[str]:
    """PostgreSQL has no such check built in, and never lets a foreign key go unchecked."""
    if connection.vendor != "sqlite":
        return []
    try:
        with connection.cursor() as cursor:
            damage = [text for (text,) in cursor.execute("PRAGMA quick_check") if text != "ok"]
        connection.check_constraints()
    except DatabaseError as error:
        if type(error) not in (DatabaseError, IntegrityError):  # a locked database is not a damaged one
            raise
        return [str(error)]
    return damage


def _orphans() -> list[Orphan]:
    with closing(Inventory()) as inventory:
        for name in files_under(""):
            inventory.meet(name.encode(errors="replace").decode())  # a stray file may have any name
        inventory.take_stock(file_kinds().values())
        if not any(inventory.unowned()):
            return []
        time.sleep(reading.SETTLE_SECONDS)
        busy = Job.objects.filter(state=Job.State.RUNNING).exists()
        inventory.take_stock(file_kinds().values())

        def settled(name: str) -> Orphan | None:
            with suppress(FileNotFoundError):
                size = default_storage.size(name)
                if not busy or now() - default_storage.get_modified_time(name) > _UNSETTLED:
                    return Orphan(name, size)
            return None

        return list(filter(None, in_parallel(settled, inventory.unowned())))
