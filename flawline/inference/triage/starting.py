from flawline.errors import UserError
from flawline.platform.models import Job, Project
from flawline.platform.projects import lock_project
from flawline.training.model_files import check_runnable
from flawline.training.models import RegisteredModel


def runnable_model(project: Project, model_id: int) -> RegisteredModel:
    if not (model := project.models.filter(pk=model_id).first()):
        raise UserError(f"“{project.name}” has no model with the id {model_id}.")
    check_runnable(model)
    return model


def refuse_while_running(project: Project, kind: str, what: str) -> None:
    """Two such jobs would write over each other. Call it in a transaction."""
    lock_project(project)
    if job := project.jobs.filter(kind=kind, state__in=Job.UNFINISHED).first():
        raise UserError(f"{what} Wait for job {job.pk}, or cancel it.")
