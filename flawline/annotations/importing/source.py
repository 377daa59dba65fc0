"""Opening what an import or its preview reads: a path on the server, or an upload."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

from flawline.annotations.importing.reports import ImportOptions
from flawline.annotations.importing.uploads import assemble, find_upload
from flawline.errors import UserError
from flawline.platform.jobs.running import RunningJob
from flawline.vision.formats.reading import Dataset, Found, read_dataset
from flawline.vision.images import ImageInfo


@contextmanager
def opened_source(job: RunningJob, *, check_damage: bool) -> Iterator[Dataset]:
    job.progress(0, None, "Looking through the files")
    if upload_id := job.params.get("upload"):
        path = assemble(find_upload(job.project, upload_id), job.scratch)
    else:
        path = Path(job.params["path"])
    columns = (f"file__{name}" for name in ("format", "width", "height", "channels", "depth", "orientation"))
    rows = job.project.images.values_list("name", *columns).iterator()
    known = {name: _info(*details) for name, *details in rows}
    options = ImportOptions(**job.params["options"])
    try:
        with read_dataset(path, options, known, check_damage=check_damage) as dataset:
            yield dataset
    except UserError as error:
        raise UserError(str(error).replace(f"{job.scratch}/", "")) from None


@cache  # most of a project's images share one
def _info(format: str, width: int, height: int, channels: int, depth: int, orientation: int) -> ImageInfo:
    return ImageInfo(format, (width, height), channels, depth, orientation)


def with_progress(dataset: Dataset, job: RunningJob, stage: str) -> Iterator[Found]:
    for done, found in enumerate(dataset):
        job.progress(done, dataset.total, stage)
        yield found
