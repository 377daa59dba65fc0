"""A view's result, drawn on its image."""

from dataclasses import replace

from flawline.vision.images import Pixels
from flawline.vision.pictures import for_display, with_outlines
from flawline.vision.raster import outline, rasterise, trace
from flawline.vision.shapes import Shape
from flawline.vision.station.verdict import Roundness, ViewResult
from flawline.vision.warp import size_of

COLOURS = {"rejects": "#ff3b30", "allowed": "#ffb020", "harmless": "#9aa5b1", "round": "#22c55e", "roi": "#3b9dff"}


def draw_overlay(pixels: Pixels, result: ViewResult, side: int | None = None) -> Pixels:
    """An 8-bit colour picture, no longer than `side`. What rejects the view is red. Outlines leave the texture bare."""
    picture, size = for_display(pixels, side), size_of(pixels)
    shapes = [Shape.box("roi", result.roi)] if result.roi else []
    if result.roundness:
        shapes += _roundness_shapes(result.roundness)
    for finding in reversed(result.findings):
        role = "rejects" if finding.rejects else "allowed" if finding.defect else "harmless"
        shapes += [replace(Shape.from_json(each), label=role) for each in (finding.shape, finding.region) if each]
        if finding.rejects and not finding.shape:  # a classifier speaks of the whole region
            x0, y0, x1, y1 = result.roi or (0, 0, *size)
            inset = 0.01 * min(x1 - x0, y1 - y0)
            shapes.append(Shape.box(role, (x0 + inset, y0 + inset, x1 - inset, y1 - inset)))
    # Drawn after reducing, so that a line stays a line on a large image.
    zoom = picture.shape[1] / size[0]
    lines = [
        Shape.through(shape.label, "polyline" if shape.kind == "polyline" else "polygon", ring * zoom)
        for shape in shapes
        for ring in (trace(*rasterise(shape, size)) if shape.kind == "mask" else [outline(shape, 180)])
    ]
    return with_outlines(picture, lines, COLOURS.__getitem__)


def _roundness_shapes(measured: Roundness) -> list[Shape]:
    shapes = [Shape.circle("round", measured.center, measured.radius)]
    shapes += [Shape.through("rejects", "polyline", stray) for stray in measured.strays]
    if measured.deviation > measured.max_deviation or measured.std > measured.max_std:
        shapes.append(Shape.circle("rejects", measured.worst, max(6, 0.1 * measured.radius)))
    return shapes
