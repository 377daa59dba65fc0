"""Where a project stands, for those who decide."""

from datetime import datetime
from operator import attrgetter
from typing import Literal

from django.db.models import Count, Q
from pydantic import BaseModel, Field

from flawline.annotations.models import Image
from flawline.platform.models import Job, Project
from flawline.training.evaluation.figures import ModelFigures, current_figures, merges_in, model_figures
from flawline.training.models import RegisteredModel, StageChange
from flawline.training.runs import too_few_images
from flawline.training.stages import standing_promotion

NextStep = Literal["import", "label", "train", "wait", "promote"]
_TREND_POINTS = 30


class LabellingProgress(BaseModel):
    images: int
    labelled: int
    submitted: int = Field(description="Labelled and waiting for review.")
    approved: int


class WeakestClass(BaseModel):
    name: str
    value: float


class ProductionModel(BaseModel):
    id: int
    label: str
    since: datetime
    figures: ModelFigures | None
    weakest: WeakestClass | None


class Standing(BaseModel):
    id: int
    name: str
    generated: bool
    labelling: LabellingProgress
    candidates: int
    active_runs: int
    production: ProductionModel | None
    next_step: NextStep | None = Field(description="Until a model is in production.")


class TrendPoint(BaseModel):
    model: int
    label: str
    figures: ModelFigures


class ProjectOverview(Standing):
    trend: list[TrendPoint] = Field(
        description="Each model that has been in production, oldest first; then today's on later versions."
    )


def standing(project: Project) -> Standing:
    reviews = (Image.Review.SUBMITTED, Image.Review.APPROVED)
    counts = project.images.live().aggregate(
        images=Count("pk"),
        done=Count("pk", filter=Q(labelled=True)),
        **{str(state): Count("pk", filter=Q(labelled=True, review=state)) for state in reviews},
    )
    labelling = LabellingProgress(labelled=counts.pop("done"), **counts)
    candidates = project.models.filter(stage=RegisteredModel.Stage.CANDIDATE).exclude(folder="").count()
    active_runs = project.jobs.filter(kind="train", state__in=Job.UNFINISHED).count()
    production = None
    if (promotion := standing_promotion(project)) and (model := promotion.model):
        since = project.stage_changes.filter(model=model).latest("id").created
        figures = model_figures([model]).get(model.pk)
        production = ProductionModel(
            id=model.pk,
            label=model.label,
            since=since,
            figures=figures,
            weakest=_weakest(project, figures) if figures else None,
        )
    return Standing(
        id=project.pk,
        name=project.name,
        generated=project.generated,
        labelling=labelling,
        candidates=candidates,
        active_runs=active_runs,
        production=production,
        next_step=None if production else _next_step(labelling, candidates, active_runs),
    )


def _weakest(project: Project, figures: ModelFigures) -> WeakestClass | None:
    rows = project.classes.filter(pk__in=figures.classes)
    values = {row.name: value for row in rows if (value := figures.classes[row.pk].value) is not None}
    return min(
        (WeakestClass(name=name, value=value) for name, value in values.items()), key=attrgetter("value"), default=None
    )


def _next_step(labelling: LabellingProgress, candidates: int, active_runs: int) -> NextStep:
    if candidates or active_runs:
        return "promote" if candidates else "wait"
    if too_few_images(labelling.labelled):
        return "import" if too_few_images(labelling.images) else "label"
    return "train"


def project_overview(project: Project) -> ProjectOverview:
    return ProjectOverview(**dict(standing(project)), trend=_trend(project)[-_TREND_POINTS:])


def _trend(project: Project) -> list[TrendPoint]:
    promotions = project.stage_changes.filter(kind=StageChange.Kind.PROMOTE, undone=False).select_related("model")
    models = [change.model for change in promotions.order_by("-id")[:_TREND_POINTS] if change.model][::-1]
    figures = model_figures(models)
    points = [TrendPoint(model=m.pk, label=m.label, figures=figures[m.pk]) for m in models if m.pk in figures]
    if not points or points[-1].model != models[-1].pk:
        return points
    last = points[-1]
    later = models[-1].evaluations.filter(split="test", version__number__gt=last.figures.version)
    merges, stored = merges_in([project.pk]), later.order_by("pk").values_list("summary", flat=True)
    summaries = (current_figures(summary, merges) for summary in stored if not summary["simplified"])
    fullest = {one.version: one for one in sorted(summaries, key=lambda one: (one.version, one.images))}
    return points + [last.model_copy(update={"figures": one}) for one in fullest.values()]
