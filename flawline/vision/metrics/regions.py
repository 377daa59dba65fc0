"""Labels or predictions of many images as flat arrays, and how much they overlap."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, pairwise
from typing import Any, Self

import numpy as np

from flawline.vision.metrics.matches import Flags, Floats, Integers, Task
from flawline.vision.metrics.truth import image_tags
from flawline.vision.raster import rasterise
from flawline.vision.samples import Labels
from flawline.vision.shapes import Size

_PAIRS_AT_ONCE = 200_000


@dataclass(slots=True)
class Regions:
    """In image order. A tag is a region that covers the same square on every image."""

    marks: list[Any]
    image: Integers
    label: Integers
    position: Integers
    box: Floats  # 4 x n
    area: Floats

    @classmethod
    def of(cls, images: Sequence[Labels], classes: Sequence[str], task: Task) -> Self:
        """Classes that are not named are left out."""
        index = {name: number for number, name in enumerate(classes)}
        each: list[Sequence[Any]] = [
            image_tags(labels) if task == "classification" else labels.shapes for labels in images
        ]
        flat = list(chain.from_iterable(each))
        image, position = spread(np.array([len(some) for some in each], np.int64))
        label = np.array([index.get(mark.label, -1) for mark in flat], np.int32)
        if not (known := label >= 0).all():
            flat = [mark for mark in flat if mark.label in index]
        corners = ([0, 0, 1, 1] * len(flat)) if task == "classification" else chain(*[mark.bbox for mark in flat])
        box = np.fromiter(corners, np.float64, 4 * len(flat)).reshape(-1, 4).T.copy()
        thin = (box[2:] == box[:2]) / 2  # a point, or an upright line, is one pixel wide
        box += np.concatenate((-thin, thin))
        return cls(flat, image[known], label[known], position[known], box, np.prod(box[2:] - box[:2], axis=0))

    def flagged(self, attribute: str) -> Flags:
        return np.array([bool(getattr(mark, "attributes", {}).get(attribute)) for mark in self.marks], np.bool_)


def spread(counts: Integers) -> tuple[Integers, Integers]:
    """For counts (2, 1): the owners (0, 0, 1) and the places (0, 1, 0)."""
    owner = np.repeat(np.arange(len(counts), dtype=np.int32), counts)
    return owner, (np.arange(len(owner)) - (np.cumsum(counts) - counts)[owner]).astype(np.int32)


def touching(predicted: Regions, truth: Regions) -> tuple[Integers, Integers, Floats]:
    """Each prediction and label on one image whose boxes overlap, and the area that the boxes share."""
    first = np.searchsorted(truth.image, predicted.image)
    counts = np.searchsorted(truth.image, predicted.image, "right") - first
    cuts = np.searchsorted(np.cumsum(counts), np.arange(_PAIRS_AT_ONCE, counts.sum(), _PAIRS_AT_ONCE))
    parts = []
    for start, stop in pairwise([0, *cuts, len(counts)]):
        mine, place = spread(counts[start:stop])
        mine += start
        theirs, shared = first[mine] + place, np.ones(len(mine))
        for low, high in ((0, 2), (1, 3)):
            extent = np.minimum(predicted.box[high][mine], truth.box[high][theirs])
            extent -= np.maximum(predicted.box[low][mine], truth.box[low][theirs])
            keep = np.flatnonzero(extent > 0)
            mine, theirs, shared = mine[keep], theirs[keep], shared[keep] * extent[keep]
        parts.append((mine, theirs, shared))
    mine, theirs, shared = map(np.concatenate, zip(*parts, strict=True))
    return mine, theirs, shared


@dataclass(frozen=True, slots=True)
class PixelCounts:
    shared: Floats  # by each pair
    predicted_area: Floats
    truth_area: Floats
    right: Integers  # these three are described in `Matches`
    wrong: Integers
    truth: Integers


def count_pixels(
    predicted: Regions, truth: Regions, score: Floats, pairs: tuple[Integers, Integers], sizes: Sequence[Size]
) -> PixelCounts:
    """Rasterise one image's shapes at a time, each cropped to its box."""
    mine, theirs = pairs
    lengths = (len(mine), len(score), len(truth.marks), len(score), len(score), len(truth.marks))
    counts = PixelCounts(*(np.zeros(length, np.int64) for length in lengths))  # type: ignore[arg-type]
    pair_image = predicted.image[mine]
    for image, size in enumerate(sizes):
        on_truth, on_predicted, on_pairs = (
            range(*np.searchsorted(images, (image, image + 1))) for images in (truth.image, predicted.image, pair_image)
        )
        labelled = {index: _Patch(truth.marks[index], size) for index in on_truth}
        guessed = {
            index: _Patch(predicted.marks[index], size) for index in sorted(on_predicted, key=lambda i: -score[i])
        }
        for pair in on_pairs:
            counts.shared[pair] = guessed[mine[pair]].shared_with(labelled[theirs[pair]])
        for label in {*truth.label[on_truth], *predicted.label[on_predicted]}:
            # The system backs zeroed memory only where it is written, so a large frame costs little.
            in_truth, claimed = np.zeros((2, size[1], size[0]), np.bool_)
            for index, patch in labelled.items():
                if truth.label[index] == label:
                    counts.truth_area[index] = np.count_nonzero(patch.bitmap)
                    counts.truth[index] = np.count_nonzero(patch.paint(in_truth))
            for index, patch in guessed.items():
                if predicted.label[index] == label:
                    added = patch.paint(claimed)
                    counts.predicted_area[index] = np.count_nonzero(patch.bitmap)
                    counts.right[index] = np.count_nonzero(added & in_truth[patch.window])
                    counts.wrong[index] = np.count_nonzero(added) - counts.right[index]
    return counts


class _Patch:
    def __init__(self, shape: Any, size: Size) -> None:
        self.bitmap, (self.x, self.y) = rasterise(shape, size)
        self.window = np.s_[self.y : self.y + self.bitmap.shape[0], self.x : self.x + self.bitmap.shape[1]]

    def paint(self, frame: Flags) -> Flags:
        """Add the patch to a frame, and give those of its pixels that were new."""
        added = self.bitmap & ~frame[self.window]
        frame[self.window] |= added
        return added

    def shared_with(self, other: Self) -> int:
        x, y = max(self.x, other.x), max(self.y, other.y)
        a, b = self.bitmap[y - self.y :, x - self.x :], other.bitmap[y - other.y :, x - other.x :]
        height, width = map(min, a.shape, b.shape)
        return int(np.count_nonzero(a[:height, :width] & b[:height, :width]))
