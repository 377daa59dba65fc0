"""The images and classes on which some models can be judged fairly."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import orjson

from flawline.annotations.class_map import ClassMap
from flawline.annotations.models import LabelClass, Revision, Version
from flawline.annotations.versions import find_version
from flawline.errors import UserError
from flawline.platform.models import Project
from flawline.training.model_files import seen_by
from flawline.training.models import RegisteredModel
from flawline.vision.metrics.bootstrap import Resampling
from flawline.vision.metrics.matches import Task
from flawline.vision.samples import Labels, Split

MAX_MODELS = 20
MAX_IMAGES = 100_000
MAX_CELLS = 10_000_000  # images times classes
_TASKS: dict[str, Task] = {  # from those that say least
    "anomaly": "parts",
    "classification": "classification",
    "detection": "boxes",
    "segmentation": "masks",
}


class Item(NamedTuple):
    image_id: int
    revision_id: int
    digest: str
    group: str
    name: str
    width: int
    height: int
    revision: int  # the numbers of the frozen and the latest revision
    latest_revision: int


@dataclass(frozen=True)
class Exam:
    """Labels are the version's. Classes are read as they are today, so renaming or merging parts no two models."""

    version: Version
    split: Split
    task: Task
    class_map: ClassMap
    items: list[Item]
    trained_on: int  # images left out because a model has learnt from them
    unpredicted: int  # images left out because imported predictions do not cover them
    untraceable: list[RegisteredModel]  # models, or those they started from, that do not say what they have learnt from

    @cached_property
    def _survivors(self) -> dict[int, LabelClass]:
        by_id = self.class_map.by_id
        return {row["id"]: by_id[row["id"]] for row in self.version.classes if row["id"] in by_id}

    @cached_property
    def classes(self) -> list[LabelClass]:
        rows = {row for row in self._survivors.values() if row.defect or self.task != "parts"}
        return sorted(rows, key=lambda row: row.pk)

    @cached_property
    def _places(self) -> dict[LabelClass, int]:
        return {row: index for index, row in enumerate(self.classes)}

    @property
    def names(self) -> list[str]:
        return [row.name for row in self.classes]

    @cached_property
    def key(self) -> str:
        """Equal for exams that give equal results."""
        meaning = [(key, row.pk, row.defect) for key, row in self.class_map.by_id.items() if row in self._places]
        content = [self.task, self.split, meaning, [(item.revision_id, item.digest, item.group) for item in self.items]]
        return hashlib.sha256(orjson.dumps(content)).hexdigest()

    @cached_property
    def resampling(self) -> Resampling:
        return Resampling.of([item.group or item.digest for item in self.items])  # duplicates vary together too

    def index_of(self, class_id: int) -> int:
        row = self.class_map.by_id.get(class_id)
        if row is None or row not in self._places:
            raise UserError(f"Version {self.version.number} has no class with the id {class_id}.")
        return self._places[row]

    def classes_of(self, model: RegisteredModel) -> dict[str, LabelClass]:
        """By the model's own names. Classes that the labels do not know cannot be judged, and are left out."""
        rows = {name: self.class_map.by_id.get(key) for name, key in model.class_ids.items()}
        return {name: row for name, row in rows.items() if row and row in self._places}

    def labels(self, items: Sequence[Item]) -> list[Labels]:
        revisions = Revision.objects.filter(pk__in=[item.revision_id for item in items])
        stored: dict[int, Any] = dict(revisions.values_list("pk", "labels"))
        return [self.class_map.load(stored[item.revision_id]) for item in items]


def task_of(models: Sequence[RegisteredModel]) -> Task:
    """The most that all of the models say: a mask has a box, the best box gives a class, and a class a verdict."""
    return next(task for kind, task in _TASKS.items() if any(model.task == kind for model in models))


def items_of(version: Version, split: Split) -> list[Item]:
    originals = version.items.filter(split=split, revision__isnull=False).order_by("image_id")
    columns = ("image_id", "revision_id", "file_id", "group", "name", "file__width", "file__height")
    most = min(MAX_IMAGES, MAX_CELLS // max(len(version.classes), 1))
    rows = originals.values_list(*columns, "revision__number", "image__revision")[: most + 1]
    if len(rows) > most:
        raise UserError(f"An evaluation takes at most {most:,} images of these classes, and {split} has more.")
    return list(map(Item._make, rows))


def version_or_latest(project: Project, number: int | None = None) -> Version:
    if number is not None:
        return find_version(project, number)
    if version := project.versions.complete().order_by("number").last():
        return version
    raise UserError(f"“{project.name}” has no version to evaluate on. Freeze one on the Versions page.")


def set_exam(models: Sequence[RegisteredModel], version: Version | None = None, split: Split | None = None) -> Exam:
    """By default the test split of the first model's version, or its val split if it has no test images."""
    if not 0 < len(models) <= MAX_MODELS:
        raise UserError(f"Choose 1 to {MAX_MODELS} models.")
    project = models[0].project
    if any(model.project_id != project.pk for model in models):
        raise UserError("Only models of one project can be compared.")
    version = version or models[0].version or version_or_latest(project)
    split = split or ("test" if version.counts["test"]["images"] else "val")
    items = items_of(version, split)

    covered = unseen = {item.digest for item in items}
    untraceable = []
    for model in models:
        seen = seen_by(model)
        unseen = unseen - seen.train - (seen.val if split != "val" else set())  # val chose checkpoint and thresholds
        untraceable += [one for one in _lineage(model) if not (seen if one is model else seen_by(one)).train]
        if not model.folder:
            covered = covered.intersection(model.predictions.values_list("digest", flat=True))
    fair = [item for item in items if item.digest in unseen]
    clean = [item for item in fair if item.digest in covered]
    left_out = len(items) - len(fair), len(fair) - len(clean)
    return Exam(
        version, split, task_of(models), ClassMap.of(project), clean, *left_out, list(dict.fromkeys(untraceable))
    )


def _lineage(model: RegisteredModel) -> list[RegisteredModel]:
    return [model, *(_lineage(model.parent) if model.parent else ())]


def require_images(exam: Exam) -> Exam:
    place = f"the {exam.split} split of version {exam.version.number}"
    if exam.items:
        return exam
    if exam.unpredicted:
        raise UserError(f"The imported predictions do not cover {place}. Choose another split or version.")
    if exam.trained_on:
        raise UserError(f"These models have learnt from every image in {place}. Choose another split or version.")
    raise UserError(f"There are no images in {place}.")
