"""What a run or a sweep would do, before it starts: how long it would take, and its anchors. Nothing is stored."""

import math
from collections.abc import Sequence
from statistics import median
from typing import Any

from django.db.models import QuerySet
from pydantic import BaseModel, Field

from flawline.annotations.class_map import ClassMap
from flawline.annotations.models import Image, Mark
from flawline.annotations.samples import image_entries, version_entries
from flawline.annotations.versions import find_version
from flawline.errors import UserError
from flawline.platform.models import Project
from flawline.recipes import Settings
from flawline.recipes.checks import NO_SHAPES
from flawline.recipes.cost import CORE_SPEED, Cost, budget_of, cost_of
from flawline.recipes.layout import AnchorSet, Layout
from flawline.recipes.means import effective_cores, planning_for
from flawline.training.hardware import Trainer, workers_trainer
from flawline.training.model_files import local_folder
from flawline.training.models import Run
from flawline.training.runs import checked_plan, start_model
from flawline.training.sweeps import NewSweep, plans_for
from flawline.vision.model_folder import read_card
from flawline.vision.samples import Sample

_MOST_IMAGES, _MOST_DOTS = 1500, 1500
_UNSPLIT_IN_TRAIN = 0.8
_START_SECONDS = 10  # to load torch and the weights, and to export
_GPU_SPEED = 1000.0  # a guess, until a run has been timed
_RECENT_RUNS, _SHORTEST_TIMED_SECONDS = 20, 10


class RunForecast(BaseModel):
    name: str
    recipe: str
    backbone: str
    seconds: float = Field(description="With start-up and evaluation.")
    epochs: float | None = Field(description="How many it would get through; null if it has no epochs.")


class AnchorCoverage(BaseModel):
    name: AnchorSet
    sizes: list[tuple[float, float]]
    covered: float = Field(description="The share of labels that an anchor centred on them would overlap enough.")


class AnchorForecast(BaseModel):
    """Widths and heights are in the network's pixels."""

    run: str
    scale: float = Field(description="From the images' pixels to the network's.")
    iou: float = Field(description="From which an anchor covers a label.")
    labels: list[tuple[float, float]] = Field(description="Some of those in train.")
    sets: list[AnchorCoverage]
    used: AnchorSet


class Forecast(BaseModel):
    seconds: float = Field(description="For all runs, as many at once as there are slots for them.")
    device: str = Field(description="What they would train on.")
    measured: bool = Field(description="Whether the speed is that of earlier runs on this device, or only assumed.")
    runs: list[RunForecast]
    anchors: list[AnchorForecast] = Field(description="For each run whose anchors differ from those before it.")


def forecast(project: Project, request: NewSweep, trainer: Trainer | None = None) -> Forecast:
    """For the workers, unless another trainer is given."""
    trainer = trainer or workers_trainer()
    with planning_for(trainer.cores):
        return _forecast(project, request, trainer)


def _forecast(project: Project, request: NewSweep, trainer: Trainer) -> Forecast:
    start = start_model(project, request)
    plans = [checked_plan(plan, start) for plan in plans_for(project, request)]
    train, train_images, other_images = _some_train_images(project, request)
    history, runs, anchors = _timed_runs(trainer), [], list[AnchorForecast]()
    backbone = read_card(local_folder(start)).backbone if start else None
    for plan in plans:
        needs_shapes = plan.recipe.task in ("detection", "segmentation")
        if needs_shapes and not any(sample.labels and sample.labels.shapes for sample in train):
            raise UserError(NO_SHAPES)
        settings = plan.recipe.parse(plan.settings)
        cost = cost_of(train, settings, trainer.gpu, backbone)
        speed = _speed(history, cost) or (_GPU_SPEED if trainer.gpu else _assumed_speed())
        draws, most_seconds = budget_of(settings, train_images, cost.batch)
        seconds = min(most_seconds, cost.work(train_images, draws) / speed)
        if cost.learning:
            draws = min(draws, max(0, seconds * speed - cost.once * train_images) / cost.learning)
        runs.append(
            RunForecast(
                name=plan.name,
                recipe=plan.recipe.name,
                backbone=cost.backbone,
                seconds=_START_SECONDS + seconds + other_images * cost.predicting / min(speed, _assumed_speed()),
                epochs=draws / train_images if cost.learning else None,
            )
        )
        if cost.layout:
            drawn = _anchors(plan.name, cost.layout)
            anchors += [] if any((one.sets, one.used) == (drawn.sets, drawn.used) for one in anchors) else [drawn]
    ends = [0.0] * trainer.at_once
    for run in runs:
        ends[ends.index(min(ends))] += run.seconds
    return Forecast(seconds=max(ends), device=trainer.device, measured=bool(history), runs=runs, anchors=anchors)


