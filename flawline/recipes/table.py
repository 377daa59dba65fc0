"""The recipes, as plain data."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pkgutil import resolve_name
from typing import Any

from pydantic import ValidationError

from flawline.errors import UserError
from flawline.recipes import detector_settings
from flawline.recipes.anomaly_plan import AnomalySettings
from flawline.recipes.mask_plan import SegmenterSettings
from flawline.recipes.settings import ClassifierSettings, DetectorSettings, Settings, TextureSettings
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
            DetectorSettings,
            "flawline.nets.fast_detector:fit",
        ),
        Recipe(
            "fast-segmenter",
            "Fast segmenter",
            "Finds defects as masks. The fast detector's network, taught by masks and polygons to mark each pixel.",
            "segmentation",
            SegmenterSettings,
            "flawline.nets.fast_segmenter:fit",
        ),
        Recipe(
            "anomaly",
            "Anomaly",
            "Learns from good parts alone, and marks whatever differs from them. It needs no defects and no drawing.",
            "anomaly",
            AnomalySettings,
            "flawline.nets.anomaly:fit",
            can_start_from_model=False,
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
        Recipe(
            "faster-rcnn",
            "Faster R-CNN",
            "Finds defects as boxes in two stages: it proposes regions, then looks at each.",
            "detection",
            detector_settings.FasterRcnnSettings,
            "flawline.nets.rcnn:fit_faster",
        ),
        Recipe(
            "mask-rcnn",
            "Mask R-CNN",
            "Faster R-CNN that also draws each defect's mask. It learns those from outlined shapes.",
            "segmentation",
            detector_settings.MaskRcnnSettings,
            "flawline.nets.rcnn:fit_mask",
        ),
        Recipe(
            "retinanet",
            "RetinaNet",
            "Finds defects as boxes in one stage, on a feature pyramid with the focal loss.",
            "detection",
            detector_settings.RetinaNetSettings,
            "flawline.nets.retinanet:fit",
        ),
        Recipe(
            "ssd",
            "SSD",
            "Finds defects as boxes in one stage, straight from the backbone's maps.",
            "detection",
            detector_settings.SsdSettings,
            "flawline.nets.ssd:fit",
        ),
        Recipe(
            "yolov3",
            "YOLOv3",
            "Finds defects as boxes in one stage, with three anchors on each of three scales.",
            "detection",
            detector_settings.YoloSettings,
            "flawline.nets.yolo:fit",
        ),
    )
}


def get_recipe(name: str) -> Recipe:
    if name not in RECIPES:
        raise UserError(f"There is no recipe {name!r}. The recipes are {', '.join(RECIPES)}.")
    return RECIPES[name]


def default_recipe(labels: Iterable[Labels | None]) -> Recipe:
    marked = list(filter(None, labels))
    return recipe_for(Counter(shape.kind for one in marked for shape in one.shapes), any(one.tags for one in marked))


def recipe_for(shapes: Counter[str], tagged: bool) -> Recipe:
    """From the number of shapes of each kind: the segmenter if half of them are masks or polygons."""
    if not shapes:
        return RECIPES["classifier" if tagged else "anomaly"]
    return RECIPES["fast-segmenter" if 2 * (shapes["mask"] + shapes["polygon"]) >= shapes.total() else "fast-detector"]
