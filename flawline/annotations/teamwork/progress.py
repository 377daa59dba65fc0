"""Counts of work per person and day."""

from collections import defaultdict
from datetime import datetime, time, timedelta
from typing import Any
from zoneinfo import ZoneInfo

from django.db.models import F
from django.utils import timezone

from flawline.annotations.class_map import Stored
from flawline.annotations.models import Image, Mark, Revision, Tally
from flawline.platform.models import Project, User
from flawline.platform.queries import prepared

COUNTS = ("images", "shapes", "erased", "submitted", "approved", "returned", "reviewed")
MAX_DAYS = 366
_edits = prepared(lambda image, user: Revision.objects.filter(image=image, author=user, origin="edit").values("pk")[:1])
_shapes = prepared(lambda image: Mark.objects.filter(image=image).exclude(kind=Mark.TAG).values_list("pk"))


def count_work(project_id: int, user_id: int, **counts: int) -> None:
    if not (increases := {name: F(name) + count for name, count in counts.items() if count}):
        return
    now = timezone.now()
    start = now.replace(minute=now.minute // 15 * 15, second=0, microsecond=0)
    key: dict[str, Any] = {"project_id": project_id, "user_id": user_id, "start": start}
    if not Tally.objects.filter(**key).update(**increases):
        Tally.objects.get_or_create(**key)
        Tally.objects.filter(**key).update(**increases)


def count_edit(image: Image, stored: Stored | None, author: User) -> None:
    """Count a save by hand, just before it is recorded."""
    first, before = True, 0
    if image.revision:
        first, before = not _edits(image.pk, author.pk), len(_shapes(image.pk))
    gain = (len(stored["shapes"]) if stored else 0) - before
    count_work(image.project_id, author.pk, images=int(first), shapes=max(gain, 0), erased=max(-gain, 0))


def daily_progress(project: Project, *, days: int, zone: ZoneInfo) -> dict[str, Any]:
    """The last `days` days in `zone`, today included, with a row for each person and day on which they worked."""
    today = timezone.localdate(timezone=zone)
    dates = [today - timedelta(days=back) for back in reversed(range(days))]
    tallies = project.tallies.filter(start__gte=datetime.combine(dates[0], time(), zone))
    quarters = defaultdict(list)
    for start, user, *counts in tallies.values_list("start", "user", *COUNTS).iterator():
        quarters[start.astimezone(zone).date(), user].append(counts)
    names = dict(User.objects.filter(pk__in={user for _, user in quarters}).values_list("pk", "username"))
    rows = [
        {"day": day, "user": user, "name": names[user]}
        | dict(zip(COUNTS, map(sum, zip(*counts, strict=True)), strict=True))
        for (day, user), counts in sorted(quarters.items())
    ]
    return {"days": dates, "rows": rows}
