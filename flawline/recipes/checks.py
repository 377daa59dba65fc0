"""Whether a recipe can learn from the data, asked before a job starts."""

from collections.abc import Iterable, Sequence

from flawline.errors import UserError
from flawline.recipes.mask_plan import SegmenterSettings
from flawline.recipes.table import Recipe
from flawline.recipes.targets import boxed_classes, image_classes, is_outlined, teaches_detector
from flawline.vision.metrics.truth import is_defective
from flawline.vision.samples import ClassSpec, Labels

FEWEST_TRAIN_IMAGES = 8
NO_SHAPES = "A detector learns from shapes, and the train split has none. Draw some, or use a classifier."
_MOST_NAMED = 10
_FEW_GOOD_PARTS = 20


def check_data(
    recipe: Recipe, classes: Sequence[ClassSpec], train: Sequence[Labels], val: Sequence[Labels]
) -> list[str]:
    """Warnings about the labelled images of the two splits. Raises UserError if training cannot work."""
    if len(train) < FEWEST_TRAIN_IMAGES:
        raise UserError(
            f"Too few images to train: the train split needs at least {FEWEST_TRAIN_IMAGES} labelled images "
            f"and has {len(train)}. Label or import more."
        )
    if not val:
        raise UserError("Too few images to train: the val split has no labelled image. Label or import more.")
    if recipe.task == "anomaly":
        return _check_good_parts(classes, train)
    check = _check_classifier if recipe.task == "classification" else _check_detector
    warnings, in_train, in_val = check(classes, train, val)
    if recipe.task == "segmentation":
        warnings += _check_outlines(train) if recipe.settings is not SegmenterSettings else _check_boxes(train)
    names = [spec.name for spec in classes]
    if absent := [name for name in names if name not in in_train]:
        warnings.append(f"The train split has no example of {_listed(absent)}, which the model will not learn.")
    if absent := [name for name in names if name in in_train and name not in in_val]:
        warnings.append(
            f"The val split has no example of {_listed(absent)}, which plays no part in choosing the model or its "
            "thresholds."
        )
    return warnings


def _check_good_parts(classes: Sequence[ClassSpec], train: Sequence[Labels]) -> list[str]:
    harmless = {spec.name for spec in classes if not spec.defect}
    good = sum(not is_defective(labels, harmless) for labels in train)
    if good < FEWEST_TRAIN_IMAGES:
        raise UserError(
            f"An anomaly model learns from good parts: the train split needs at least {FEWEST_TRAIN_IMAGES} and has "
            f"{good}. Mark more images as good, or import a folder named good."
        )
    few = f"The train split has only {good} good parts. What they do not show of normal variation will be rejected."
    return [few] if good < _FEW_GOOD_PARTS else []


def _check_detector(
    classes: Sequence[ClassSpec], train: Sequence[Labels], val: Sequence[Labels]
) -> tuple[list[str], set[str], set[str]]:
    in_train, in_val = ({shape.label for labels in split for shape in labels.shapes} for split in (train, val))
    if not in_train:
        raise UserError(NO_SHAPES)
    harmless = {spec.name for spec in classes if not spec.defect}
    usable_train, usable_val = (sum(teaches_detector(labels, harmless) for labels in split) for split in (train, val))
    if usable_train < FEWEST_TRAIN_IMAGES or not usable_val:
        raise UserError(
            f"Too few images to train: a detector needs {FEWEST_TRAIN_IMAGES} in train and 1 in val that have shapes "
            f"or are good parts, and there are {usable_train} and {usable_val}. Draw more, or use a classifier."
        )
    skipped = len(train) + len(val) - usable_train - usable_val
    warnings = [f"Images tagged as defective that have no shape are left out ({skipped})."] if skipped else []
    return warnings, in_train, in_val


def _check_outlines(train: Sequence[Labels]) -> list[str]:
    outlined = [is_outlined(shape) for labels in train for shape in labels.shapes]
    if not any(outlined):
        return ["The train split has only boxes, so the model trains without the mask loss and gives boxes alone."]
    boxes = outlined.count(False)
    return [f"Shapes that are only boxes or points teach no mask ({boxes} of {len(outlined)})."] if boxes else []


def _check_boxes(train: Sequence[Labels]) -> list[str]:
    if not (boxed := boxed_classes(train)):
        return []
    return [f"Most shapes of {_listed(sorted(boxed))} are boxes or points, so the model learns to mark whole boxes."]


def _check_classifier(
    classes: Sequence[ClassSpec], train: Sequence[Labels], val: Sequence[Labels]
) -> tuple[list[str], set[str], set[str]]:
    targets = [image_classes(labels) for labels in train]
    in_train = {name for answers in targets for name in answers}
    if len(in_train) + (not all(targets)) < 2:
        raise UserError(
            "A classifier needs two kinds of image to tell apart, and the train split has one. "
            "Add good parts or another class."
        )
    mixed = sum(len(labels.classes) > 1 for labels in train)
    warning = f"A classifier gives each image one class, and {mixed} of the train images show several."
    return [warning] if mixed else [], in_train, {name for labels in val for name in image_classes(labels)}


def _listed(names: Iterable[str]) -> str:
    quoted = [f'"{name}"' for name in names]
    more = len(quoted) - _MOST_NAMED
    return ", ".join(quoted[:_MOST_NAMED]) + (f" and {more} more" if more > 0 else "")
