"""The numbered copies of an image. Jobs and previews both make them here, so a preview shows what a job will write."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from flawline.vision.augmentation.apply import augment
from flawline.vision.augmentation.steps import AugmentationStep
from flawline.vision.images import Pixels
from flawline.vision.samples import Labels
from flawline.vision.shapes import Shape
from flawline.vision.tones import white_level


def copies_of(
    pixels: Pixels,
    labels: Labels,
    digest: str,
    steps: Sequence[AugmentationStep],
    seed: int,
    count: int,
    among_tagged: bool,
) -> Iterator[tuple[Pixels, Labels]]:
    """They depend on the seed and the file's hex `digest`, not on the order or number of the other images."""
    rng, white = np.random.default_rng([seed, int(digest, 16)]), white_level(pixels)
    for _ in range(count):
        copy, moved = augment(pixels, labels, steps, rng, white=white, among_tagged=among_tagged)
        yield copy, replace(moved, shapes=tuple(map(_on_whole_pixels, moved.shapes)))


def _on_whole_pixels(shape: Shape) -> Shape:
    """Boxes as labelling programs expect them, and as VOC can hold them."""
    x0, y0, x1, y1 = (float(round(edge)) for edge in shape.bbox)
    return replace(shape, bbox=(x0, y0, x1, y1)) if shape.kind == "box" and x1 > x0 and y1 > y0 else shape