def timing(train: Sequence[Sample], settings: Settings, facts: Any, seconds: float) -> dict[str, Any] | None:
    """What later forecasts learn from a finished run. `settings` include those that were chosen for it."""
    if seconds < _SHORTEST_TIMED_SECONDS or "gpu" not in facts:
        return None
    cost = cost_of(train, settings, facts["gpu"])
    speed = cost.work(len(train), facts["steps"] * cost.batch) / seconds
    return {"speed": round(speed, 2), "backbone": cost.backbone}


def _timed_runs(trainer: Trainer) -> list[dict[str, Any]]:
    """The latest of all projects, since they share the workers."""
    origins = Run.objects.filter(model__isnull=False).order_by("-id").values_list("model__origin", flat=True)
    timed = [origin["timing"] for origin in origins[:_RECENT_RUNS] if origin.get("timing")]
    return [run for run in timed if run.get("device") == trainer.device]


def _speed(history: list[dict[str, Any]], cost: Cost) -> float | None:
    alike = [run for run in history if run["backbone"] == cost.backbone] or history
    return median(run["speed"] for run in alike[:5]) if alike else None


def _assumed_speed() -> float:
    return CORE_SPEED * effective_cores()


def _some_train_images(project: Project, request: NewSweep) -> tuple[list[Sample], int, int]:
    """A spread of the images that would train; how many there would be; and about how many would be predicted."""
    drawn = Mark.objects.filter(label_class__project=project).exclude(kind=Mark.TAG).values("image")
    if request.version:
        version = find_version(project, request.version)
        items = version.items.filter(split="train")
        entries = version_entries(version, "train", only=_spread(items) + _spread(items.filter(image__in=drawn)))
        count, total = items.count(), version.items.count()
    else:
        labelled = project.images.live().filter(labelled=True)
        labelled = labelled.filter(review=Image.Review.APPROVED) if request.approved_only else labelled
        images = labelled.exclude(split__in=("val", "test"))
        ids = _spread(images) + _spread(images.filter(pk__in=drawn))  # defects may be one image in thousands
        entries = image_entries(project.images.filter(pk__in=ids), ClassMap.of(project))
        split = images.filter(split="train").count()
        count, total = split + round(_UNSPLIT_IN_TRAIN * (images.count() - split)), labelled.count()
    if not count:
        raise UserError("There are no labelled images to train on.")
    return [entry.sample for entry in entries], count, round(1.5 * (total - count))  # val is predicted twice


def _spread(rows: QuerySet[Any]) -> list[int]:
    ids = list(rows.order_by("id").values_list("id", flat=True))
    return ids[:: max(1, math.ceil(len(ids) / _MOST_IMAGES))]


def _anchors(name: str, layout: Layout) -> AnchorForecast:
    sets = [
        AnchorCoverage(name=kind, sizes=sizes.round(1).tolist(), covered=layout.coverage(kind))
        for kind, sizes in layout.anchor_sets.items()
    ]
    dots = layout.labels[:: math.ceil(len(layout.labels) / _MOST_DOTS)].round(1).tolist()
    iou = layout.method.positive_iou
    return AnchorForecast(run=name, scale=layout.plan.scale, iou=iou, labels=dots, sets=sets, used=layout.used)
