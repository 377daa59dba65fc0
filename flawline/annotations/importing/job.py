from flawline.annotations.importing.importer import Importer
from flawline.annotations.importing.reports import ImportReport
from flawline.annotations.importing.source import opened_source, with_progress
from flawline.annotations.importing.uploads import delete_upload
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
    for upload in job.project.uploads.filter(pk=job.params.get("upload")):
        delete_upload(upload)
    return report
