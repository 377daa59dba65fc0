"""Training crops for the segmenter, each with a map for every class."""

import math
from collections.abc import Sequence

import cv2
import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor

from flawline.nets.cutting import Cutter
from flawline.nets.hardware import require_memory
from flawline.recipes.targets import boxed_classes, is_outlined
from flawline.vision.model_folder import MAP_STRIDE
from flawline.vision.predictor_input import Floats
from flawline.vision.raster import rasterise
from flawline.vision.shapes import Shape

UNKNOWN = -1.0  # in a map; its other values are the share of a cell that the class covers
_MAPS_IN_LOSS = 12  # as many arrays of their size


class MapCrops:
    def __init__(self, cutter: Cutter, names: Sequence[str]) -> None:
        self._cutter, self._size = cutter, cutter.size
        self._numbers = {name: number for number, name in enumerate(names)}
        self._boxed = boxed_classes(cutter.images.labels)

    def batch(self, indices: Sequence[int], rng: Generator) -> tuple[Tensor, ...]:
        """What `Cutter.finish` takes; the maps; and each box of unknown content as crop, class and edges in cells."""
        cut = self._cutter.cut(indices, rng)
        extent = (len(indices), len(self._numbers), self._size[1] // MAP_STRIDE, self._size[0] // MAP_STRIDE)
        require_memory(_MAPS_IN_LOSS * 4 * math.prod(extent))
        maps, boxes = np.zeros(extent, np.float32), []
        for place, shapes in enumerate(cut.shapes):
            outlines = list(filter(is_outlined, shapes))
            for name in {shape.label for shape in outlines}:
                maps[place, self._numbers[name]] = self._cover([shape for shape in outlines if shape.label == name])
            for shape in (shape for shape in shapes if not is_outlined(shape)):
                x0, y0, x1, y1 = edges = _cells_of(shape)
                inside = maps[place, self._numbers[shape.label], y0:y1, x0:x1]
                if shape.label in self._boxed:
                    inside[:] = 1
                elif inside.size:
                    inside[inside == 0] = UNKNOWN
                    boxes.append((place, self._numbers[shape.label], *edges))
        return cut.pixels, cut.placing, torch.from_numpy(maps), torch.tensor(boxes, dtype=torch.long)

    def _cover(self, shapes: Sequence[Shape]) -> Floats:
        covered = np.zeros(self._size[::-1], np.float32)
        for shape in shapes:
            bitmap, (x, y) = rasterise(shape, self._size)
            covered[y : y + bitmap.shape[0], x : x + bitmap.shape[1]][bitmap] = 1
        shrink = 1 / MAP_STRIDE
        return np.asarray(cv2.resize(covered, None, fx=shrink, fy=shrink, interpolation=cv2.INTER_AREA), np.float32)


def _cells_of(shape: Shape) -> tuple[int, int, int, int]:
    """At least one."""
    x0, y0, x1, y1 = (max(0, math.floor(edge / MAP_STRIDE + 0.5)) for edge in shape.bbox)
    return x0, y0, max(x1, x0 + 1), max(y1, y0 + 1)
