"""What a user asks to have compared, in the form that URLs, commands and jobs share."""

from collections.abc import Sequence
from typing import Annotated

from pydantic import BaseModel, Field

from flawline.annotations.versions import find_version
from flawline.errors import UserError
from flawline.platform.jobs.lifecycle import create_job
from flawline.platform.models import Job, Project, User
from flawline.training.evaluation.exam import MAX_MODELS, Exam, require_images, set_exam
from flawline.training.models import RegisteredModel
from flawline.vision.samples import Split

Id = Annotated[int, Field(ge=1, lt=2**31)]


class ModelSelection(BaseModel):
    models: list[Id] = Field(min_length=1, max_length=MAX_MODELS)
    version: Id | None = Field(None, description="Its number. By default the first model's.")
    split: Split | None = Field(None, description="By default test, or val if the version has no test images.")

    def resolve(self, project: Project) -> tuple[list[RegisteredModel], Exam]:
        found = project.models.select_related("version", "parent").in_bulk(self.models)
        if gone := [key for key in self.models if key not in found]:
            raise UserError(f"“{project.name}” has no model with the id {gone[0]}.")
        models = [found[key] for key in dict.fromkeys(self.models)]
        version = None if self.version is None else find_version(project, self.version)
        return models, require_images(set_exam(models, version, self.split))


def evaluation_job(models: Sequence[RegisteredModel], exam: Exam, user: User | None = None) -> Job:
    """Queued but not sent."""
    subject = ", ".join(model.label for model in models)
    return create_job("evaluate", exam.version.project, _params(models, exam), user=user, subject=subject)


def running_evaluation(models: Sequence[RegisteredModel], exam: Exam) -> Job | None:
    jobs = exam.version.project.jobs.filter(kind="evaluate", state__in=Job.UNFINISHED)
    return next((job for job in jobs if job.params == _params(models, exam)), None)


def _params(models: Sequence[RegisteredModel], exam: Exam) -> dict[str, object]:
    return ModelSelection(
        models=[model.pk for model in models], version=exam.version.number, split=exam.split
    ).model_dump()
