"""Samples as the network sees them: measured once, prepared on demand, and kept in memory as far as they fit."""

import math
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import psutil
import torch
from numpy.typing import NDArray

from flawline.nets.hardware import require_memory
from flawline.recipes import Task
from flawline.recipes.targets import labels_of
from flawline.vision.augmentation.steps import AugmentationStep, BrightnessContrast
from flawline.vision.images import ImageError, Pixels, decode
from flawline.vision.model_folder import InputSpec
from flawline.vision.predictor_input import Floats, network_size, prepare, white_of
from flawline.vision.preprocessing.apply import preprocess
from flawline.vision.preprocessing.steps import PreprocessingStep, output_size
from flawline.vision.samples import Labels, Sample
from flawline.vision.shapes import Size
from flawline.vision.tones import white_level
from flawline.vision.warp import resize_shapes, size_of

CACHE_BYTES = 750_000_000  # for a split
_SURVEY_IMAGES, _SURVEY_PIXELS = 64, 200_000_000
_MOST_REPEATS = 8
_MOST_GOOD_SHARE = 0.35  # of the draws


def read_pixels(sample: Sample) -> Pixels:
    try:
        return decode(sample.read())
    except ImageError as error:
        raise ImageError(f"{sample.name}: {error}") from None


def spread(samples: Sequence[Sample], most: int) -> list[Sample]:
    """At most so many samples, taken in turns from each set of classes so that rare ones are among them."""
    turns: Counter[frozenset[str]] = Counter()
    ranked = []
    for index in np.random.default_rng(0).permutation(len(samples)).tolist():
        kind = frozenset(labels_of(samples[index]).classes)
        turns[kind] += 1
        ranked.append((turns[kind], index))
    return [samples[index] for index in sorted(index for _, index in sorted(ranked)[:most])]


def survey(task: Task, **fixed: Any) -> InputSpec:
    """Channels, depth and brightness, from some of the train images. `fixed` gives the spec's other fields."""
    area = np.mean([math.prod(sample.size) for sample in task.train])
    white, colour, grids = None, False, []
    for sample in spread(task.train, min(_SURVEY_IMAGES, max(8, int(_SURVEY_PIXELS / area)))):
        task.monitor.progress(0, "Looking at the images")
        pixels = read_pixels(sample)
        if pixels.dtype != np.uint8:
            white = max(white or 0, white_level(pixels))
        pixels = preprocess(pixels, task.settings.preprocessing, white_of(pixels, white))
        # Grey pictures are often stored as RGB.
        colour = colour or (pixels.ndim == 3 and bool((pixels[..., 1:] != pixels[..., :1]).any()))
        grids.append(pixels[:: len(pixels) // 64 + 1, :: pixels.shape[1] // 64 + 1].flatten())
    levels = np.concatenate([grid / white_of(grid, white) for grid in grids])
    found = {"channels": 3 if colour else 1, "white": white, "mean": levels.mean(), "std": max(levels.std(), 1e-4)}
    return InputSpec(**found | fixed)


def augmentation(task: Task, spec: InputSpec, *moves: AugmentationStep) -> Sequence[AugmentationStep]:
    """The steps that were set, or else these moves and a change of lighting."""
    if task.settings.augmentation is not None:
        return task.settings.augmentation
    # On images of very low contrast, a fixed share of the brightness would drown everything else.
    brightness = round(min(0.2, 2 * spec.std / max(spec.mean, spec.std)), 4)
    return (*moves, BrightnessContrast(brightness=brightness))


@dataclass(frozen=True, slots=True)
class Prepared:
    pixels: Pixels
    white: int
    labels: Labels  # in the coordinates of `pixels`


class Images:
    """One split, prepared for the network. Images beyond the cache's size are read again each time."""

    def __init__(self, samples: Sequence[Sample], steps: Sequence[PreprocessingStep], spec: InputSpec) -> None:
        self.samples, self.spec, self._steps = samples, spec, steps
        self.labels = [labels_of(sample) for sample in samples]
        self._cache: dict[int, Prepared] = {}
        self._room = min(CACHE_BYTES, psutil.virtual_memory().available // 8)

    def __len__(self) -> int:
        return len(self.samples)

    def shape_sizes(self, index: int) -> list[tuple[float, float]]:
        """In the network's pixels, without reading the image."""
        size = self.samples[index].size
        x, y = np.divide(self._network_size(size), size).tolist()
        return [(shape.width * x, shape.height * y) for shape in self.labels[index].shapes]

    def _network_size(self, size: Size) -> Size:
        return network_size(output_size(size, self._steps), self.spec)

    @property
    def streams(self) -> bool:
        """Whether most of them are too many for the cache."""
        pixels = sum(math.prod(self._network_size(sample.size)) for sample in self.samples)
        return pixels * self.spec.channels * (2 if self.spec.white else 1) > 2 * CACHE_BYTES

    def reduced(self, zoom: float) -> Self:
        """The same images, smaller."""
        images = type(self)(self.samples, self._steps, self.spec.model_copy(update={"scale": self.spec.scale * zoom}))
        images._room //= 4
        return images

    def __getitem__(self, index: int) -> Prepared:
        if index in self._cache:
            return self._cache[index]
        sample, labels = self.samples[index], self.labels[index]
        pixels, white = prepare(read_pixels(sample), self._steps, self.spec)
        shapes = resize_shapes(labels.shapes, sample.size, size_of(pixels))
        prepared = Prepared(pixels, white, replace(labels, shapes=shapes))
        if pixels.nbytes <= self._room:
            self._room -= pixels.nbytes
            self._cache[index] = prepared
        return prepared


def stack(planes: Iterator[Floats], count: int) -> torch.Tensor:
    first = next(planes)
    require_memory(4 * count * first.nbytes)
    return torch.from_numpy(np.stack([first, *planes])).contiguous(memory_format=torch.channels_last)


def balanced_pool(classes: Sequence[Collection[str]]) -> NDArray[np.int64]:
    """Indices of images to draw from, given each one's classes. Those with a rare class come several times.

    The square root is repeat-factor sampling (Gupta et al., LVIS, 2019). Where most parts are good, all the others
    come more often still.
    """
    counts = Counter(name for names in classes for name in names)
    most = max(counts.values(), default=1)
    # Good parts are never repeated: every image has background to learn from.
    repeats = [round(math.sqrt(most / min((counts[name] for name in names), default=most))) for names in classes]
    times, good = np.minimum(repeats, _MOST_REPEATS), np.array([not names for names in classes])
    if not good.all():
        times[~good] *= max(1, math.ceil(good.sum() * (1 / _MOST_GOOD_SHARE - 1) / times[~good].sum()))
    return np.repeat(np.arange(len(classes)), times)
