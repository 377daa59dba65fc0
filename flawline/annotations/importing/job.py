from django.db import connection

from flawline.annotations.importing.importer import Importer
from flawline.annotations.importing.reports import ImportReport
from flawline.annotations.importing.source import opened_source, with_progress
from flawline.annotations.importing.uploads import delete_upload
from flawline.annotations.models import Image, ImageFile, Mark, Revision
from flawline.errors import UserError
from flawline.platform.jobs.running import RunningJob


def run_import(job: RunningJob) -> ImportReport:
    """Safe to repeat: what an earlier attempt added is found again, and left alone."""
    with opened_source(job, check_damage=True) as dataset:
        replace, report = job.params["options"].get("replace", False), ImportReport(read=dataset.report)
        importer = Importer(job.project, job.user, replace, dataset.classes, report, job.transaction)
        importer.run(with_progress(dataset, job, "Importing"))
    if not report.found.images:
        causes = "".join(f"\n{problem.file}: {problem.cause}" for problem in report.read.problems[:20])
        raise UserError(
            f"Nothing could be imported from {job.row.subject}.{causes or ' It holds no images or labels.'}"
        )
    _refresh_statistics(report.added)
    for upload in job.project.uploads.filter(pk=job.params.get("upload")):
        delete_upload(upload)
    return report


def _refresh_statistics(added: int) -> None:
    """PostgreSQL plans lists badly for the minute until it notices a large import by itself."""
    if connection.vendor == "postgresql" and added > 1000:
        with connection.cursor() as cursor:
            cursor.execute(f"ANALYZE {', '.join(model._meta.db_table for model in (Image, ImageFile, Mark, Revision))}")
