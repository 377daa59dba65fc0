"""Setting splits and groups by hand. A group, and identical files, always move as a whole, so that nothing leaks."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

from flawline.annotations.batches import in_batches
from flawline.annotations.bulk import BulkOutcome
from flawline.annotations.models import Image
from flawline.annotations.splitting import Candidate, find_clusters
from flawline.platform.models import Project
from flawline.vision.samples import MAX_IMAGE_NAME, SPLITS


def set_split(project: Project, ids: Sequence[int], split: str, *, move_settled: bool = False) -> BulkOutcome:
    """An empty split leaves the choice to the next version. What a version has used moves only if asked."""
    moving, skipped = [], 0
    for cluster in _clusters_of(_candidates(project), ids):
        elsewhere = [member for member in cluster if member.split != split]
        if move_settled or not any(member.settled for member in elsewhere):
            moving += [member.id for member in elsewhere]
        else:
            skipped += len(elsewhere)
    _update(moving, split=split, **{} if split else {"split_settled": False})
    return BulkOutcome(changed=len(moving), skipped=skipped)


def set_group(project: Project, ids: Sequence[int], group: str) -> BulkOutcome:
    candidates, wanted = _candidates(project), set(ids)
    changing = [member for member in candidates if member.id in wanted and member.group != group]
    for member in changing:
        member.group = group
    if group:
        _unite_splits(_clusters_of(candidates, ids))
    _update([member.id for member in changing], group=group)
    return BulkOutcome(changed=len(changing))


def join_duplicates(project: Project, sets: Sequence[Sequence[int]]) -> BulkOutcome:
    """Make each set, with the groups that its images are in, one group in one split."""
    candidates = _candidates(project)
    by_id = {member.id: member for member in candidates}
    sets = [known for ids in sets if len(known := [key for key in ids if key in by_id]) > 1]
    # A stand-in with the picture of each member, all in one made-up group, ties a set together.
    ties = [
        Candidate(0, by_id[key].digest, f"\0{number}", "", False, frozenset())
        for number, ids in enumerate(sets)
        for key in ids
    ]
    clusters = [[member for member in tied if member.id] for tied in _clusters_of(candidates + ties, [0])]
    changed = set(_unite_splits(clusters))
    for cluster in clusters:
        group = min((member.group for member in cluster if member.group), default="")
        group = group or Image.objects.values_list("name", flat=True).get(pk=cluster[0].id)[-MAX_IMAGE_NAME:]
        changed.update(_update([member.id for member in cluster if member.group != group], group=group))
    return BulkOutcome(changed=len(changed))


def _unite_splits(clusters: list[list[Candidate]]) -> list[int]:
    """Train wins, then val: a model may have seen those images, so they must not become test images."""
    moving = defaultdict[str, list[int]](list)
    for cluster in clusters:
        present = {member.split for member in cluster}
        split = next((split for split in SPLITS if split in present), "")
        moving[split] += [member.id for member in cluster if member.split != split]
    return [key for split, ids in moving.items() for key in _update(ids, split=split)]


def _candidates(project: Project) -> list[Candidate]:
    """Binned images too, since they may come back."""
    rows = project.images.order_by("pk").values_list("pk", "file_id", "group", "split", "split_settled")
    no_classes = frozenset[int]()
    return [Candidate(*row, no_classes) for row in rows]


def _clusters_of(candidates: list[Candidate], ids: Iterable[int]) -> list[list[Candidate]]:
    wanted = set(ids)
    return [cluster for cluster in find_clusters(candidates) if any(member.id in wanted for member in cluster)]


def _update(ids: list[int], **fields: Any) -> list[int]:
    for batch in in_batches(ids):
        Image.objects.filter(pk__in=batch).update(**fields)
    return ids
