import random

from flawline.annotations.models import Mark
from flawline.platform.models import Project


def example_ids(project: Project, count: int, draw: int, name: str = "") -> list[int]:
    """A few random images to try settings on: labelled ones outside val and test, if there are any.

    Those whose names hold `name` are preferred.
    """
    images = project.images.live().order_by("pk")
    if name and (named := images.filter(name__icontains=name)).exists():
        images = named
    train = images.filter(labelled=True, split__in=("", "train"))
    ids = (train if train.exists() else images).values_list("pk", flat=True)
    total = ids.count()
    places = random.Random(draw).sample(range(total), min(total, count))
    return [pk for place in places for pk in ids[place : place + 1]]


def has_tags(project: Project) -> bool:
    """Whether a version frozen now would have tagged train images, which changes how good parts are augmented."""
    train = project.images.live().filter(split__in=("", "train"))
    return Mark.objects.filter(label_class__project=project, kind=Mark.TAG, image__in=train).exists()
