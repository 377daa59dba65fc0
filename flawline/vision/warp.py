"""Moving pixels and shapes by one affine matrix (3 x 3, between pixel edges), so that they cannot drift apart."""

import math
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import cv2
import numpy as np
import shapely
from numpy.typing import NDArray

from flawline.vision.images import Pixels
from flawline.vision.raster import mask_from_bitmap, outline, rasterise
from flawline.vision.shapes import Box, Shape, Size

Matrix = NDArray[np.float64]
Points = NDArray[np.float64]

_ALIASING_SCALE = 0.7  # below this, interpolation alone would step over thin defects
_LEAST_VISIBLE = 0.25  # pixels (or square pixels) that must remain of a shape that the frame cuts


def shift(x: float, y: float) -> Matrix:
    return np.array([[1.0, 0.0, x], [0.0, 1.0, y], [0.0, 0.0, 1.0]])


def stretch(x: float, y: float) -> Matrix:
    return np.array([[x, 0.0, 0.0], [0.0, y, 0.0], [0.0, 0.0, 1.0]])


def resizing(source: Size, target: Size) -> Matrix:
    return stretch(target[0] / source[0], target[1] / source[1])


def size_of(pixels: Pixels) -> Size:
    return pixels.shape[1], pixels.shape[0]


def move_points(points: Any, matrix: Matrix) -> Points:
    return np.asarray(points) @ matrix[:2, :2].T + matrix[:2, 2]


def move_bounds(box: Box, matrix: Matrix) -> Box:
    """The upright box around a box's moved corners."""
    (a, b, x), (c, d, y), _ = matrix.tolist()
    half_width, half_height = (box[2] - box[0]) / 2, (box[3] - box[1]) / 2
    middle_x, middle_y = box[0] + half_width, box[1] + half_height
    x, y = a * middle_x + b * middle_y + x, c * middle_x + d * middle_y + y
    dx, dy = abs(a) * half_width + abs(b) * half_height, abs(c) * half_width + abs(d) * half_height
    return x - dx, y - dy, x + dx, y + dy


def warp_pixels(pixels: Pixels, matrix: Matrix, size: Size, fill: tuple[int, ...] = (0,)) -> Pixels:
    """A new image of `size`; `fill` stands where the source has no pixels."""
    scales = _scales(matrix)
    if min(scales) < _ALIASING_SCALE:
        source = size_of(pixels)
        width, height = (max(1, round(side * min(scale, 1))) for side, scale in zip(source, scales, strict=True))
        pixels = cv2.resize(pixels, (width, height), interpolation=cv2.INTER_AREA)
        matrix = matrix @ resizing((width, height), source)
    between_centres = (shift(-0.5, -0.5) @ matrix @ shift(0.5, 0.5))[:2]
    return cv2.warpAffine(pixels, between_centres, size, flags=cv2.INTER_LINEAR, borderValue=fill)


def move_shapes(shapes: Iterable[Shape], matrix: Matrix, size: Size, *, box_corners: bool = False) -> tuple[Shape, ...]:
    """What a frame of `size` shows of the moved shapes. The frame may cut a shape into several.

    A turned box becomes the box around its inscribed ellipse, or with `box_corners` around its corners.
    """
    moved: list[Shape] = []
    for shape in shapes:
        x0, y0, x1, y1 = bounds = move_bounds(shape.bbox, matrix)
        if x1 < 0 or y1 < 0 or x0 > size[0] or y0 > size[1]:
            continue
        if shape.kind == "box":
            moved += _move_box(shape, matrix, bounds, size, box_corners)
        elif shape.kind == "mask":
            moved += _move_mask(shape, matrix, size)
        else:
            whole = _move_round(shape, matrix) if shape.kind in ("circle", "ellipse") else _move_path(shape, matrix)
            moved += [whole] if _inside(whole.bbox, size) else _cut(whole, size)
    return tuple(moved)


def resize_shapes(shapes: Iterable[Shape], source: Size, target: Size) -> tuple[Shape, ...]:
    """Shapes of an image of size `source`, on the same image at size `target`."""
    return tuple(shapes) if source == target else move_shapes(shapes, resizing(source, target), target)


def _scales(matrix: Matrix) -> tuple[float, float]:
    (a, b, _), (c, d, _), _ = matrix.tolist()
    return math.hypot(a, c), math.hypot(b, d)


def _extras(shape: Shape) -> dict[str, Any]:
    return {"attributes": shape.attributes, "score": shape.score}


def _inside(box: Box, size: Size) -> bool:
    return min(box[0], box[1], size[0] - box[2], size[1] - box[3]) > -1e-6


