"""Counts of a project's images and shapes. Each bin carries the filter that lists its images."""

from collections import Counter
from itertools import islice, pairwise
from typing import Any

import numpy as np
from django.db.models import Count
from pydantic import BaseModel, Field

from flawline.annotations.class_map import ClassMap
from flawline.annotations.filters import MEASURES
from flawline.annotations.models import Mark
from flawline.platform.models import Project
from flawline.vision.samples import SPLITS
from flawline.vision.shapes import KINDS

_CELLS = 10
# Between the bins; the first and the last bin are open.
_EDGES: dict[str, list[float]] = {
    "size": [4, 8, 12, 16, 24, 32, 48, 64, 96, 128, 192, 256, 384, 512, 1024, 2048],
    "aspect": [0.1, 0.2, 0.333, 0.5, 0.8, 1.25, 2, 3, 5, 10],
    **{axis: [cell / _CELLS for cell in range(1, _CELLS)] for axis in "xy"},
}
_KINDS = (*KINDS, Mark.TAG)
_SPLITS = (*SPLITS, "")
_CHUNK = 20_000


class BySplit(BaseModel):
    train: int
    val: int
    test: int
    none: int


class ClassStatistics(BaseModel):
    id: int
    images: BySplit
    kinds: dict[str, int]
    sizes: list[int]
    aspects: list[int]
    positions: list[list[int]] = Field(description="Of centres, row by row.")


class Ranges(BaseModel):
    """The bins, as values for the filters of the same names."""

    size: list[str]
    aspect: list[str]
    x: list[str]
    y: list[str]


class Statistics(BaseModel):
    unlabelled: BySplit
    good: BySplit
    defective: BySplit
    ranges: Ranges
    classes: list[ClassStatistics]


def project_statistics(project: Project) -> Statistics:
    classes = ClassMap.of(project)
    place_of = {row.pk: place for place, row in enumerate(classes.current)}
    places = {key: place_of[survivor.pk] for key, survivor in classes.by_id.items()}
    bins = {name: len(edges) + 1 for name, edges in _EDGES.items()}
    shapes = {"kinds": [len(_KINDS)], "sizes": [bins["size"]], "aspects": [bins["aspect"]], "positions": [_CELLS] * 2}
    counts = {name: np.zeros((len(place_of), *shape), int) for name, shape in shapes.items()}
    present: list[set[int]] = [set() for _ in place_of]

    marks = Mark.objects.filter(label_class__in=places, image__binned=None).annotate(**MEASURES)
    rows = marks.values_list("image", "label_class", "kind", *MEASURES).iterator(_CHUNK)
    kind_numbers = {kind: number for number, kind in enumerate(_KINDS)}
    while chunk := list(islice(rows, _CHUNK)):
        images, class_ids, kinds, *measured = zip(*chunk, strict=True)
        place, kind = np.array([places[key] for key in class_ids]), np.array([kind_numbers[name] for name in kinds])
        for number in np.unique(place):
            present[number].update(np.array(images)[place == number].tolist())
        drawn = kind != kind_numbers[Mark.TAG]
        cell = {name: np.digitize(values, _EDGES[name])[drawn] for name, values in zip(MEASURES, measured, strict=True)}
        np.add.at(counts["kinds"], (place, kind), 1)
        np.add.at(counts["sizes"], (place[drawn], cell["size"]), 1)
        np.add.at(counts["aspects"], (place[drawn], cell["aspect"]), 1)
        np.add.at(counts["positions"], (place[drawn], cell["y"], cell["x"]), 1)

    splits = dict(project.images.live().filter(labelled=True).values_list("pk", "split"))
    unlabelled = project.images.live().filter(labelled=False).values_list("split").annotate(Count("pk"))
    defective = set().union(*(ids for ids, row in zip(present, classes.current, strict=True) if row.defect))

    def by_split(ids: set[int]) -> BySplit:
        return _by_split(Counter(map(splits.get, ids)))

    return Statistics(
        unlabelled=_by_split(dict(unlabelled)),
        good=by_split(splits.keys() - defective),
        defective=by_split(defective),
        ranges=Ranges(**{name: [f"{a}..{b}" for a, b in pairwise(["", *edges, ""])] for name, edges in _EDGES.items()}),
        classes=[
            ClassStatistics(
                id=key,
                images=by_split(present[place]),
                kinds={kind: n for kind, n in zip(_KINDS, counts["kinds"][place].tolist(), strict=True) if n},
                **{name: counts[name][place].tolist() for name in ("sizes", "aspects", "positions")},
            )
            for key, place in place_of.items()
        ],
    )


def _by_split(counts: dict[Any, int]) -> BySplit:
    return BySplit(**{split or "none": counts.get(split, 0) for split in _SPLITS})
