"""Between shapes and pixels. Masks stay cropped to their box, which a 200-megapixel image needs."""

import math
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from flawline.vision.shapes import Shape, Size

Bitmap = NDArray[np.bool_]
_CROSSINGS_AT_ONCE = 2**20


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
    points = outline(shape) - (x0, y0)
    if shape.kind != "polyline" and (inside := _filled(points, x1 - x0, y1 - y0)).any():
        return inside, (x0, y0)
    # A polygon too thin to cover the centre of a pixel is drawn as its edge.
    canvas = np.zeros((y1 - y0, x1 - x0), np.uint8)
    pixels = np.minimum(np.floor(points), (right - x0 - 1, bottom - y0 - 1)).astype(np.int32)
    cv2.polylines(canvas, [pixels], shape.kind != "polyline", 1)
    return canvas.view(np.bool_), (x0, y0)


def _filled(ring: NDArray[np.float64], width: int, height: int) -> Bitmap:
    """The pixels whose centres lie inside. `cv2.fillPoly` adds the edge, which swells small defects by a third."""
    start, end = ring, np.concatenate((ring[1:], ring[:1]))
    first, last = np.sort(np.ceil(np.stack((start[:, 1], end[:, 1])) - 0.5).clip(0, height).astype(np.intp), axis=0)
    counts = last - first
    crossed = np.zeros((height, width + 1), np.uint8)
    step = max(1, _CROSSINGS_AT_ONCE // height)
    for offset in range(0, len(ring), step):
        some = counts[offset : offset + step]
        edge = np.repeat(np.arange(len(some)), some)
        rows = np.arange(len(edge)) - (np.cumsum(some) - some)[edge] + first[edge + offset]
        (ax, ay), (bx, by) = start[edge + offset].T, end[edge + offset].T
        columns = np.ceil(ax + (rows + 0.5 - ay) * (bx - ax) / (by - ay) - 0.5).clip(0, width).astype(np.intp)
        np.bitwise_xor.at(crossed, (rows, columns), 1)
    return np.bitwise_xor.accumulate(crossed[:, :width], axis=1).view(np.bool_)


def trace(bitmap: Bitmap, origin: tuple[int, int] = (0, 0)) -> list[NDArray[np.float64]]:
    """The outline of each connected region, exactly along the edges of its pixels. Holes are filled."""
    if not bitmap.size:
        return []
    # At twice the size, each border pixel touches one corner of the pixel that it came from.
    doubled = bitmap.view(np.uint8).repeat(2, axis=0).repeat(2, axis=1)
    rings = []
    for contour in cv2.findContours(doubled, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
        ring = (contour[:, 0] + 1) // 2
        rings.append(ring[(ring != np.roll(ring, 1, axis=0)).any(axis=1)] + np.array(origin, np.float64))
    return rings


def regions(label: str, bitmap: Bitmap, most: int) -> list[Shape]:
    """One mask for each connected region, or one for them all if there are more than `most`."""
    x, y, width, height = cv2.boundingRect(bitmap.view(np.uint8))
    if not width:
        return []
    crop = np.ascontiguousarray(bitmap[y : y + height, x : x + width])
    count, numbered, boxes, _ = cv2.connectedComponentsWithStats(crop.view(np.uint8))
    if count - 1 > most:
        return list(filter(None, [mask_from_bitmap(label, crop, (x, y))]))
    masks = (
        mask_from_bitmap(label, numbered[top : top + down, left : left + across] == number, (x + left, y + top))
        for number, (left, top, across, down, _) in enumerate(boxes.tolist()[1:], 1)
    )
    return list(filter(None, masks))
