"""The classifier that says which images are worth searching for spots."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from flawline.errors import UserError
from flawline.vision.images import Pixels
from flawline.vision.metrics.renaming import renamed
from flawline.vision.model_folder import read_card
from flawline.vision.samples import Tag


class SpotClassifier:
    """`names` leads from the model's own class names to those that `spot_like` and the answers use."""

    def __init__(self, folder: Path, names: Mapping[str, str], spot_like: Sequence[str]) -> None:
        if read_card(folder).task != "classification":
            raise UserError("This model is not a classifier.")
        if not spot_like or not set(spot_like) <= set(names.values()):
            known = ", ".join(dict.fromkeys(names.values()))
            raise UserError(f"Name the spot-like ones among the model's classes: {known}.")
        self._folder, self._names, self.spot_like = folder, names, spot_like

    @cached_property
    def _predictor(self) -> Any:
        return resolve_name("flawline.vision.predictor:Predictor")(
            self._folder
        )  # ONNX Runtime is large and slow to load

    def tags(self, pixels: Pixels) -> tuple[Tag, ...]:
        return renamed(self._predictor.predict(pixels), self._names).tags
