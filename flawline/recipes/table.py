"""The recipes, as plain data."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pkgutil import resolve_name
from typing import Any

from pydantic import ValidationError

from flawline.errors import UserError
from flawline.recipes.settings import ClassifierSettings, FastDetectorSettings, Settings, TextureSettings
from flawline.recipes.task import Task
from flawline.vision.model_folder import TaskKind, explain
from flawline.vision.samples import Labels


@dataclass(frozen=True)
class Recipe:
    name: str
    title: str
    description: str
    task: TaskKind
    settings: type[Settings]
    fit: str  # as module:function, so that reading this table loads no torch
    can_start_from_model: bool = True

    def parse(self, values: Mapping[str, Any]) -> Settings:
        """Settings from a form's or a command's values. Numbers may be text, and "auto" leaves the default."""
        if unknown := sorted(values.keys() - self.settings.model_fields.keys()):
            known = ", ".join(self.settings.model_fields)
            raise UserError(f"{self.name} has no setting {unknown[0]!r}. Its settings are {known}.")
        try:
            return self.settings.model_validate({key: value for key, value in values.items() if value != "auto"})
        except ValidationError as error:
            raise UserError(f"Check the settings of {self.name}: {explain(error)}.") from None

    def load_fit(self) -> Callable[[Task], None]:
        """Loads torch: call it only in a job's own process."""
        return resolve_name(self.fit)


RECIPES = {
    recipe.name: recipe
    for recipe in (
        Recipe(
            "fast-detector",
            "Fast detector",
            "Finds defects as boxes. A small pretrained network that trains in minutes on a CPU.",
            "detection",
            FastDetectorSettings,
            "flawline.nets.fast_detector:fit",
        ),
        Recipe(
            "classifier",
            "Classifier",
            "Gives each image one class. A pretrained network, fine-tuned or frozen, under a new head.",
            "classification",
            ClassifierSettings,
            "flawline.nets.classifier:fit",
        ),
        Recipe(
            "texture-classifier",
            "Texture classifier",
            "Gives each image one class from GLCM or HOG features. The baseline that shows whether a network pays.",
            "classification",
            TextureSettings,
            "flawline.nets.texture_classifier:fit",
            can_start_from_model=False,
        ),
    )
}


def get_recipe(name: str) -> Recipe:
    if name not in RECIPES:
        raise UserError(f"There is no recipe {name!r}. The recipes are {', '.join(RECIPES)}.")
    return RECIPES[name]


def default_recipe(labels: Iterable[Labels | None]) -> Recipe:
    """The detector if any image has a shape; the classifier if there are only tags."""
    tagged = False
    for one in filter(None, labels):
        if one.shapes:
            return RECIPES["fast-detector"]
        tagged = tagged or bool(one.tags)
    return RECIPES["classifier" if tagged else "fast-detector"]
