"""The duplicates in a project as it is now: identical files, and what the last search found alike."""

from collections import Counter
from datetime import datetime

from django.db.models import QuerySet
from pydantic import BaseModel, Field

from flawline.annotations.splitting import Candidate, find_clusters
from flawline.platform.models import Job, Project


class DuplicateSet(BaseModel):
    ids: list[int]
    identical: bool
    across_splits: bool
    together: bool = Field(description="They share a split, and a group or a file keeps it so.")


class Duplicates(BaseModel):
    sets: list[DuplicateSet] = Field(description="Those across splits first.")
    job: int | None = Field(description="The latest search, finished or not.")
    searched: datetime | None
    added_since: int


def _searches(project: Project) -> QuerySet[Job]:
    return project.jobs.filter(kind="duplicates").order_by("pk")


def near_duplicates(project: Project) -> dict[str, str]:
    """For each file that the last search found like others, the one digest that stands for them all."""
    found = _searches(project).filter(state=Job.State.DONE).values_list("result", flat=True).last()
    return {digest: digests[0] for digests in (found["sets"] if found else ()) for digest in digests}


def list_duplicates(project: Project) -> Duplicates:
    searches = _searches(project)
    done = searches.filter(state=Job.State.DONE).last()
    found = (done and done.result) or {"sets": [], "last_image": 0}
    set_of = {digest: str(number) for number, digests in enumerate(found["sets"]) for digest in digests}
    rows = list(project.images.live().order_by("pk").values_list("pk", "file_id", "split", "group"))
    uses = Counter(row[1] for row in rows)
    paired = [row for row in rows if row[1] in set_of or uses[row[1]] > 1]
    groups = {key: group for key, _, _, group in paired}
    alike = [Candidate(key, file, set_of.get(file, ""), split, False, frozenset()) for key, file, split, _ in paired]
    sets = [_described(members, groups) for members in find_clusters(alike) if len(members) > 1]
    return Duplicates(
        sets=sorted(sets, key=lambda each: (not each.across_splits, each.together, not each.identical)),
        job=searches.values_list("pk", flat=True).last(),
        searched=done.finished if done else None,
        added_since=sum(row[0] > found["last_image"] for row in rows),
    )


def _described(members: list[Candidate], groups: dict[int, str]) -> DuplicateSet:
    identical = len({member.digest for member in members}) == 1
    across_splits = len({member.split for member in members} - {""}) > 1
    own_groups = {groups[member.id] for member in members}
    return DuplicateSet(
        ids=[member.id for member in members],
        identical=identical,
        across_splits=across_splits,
        together=not across_splits and (identical or (len(own_groups) == 1 and "" not in own_groups)),
    )
