"""The JSON form of labels, for the API's schema. `vision.shapes` is what checks it."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field

Point = tuple[float, float]
Box = Annotated[tuple[float, float, float, float], Field(description="x0, y0, x1, y1 in pixel edges.")]


class TagJson(BaseModel):
    name: str = Field(serialization_alias="class")
    class_id: int = Field(description="When saving, either this or `class` will do; this one wins.")
    score: float = Field(0, description="On predictions only.")


class ShapeFields(TagJson):
    bbox: Box
    attributes: dict[str, Any] = {}


class BoxJson(ShapeFields):
    kind: Literal["box"]


class PointsJson(ShapeFields):
    kind: Literal["polygon", "polyline", "point"]
    points: list[Point]


class CircleJson(ShapeFields):
    kind: Literal["circle"]
    center: Point
    radius: float


class EllipseJson(ShapeFields):
    kind: Literal["ellipse"]
    center: Point
    radii: Point
    angle: float = Field(description="Radians, clockwise on screen.")


class MaskJson(ShapeFields):
    kind: Literal["mask"]
    runs: list[int] = Field(description="Run lengths along the rows of `bbox`, background first.")


ShapeJson = BoxJson | PointsJson | CircleJson | EllipseJson | MaskJson


class LabelsJson(BaseModel):
    labelled: bool = Field(description="Labelled without shapes or tags means a good part.")
    revision: int
    shapes: list[ShapeJson]
    tags: list[TagJson]
    attributes: dict[str, Any]


class NewLabelsJson(BaseModel):
    labelled: bool = True
    shapes: list[ShapeJson]
    tags: list[TagJson] = Field([], description="Left out, the image keeps its tags.")
    attributes: dict[str, Any] = Field({}, description="Left out, the image keeps its attributes.")