def _overlap(one: Box, other: Box) -> Box | None:
    x0, y0, x1, y1 = max(one[0], other[0]), max(one[1], other[1]), min(one[2], other[2]), min(one[3], other[3])
    return (x0, y0, x1, y1) if x1 > x0 and y1 > y0 else None


def _move_box(shape: Shape, matrix: Matrix, bounds: Box, size: Size, corners: bool) -> list[Shape]:
    (a, b, _), (c, d, _), _ = matrix.tolist()
    turned = abs(a * b) + abs(c * d) > 1e-9
    frame = (0.0, 0.0, float(size[0]), float(size[1]))
    visible = _overlap(bounds, frame)
    if visible and not _inside(bounds, size):
        if turned:
            piece = shapely.clip_by_rect(shapely.polygons(move_points(outline(shape), matrix)), *frame)
            visible = None if piece.is_empty else piece.bounds
        if visible and min(visible[2] - visible[0], visible[3] - visible[1]) < _LEAST_VISIBLE:
            return []
    if visible and turned and not corners:
        x, y = (bounds[0] + bounds[2]) / 2, (bounds[1] + bounds[3]) / 2
        dx, dy = math.hypot(a * shape.width, b * shape.height) / 2, math.hypot(c * shape.width, d * shape.height) / 2
        # If only a corner of the box is left, the defect may still show in it.
        visible = _overlap(visible, (x - dx, y - dy, x + dx, y + dy)) or visible
    return [replace(shape, bbox=visible)] if visible else []


def _move_mask(shape: Shape, matrix: Matrix, size: Size) -> list[Shape]:
    x0, y0, x1, y1 = move_bounds(shape.bbox, matrix)
    left, top = max(math.floor(x0), 0), max(math.floor(y0), 0)
    width, height = min(math.ceil(x1), size[0]) - left, min(math.ceil(y1), size[1]) - top
    bitmap, origin = rasterise(shape, (int(shape.bbox[2]), int(shape.bbox[3])))
    if width < 1 or height < 1 or not bitmap.size:
        return []
    margin = int(1 / min(_scales(matrix)))  # one output pixel, for a thin mask to be averaged into
    padded = cv2.copyMakeBorder(
        bitmap.view(np.uint8) * np.uint8(255), margin, margin, margin, margin, cv2.BORDER_CONSTANT
    )
    to_crop = shift(-left, -top) @ matrix @ shift(origin[0] - margin, origin[1] - margin)
    cover = warp_pixels(padded, to_crop, (width, height))
    # Half of the peak, not of 255: a hairline crack keeps its mask when the image shrinks.
    mask = mask_from_bitmap(shape.label, cover > cover.max() // 2, (left, top), **_extras(shape))
    return [mask] if mask else []


def _move_path(shape: Shape, matrix: Matrix) -> Shape:
    return Shape.through(shape.label, shape.kind, move_points(shape.points, matrix).tolist(), **_extras(shape))


def _move_round(shape: Shape, matrix: Matrix) -> Shape:
    cos, sin = math.cos(shape.angle), math.sin(shape.angle)
    axes, radii, _ = np.linalg.svd(matrix[:2, :2] @ (np.array([[cos, -sin], [sin, cos]]) * shape.radii))
    centre = move_points(shape.points[0], matrix)
    if shape.kind == "circle" and math.isclose(*radii, rel_tol=0.01):
        return Shape.circle(shape.label, centre, radii.mean(), **_extras(shape))
    return Shape.ellipse(shape.label, centre, radii, math.atan2(axes[1, 0], axes[0, 0]) % math.pi, **_extras(shape))


def _cut(shape: Shape, size: Size) -> list[Shape]:
    """The pieces of a shape inside the frame. What is left of a circle or an ellipse is a polygon."""
    if shape.kind == "point":
        return []
    if shape.kind == "polyline":
        lines = shapely.get_parts(shapely.clip_by_rect(shapely.linestrings(shape.points), 0, 0, *size))
        paths = [line.coords for line in lines if line.length >= _LEAST_VISIBLE]
        return [Shape.through(shape.label, "polyline", path, **_extras(shape)) for path in paths]
    region = shapely.make_valid(shapely.polygons(outline(shape))).intersection(shapely.box(0, 0, *size))
    pieces = [piece for piece in shapely.get_parts(shapely.get_parts(region)) if piece.area >= _LEAST_VISIBLE]
    if any(piece.interiors for piece in pieces):  # a polygon cannot hold a hole
        mask = mask_from_bitmap(shape.label, *rasterise(shape, size), **_extras(shape))
        return [mask] if mask else []
    return [Shape.through(shape.label, "polygon", piece.exterior.coords[:-1], **_extras(shape)) for piece in pieces]
