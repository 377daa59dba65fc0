"""Between shapes and pixels. Masks stay cropped to their box, which a 200-megapixel image needs."""

import math
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from flawline.vision.shapes import Shape, Size

Bitmap = NDArray[np.bool_]
_SUBPIXEL_BITS = 4


def mask_from_bitmap(label: str, bitmap: NDArray[Any], origin: tuple[int, int] = (0, 0), **extra: Any) -> Shape | None:
    """The mask of the non-zero pixels of a bitmap whose top-left corner is at `origin`; None if there are none."""
    x, y, width, height = cv2.boundingRect((bitmap != 0).view(np.uint8))
    if not width:
        return None
    flat = bitmap[y : y + height, x : x + width].ravel() != 0
    changes = np.flatnonzero(np.diff(flat, prepend=False))
    runs = np.diff(changes, prepend=0, append=flat.size).tolist()
    x, y = x + origin[0], y + origin[1]
    return Shape.mask(label, (x, y, x + width, y + height), runs, **extra)


def outline(shape: Shape, vertices: int = 72) -> NDArray[np.float64]:
    """Points (n x 2) around a shape or along a line. A mask gives its box: use `rasterise` for its pixels."""
    if shape.kind in ("box", "mask"):
        x0, y0, x1, y1 = shape.bbox
        return np.array([(x0, y0), (x1, y0), (x1, y1), (x0, y1)])
    if shape.kind in ("circle", "ellipse"):
        turn = np.linspace(0, 2 * np.pi, vertices, endpoint=False)
        rim = (shape.radii[0] * np.cos(turn) + 1j * shape.radii[1] * np.sin(turn)) * np.exp(1j * shape.angle)
        return np.column_stack((rim.real, rim.imag)) + np.array(shape.points[0])
    return np.array(shape.points)


def rasterise(shape: Shape, size: Size) -> tuple[Bitmap, tuple[int, int]]:
    """A shape's pixels inside an image of `size`, cropped, and the crop's top-left corner.

    Lines and points are one pixel wide. A shape outside the image gives an empty bitmap.
    """
    left, top = math.floor(shape.bbox[0]), math.floor(shape.bbox[1])
    right, bottom = max(math.ceil(shape.bbox[2]), left + 1), max(math.ceil(shape.bbox[3]), top + 1)
    x0, y0, x1, y1 = max(left, 0), max(top, 0), min(right, size[0]), min(bottom, size[1])
    if x1 <= x0 or y1 <= y0:
        return np.zeros((0, 0), np.bool_), (0, 0)
    if shape.kind == "mask":
        whole = np.repeat(np.arange(len(shape.runs)) % 2 == 1, shape.runs).reshape(bottom - top, right - left)
        return whole[y0 - top : y1 - top, x0 - left : x1 - left], (x0, y0)
    if shape.kind in ("box", "point"):
        return np.ones((y1 - y0, x1 - x0), np.bool_), (x0, y0)
    canvas = np.zeros((y1 - y0, x1 - x0), np.uint8)
    # OpenCV counts from pixel centres.
    points = np.rint((outline(shape) - (x0 + 0.5, y0 + 0.5)) * 2**_SUBPIXEL_BITS).astype(np.int32)
    if shape.kind == "polyline":
        cv2.polylines(canvas, [points], False, 1, shift=_SUBPIXEL_BITS)
    else:
        cv2.fillPoly(canvas, [points], 1, shift=_SUBPIXEL_BITS)
    return canvas.view(np.bool_), (x0, y0)
