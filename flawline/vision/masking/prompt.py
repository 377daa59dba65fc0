"""What a labeller points at, and the windows of the image that are looked at for it."""

import math
from typing import Annotated, Self

from pydantic import AfterValidator, BaseModel, Field, model_validator

from flawline.errors import UserError
from flawline.vision.shapes import MAX_COORDINATE, Box, Size

Window = tuple[int, int, int, int]  # a box on whole pixels, inside the image

MAX_CLICKS = 64
_SMALLEST_WINDOW = 32
_PLACES = 4  # a window moves in steps of this share of its side


def _with_area(box: Box) -> Box:
    if box[2] <= box[0] or box[3] <= box[1]:
        raise ValueError("it must be x0, y0, x1, y1 with x1 above x0 and y1 above y0")
    return box


Coordinate = Annotated[float, Field(ge=-MAX_COORDINATE, le=MAX_COORDINATE)]
Area = Annotated[tuple[Coordinate, Coordinate, Coordinate, Coordinate], AfterValidator(_with_area)]


class Click(BaseModel):
    x: Coordinate
    y: Coordinate
    positive: bool = Field(True, description="False for a place that the mask must leave out.")


class Prompt(BaseModel):
    points: list[Click] = Field([], max_length=MAX_CLICKS, description="All clicks so far.")
    box: Area | None = Field(None, description="Around the defect: x0, y0, x1, y1 in pixel edges.")
    view: Area | None = Field(None, description="The part of the image that is on the screen. Left out, all of it.")

    @model_validator(mode="after")
    def _points_at_something(self) -> Self:
        if not self.box and not any(click.positive for click in self.points):
            raise ValueError("Give a box or a positive point")
        return self

    def within(self, size: Size) -> Self:
        """With the box cut to the image, and without the clicks beside it."""
        clicks = [click for click in self.points if 0 <= click.x <= size[0] and 0 <= click.y <= size[1]]
        box = self.box and overlap(self.box, size)
        if not box and not any(click.positive for click in clicks):
            raise UserError(f"The box or click lies outside the {size[0]} x {size[1]} image.")
        return self.model_copy(update={"points": clicks, "box": box})

    @property
    def extent(self) -> Box:
        """Around the box and all clicks."""
        return enclosing(*([self.box] if self.box else []), *((one.x, one.y, one.x, one.y) for one in self.points))

    @property
    def bounds(self) -> Box | None:
        """The box, unless a positive click says that the defect goes on beyond it."""
        clicked = ((one.x, one.y, one.x, one.y) for one in self.points if one.positive)
        return self.box if self.box and enclosing(self.box, *clicked) == self.box else None

    def window(self, size: Size) -> Window:
        """The view's, unless the box or a click has been panned out of it."""
        window = view_window(self.view, size)
        return window if (both := enclosing(window, self.extent)) == window else snapped(both, size)


def overlap(box: Box, size: Size) -> Box | None:
    x0, y0, x1, y1 = max(box[0], 0), max(box[1], 0), min(box[2], size[0]), min(box[3], size[1])
    return (x0, y0, x1, y1) if x1 > x0 and y1 > y0 else None


def enclosing(*boxes: Box) -> Box:
    x0, y0, x1, y1 = zip(*boxes, strict=True)
    return min(x0), min(y0), max(x1), max(y1)


def grown(box: Box, margin: float) -> Box:
    return box[0] - margin, box[1] - margin, box[2] + margin, box[3] + margin


def longer_side(box: Box) -> float:
    return max(box[2] - box[0], box[3] - box[1])


def covering(box: Box, size: Size) -> Window:
    """The pixels that a box touches, and at least one."""
    x0, y0 = (min(max(math.floor(box[axis]), 0), size[axis] - 1) for axis in (0, 1))
    return x0, y0, min(max(math.ceil(box[2]), x0 + 1), size[0]), min(max(math.ceil(box[3]), y0 + 1), size[1])


def snapped(box: Box, size: Size) -> Window:
    """A window of a fixed grid that holds a box, so that a little panning or zooming gives the same one.

    It is square as far as the image allows, and 4/3 to 2 times as long as the box.
    """
    side = _SMALLEST_WINDOW
    while side - side // _PLACES < longer_side(box):
        side = side * 4 // 3 if side % 3 == 0 else side * 3 // 2  # 32, 48, 64, 96...
    step = side // _PLACES
    x, y = (
        max(min(round((box[axis] + box[axis + 2] - side) / 2 / step) * step, size[axis] - side), 0) for axis in (0, 1)
    )
    return x, y, min(x + side, size[0]), min(y + side, size[1])


def view_window(view: Box | None, size: Size) -> Window:
    return snapped((view and overlap(view, size)) or (0, 0, *size), size)
