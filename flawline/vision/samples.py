"""The neutral data model that formats, augmentation, training and metrics share."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, Self, get_args

from flawline.vision.shapes import Origin, Shape, ShapeError, Size

Split = Literal["train", "val", "test"]
SPLITS: tuple[Split, ...] = get_args(Split)

MAX_SHAPES = 20_000  # on one image
MAX_CLASSES = 1_000
MAX_CLASS_NAME = 200
MAX_IMAGE_NAME = 600


@dataclass(frozen=True, slots=True)
class ClassSpec:
    name: str
    defect: bool = True
    colour: str = ""  # #rrggbb
    description: str = ""


@dataclass(frozen=True, slots=True)
class Tag:
    """A class given to a whole image."""

    label: str
    score: float | None = None
    origin: Origin | None = None

    @classmethod
    def from_json(cls, data: Any) -> Self:
        match data:
            case {"class": str(label)} if isinstance(data.get("score"), int | float | None):
                return cls(label, data.get("score"), Origin.from_json(data.get("origin")))
        raise ShapeError("a tag must be an object with a class")

    def to_json(self) -> dict[str, Any]:
        data = {"class": self.label, "score": self.score, "origin": self.origin and self.origin.to_json()}
        return {key: value for key, value in data.items() if value is not None}


@dataclass(frozen=True, slots=True)
class Labels:
    """What a person or a model says of one image. `Labels()` is a good part; an unlabelled image has `None`."""

    shapes: tuple[Shape, ...] = ()
    tags: tuple[Tag, ...] = ()
    attributes: Mapping[str, Any] = field(default_factory=dict)
    anomaly_score: float | None = None  # only an anomaly model gives one

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Self:
        shapes, tags, attributes = data.get("shapes", []), data.get("tags", []), data.get("attributes", {})
        if not (isinstance(shapes, list) and isinstance(tags, list) and isinstance(attributes, dict)):
            raise ShapeError("shapes and tags must be lists, and attributes an object")
        if len(shapes) > MAX_SHAPES:
            raise ShapeError(f"an image takes at most {MAX_SHAPES:,} shapes, not {len(shapes):,}")
        score = score if isinstance(score := data.get("anomaly_score"), float) else None
        return cls(tuple(map(Shape.from_json, shapes)), tuple(map(Tag.from_json, tags)), attributes, score)

    def to_json(self) -> dict[str, Any]:
        data: dict[str, Any] = {"shapes": [shape.to_json() for shape in self.shapes]}
        if self.tags:
            data["tags"] = [tag.to_json() for tag in self.tags]
        if self.attributes:
            data["attributes"] = dict(self.attributes)
        if self.anomaly_score is not None:
            data["anomaly_score"] = self.anomaly_score
        return data

    @property
    def classes(self) -> set[str]:
        return {shape.label for shape in self.shapes} | {tag.label for tag in self.tags}


@dataclass(frozen=True, slots=True)
class Sample:
    """One image with its labels. Its bytes are read on demand, so that a data set need not fit in memory."""

    name: str  # the user's, with folders, separated by /
    size: Size
    read: Callable[[], bytes]  # the image file as it was imported
    labels: Labels | None
    split: Split | None = None
    group: str = ""  # shared by images of one physical part
