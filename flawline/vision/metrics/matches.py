"""The outcome of matching one model's predictions to the labels, as parallel arrays."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import NDArray

from flawline.vision.metrics.stored import Stored

Task = Literal["boxes", "masks", "classification", "parts"]  # the last is pass or fail, and needs no matching
Floats = NDArray[np.floating[Any]]
Integers = NDArray[np.integer[Any]]
Flags = NDArray[np.bool_]

IOUS = np.linspace(0.5, 0.95, 10)
SIZES = {"all": (0, math.inf), "small": (0, 32**2), "medium": (32**2, 96**2), "large": (96**2, math.inf)}

# A rule is one way of judging, and one bit of the masks below: each size at each IoU, and then VOC's rule.
RULES = {size: range(index * len(IOUS), (index + 1) * len(IOUS)) for index, size in enumerate(SIZES)}
AT_50, AT_75 = RULES["all"][0], RULES["all"][5]
VOC = len(SIZES) * len(IOUS)


@dataclass(frozen=True)
class Matches(Stored):
    """Labels are in the order given. Predictions are sorted by class, then by falling score."""

    task: Task
    defect: Flags  # for each class: whether it fails a part
    defective: Flags  # for each image

    truth_image: Integers
    truth_class: Integers
    truth_position: Integers  # among its image's shapes, or tags
    truth_counts: Integers  # the rules under which it is to be found
    truth_pixels: Integers  # of a mask, leaving out those of earlier labels of its class

    image: Integers
    label: Integers
    position: Integers
    score: Floats
    hit: Integers  # the rules under which it found a label
    counts: Integers  # the rules under which it is judged at all
    found: Integers  # the label that it found at IoU 0.5, or -1
    confused: Integers  # the label of another class that it covers best at IoU 0.5 or more, or -1
    overlap: Floats  # its best IoU with a label of its own class
    top: Flags  # whether it is its image's best, which is a classifier's answer
    pixels_right: Integers  # what a mask adds to the better-scored ones, inside the labels of its class
    pixels_wrong: Integers  # and outside them

    @property
    def images(self) -> int:
        return len(self.defective)

    @property
    def classes(self) -> int:
        return len(self.defect)

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        """As if the parts' images had been matched at once, which would take more memory."""
        shifted, images, labels = [], 0, 0
        for part in parts:
            found, confused = (np.where(some < 0, some, some + labels) for some in (part.found, part.confused))
            places = {"truth_image": part.truth_image + images, "image": part.image + images}
            shifted.append(vars(part) | places | {"found": found, "confused": confused})
            images, labels = images + part.images, labels + len(part.truth_image)
        arrays = [name for name in shifted[0] if name not in ("task", "defect")]
        whole: dict[str, Any] = {name: np.concatenate([part[name] for part in shifted]) for name in arrays}
        order = np.lexsort((-whole["score"], whole["label"]))
        whole |= {name: whole[name][order] for name in arrays if not name.startswith(("truth_", "defective"))}
        return cls(task=parts[0].task, defect=parts[0].defect, **whole)

    def of_class(self, index: int) -> slice:
        return slice(*np.searchsorted(self.label, (index, index + 1)))

    def examples(self, rule: int = AT_50) -> Integers:
        """The number of labels of each class."""
        return np.bincount(self.truth_class[under(self.truth_counts, rule)], minlength=self.classes)


def under(masks: Integers, rule: int) -> Flags:
    return masks & (1 << rule) != 0


def firsts(values: Integers) -> Integers:
    """Where each value first occurs."""
    return np.unique(values, return_index=True)[1]


def ratio(part: NDArray[Any], whole: NDArray[Any]) -> Floats:
    return part / np.where(whole > 0, whole, np.nan)


def known_mean(values: Floats) -> Floats:
    """The mean along the last axis of the values that have data."""
    return ratio(np.nansum(values, axis=-1), np.isfinite(values).sum(axis=-1))


def plain(value: Any) -> float | None:
    return None if math.isnan(value) else float(value)


def by_name(names: Iterable[str], values: Floats) -> dict[str, float | None]:
    return dict(zip(names, map(plain, values), strict=True))
