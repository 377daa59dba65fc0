"""Exporting a project, some of its images, or a version."""

from collections.abc import Iterator
from datetime import timedelta
from pathlib import Path

from django.core.files.storage import default_storage
from django.utils.timezone import now

from flawline.annotations.class_map import ClassMap
from flawline.annotations.files import fetched_ahead
from flawline.annotations.filters import filter_images
from flawline.annotations.samples import Entry, image_entries, version_entries
from flawline.annotations.versions import find_version
from flawline.errors import UserError
from flawline.platform.jobs.running import RunningJob
from flawline.platform.storage import job_file, save_file
from flawline.vision.formats.report import ExportReport
from flawline.vision.formats.writing import write_dataset
from flawline.vision.samples import Sample

KEPT_FOR = timedelta(days=7)


def run_export(job: RunningJob) -> ExportReport:
    """Writes to the path `out` if the command gave one, and otherwise to a zip for download."""
    if number := job.params.get("version"):
        if job.params.get("filters"):
            raise UserError("A version is exported whole, without filters.")
        version = find_version(job.project, number)
        classes, total = ClassMap.thawed(version.classes), version.items.count()
        entries = version_entries(version)
    else:
        images = filter_images(job.project, job.params.get("filters", {}))
        classes, total = ClassMap.of(job.project), images.count()
        entries = image_entries(images, classes)
    if not total:
        raise UserError("There are no images to export.")
    out = Path(job.params.get("out") or job.scratch / "export.zip")
    report = write_dataset(job.params["format"], _with_progress(entries, total, job), classes.specs, out)
    if "out" not in job.params:
        job.progress(0, None, "Storing the zip")
        save_file(job_file(job.row), out)
        for old in job.project.jobs.filter(kind="export", finished__lt=now() - KEPT_FOR):
            default_storage.delete(job_file(old))
    return report


def _with_progress(entries: Iterator[Entry], total: int, job: RunningJob) -> Iterator[Sample]:
    for done, entry in enumerate(fetched_ahead(entries, lambda entry: [entry.digest])):
        job.progress(done, total, "Exporting")
        yield entry.sample
