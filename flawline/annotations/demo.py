"""Sample projects of generated parts."""

from collections.abc import Iterable, Iterator

from flawline.annotations.importing.importer import Importer
from flawline.platform.models import Project
from flawline.platform.projects import create_project
from flawline.vision import generated
from flawline.vision.formats.reading import Found
from flawline.vision.images import probe

_SAMPLES = {
    "Generated plates": (
        "Boxes around scratches, pits and stains. Train two models and compare them.",
        400,
        224,
        False,
    ),
    "Generated plates with masks": ("Larger plates whose defects are painted pixel by pixel.", 60, 512, True),
}
_UNLABELLED_EVERY = 20  # something to draw on


def generated_plates(seeds: Iterable[int], side: int = 224, *, masks: bool = False) -> Iterator[Found]:
    for seed in seeds:
        data, labels = generated.plate(seed, side, masks=masks)
        yield Found(f"plate_{seed:04}.jpg", probe(data), data, labels)


def create_sample_projects() -> None:
    for name, (description, count, side, masks) in _SAMPLES.items():
        if not Project.objects.filter(name=name).exists():
            plates = [
                found if index % _UNLABELLED_EVERY else Found(found.name, found.info, found.data, None)
                for index, found in enumerate(generated_plates(range(count), side, masks=masks), 1)
            ]
            project = create_project(name, description=description, generated=True)
            Importer(project, declared=generated.CLASSES).run(plates)
