"""The JSON form of labels, for the API's schema. `vision.shapes` is what checks it."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field

Point = tuple[float, float]
Box = Annotated[tuple[float, float, float, float], Field(description="x0, y0, x1, y1 in pixel edges.")]


class OriginJson(BaseModel):
    by: str = Field(description="A model, as NAME:NUMBER, or a tool.")
    score: float = 0
    corrected: bool = Field(description="A person has changed its class or its outline.")


class TagJson(BaseModel):
    name: str = Field(serialization_alias="class")
    class_id: int = Field(description="When saving, either this or `class` will do; this one wins.")
    score: float = Field(0, description="On predictions and suggestions only.")
    origin: OriginJson = Field(None, description="On a label that was suggested.")  # type: ignore[assignment]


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


class ReplacedJson(BaseModel):
    class_id: int
    kind: str = Field("", description="Left out for a tag.")
    bbox: Box = (0, 0, 0, 0)


class SuggestionJson(BaseModel):
    key: str
    source: Literal["model", "masks"]
    by: str
    mark: ShapeJson | TagJson = Field(description="With a `class_id` of 0, whoever accepts it gives it a class.")
    replaces: list[ReplacedJson] = Field(description="The labels that go when it is accepted.")
    threshold: float = Field(description="A suggestion that scores less needs no answer.")


SuggestionAnswer = Literal["accepted", "dismissed"]


class SuggestedLabelsJson(LabelsJson):
    suggestions: list[SuggestionJson] = Field(description="These are no labels.")
    answers: dict[str, SuggestionAnswer] = Field(description="By the suggestion's key.")


class NewLabelsJson(BaseModel):
    labelled: bool = True
    shapes: list[ShapeJson]
    tags: list[TagJson] = Field([], description="Left out, the image keeps its tags.")
    attributes: dict[str, Any] = Field({}, description="Left out, the image keeps its attributes.")
    answers: dict[str, SuggestionAnswer | None] = Field({}, description="New answers, by key. Null takes one back.")
