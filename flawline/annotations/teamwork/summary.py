"""How much work is waiting, and with whom."""

from collections import Counter, defaultdict
from typing import Any

from django.db.models import Count

from flawline.annotations.models import Image, Queue
from flawline.annotations.teamwork import queues
from flawline.platform.members import allowed_to, works_alone
from flawline.platform.models import Project, User
from flawline.platform.roles import Action


def my_work(project: Project, user: User) -> dict[str, Any]:
    """What a person's queues hold. Images that they skipped are counted apart."""
    counts = {"returned": 0, "assigned": 0, "pool": 0, "doubted": 0, "to_review": 0, "skipped": 0}
    allowed, skipped = allowed_to(project, user), user.skips.values("image")
    for queue in Queue:
        if queues.NEEDS[queue] in allowed:
            for name, parts in queues.tiers(project, user, queue).items():
                passed = sum(part.filter(pk__in=skipped).count() for part in parts)
                counts[name] = sum(part.count() for part in parts) - passed
                counts["skipped"] += passed
    waiting = project.images.live().filter(assignee=user, review=Image.Review.SUBMITTED).count()
    return counts | {"submitted": waiting, "alone": works_alone(project, user)}


def workload(project: Project, viewer: User) -> dict[str, Any]:
    """The project's images by stage, and those of each person who may label."""
    stages: Counter[str] = Counter()
    held: dict[int | None, Counter[str]] = defaultdict(Counter)
    groups = project.images.live().values_list("review", "assignee", "labelled").annotate(count=Count("pk"))
    for review, assignee, labelled, count in groups:
        stages[review if review != Image.Review.OPEN else "labelled" if labelled else "unlabelled"] += count
        held[assignee][review] += count
    # Administrators need not be members.
    candidates = {viewer.pk, *filter(None, held), *project.memberships.values_list("user", flat=True)}
    people = [
        {"id": user.pk, "name": user.username} | {state: held[user.pk][state] for state in Image.Review.values}
        for user in User.objects.filter(pk__in=candidates).order_by("username")
        if Action.LABEL in allowed_to(project, user)
    ]
    taken = queues.live_claims().values("image")
    free = sum(part.exclude(pk__in=taken).count() for part in queues.pool(project))
    names = ("unlabelled", "labelled", "returned", "submitted", "approved")
    return {"stages": {name: stages[name] for name in names}, "people": people, "pool": free}
