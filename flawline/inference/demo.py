"""A sample project of generated rollers, with a station that has judged them."""

import random
from datetime import timedelta
from uuid import uuid4

from django.utils.timezone import now

from flawline.annotations.importing.importer import Importer
from flawline.inference.stations import create_station, inspector_for
from flawline.inference.watch.records import store_parts
from flawline.inference.watch.wire import Inspected
from flawline.platform.models import Project
from flawline.platform.projects import create_project
from flawline.vision.formats.reading import Found
from flawline.vision.generated_rollers import ROLLER_CLASSES, roller, roller_station
from flawline.vision.images import probe
from flawline.vision.samples import ClassSpec, Labels, Tag
from flawline.vision.station.parts import join_files

PROJECT = "Generated rollers"
TOLERATED = ClassSpec("within tolerance", defect=False, description="The roller's mark is below the area limit.")
_CHIPPED = ClassSpec("chipped", description="One of the roller's end faces has a chip.")
_TAGS = {"small-mark": (Tag(TOLERATED.name),), "chipped": (Tag(_CHIPPED.name),)}
_KINDS = {"good": 25, "small-mark": 3, "scratched": 4, "chipped": 2, "large-mark": 2}
_LOT_SIZE, _BETWEEN_PARTS = 12, timedelta(minutes=10)


def generated_rollers(kinds: list[str]) -> list[Found]:
    """A part of each of these kinds. Its three images are a group, and carry the part's tags."""
    return [
        Found(f"{part}_{view}.png", probe(data), data, Labels(labels.shapes, _TAGS.get(kind, ())), group=part)
        for number, kind in enumerate(kinds)
        for part in [f"lot{number // _LOT_SIZE + 1}/R{number + 1:03}"]
        for view, (data, labels) in roller(number, kind).items()
    ]


def import_rollers(project: Project, images: list[Found]) -> None:
    Importer(project, declared=(*ROLLER_CLASSES, _CHIPPED, TOLERATED)).run(images)


def create_roller_project() -> None:
    if Project.objects.filter(name=PROJECT).exists():
        return
    kinds = [kind for kind, count in _KINDS.items() for _ in range(count)]
    random.Random(0).shuffle(kinds)
    images = generated_rollers(kinds)
    description = "Bearing rollers in three views, with a station that has sorted them. See Stations and Watch."
    project = create_project(PROJECT, description=description, generated=True)
    import_rollers(project, images)
    definition = roller_station().model_copy(update={"pattern": "{lot}/{id}_{view}"})
    station, inspector = create_station(project, definition), inspector_for(project, definition)

    files = {image.name: image.data or b"" for image in images}
    del files[images[len(images) // 2].name]  # a camera that missed its trigger, to show an error
    parts, end = join_files(definition, files), now()
    verdicts = [
        Inspected(
            key=uuid4(),
            time=end - (len(parts) - number) * _BETWEEN_PARTS,
            result=verdict.model_dump(mode="json"),
            product=station.name,
            revision=1,
            images={view: files[name] for view, name in part.files},
            sequence=number,
            milliseconds=sum(view.milliseconds for view in verdict.views),
        )
        for number, part in enumerate(parts, 1)
        for verdict in [inspector.inspect_part(part, files.__getitem__)]
    ]
    store_parts(station.pk, verdicts)
