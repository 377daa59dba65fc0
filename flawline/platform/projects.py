from django.db import IntegrityError, connection, transaction

from flawline.errors import UserError
from flawline.platform import audit
from flawline.platform.jobs.kinds import kinds_in
from flawline.platform.models import Job, Project, User
from flawline.platform.roles import Role
from flawline.platform.signals import project_ending
from flawline.platform.storage import delete_folder, project_folder

MAX_NAME = 100


def find_project(name: str) -> Project:
    if project := Project.objects.filter(name=name.strip()).first():
        return project
    known = ", ".join(Project.objects.order_by("name").values_list("name", flat=True)[:20]) or "none yet"
    raise UserError(f"There is no project named “{name}”. Projects: {known}.")


@transaction.atomic
def create_project(name: str, *, owner: User | None = None, description: str = "", generated: bool = False) -> Project:
    project = Project(generated=generated)
    update_project(project, name=name, description=description)
    audit.record(audit.Event.PROJECT_CREATED, project.name, project)
    if owner:
        project.memberships.create(user=owner, role=Role.OWNER)
    return project


def update_project(project: Project, *, name: str, description: str) -> None:
    before, project.name, project.description = project.name, name.strip(), description
    if not 0 < len(project.name) <= MAX_NAME or not project.name.isprintable():
        raise UserError(f"A project's name takes 1 to {MAX_NAME} printable characters.")
    try:
        with transaction.atomic():
            project.save()
            if before and before != project.name:
                audit.record(audit.Event.PROJECT_RENAMED, project.name, project, before=before)
    except IntegrityError:
        raise UserError(f"There already is a project named “{project.name}”.") from None


def delete_project(project: Project, *, confirmation: str) -> None:
    if confirmation != project.name:
        raise UserError("To delete a project for good, give its exact name.")
    if project.jobs.filter(state__in=Job.UNFINISHED).exclude(kind__in=kinds_in("assist")).exists():
        raise UserError("This project has unfinished jobs. Cancel them first.")
    project_ending.send(None, project=project)
    folder = project_folder(project.pk)
    with transaction.atomic():
        audit.record(audit.Event.PROJECT_DELETED, project.name, project)
        project.delete()
    delete_folder(folder)


def lock_project(project: Project) -> None:
    """Until the transaction ends, others who ask for this lock wait. Labellers' saves do not."""
    Project.objects.select_for_update(no_key=connection.features.has_select_for_no_key_update).get(pk=project.pk)
