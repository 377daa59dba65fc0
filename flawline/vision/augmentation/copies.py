"""The numbered copies of an image. Jobs and previews both make them here, so a preview shows what a job will write."""

from collections.abc import Iterator, Sequence

import numpy as np

from flawline.vision.augmentation.apply import augment
from flawline.vision.augmentation.steps import AugmentationStep
from flawline.vision.images import Pixels
from flawline.vision.samples import Labels
from flawline.vision.tones import white_level


def copies_of(
    pixels: Pixels, labels: Labels, digest: str, steps: Sequence[AugmentationStep], seed: int, count: int
) -> Iterator[tuple[Pixels, Labels]]:
    """They depend on the seed and the file's hex `digest` alone, not on which other images there are."""
    rng, white = np.random.default_rng([seed, int(digest, 16)]), white_level(pixels)
    for _ in range(count):
        yield augment(pixels, labels, steps, rng, white=white)
