"""Starting the job in which a model suggests labels."""

from django.db import transaction

from flawline.annotations.filters import Filters, filter_images
from flawline.errors import UserError
from flawline.platform.jobs.lifecycle import create_job, send
from flawline.platform.models import Job, User
from flawline.platform.projects import lock_project
from flawline.training.model_files import check_runnable
from flawline.training.models import RegisteredModel

UNLABELLED: Filters = {"state": "unlabelled"}


@transaction.atomic
def create_suggesting(model: RegisteredModel, filters: Filters | None = None, *, user: User | None = None) -> Job:
    """Without filters, for the unlabelled images."""
    lock_project(model.project)
    check_runnable(model)
    wanted = UNLABELLED if filters is None else filters
    if not filter_images(model.project, wanted).exists():
        raise UserError(f"“{model.project.name}” has no {'unlabelled' if wanted == UNLABELLED else 'such'} images.")
    params = {"models": [model.pk], "filters": wanted}
    return create_job("suggest", model.project, params, user=user, subject=model.label)


def start_suggesting(model: RegisteredModel, filters: Filters | None = None, *, user: User | None = None) -> Job:
    job = create_suggesting(model, filters, user=user)
    send(job)
    return job
