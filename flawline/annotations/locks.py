from django.db import connection

from flawline.platform.models import Project

_NAMES = 1  # the kind of lock


def lock_names(project: Project) -> None:
    """Until the transaction ends, nobody else adds images to the project or changes its classes.

    Imports hold this and not `lock_project`, for which the labellers' queues wait. SQLite has one writer anyway.
    """
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute("SELECT pg_advisory_xact_lock(%s, %s)", [_NAMES, project.pk % 2**31])
