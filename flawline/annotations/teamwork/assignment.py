"""Giving images to people, and taking them back."""

from collections.abc import Sequence

from django.db import transaction
from django.db.models import QuerySet

from flawline.annotations.batches import in_batches
from flawline.annotations.models import Image, Skip
from flawline.annotations.teamwork import queues
from flawline.errors import UserError
from flawline.platform.members import allowed_to
from flawline.platform.models import Project, User
from flawline.platform.projects import lock_project
from flawline.platform.roles import Action


def _assignable(images: QuerySet[Image]) -> QuerySet[Image]:
    """Not handed in, and not on anyone's screen."""
    unfinished = images.filter(binned=None, review__in=queues.UNFINISHED)
    return unfinished.exclude(pk__in=queues.live_claims().values("image"))


def assign_images(project: Project, images: QuerySet[Image], people: Sequence[User]) -> int:
    """Split the images evenly among people, in runs of neighbours. Returns how many were assigned."""
    return _deal(project, _ids(_assignable(images).order_by("pk")), people)


def share_pool(project: Project, people: Sequence[User], count: int) -> int:
    """Assign the next `count` images that need labelling and belong to nobody."""
    ids = [pk for part in queues.pool(project) for pk in _ids(_assignable(part), count)]
    return _deal(project, sorted(ids[:count]), people, assignee=None)


def free_images(images: QuerySet[Image]) -> int:
    """Take unfinished images from those who have them. Finished ones stay to their labeller's credit."""
    unfinished = images.filter(review__in=queues.UNFINISHED, assignee__isnull=False)
    return unfinished.update(assignee=None)


def free_work(user: User) -> None:
    """Free all that a person holds and is no longer allowed to do."""
    projects = {
        *Image.objects.filter(assignee=user).values_list("project", flat=True).distinct(),
        *user.claims.values_list("image__project", flat=True),
    }
    for project in Project.objects.filter(pk__in=projects):
        allowed = allowed_to(project, user)
        barred = [queue for queue, action in queues.NEEDS.items() if action not in allowed]
        queues.give_up(user.claims.filter(image__project=project, queue__in=barred))
        if Action.LABEL not in allowed:
            free_images(project.images.filter(assignee=user))


def _ids(images: QuerySet[Image], limit: int | None = None) -> list[int]:
    return list(images.values_list("pk", flat=True)[:limit])


def _check_labellers(project: Project, people: Sequence[User]) -> None:
    for person in people:
        if Action.LABEL not in allowed_to(project, person):
            raise UserError(f"{person.username} may not label in “{project.name}”.")


def _deal(project: Project, ids: list[int], people: Sequence[User], **still: None) -> int:
    _check_labellers(project, people)
    assigned = 0
    for position, person in enumerate(people):
        for batch in in_batches(ids[len(ids) * position // len(people) : len(ids) * (position + 1) // len(people)]):
            with transaction.atomic():
                lock_project(project)
                _check_labellers(project, [person])
                assigned += _assignable(Image.objects.filter(pk__in=batch, **still)).update(assignee=person)
                Skip.objects.filter(user=person, image__in=batch).delete()
    return assigned
