"""A model's life in the registry. A project has one model in production, and each change of stage is recorded."""

from django.db import transaction
from django.db.models import Q

from flawline.errors import UserError
from flawline.platform import audit
from flawline.platform.models import Job, Project, User
from flawline.platform.projects import lock_project
from flawline.training.models import RegisteredModel, StageChange

Stage = RegisteredModel.Stage
Kind = StageChange.Kind
_MAX_NOTE = 500
_EVENTS = {
    Kind.PROMOTE: audit.Event.MODEL_PROMOTED,
    Kind.ROLL_BACK: audit.Event.MODEL_ROLLED_BACK,
    Kind.ARCHIVE: audit.Event.MODEL_ARCHIVED,
    Kind.RESTORE: audit.Event.MODEL_RESTORED,
    Kind.DELETE: audit.Event.MODEL_DELETED,
}


def production_model(project: Project) -> RegisteredModel | None:
    return project.models.filter(stage=Stage.PRODUCTION).first()


def standing_promotion(project: Project) -> StageChange | None:
    """The one that brought in the production model, and that a rollback undoes."""
    promotions = project.stage_changes.filter(kind=Kind.PROMOTE, undone=False, model__stage=Stage.PRODUCTION)
    return promotions.select_related("model", "replaced").order_by("id").last()


def check_promotable(model: RegisteredModel) -> None:
    if not model.folder:
        raise UserError(f"{model.label} stands for predictions made elsewhere, so there is nothing to run on a line.")
    if model.stage == Stage.PRODUCTION:
        raise UserError(f"{model.label} is already in production.")


@transaction.atomic
def promote(
    model: RegisteredModel, replaces: int | None, *, evidence: str, note: str = "", user: User | None = None
) -> StageChange:
    """`replaces` is the id of the production model that the caller saw, and `evidence` how the two compare."""
    _lock(model)
    check_promotable(model)
    if len(note) > _MAX_NOTE:
        raise UserError(f"A promotion's note takes at most {_MAX_NOTE} characters.")
    production = production_model(model.project)
    if (production and production.pk) != replaces:
        raise UserError("The production model has changed meanwhile. Look at the comparison again.")
    _move(production, Stage.ARCHIVED)
    _move(model, Stage.PRODUCTION)
    return _record(Kind.PROMOTE, model, production, user, note=note, evidence=evidence)


@transaction.atomic
def roll_back(model: RegisteredModel, *, user: User | None = None) -> StageChange:
    """Undo the promotion of this model: the one that it replaced, if any, is in production again."""
    _lock(model)
    promotion = standing_promotion(model.project)
    if not promotion or promotion.model != model:
        raise UserError(f"{model.label} is not in production, so there is nothing to roll back.")
    if promotion.replaced_label and not promotion.replaced:
        raise UserError(f"{promotion.replaced_label} was deleted, so it cannot return. Promote another model.")
    _move(model, Stage.CANDIDATE)
    _move(promotion.replaced, Stage.PRODUCTION)
    promotion.undone = True
    promotion.save(update_fields=["undone"])
    return _record(Kind.ROLL_BACK, promotion.replaced, model, user)


@transaction.atomic
def set_archived(model: RegisteredModel, archived: bool, *, user: User | None = None) -> None:
    _lock(model)
    if model.stage == Stage.PRODUCTION:
        raise UserError(f"{model.label} is in production. Promote another model, or roll this one back.")
    if archived != (model.stage == Stage.ARCHIVED):
        _move(model, Stage.ARCHIVED if archived else Stage.CANDIDATE)
        _record(Kind.ARCHIVE if archived else Kind.RESTORE, model, None, user)


def uses_of(model: RegisteredModel) -> list[str]:
    """Why it cannot be deleted; nothing if it can."""
    promotion = standing_promotion(model.project)
    continuing = model.continuing_runs.select_related("model")[:3]
    unfinished = model.project.jobs.filter(state__in=Job.UNFINISHED).values_list("kind", "params")
    jobs = {kind for kind, params in unfinished if model.pk in params.get("models", ())}
    uses = {
        "It is in production.": model.stage == Stage.PRODUCTION,
        "A rollback would return to it.": promotion and promotion.replaced == model,
        "Its run has not ended.": Job.objects.filter(run__model=model, state__in=Job.UNFINISHED).exists(),
        "It is being evaluated.": "evaluate" in jobs,
        "A job is running it.": jobs - {"evaluate"},
    }
    started = [f"{run.model.label if run.model else f'Run {run.pk}'} started from it." for run in continuing]
    stations = [f"The station “{station.name}” uses it." for station in model.stations.order_by("name")[:3]]
    return [use for use, applies in uses.items() if applies] + started + stations


@transaction.atomic
def delete_model(model: RegisteredModel, *, user: User | None = None) -> None:
    """With its files, its run, its evaluations and its batch predictions."""
    _lock(model)
    if uses := uses_of(model):
        raise UserError(f"{model.label} is in use, so it cannot be deleted. {' '.join(uses)}")
    Job.objects.filter(Q(run__model=model) | Q(batch__model=model)).delete()
    _record(Kind.DELETE, model, None, user)
    model.delete()


def _lock(model: RegisteredModel) -> None:
    lock_project(model.project)
    if not (stage := RegisteredModel.objects.filter(pk=model.pk).values_list("stage", flat=True).first()):
        raise UserError(f"{model.label} has been deleted.")
    model.stage = stage


def _move(model: RegisteredModel | None, stage: Stage) -> None:
    if model:
        model.stage = stage
        model.save(update_fields=["stage"])


def _record(
    kind: Kind, model: RegisteredModel | None, replaced: RegisteredModel | None, user: User | None, **words: str
) -> StageChange:
    project = next(filter(None, (model, replaced))).project
    labels = {"model_label": model.label if model else "", "replaced_label": replaced.label if replaced else ""}
    if kind == Kind.ROLL_BACK:  # of the model that leaves
        audit.record(_EVENTS[kind], labels["replaced_label"], project, after=labels["model_label"])
    else:
        audit.record(_EVENTS[kind], labels["model_label"], project, before=labels["replaced_label"])
    return project.stage_changes.create(kind=kind, model=model, replaced=replaced, author=user, **labels, **words)
