"""The model folder: `model.json`, `model.onnx` and `weights.safetensors`. Users upload these, so all is checked."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator
from pydantic_core import from_json
from safetensors import SafetensorError, safe_open

from flawline.errors import UserError
from flawline.vision.preprocessing.steps import Preprocessing
from flawline.vision.samples import MAX_CLASS_NAME, MAX_CLASSES, ClassSpec

CARD_FILE, ONNX_FILE, WEIGHTS_FILE = FILES = ("model.json", "model.onnx", "weights.safetensors")
FORMAT = 1
MAX_CARD_BYTES = 4_000_000
MAX_FILE_BYTES = 2**31  # ONNX's own limit
MAX_INPUT_SIDE = 4096
SIDE_MULTIPLE = 32  # of a detector's input: the coarsest stride of a backbone
MAP_STRIDE = 2  # input pixels along one cell of a segmenter's maps
MIN_SCALE, MAX_SCALE = 0.001, 8
# A timm name. It leaves out timm's `hf-hub:` and `local-dir:` sources, which could point anywhere.
BACKBONE_PATTERN = r"^[A-Za-z0-9_]+(\.[A-Za-z0-9_-]+)?$"
ANOMALY = "anomaly"  # an anomaly model's one class
NO_CLASS = 0  # stands for that where an id is wanted, since it is no class of a project

TaskKind = Literal["detection", "segmentation", "classification", "anomaly"]
_OUTPUTS = {
    "detection": ["boxes", "scores"],
    "segmentation": ["boxes", "scores", "masks"],
    "classification": ["scores"],
    "anomaly": ["heat"],
}
_Side = Annotated[int, Field(ge=16, le=MAX_INPUT_SIDE)]


class ModelError(UserError):
    pass


class _Checked(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class Overview(_Checked):
    """A detector's second look at the image, reduced, for defects that are too large for the first."""

    zoom: float = Field(ge=0.01, lt=1)
    beyond: tuple[Annotated[int, Field(ge=16)], Annotated[int, Field(ge=16)]]  # width or height, in the first look


class InputSpec(_Checked):
    """How preprocessed pixels become the network's input."""

    channels: Literal[1, 3]
    scale: float = Field(1.0, ge=MIN_SCALE, le=MAX_SCALE)
    overview: Overview | None = None
    size: tuple[_Side, _Side] | None = None  # if given, every image is stretched to it instead
    white: int | None = Field(None, ge=1, le=65_535)  # of the 16-bit images trained on: 4095 for a 12-bit camera
    mean: float = 0.5
    std: float = Field(0.25, gt=0)
    features: Literal["glcm", "hog"] | None = None  # the network takes these instead of pixels


class ModelCard(_Checked):
    """What `model.json` holds."""

    format: int = FORMAT
    task: TaskKind
    maps: bool = False  # a segmenter gives a map for each class, in place of a mask for each box
    classes: tuple[ClassSpec, ...] = Field(min_length=1, max_length=MAX_CLASSES)
    preprocessing: Preprocessing = []
    input: InputSpec
    thresholds: Mapping[str, Annotated[float, Field(ge=0, le=1)]]
    backbone: str | None = Field(None, pattern=BACKBONE_PATTERN, max_length=100)
    origin: Mapping[str, Any] = {}

    @property
    def names(self) -> list[str]:
        return [spec.name for spec in self.classes]

    @property
    def outputs(self) -> list[str]:
        """Their names in the network."""
        return ["maps"] if self.maps else _OUTPUTS[self.task]

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        names = self.names
        if len(set(names)) < len(names) or not all(0 < len(name) <= MAX_CLASS_NAME for name in names):
            raise ValueError(f"class names must differ and have 1 to {MAX_CLASS_NAME} characters")
        if not all(re.fullmatch("(#[0-9a-fA-F]{6})?", spec.colour) for spec in self.classes):
            raise ValueError("a class's colour must look like #1c7ed6")
        if set(self.thresholds) != set(names):
            raise ValueError("thresholds must name each class and no other")
        if (self.task in ("classification", "anomaly")) != (self.input.size is not None):
            raise ValueError("a classifier or an anomaly model needs input.size, and a detector takes none")
        if self.task == "anomaly" and names != [ANOMALY]:
            raise ValueError(f"an anomaly model has one class, named {ANOMALY}")
        if self.task != "classification" and self.input.features:
            raise ValueError("a detector takes no input.features")
        if self.maps and self.task != "segmentation":
            raise ValueError("only a segmenter gives maps")
        return self

    def write(self, folder: Path) -> None:
        (folder / CARD_FILE).write_text(self.model_dump_json(indent=2) + "\n", encoding="utf-8")


def explain(error: ValidationError) -> str:
    """A pydantic error's first few faults, on one line."""
    faults = ((".".join(map(str, e["loc"])), e["msg"].removeprefix("Value error, ")) for e in error.errors()[:3])
    return "; ".join(f"{where:.80}: {what}" if where else what for where, what in faults)


def read_card(folder: Path) -> ModelCard:
    data = existing_file(folder, CARD_FILE, MAX_CARD_BYTES).read_bytes()
    try:
        document = from_json(data, allow_inf_nan=False)
    except ValueError as error:
        raise ModelError(f"{CARD_FILE} is not JSON ({error}).") from None
    if not isinstance(document, dict) or "format" not in document:
        raise ModelError(f"{CARD_FILE} does not describe a Flawline model: it names no format.")
    if document["format"] != FORMAT:
        raise ModelError(f"{CARD_FILE} has format {document['format']!r:.20}; this Flawline reads format {FORMAT}.")
    try:
        return ModelCard.model_validate_json(data)
    except ValidationError as error:
        raise ModelError(f"{CARD_FILE} is not valid: {explain(error)}.") from None


def check_folder(folder: Path) -> ModelCard:
    """Check the card, and that the other two files are in place. `Predictor.check` also runs the network."""
    card = read_card(folder)
    existing_file(folder, ONNX_FILE)
    try:
        with safe_open(existing_file(folder, WEIGHTS_FILE), "numpy"):
            return card
    except SafetensorError as error:
        raise ModelError(f"{WEIGHTS_FILE} is damaged or not a safetensors file ({error}).") from None


def existing_file(folder: Path, name: str, most_bytes: int = MAX_FILE_BYTES) -> Path:
    path = folder / name
    if not path.is_file():
        raise ModelError(f"The model folder has no {name}. It must hold {', '.join(FILES)}.")
    if path.stat().st_size > most_bytes:
        raise ModelError(f"{name} is above the limit of {most_bytes:,} bytes.")
    return path
