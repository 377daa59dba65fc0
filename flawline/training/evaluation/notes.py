"""What the reader of a comparison must know of its images and models."""

from collections.abc import Iterator, Sequence

from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from flawline.annotations.teamwork.findings import changed_after_check
from flawline.training.evaluation.exam import Exam
from flawline.training.evaluation.sentences import listed
from flawline.training.evaluation.wire import Comparison
from flawline.training.models import RegisteredModel

FEW_EXAMPLES = 10


def on_images(exam: Exam) -> Iterator[str]:
    if exam.split == "val":
        cause = "" if exam.version.counts["test"]["images"] else _("Version {number} has no test split. ")
        effect = _("These figures are from val, on which the models were tuned, so they are optimistic.")
        yield cause.format(number=exam.version.number) + effect
    if exam.trained_on:
        yield ngettext(
            "{count} image is left out because a model has learnt from the same picture.",
            "{count:,} images are left out because a model has learnt from the same pictures.",
            exam.trained_on,
        ).format(count=exam.trained_on)
    if exam.unpredicted:
        yield ngettext(
            "{count} image is left out because imported predictions do not cover it.",
            "{count:,} images are left out because imported predictions do not cover them.",
            exam.unpredicted,
        ).format(count=exam.unpredicted)
    changed, sources = changed_after_check(exam.version.project, ((one.image_id, one.revision) for one in exam.items))
    if changed:
        yield ngettext(
            "The labels of {count} image were changed after a label check by {models}. That flatters such models.",
            "The labels of {count:,} images were changed after a label check by {models}. That flatters such models.",
            changed,
        ).format(count=changed, models=listed(sources))
    if suggested := _with_suggested_labels(exam):
        yield ngettext(
            "{count} image has labels that a model suggested. That flatters such models.",
            "{count:,} images have labels that a model suggested. That flatters such models.",
            suggested,
        ).format(count=suggested)
    if exam.untraceable:
        wording = _("It is not known which images {models} learnt from. Figures on those would be too good.")
        yield wording.format(models=listed(model.label for model in exam.untraceable))


def _with_suggested_labels(exam: Exam) -> int:
    by_a_model = r'"by":"[^"]*:[0-9]+"'  # a tool's name has no number
    items = exam.version.items.filter(split=exam.split, revision__labels__contains='"origin":{')
    suggested = set(items.filter(revision__labels__regex=by_a_model).values_list("image", flat=True))
    return sum(item.image_id in suggested for item in exam.items)


def on_models(models: Sequence[RegisteredModel], exam: Exam) -> Iterator[str]:
    if exam.task == "boxes" and any(model.task == "segmentation" for model in models):
        yield _("Not all of the models draw masks, so all are judged by their boxes.")
    if exam.task == "classification" and any(model.task != "classification" for model in models):
        yield _(
            "Some of the models are classifiers, so a detector is judged by the class of its best shape. "
            "Compare the detectors alone for AP."
        )
    if exam.task == "masks":
        yield _("The figures are of masks, except for box AP.")
    if exam.task == "parts" and any(model.task != "anomaly" for model in models):
        yield _(
            "An anomaly model names no class, so all are judged on pass or fail. "
            "For AUROC, the others rank a part by its highest score for a defect."
        )
    for model in models:
        yield from _stand_ins(model)
        if exam.task == "parts":
            continue
        known = set(exam.classes_of(model).values())
        if unknown := [row.name for row in exam.classes if row not in known]:
            wording = _("{model} does not know {classes}, so it misses every example.")
            yield wording.format(model=model.label, classes=listed(unknown))


def _stand_ins(model: RegisteredModel) -> Iterator[str]:
    """A preset names its runs by what it asks for, which a run may not have got."""
    match model.origin:
        case {"settings": {"backbone": str(wanted), "stand_in": str(other)}, "chosen": {"backbone": str(got)}}:
            if got.startswith(other) and not got.startswith(wanted):
                wording = _("{model} is built on {got}, since the weights of {wanted} could not be had.")
                yield wording.format(model=model.label, got=got, wanted=wanted)
    match model.origin:
        case {"chosen": {"pretraining": "imagenet"}}:
            yield _("{model} started from ImageNet weights, since COCO's could not be had.").format(model=model.label)


def on_figures(comparison: Comparison) -> Iterator[str]:
    if comparison.task == "parts" and not any(row.examples for row in comparison.classes):
        yield _("These images are all good parts. Label some defective ones to learn how many would escape.")
    elif none := [row.name for row in comparison.classes if not row.examples]:
        yield _("These images have no examples of {classes}, so there is no data.").format(classes=listed(none))
    if few := [row.name for row in comparison.classes if 0 < row.examples < FEW_EXAMPLES]:
        wording = _("There are fewer than {count} examples of {classes}. Label more to be surer.")
        yield wording.format(count=FEW_EXAMPLES, classes=listed(few))
    if len({model.hardware for model in comparison.models if model.hardware}) > 1:
        yield _("The models were timed on different hardware, so their speeds cannot be compared.")
