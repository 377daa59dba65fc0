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
from flawline.vision.station.rules import CountRule, IgnoreRule, SizeRule
from flawline.vision.station.steps import AreaStep, ModelStep, RoundnessStep, SpotsStep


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
    tags: dict[str, bool] = {}
    shapes: dict[str, bool] = {}
    tasks = set()
    for step in view.steps:
        if isinstance(step, ModelStep):
            model = models[step.model]
            tasks.add(task := model.predictor.card.task)
            (tags if task == "classification" else shapes).update(model.classes)
            named = {name for rule in view.rules if not isinstance(rule, IgnoreRule) for name in rule.classes}
            named.update(*(spots.only_if for spots in view.steps_of(SpotsStep)))
            if not any(defect or name in named for name, defect in model.classes.items()):
                _refuse(view, f"no class of the model {model.title} is a defect, so it would pass every part")
        elif isinstance(step, AreaStep):
            if tasks == {"classification"}:
                _refuse(view, "the area step needs a detector or a segmenter before it, not a classifier")
            if step.method == "mask" and "detection" in tasks:
                _refuse(view, "the area from the mask needs a segmenter; choose a threshold for a detector")
        elif isinstance(step, SpotsStep):
            _check_known(view, "only_if", step.only_if, tags | shapes)
            shapes |= {name: True for name in (DARK, BRIGHT) if step.polarity in ("both", name.split()[0])}
    for rule in view.rules:
        _check_known(view, f"the {rule.kind} rule", rule.classes, tags | shapes)
        if isinstance(rule, CountRule | SizeRule) and not (shapes and set(rule.classes) <= set(shapes)):
            _refuse(view, f"the {rule.kind} rule cannot apply to a classifier, whose answer has no count or size")
    ignored = {name for rule in view.rules if isinstance(rule, IgnoreRule) for name in rule.classes}
    if ignored >= set(tags | shapes) and not view.steps_of(RoundnessStep):
        _refuse(view, "every class is ignored, so it would pass every part")


def _check_known(view: StationView, what: str, names: Collection[str], known: Collection[str]) -> None:
    if unknown := set(names) - set(known):
        _refuse(view, f"{what} names {min(unknown)}, which no step finds; the classes are {', '.join(known):.500}")


def _refuse(view: StationView, cause: str) -> NoReturn:
    raise UserError(f"In the view {view.name}, {cause}.")
