import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from django.db import connection

from flawline.annotations.class_map import ClassMap
from flawline.annotations.classes import add_alias
from flawline.annotations.importing.importer import Importer
from flawline.annotations.importing.reports import ImportOptions, ImportReport
from flawline.annotations.importing.source import opened_source, with_progress
from flawline.annotations.importing.uploads import delete_upload
from flawline.annotations.models import Image, ImageFile, Mark, Revision
from flawline.errors import UserError
from flawline.platform.jobs.running import RunningJob
from flawline.platform.models import Project
from flawline.platform.projects import lock_project

_NUMBERED = r"(class )?\d+|#[0-9a-f]{6}"  # what readers call a class that has only an index or a colour
_CHANGES = ("added", "labelled", "replaced")  # counted over all attempts


def run_import(job: RunningJob) -> ImportReport:
    """Safe to repeat: what an earlier attempt added is found again, and left alone."""
    if "report" not in job.row.carried:  # a later attempt may find the upload gone
        job.carry(report=_import(job).model_dump(mode="json"))
    for upload in job.project.uploads.filter(pk=job.params.get("upload")):
        delete_upload(upload)
    return ImportReport(**job.row.carried["report"])


def _import(job: RunningJob) -> ImportReport:
    earlier = job.row.carried.get("changes", dict.fromkeys(_CHANGES, 0))

    @contextmanager
    def counted() -> Iterator[None]:
        with job.transaction():
            yield
            job.carry(changes={name: getattr(report, name) for name in _CHANGES})

    with opened_source(job, check_damage=True) as dataset:
        options, report = ImportOptions(**job.params["options"]), ImportReport(read=dataset.report, **earlier)
        importer = Importer(job.project, job.user, options.replace, dataset.classes, report, counted, job.row.created)
        importer.run(with_progress(dataset, job, "Importing"))
    report.unchanged = max(0, report.unchanged - sum(earlier.values()))
    if not report.found.images:
        causes = "".join(f"\n{problem.file}: {problem.cause}" for problem in report.read.problems[:20])
        raise UserError(
            f"Nothing could be imported from {job.row.subject}.{causes or ' It holds no images or labels.'}"
        )
    with job.transaction():
        _remember_renames(job.project, options)
    report.aliases = ClassMap.of(job.project).aliases(report.found.classes)
    _refresh_statistics(report.added)
    return report


def _remember_renames(project: Project, options: ImportOptions) -> None:
    """So that later files need not be told again. In those, a number or no name at all may mean another class."""
    lock_project(project)
    known = ClassMap.of(project).by_name
    for old, new in options.rename.items():
        if new in known and old not in known and old != options.unnamed_class and not re.fullmatch(_NUMBERED, old):
            with suppress(UserError):  # it was renamed because no class can have that name
                add_alias(known[new], old)


def _refresh_statistics(added: int) -> None:
    """PostgreSQL plans lists badly for the minute until it notices a large import by itself."""
    if connection.vendor == "postgresql" and added > 1000:
        with connection.cursor() as cursor:
            cursor.execute(f"ANALYZE {', '.join(model._meta.db_table for model in (Image, ImageFile, Mark, Revision))}")
