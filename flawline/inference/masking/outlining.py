"""Turning a project's boxes into suggested masks."""

from typing import Literal, get_args

from flawline.annotations.filters import Filters, filter_images
from flawline.annotations.models.images import ImageQuerySet
from flawline.errors import UserError
from flawline.platform.jobs.lifecycle import create_job
from flawline.platform.models import Job, Project, User

Method = Literal["sam", "wand"]
METHODS: tuple[Method, ...] = get_args(Method)


def boxed_images(project: Project, filters: Filters) -> ImageQuerySet:
    return filter_images(project, {**filters, "kind": "box"})


def create_outlining(project: Project, method: Method, filters: Filters, user: User | None = None) -> Job:
    if not boxed_images(project, filters).exists():
        raise UserError("None of these images has a box." if filters else f"“{project.name}” has no boxes.")
    return create_job("outline", project, {"method": method, "filters": filters}, user=user, subject=method)
