"""Handing out the next image. All changes here hold the project's lock, so no two people get the same one."""

from collections.abc import Iterable, Iterator
from datetime import timedelta
from itertools import chain, islice

from django.db import transaction
from django.db.models import Exists, F, OuterRef, Q, QuerySet, Value
from django.utils import timezone

from flawline.annotations.models import Claim, Finding, Image, Queue, Skip
from flawline.annotations.models.images import ImageQuerySet
from flawline.platform.models import Project, User
from flawline.platform.projects import lock_project
from flawline.platform.roles import Action

Review = Image.Review

LEASE = timedelta(minutes=30)
UPCOMING = 3
NEEDS: dict[str, Action] = {Queue.LABEL: Action.LABEL, Queue.REVIEW: Action.REVIEW}
UNFINISHED = [Review.RETURNED, Review.OPEN]
LABELLING_ORDER = ("-priority", "pk")


def live_claims() -> QuerySet[Claim]:
    return Claim.objects.filter(expires__gt=timezone.now())


def claim_on(image: Image, viewer: User) -> Claim | None:
    """A live claim, or the viewer's own expired one: that is theirs until someone else takes the image."""
    claims = Claim.objects.filter(image=image).exclude(user__in=image.skips.values("user"))
    return claims.filter(Q(expires__gt=timezone.now()) | Q(user=viewer)).first()


def _own_claims(user: User) -> QuerySet[Claim]:
    """Without those on images that were assigned to someone else after the claim had expired."""
    return user.claims.filter(Q(queue=Queue.REVIEW) | Q(image__assignee=None) | Q(image__assignee=user))


def _claimed(project: Project, queue: str, claims: QuerySet[Claim]) -> QuerySet[Image]:
    # Claims are few. Given as a subquery, they would be tried against each of the project's images.
    ids = list(claims.filter(queue=queue).values_list("pk", flat=True))
    if not ids:
        return project.images.none()
    if queue == Queue.LABEL:
        waiting = Q(review__in=UNFINISHED)
    else:  # a reviewer keeps a doubted image while correcting it
        waiting = Q(review=Review.SUBMITTED) | Q(Exists(Finding.objects.unanswered().filter(image=OuterRef("pk"))))
    return project.images.live().filter(waiting, pk__in=ids).order_by("pk")


def finished_images() -> ImageQuerySet:
    """Labelled, and neither sent back nor still with a labeller."""
    finished = Q(review__in=[Review.SUBMITTED, Review.APPROVED]) | Q(review=Review.OPEN, assignee=None)
    begun = Claim.objects.filter(queue=Queue.LABEL).values("image")
    return Image.objects.live().filter(finished, labelled=True).exclude(pk__in=begun)


def _doubted(project: Project) -> QuerySet[Image]:
    # The project is asked of the findings, which are few, so that the search starts from them.
    images = finished_images().filter(findings__project=project, findings__answered=0, findings__revision=F("revision"))
    return images.order_by("findings__rank").distinct()


def pool(project: Project) -> list[QuerySet[Image]]:
    """The images that need labelling and belong to nobody: sent back, left unfinished, and never begun."""
    free = project.images.live().filter(assignee=None).order_by(*LABELLING_ORDER)
    return [
        free.filter(review=Review.RETURNED),
        _claimed(project, Queue.LABEL, Claim.objects.all()).filter(assignee=None, review=Review.OPEN, labelled=True),
        # As a bare `NOT labelled`, SQLite would not look it up in the index.
        free.filter(review=Review.OPEN, labelled=Value(False)),
    ]


def tiers(project: Project, user: User, queue: str) -> dict[str, list[QuerySet[Image]]]:
    """What a person's queue would offer, in order, had they skipped nothing."""
    images: QuerySet[Image] = project.images.live()
    if queue == Queue.REVIEW:
        doubted = Exists(Finding.objects.standing().filter(image=OuterRef("pk")))
        submitted = images.filter(~doubted, review=Review.SUBMITTED).order_by("pk")
        found = {
            "doubted": [_doubted(project)],
            "to_review": [submitted.exclude(assignee=user), submitted.filter(assignee=user)],
        }
    else:
        own = images.filter(assignee=user).order_by(*LABELLING_ORDER)
        found = {
            "returned": [own.filter(review=Review.RETURNED)],
            "assigned": [own.filter(review=Review.OPEN, labelled=Value(begun)) for begun in (True, False)],
            "pool": pool(project),
        }
    # As a list, since Django takes longer to write a subquery into each part than the database to answer.
    taken = list(live_claims().exclude(user=user).values_list("pk", flat=True))
    return {name: [part.exclude(pk__in=taken) for part in parts] for name, parts in found.items()}


def _unskipped(parts: Iterable[QuerySet[Image]], user: User, most: int) -> Iterator[int]:
    wanted = [~Exists(user.skips.filter(image=OuterRef("pk")))] if user.skips.exists() else []
    for images in parts:
        yield from images.filter(*wanted).values_list("pk", flat=True)[:most]


def upcoming(project: Project, user: User, queue: str) -> list[int]:
    """What would follow the image that the person holds, unless others take it first. Nothing is claimed."""
    held = live_claims().filter(user=user).values("image")
    offered = tiers(project, user, queue)
    # Among many people, the shared images would all be taken, and each editor would have fetched them for nothing.
    if live_claims().filter(queue=queue, image__project=project).exclude(user=user).count() > UPCOMING:
        offered = {name: parts for name, parts in offered.items() if name in ("returned", "assigned")}
    parts = (part.exclude(pk__in=held) for part in chain(*offered.values()))
    return list(islice(_unskipped(parts, user, UPCOMING), UPCOMING))


@transaction.atomic
def take_next(project: Project, user: User, queue: str) -> int | None:
    """Claim an image and return its id. Until that one is finished or skipped, asking again gives the same."""
    lock_project(project)
    held = _claimed(project, queue, _own_claims(user))
    if image_id := next(_unskipped(chain([held], *tiers(project, user, queue).values()), user, 1), None):
        Claim(image_id=image_id, user=user, queue=queue, expires=timezone.now() + LEASE).save()
    return image_id


@transaction.atomic
def renew_claim(image: Image, user: User) -> None:
    """Keep an image for another lease, unless it was skipped or has become someone else's meanwhile."""
    lock_project(image.project)
    if not image.skips.filter(user=user).exists():
        _own_claims(user).filter(image=image).update(expires=timezone.now() + LEASE)


@transaction.atomic
def skip_image(image: Image, user: User) -> None:
    lock_project(image.project)
    Skip.objects.get_or_create(image=image, user=user)
    give_up(user.claims.filter(image=image))


def give_up(claims: QuerySet[Claim]) -> None:
    """Offer these images to others at once. Only half-labelled ones need their claim, to be found again."""
    claims.exclude(queue=Queue.LABEL, image__labelled=True).delete()
    claims.update(expires=timezone.now())


def forget_skips(project: Project, user: User) -> None:
    user.skips.filter(image__project=project).delete()
