"""Turning a shape into the nearest that a format can hold."""

from collections.abc import Collection
from typing import Any

from flawline.vision.shapes import MAX_POINTS, Box, Kind, Shape, Size


def nearest(shape: Shape, kinds: Collection[Kind], size: Size) -> list[Shape]:
    extra: dict[str, Any] = {"attributes": shape.attributes, "score": shape.score}
    if "polygon" not in kinds or (shape.kind == "point" and "box" in kinds):
        return [Shape.box(shape.label, _with_area(shape.bbox, size), **extra)]
    from flawline.vision import raster  # loads OpenCV, which box formats do without

    if shape.kind == "polyline" and "mask" in kinds:
        mask = raster.mask_from_bitmap(shape.label, *raster.rasterise(shape, size), **extra)
        return [mask or Shape.box(shape.label, _with_area(shape.bbox, size), **extra)]
    if shape.kind in ("mask", "polyline", "point"):
        rings = raster.trace(*raster.rasterise(shape, size))
        rings = rings or [raster.outline(Shape.box(shape.label, _with_area(shape.bbox, size)))]
    else:
        rings = [raster.outline(shape).round(4) if shape.kind != "box" else raster.outline(shape)]
    return [
        Shape.through(shape.label, "polygon", ring[:: len(ring) // MAX_POINTS + 1].tolist(), **extra) for ring in rings
    ]


def _with_area(bbox: Box, size: Size) -> Box:
    """The part inside the image. A point or a level line gets a box one pixel thick."""
    x0, y0, x1, y1 = max(bbox[0], 0), max(bbox[1], 0), min(bbox[2], size[0]), min(bbox[3], size[1])
    if x1 - x0 < 1:
        x0 = max(0, min(x0, size[0] - 1))
        x1 = x0 + 1
    if y1 - y0 < 1:
        y0 = max(0, min(y0, size[1] - 1))
        y1 = y0 + 1
    return x0, y0, x1, y1
