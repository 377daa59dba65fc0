"""Drawn metal plates with known defects, for the demo and for tests. Results on them prove no accuracy."""

import cv2
import numpy as np
from numpy.typing import NDArray

from flawline.vision.raster import mask_from_bitmap
from flawline.vision.samples import ClassSpec, Labels
from flawline.vision.shapes import Shape

Plane = NDArray[np.float32]

CLASSES = (
    ClassSpec("scratch", description="A thin bright line that crosses the grain."),
    ClassSpec("pit", description="A small dark hole with a bright rim."),
    ClassSpec("stain", description="A dark patch with a soft, uneven edge."),
)


def plate(seed: int, side: int = 224, *, masks: bool = False) -> tuple[bytes, Labels]:
    """A JPEG of brushed metal and its labels, as boxes or masks. About one plate in six is good."""
    random = np.random.default_rng(seed)
    surface = _brushed(random, side)
    shapes = []
    for _ in range(random.choice(4, p=(0.17, 0.43, 0.28, 0.12))):
        index = random.integers(len(CLASSES))
        change = (_scratch, _pit, _stain)[index](random, side)
        surface += change * random.uniform(0.55, 1)
        if mask := mask_from_bitmap(CLASSES[index].name, np.abs(change) > 0.25 * np.abs(change).max()):
            shapes.append(mask if masks else Shape.box(mask.label, mask.bbox))
    _, jpeg = cv2.imencode(".jpg", surface.clip(0, 255).astype(np.uint8))
    return jpeg.tobytes(), Labels(tuple(shapes))


def blurred_noise(random: np.random.Generator, side: int, across: float, down: float) -> Plane:
    blurred = cv2.GaussianBlur(random.standard_normal((side, side), np.float32), (0, 0), across, sigmaY=down)
    return (blurred - blurred.mean()) / blurred.std()


def _brushed(random: np.random.Generator, side: int) -> Plane:
    light = random.uniform(105, 165) + np.linspace(-1, 1, side, dtype=np.float32) * random.uniform(-18, 18)
    return (
        light
        + 6 * blurred_noise(random, side, 14, 0.5)
        + 3 * blurred_noise(random, side, 0.6, 0.6)
        + 3 * blurred_noise(random, side, 20, 20)
    )


def _offsets(random: np.random.Generator, side: int) -> tuple[Plane, Plane]:
    """Each pixel's distance along and across a random direction from a random place, in shares of the side."""
    y, x = np.mgrid[:side, :side].astype(np.float32) / side - random.uniform(0.15, 0.85, (2, 1, 1)).astype(np.float32)
    angle = random.uniform(0.35, np.pi - 0.35)
    cos, sin = float(np.cos(angle)), float(np.sin(angle))
    return x * cos + y * sin, y * cos - x * sin


def _scratch(random: np.random.Generator, side: int) -> Plane:
    along, across = _offsets(random, side)
    bent = across - random.uniform(-1.2, 1.2) * along**2
    return 75 * np.exp(-((bent / 0.007) ** 2) - (along / random.uniform(0.1, 0.24)) ** 6)


def _pit(random: np.random.Generator, side: int) -> Plane:
    along, across = _offsets(random, side)
    distance = np.hypot(along, across * random.uniform(1, 1.4)) / random.uniform(0.02, 0.04)
    return 34 * np.exp(-(((distance - 1.2) / 0.25) ** 2)) - 90 * np.exp(-(distance**4))


def _stain(random: np.random.Generator, side: int) -> Plane:
    along, across = _offsets(random, side)
    distance = np.hypot(along, across * random.uniform(1, 1.8)) / random.uniform(0.08, 0.15)
    return -42 * np.exp(-((distance * np.exp(0.16 * blurred_noise(random, side, 6, 6))) ** 4))
