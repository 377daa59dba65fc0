"""The models that a station's steps name. Finding and loading them is the caller's business."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from typing import NoReturn, Protocol

from flawline.errors import UserError
from flawline.vision.images import Pixels
from flawline.vision.model_folder import ModelCard
from flawline.vision.samples import Labels
from flawline.vision.spots.settings import BRIGHT, DARK
from flawline.vision.station.definition import StationView
from flawline.vision.station.rules import CountRule, SizeRule
from flawline.vision.station.steps import AreaStep, ModelStep, SpotsStep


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


def check_classes(view: StationView, models: Mapping[str, LoadedModel]) -> None:
    """Refuse a step or a rule that these models leave without effect."""
    tags: list[str] = []
    shapes: list[str] = []
    tasks = set()
    named = {name for rule in view.rules for name in rule.classes}
    named.update(*(spots.only_if for spots in view.steps_of(SpotsStep)))
    for step in view.steps:
        if isinstance(step, ModelStep):
            model = models[step.model]
            tasks.add(task := model.predictor.card.task)
            (tags if task == "classification" else shapes).extend(model.classes)
            if not {name for name, defect in model.classes.items() if defect or name in named} - view.ignored:
                _refuse(view, f"each class of {model.title} is ignored or no defect, so it would pass every part")
        elif isinstance(step, AreaStep):
            if tasks == {"classification"}:
                _refuse(view, "the area step needs a detector or a segmenter before it, not a classifier")
            if step.method == "mask" and "detection" in tasks:
                _refuse(view, "the area from the mask needs a segmenter; choose a threshold for a detector")
        elif isinstance(step, SpotsStep):
            _check_known(view, "only_if", step.only_if, tags + shapes)
            spots = {"both": (DARK, BRIGHT), "dark": (DARK,), "bright": (BRIGHT,)}[step.polarity]
            if view.ignored.issuperset(spots):
                _refuse(view, "all spots are ignored, so the spots step would pass every part")
            shapes += spots
    for rule in view.rules:
        _check_known(view, f"the {rule.kind} rule", rule.classes, tags + shapes)
        if isinstance(rule, CountRule | SizeRule) and not (shapes and set(rule.classes) <= set(shapes)):
            _refuse(view, f"the {rule.kind} rule cannot apply to a classifier, whose answer has no count or size")


def _check_known(view: StationView, what: str, names: Collection[str], known: Collection[str]) -> None:
    if unknown := set(names) - set(known):
        _refuse(view, f"{what} names {min(unknown)}, which no step finds; the classes are {', '.join(known):.500}")


def _refuse(view: StationView, cause: str) -> NoReturn:
    raise UserError(f"In the view {view.name}, {cause}.")
