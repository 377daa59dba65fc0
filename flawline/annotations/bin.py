"""The bin. Images in it keep their labels and history, and are left out of lists, exports and new versions."""

from collections.abc import Sequence

from django.db import transaction
from django.db.models import Exists, OuterRef
from django.utils.timezone import now

from flawline.annotations.batches import in_batches
from flawline.annotations.bulk import BulkOutcome
from flawline.annotations.files import delete_unused_files
from flawline.annotations.models import Image, VersionItem
from flawline.platform.models import Project


def move_to_bin(project: Project, ids: Sequence[int]) -> BulkOutcome:
    live = project.images.live()
    return BulkOutcome(changed=sum(live.filter(pk__in=batch).update(binned=now()) for batch in in_batches(ids)))


def restore(project: Project, ids: Sequence[int]) -> BulkOutcome:
    binned = project.images.exclude(binned=None)
    return BulkOutcome(changed=sum(binned.filter(pk__in=batch).update(binned=None) for batch in in_batches(ids)))


def delete_for_good(project: Project, ids: Sequence[int]) -> BulkOutcome:
    """Only from the bin, and never what a version holds."""
    ids, deleted = sorted(set(ids)), 0
    free = project.images.exclude(binned=None).exclude(Exists(VersionItem.objects.filter(image=OuterRef("pk"))))
    for batch in in_batches(ids, 100):
        with transaction.atomic():
            files = dict(free.filter(pk__in=batch).select_for_update().values_list("pk", "file_id"))
            Image.objects.filter(pk__in=files).delete()
        delete_unused_files(list(files.values()))
        deleted += len(files)
    return BulkOutcome(changed=deleted, skipped=len(ids) - deleted)
