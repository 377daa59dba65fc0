"""Shapes in float pixel edges of the upright image, x right and y down, and their JSON form."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, Self, get_args

from flawline.errors import UserError

Kind = Literal["box", "polygon", "mask", "circle", "ellipse", "polyline", "point"]
KINDS: tuple[Kind, ...] = get_args(Kind)
Point = tuple[float, float]
Box = tuple[float, float, float, float]
Size = tuple[int, int]  # width, height

MAX_COORDINATE = 1e7
MAX_POINTS = 100_000
MAX_ORIGIN = 200  # characters
_FEWEST_POINTS = {"polygon": 3, "polyline": 2, "point": 1}


class ShapeError(UserError):
    pass


@dataclass(frozen=True, slots=True)
class Origin:
    """The model or tool that suggested a label, which a person then accepted."""

    by: str
    score: float | None = None
    corrected: bool = False  # its class or its outline has been changed since

    @classmethod
    def from_json(cls, data: Any) -> Self | None:
        match data:
            case None:
                return None
            case {"by": str(by)} if 0 < len(by) <= MAX_ORIGIN and by.isprintable():
                score = None if data.get("score") is None else _numbers([data["score"]], 1, "an origin's score")[0]
                return cls(by, score, data.get("corrected") is True)
        raise ShapeError(f"an origin must be an object whose `by` has 1 to {MAX_ORIGIN} printable characters")

    def to_json(self) -> dict[str, Any]:
        return {"by": self.by, **({} if self.score is None else {"score": self.score}), "corrected": self.corrected}


@dataclass(frozen=True, slots=True)
class Shape:
    """One marked region. Build it with the constructor for its kind, which checks it and derives `bbox`."""

    label: str
    kind: Kind
    bbox: Box
    points: tuple[Point, ...] = ()  # vertices, or the centre of a circle or an ellipse
    radii: Point = (0.0, 0.0)
    angle: float = 0.0  # radians, clockwise on screen, turning the first radius
    runs: tuple[int, ...] = ()  # a mask's run lengths along the rows of `bbox`, background first
    attributes: Mapping[str, Any] = field(default_factory=dict)
    score: float | None = None
    origin: Origin | None = None

    @classmethod
    def box(cls, label: str, bbox: Iterable[float], **extra: Any) -> Self:
        x0, y0, x1, y1 = _numbers(bbox, 4, "bbox")
        if x1 <= x0 or y1 <= y0:
            raise ShapeError(f"the box {x0:g}, {y0:g}, {x1:g}, {y1:g} has no area")
        return cls(label, "box", (x0, y0, x1, y1), **extra)

    @classmethod
    def through(cls, label: str, kind: Kind, points: Iterable[Iterable[float]], **extra: Any) -> Self:
        """A polygon, polyline or point."""
        vertices = tuple(_point(point, "point") for point in points)
        fewest, most = _FEWEST_POINTS[kind], 1 if kind == "point" else MAX_POINTS
        if not fewest <= len(vertices) <= most:
            raise ShapeError(f"a {kind} takes {fewest} to {most} points, not {len(vertices)}")
        xs, ys = zip(*vertices, strict=True)
        return cls(label, kind, (min(xs), min(ys), max(xs), max(ys)), vertices, **extra)

    @classmethod
    def circle(cls, label: str, center: Iterable[float], radius: float, **extra: Any) -> Self:
        return cls._round(label, "circle", center, (radius, radius), 0.0, extra)

    @classmethod
    def ellipse(
        cls, label: str, center: Iterable[float], radii: Iterable[float], angle: float = 0.0, **extra: Any
    ) -> Self:
        return cls._round(label, "ellipse", center, radii, angle, extra)

    @classmethod
    def _round(
        cls, label: str, kind: Kind, center: Iterable[float], radii: Iterable[float], angle: float, extra: Any
    ) -> Self:
        (x, y), (rx, ry), (angle,) = _point(center, "center"), _point(radii, "radius"), _numbers([angle], 1, "angle")
        if min(rx, ry) <= 0:
            raise ShapeError(f"a {kind} needs a radius above 0")
        cos, sin = math.cos(angle), math.sin(angle)
        dx, dy = math.hypot(rx * cos, ry * sin), math.hypot(rx * sin, ry * cos)
        return cls(label, kind, (x - dx, y - dy, x + dx, y + dy), ((x, y),), (rx, ry), angle, **extra)

    @classmethod
    def mask(cls, label: str, bbox: Iterable[float], runs: Iterable[int], **extra: Any) -> Self:
        x0, y0, x1, y1 = edges = cls.box(label, bbox).bbox
        lengths = tuple(runs)
        if not all(edge.is_integer() for edge in edges):
            raise ShapeError("a mask's bbox must lie on whole pixels")
        if set(map(type, lengths)) != {int} or min(lengths) < 0 or sum(lengths) != (x1 - x0) * (y1 - y0):
            raise ShapeError("a mask's runs must be whole numbers that add up to the pixels in its bbox")
        if not any(lengths[1::2]):
            raise ShapeError("the mask is empty")
        return cls(label, "mask", edges, runs=lengths, **extra)

    @classmethod
    def from_json(cls, data: Any) -> Self:
        try:
            label, kind = data["class"], data.get("kind", "box")
            extra = {"attributes": data.get("attributes") or {}, "score": data.get("score")}
            if not isinstance(label, str) or not isinstance(extra["attributes"], dict):
                raise ShapeError("a shape's class must be text, and its attributes an object")
            if extra["score"] is not None:
                (extra["score"],) = _numbers([extra["score"]], 1, "score")
            extra["origin"] = Origin.from_json(data.get("origin"))
            match kind:
                case "box":
                    return cls.box(label, data["bbox"], **extra)
                case "polygon" | "polyline" | "point":
                    return cls.through(label, kind, data["points"], **extra)
                case "circle":
                    return cls.circle(label, data["center"], data["radius"], **extra)
                case "ellipse":
                    return cls.ellipse(label, data["center"], data["radii"], data.get("angle", 0.0), **extra)
                case "mask":
                    return cls.mask(label, data["bbox"], data["runs"], **extra)
        except KeyError as missing:
            raise ShapeError(f"a shape lacks {missing}") from None
        except TypeError:
            raise ShapeError("a shape must be an object whose points and runs are lists") from None
        raise ShapeError(f"the kind {kind!r} is not one of {', '.join(KINDS)}")

    def to_json(self) -> dict[str, Any]:
        data: dict[str, Any] = {"class": self.label, "kind": self.kind, "bbox": list(self.bbox)}
        match self.kind:
            case "polygon" | "polyline" | "point":
                data["points"] = [list(point) for point in self.points]
            case "circle":
                data |= {"center": list(self.points[0]), "radius": self.radii[0]}
            case "ellipse":
                data |= {"center": list(self.points[0]), "radii": list(self.radii), "angle": self.angle}
            case "mask":
                data["runs"] = list(self.runs)
        if self.attributes:
            data["attributes"] = dict(self.attributes)
        if self.score is not None:
            data["score"] = self.score
        if self.origin:
            data["origin"] = self.origin.to_json()
        return data

    @property
    def width(self) -> float:
        return self.bbox[2] - self.bbox[0]

    @property
    def height(self) -> float:
        return self.bbox[3] - self.bbox[1]


def _numbers(values: Iterable[Any], count: int, what: str) -> tuple[float, ...]:
    try:
        numbers = () if isinstance(values, str) else tuple(map(float, values))
    except (TypeError, ValueError, OverflowError):
        numbers = ()
    # The comparison is also false for NaN.
    if len(numbers) != count or not all(abs(number) <= MAX_COORDINATE for number in numbers):
        raise ShapeError(f"{what} must be {count} number(s) within {MAX_COORDINATE:,.0f} of 0, not {values!r:.80}")
    return numbers


def _point(values: Iterable[Any], what: str) -> Point:
    x, y = _numbers(values, 2, what)
    return x, y
