"""The bin. Images in it keep their labels and history, and are left out of lists, exports and new versions."""

from collections.abc import Sequence
from datetime import datetime

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.utils.timezone import now

from flawline.annotations.batches import in_batches
from flawline.annotations.bulk import BulkOutcome
from flawline.annotations.files import delete_unused_files
from flawline.annotations.models import Image, VersionItem
from flawline.platform import audit
from flawline.platform.models import Project

_NAMED = 20  # images of one request that the audit log names


class _Entry:
    """The audit log's one entry for a change that is made in many transactions. It grows with each."""

    def __init__(self, event: audit.Event, project: Project) -> None:
        self._event, self._project, self.count = event, project, 0
        self._row: audit.AuditEntry | None = None

    def add(self, names: list[str]) -> None:
        self.count += len(names)
        if self._row:
            self._row.details["count"] = self.count
            self._row.save(update_fields=["details"])
        elif names:
            listed = ", ".join(names[:_NAMED]) + (", …" if len(names) > _NAMED else "")
            self._row = audit.record(self._event, listed, self._project, count=self.count)


def move_to_bin(project: Project, ids: Sequence[int]) -> BulkOutcome:
    return _set_binned(project.images.live(), ids, now(), _Entry(audit.Event.IMAGES_BINNED, project))


def restore(project: Project, ids: Sequence[int]) -> BulkOutcome:
    return _set_binned(project.images.exclude(binned=None), ids, None, _Entry(audit.Event.IMAGES_RESTORED, project))


def _set_binned(images: QuerySet[Image], ids: Sequence[int], binned: datetime | None, entry: _Entry) -> BulkOutcome:
    for batch in in_batches(ids):
        with transaction.atomic():
            entry.add(list(images.filter(pk__in=batch).values_list("name", flat=True)))
            images.filter(pk__in=batch).update(binned=binned)
    return BulkOutcome(changed=entry.count)


def delete_for_good(project: Project, ids: Sequence[int]) -> BulkOutcome:
    """Only from the bin, and never what a version holds."""
    ids, entry = sorted(set(ids)), _Entry(audit.Event.IMAGES_DELETED, project)
    free = project.images.exclude(binned=None).exclude(Exists(VersionItem.objects.filter(image=OuterRef("pk"))))
    for batch in in_batches(ids, 100):
        with transaction.atomic():
            rows = list(free.filter(pk__in=batch).select_for_update().values_list("pk", "file_id", "name"))
            Image.objects.filter(pk__in=[pk for pk, _, _ in rows]).delete()
            entry.add([name for _, _, name in rows])
        delete_unused_files([file for _, file, _ in rows])
    return BulkOutcome(changed=entry.count, skipped=len(ids) - entry.count)
