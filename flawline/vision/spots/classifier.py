"""The classifier that says which images are worth searching for spots."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from flawline.errors import UserError
from flawline.vision.images import Pixels
from flawline.vision.metrics.renaming import renamed
from flawline.vision.samples import Tag

if TYPE_CHECKING:
    from flawline.vision.predictor import Predictor  # ONNX Runtime is large and slow to load


class SpotClassifier:
    """`names` leads from the model's own class names to those that `spot_like` and the answers use."""

    def __init__(self, predictor: "Predictor", names: Mapping[str, str], spot_like: Sequence[str]) -> None:
        if predictor.card.task != "classification":
            raise UserError("This model is not a classifier.")
        if not spot_like or not set(spot_like) <= set(names.values()):
            known = ", ".join(dict.fromkeys(names.values()))
            raise UserError(f"Name the spot-like ones among the model's classes: {known}.")
        self._predictor, self._names, self.spot_like = predictor, names, spot_like

    def tags(self, pixels: Pixels) -> tuple[Tag, ...]:
        return renamed(self._predictor.predict(pixels), self._names).tags
