"""The labels of one image while a reader collects them, with the checks that all formats share."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any

import numpy as np

from flawline.vision.formats.text import MALFORMED, FormatError, cause, number
from flawline.vision.images import ImageInfo
from flawline.vision.samples import MAX_SHAPES, Labels, Split, Tag
from flawline.vision.shapes import Origin, Shape, Size


class Draft:
    def __init__(self, image: str, info: ImageInfo, class_named: Callable[[str], str]) -> None:
        self.image, self.info, self.size = image, info, info.size
        self.shapes: list[Shape] = []
        self.tags: list[Tag] = []
        self.attributes: dict[str, Any] = {}
        self.split: Split | None = None
        self.group = ""
        self.placed = False  # True if `split` holds even when it is None
        self.seen = True  # False if the entry does not show that anyone looked at the image
        self.faults: list[str] = []  # each stands for something that was left out
        self.warnings: list[str] = []
        self._class_named = class_named
        self._stored = False

    def fits(self, size: Size, what: str) -> None:
        """Check the size of a mask, which unlike a declared size cannot be a slip of the pen."""
        if size != self.size and not (self.info.orientation > 4 and size == self.size[::-1]):
            raise FormatError(f"{what} has {size[0]} x {size[1]} pixels, but the image {self.size[0]} x {self.size[1]}")
        self._stored = size != self.size

    def declare_size(self, size: Size) -> None:
        """Take note of the size that the labelling program saw."""
        if size == self.size or not all(size):
            return
        if self.info.orientation > 4 and size == self.size[::-1]:
            self._stored = True
        else:
            self.warnings.append(
                f"it was made for {size[0]} x {size[1]} pixels, but {self.image} has {self.size[0]} x {self.size[1]}; "
                "check that the shapes fit"
            )

    def add_each(
        self, entries: Iterable[Any], build: Callable[[Any], Shape | list[Shape]], unit: str = "shape"
    ) -> None:
        """Add the shapes that `build` makes of each entry. One that fails is a fault, and the others stay."""
        for position, entry in enumerate(entries, 1):
            try:
                built = build(entry)
                for shape in built if isinstance(built, list) else [built]:
                    self.add(shape)
            except MALFORMED as error:
                self.faults.append(f"{unit} {position} was left out: {cause(error)}")
            if max(len(self.shapes), len(self.faults)) > MAX_SHAPES:
                raise FormatError(f"an image takes at most {MAX_SHAPES:,} shapes")

    def add(self, shape: Shape) -> None:
        for upright in _turned(shape, self.info) if self._stored else [shape]:
            self._add_upright(upright)

    def _add_upright(self, shape: Shape) -> None:
        (x0, y0, x1, y1), (width, height) = shape.bbox, self.size
        if x1 < 0 or y1 < 0 or x0 > width or y0 > height:
            raise FormatError(f"it lies outside the image of {width} x {height} pixels")
        if shape.kind == "polygon" and not (shape.width and shape.height):
            raise FormatError("the polygon has no area")
        if shape.kind in ("box", "polygon") and max(x1, y1) <= 1 and 0 < shape.width * shape.height < 1:
            raise FormatError("its coordinates are fractions, where this format has pixels")
        if shape.kind == "box" and (x0 < 0 or y0 < 0 or x1 > width or y1 > height):
            clipped = max(x0, 0), max(y0, 0), min(x1, width), min(y1, height)
            shape = Shape.box(shape.label, clipped, attributes=shape.attributes, score=shape.score)
        self.keep(shape)

    def keep(self, shape: Shape) -> None:
        """Add a shape exactly where it is."""
        label = self._class_named(shape.label)
        self.shapes.append(shape if label == shape.label else replace(shape, label=label))

    def tag(self, label: str, score: float | None = None, origin: Origin | None = None) -> None:
        tag = Tag(self._class_named(label), score, origin)
        if all(tag.label != other.label for other in self.tags):
            self.tags.append(tag)

    def labels(self) -> Labels | None:
        if self.shapes or self.tags or (self.seen and not self.faults):
            return Labels(tuple(self.shapes), tuple(self.tags), self.attributes)
        return None


def _turned(shape: Shape, info: ImageInfo) -> tuple[Shape, ...]:
    """A shape drawn on the stored pixels of a photo that is shown turned."""
    from flawline.vision import warp  # loads OpenCV, which reading seldom needs

    (width, height), orientation = info.size, info.orientation
    across = (0, -1, width) if orientation in (6, 7) else (0, 1, 0)
    down = (-1, 0, height) if orientation in (7, 8) else (1, 0, 0)
    if moved := warp.move_shapes([shape], np.array([across, down, (0, 0, 1)], float), info.size):
        return moved
    raise FormatError("it lies outside the image")


def box_between(label: str, corners: Iterable[Any], **extra: Any) -> Shape:
    """The box between any two opposite corners."""
    # Sums such as x + width leave noise in the last digits.
    x0, y0, x1, y1 = (round(number(value), 9) for value in corners)
    (x0, x1), (y0, y1) = sorted((x0, x1)), sorted((y0, y1))
    return Shape.box(label, (x0, y0, x1, y1), **extra)


def box_at(label: str, x: Any, y: Any, width: Any, height: Any, **extra: Any) -> Shape:
    return box_between(label, (x, y, number(x) + number(width), number(y) + number(height)), **extra)


def polygon(label: str, points: Iterable[Iterable[Any]], **extra: Any) -> Shape:
    """A polygon, without the copy of its first vertex that some programs put at the end."""
    vertices = [tuple(point) for point in points]
    if len(vertices) > 3 and vertices[0] == vertices[-1]:
        vertices.pop()
    return Shape.through(label, "polygon", vertices, **extra)


def pairs(flat: list[Any]) -> list[tuple[Any, Any]]:
    if len(flat) % 2:
        raise FormatError("its list of coordinates has an x without a y")
    return list(zip(flat[::2], flat[1::2], strict=True))


def size_from(width: Any, height: Any) -> Size:
    """A declared size; zero if it is missing or no number."""
    try:
        return round(number(width)), round(number(height))
    except MALFORMED:
        return 0, 0
