"""The models that a station's steps name. Finding and loading them is the caller's business."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from typing import Protocol

from flawline.vision.images import Pixels
from flawline.vision.model_folder import ModelCard
from flawline.vision.samples import Labels


class Predicts(Protocol):
    @property
    def card(self) -> ModelCard: ...

    def predict(self, pixels: Pixels, min_score: float | None = None) -> Labels: ...


@dataclass(frozen=True, slots=True)
class LoadedModel:
    predictor: Predicts
    title: str  # what a verdict records, such as "rollers:3"
    names: Mapping[str, str] | None = None  # from the model's class names to today's, if they may have changed
    harmless: Collection[str] | None = None  # today's names of the classes that are no defect; else as trained

    @property
    def classes(self) -> dict[str, bool]:
        """Whether each class, by today's name, is a defect."""
        classes: dict[str, bool] = {}
        for spec in self.predictor.card.classes:
            if name := spec.name if self.names is None else self.names.get(spec.name):
                defect = spec.defect if self.harmless is None else name not in self.harmless
                classes[name] = defect or classes.get(name, False)
        return classes


LoadModel = Callable[[str], LoadedModel]  # from a step's `model`; raises UserError if there is none
