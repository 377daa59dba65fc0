"""What an import would find, without changing the project."""

import base64
from contextlib import suppress
from typing import Any

from flawline.annotations.class_map import ClassMap
from flawline.annotations.files import read_file
from flawline.annotations.importing.reports import Tally
from flawline.annotations.importing.source import opened_source, with_progress
from flawline.annotations.thumbnails import small_jpeg
from flawline.platform.jobs.running import RunningJob
from flawline.vision.formats.reading import Found
from flawline.vision.images import ImageError
from flawline.vision.samples import Labels

_SAMPLES = 12
_SHAPES_SHOWN = 200


def run_preview(job: RunningJob) -> dict[str, Any]:
    tally, shown = Tally(), set[str]()
    firsts: list[dict[str, Any]] = []  # of each class
    spread: list[dict[str, Any]] = []
    taken = set(job.project.images.live().filter(labelled=True).values_list("name", flat=True))
    already_labelled = 0
    with opened_source(job, check_damage=False) as dataset:
        for index, found in enumerate(with_progress(dataset, job, "Reading labels")):
            tally.count(found.labels, found.split, found.group)
            already_labelled += found.labels is not None and found.name in taken
            classes = found.labels.classes if found.labels else set()
            with suppress(ImageError):
                if classes - shown and len(firsts) < _SAMPLES:
                    firsts.append(_sample(job, found))
                    shown |= classes
                elif index * _SAMPLES >= len(spread) * dataset.total:
                    spread.append(_sample(job, found))
    room = _SAMPLES - len(firsts)
    samples = firsts + (spread[:: max(len(spread) // room, 1)][:room] if room else [])
    return {
        "found": tally,
        "read": dataset.report,
        "aliases": ClassMap.of(job.project).aliases(tally.classes),
        "samples": samples,
        "already_labelled": already_labelled,
    }


def _sample(job: RunningJob, found: Found) -> dict[str, Any]:
    data = found.data or read_file(job.project.images.get(name=found.name).file_id)
    labels = found.labels or Labels()
    return {
        "name": found.name,
        "size": found.info.size,
        "picture": f"data:image/jpeg;base64,{base64.b64encode(small_jpeg(data)).decode()}",
        "labelled": found.labels is not None,
        "shapes": [shape.to_json() | {"attributes": {}} for shape in labels.shapes[:_SHAPES_SHOWN]],
        "tags": [tag.label for tag in labels.tags],
    }
