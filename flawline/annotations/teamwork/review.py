"""Submitting, approving and sending back. Each is about one revision: the one that its maker saw."""

from django.db import transaction
from django.db.models import QuerySet

from flawline.annotations.batches import in_batches
from flawline.annotations.labels import StaleRevision
from flawline.annotations.models import Claim, Comment, Decision, Image, Queue, Skip
from flawline.annotations.teamwork.comments import add_comment
from flawline.annotations.teamwork.findings import answer_findings
from flawline.annotations.teamwork.progress import count_work
from flawline.annotations.teamwork.queues import claim_on, finished_images
from flawline.errors import UserError
from flawline.platform.members import allowed_to, works_alone
from flawline.platform.models import Project, User
from flawline.platform.projects import lock_project
from flawline.platform.roles import Action
from flawline.vision.shapes import Point

Review = Image.Review


@transaction.atomic
def submit(image: Image, user: User, *, revision: int) -> None:
    """Hand an image in. It becomes the submitter's, so that it comes back to them if it is sent back."""
    _lock(image, revision)
    if image.review not in (Review.SUBMITTED, Review.APPROVED):
        image.assignee = user
        _decide(image, user, Review.SUBMITTED)
        count_work(image.project_id, user.pk, submitted=1)


@transaction.atomic
def approve(image: Image, user: User, *, revision: int) -> None:
    _lock(image, revision)
    answer_findings(image, user)
    if image.review == Review.APPROVED:
        Claim.objects.filter(image=image).delete()
    else:
        image.comments.filter(parent=None).update(resolved=True)
        _judge(image, user, Review.APPROVED)


def approve_images(project: Project, images: QuerySet[Image], user: User) -> int:
    """Approve the labels as they are, except those sent back or still with a labeller. Returns how many."""
    ready = finished_images().exclude(review=Review.APPROVED)
    approved = 0
    for batch in in_batches(list(images.order_by("pk").values_list("pk", flat=True))):
        with transaction.atomic():
            lock_project(project)
            locked = ready.filter(pk__in=batch).order_by("pk").select_for_update()
            revisions = dict(locked.values_list("pk", "revision"))
            approved += Image.objects.filter(pk__in=revisions).update(review=Review.APPROVED)
            Decision.objects.bulk_create(
                Decision(image_id=pk, revision=revision, outcome=Review.APPROVED, user=user)
                for pk, revision in revisions.items()
            )
            Comment.objects.filter(image__in=revisions, parent=None).update(resolved=True)
            Skip.objects.filter(image__in=revisions).delete()
            Claim.objects.filter(image__in=revisions).delete()
    return approved


@transaction.atomic
def send_back(image: Image, user: User, *, revision: int, text: str = "", at: Point | None = None) -> None:
    """Return an image to its labeller, or to the pool if it has none. Some open comment must say why."""
    _lock(image, revision)
    if text:
        add_comment(image, user, text=text, at=at)
    elif not image.comments.filter(parent=None, resolved=False).exists():
        raise UserError("Write a comment that says what needs changing.")
    if image.review != Review.RETURNED:
        _judge(image, user, Review.RETURNED)


@transaction.atomic
def confirm(image: Image, user: User, *, revision: int, may_approve: bool = True) -> None:
    """The editor's one key for "done": submit one's own work, or approve another's."""
    _lock(image, revision)
    if not in_review(image, user):
        user.claims.filter(image=image).delete()
    elif may_approve and would_approve(image, user):
        approve(image, user, revision=revision)
    else:
        submit(image, user, revision=revision)


def in_review(image: Image, user: User) -> bool:
    """Whether review matters here. It does not to someone alone in a project, unless it has begun on this image."""
    begun = image.review != Review.OPEN or image.assignee_id is not None
    return begun or not works_alone(image.project, user) or image.findings.unanswered().exists()


def would_approve(image: Image, user: User) -> bool:
    if not image.labelled or Action.REVIEW not in allowed_to(image.project, user):
        return False
    if (claim := claim_on(image, user)) and claim.user_id == user.pk:
        return claim.queue == Queue.REVIEW
    if image.assignee_id == user.pk:
        return False
    drew_it = image.revisions.filter(number=image.revision, author=user, origin="edit")
    return image.review != Review.OPEN or not drew_it.exists() or image.findings.unanswered().exists()


def _lock(image: Image, revision: int) -> None:
    lock_project(image.project)
    fields = ["revision", "labelled", "review", "assignee", "binned"]
    image.refresh_from_db(fields=fields, from_queryset=Image.objects.select_for_update())
    if image.revision != revision:
        raise StaleRevision("Someone has changed these labels since you loaded them. Look at them again first.")
    if image.binned:
        raise UserError(f"“{image.name}” is in the bin.")
    if not image.labelled:
        raise UserError(f"“{image.name}” is not labelled yet. Draw its defects, or mark it as a good part.")


def _judge(image: Image, reviewer: User, outcome: str) -> None:
    count_work(image.project_id, reviewer.pk, reviewed=1)
    if labeller := image.assignee:
        count_work(image.project_id, labeller.pk, **{str(outcome): 1})
        if outcome == Review.RETURNED and Action.LABEL not in allowed_to(image.project, labeller):
            image.assignee = None
    _decide(image, reviewer, outcome)


def _decide(image: Image, user: User, outcome: str) -> None:
    image.review = outcome
    image.save(update_fields=["review", "assignee"])
    image.decisions.create(revision=image.revision, outcome=outcome, user=user)
    image.skips.all().delete()
    Claim.objects.filter(image=image).delete()
