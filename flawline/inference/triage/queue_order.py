"""Ordering the labelling queue, and switching that off again."""

from django.db import transaction
from django.db.models import Count, Q, QuerySet
from pydantic import BaseModel, ConfigDict, Field

from flawline.annotations.batches import in_batches
from flawline.annotations.models import Image
from flawline.errors import UserError
from flawline.inference.triage.starting import refuse_while_running, runnable_model
from flawline.platform.jobs.lifecycle import create_job
from flawline.platform.models import Job, Project, User
from flawline.training.evaluation.selection import Id

KIND = "queue-order"


class NewQueueOrder(BaseModel):
    model_config = ConfigDict(extra="forbid")

    model: Id | None = Field(default=None, description="A model's id. Without one, the order is by variety alone.")


class QueueOrder(BaseModel):
    ordered: int = Field(description="Unlabelled images that have a place in the order. 0 means that it is off.")
    unordered: int = Field(description="They follow in the order of import.")


def unlabelled(project: Project) -> QuerySet[Image]:
    return project.images.live().filter(labelled=False)


def queue_order(project: Project) -> QueueOrder:
    counts = {"ordered": Count("pk", filter=Q(priority__gt=0)), "unordered": Count("pk", filter=Q(priority=0))}
    return QueueOrder(**unlabelled(project).aggregate(**counts))


@transaction.atomic
def create_ordering(project: Project, request: NewQueueOrder, user: User | None = None) -> Job:
    """A job that is not sent yet: hand it to `send` or `run_here`."""
    refuse_while_running(project, KIND, "The queue is being ordered.")
    if not unlabelled(project).exists():
        raise UserError(f"“{project.name}” has no unlabelled images to order.")
    models = [runnable_model(project, request.model)] if request.model else []
    params = {"models": [model.pk for model in models]}
    return create_job(KIND, project, params, user=user, subject=models[0].label if models else "")


def switch_off(project: Project) -> None:
    with transaction.atomic():
        refuse_while_running(project, KIND, "The queue is being ordered.")
    for batch in in_batches(list(project.images.filter(priority__gt=0).order_by("pk").values_list("pk", flat=True))):
        Image.objects.filter(pk__in=batch).update(priority=0)
