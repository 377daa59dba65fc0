"""Writing found images and labels to a project, in batches small enough never to keep a labeller waiting."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property
from typing import Any

from django.db import transaction
from django.db.models import F
from django.db.models.functions import Substr

from flawline.annotations.class_map import ClassMap, Stored
from flawline.annotations.classes import create_class
from flawline.annotations.files import describe_file, store_files
from flawline.annotations.importing.reports import ImportReport
from flawline.annotations.labels import checked, record_revisions
from flawline.annotations.locks import lock_names
from flawline.annotations.models import Image
from flawline.errors import UserError
from flawline.platform.models import Project, User
from flawline.vision.formats.reading import Found
from flawline.vision.samples import MAX_IMAGE_NAME, ClassSpec, Labels, Tag

_BATCH_ROWS = 1500  # images and shapes
_BATCH_BYTES = 64 * 2**20
_MARK = 8  # digits of its hash that tell a picture from a namesake


@dataclass
class Importer:
    project: Project
    author: User | None = None
    replace: bool = False
    declared: Sequence[ClassSpec] = ()  # classes that the files list, used or not
    report: ImportReport = field(default_factory=ImportReport)
    atomic: Callable[[], AbstractContextManager[Any]] = transaction.atomic
    begun: datetime | None = None  # what people have saved since then stays, also if the import starts again

    def run(self, found: Iterable[Found]) -> ImportReport:
        for batch in _batches(found):
            files = {item.name: (describe_file(item.data, item.info), item.data) for item in batch if item.data}
            store_files(list(files.values()))
            with self.atomic():
                lock_names(self.project)
                self._classes = ClassMap.of(self.project)
                self._write(batch, {name: file.pk for name, (file, _) in files.items()})
        return self.report

    def _write(self, batch: list[Found], digests: dict[str, str]) -> None:
        existing = self._existing([item.name for item in batch])
        # Another picture under a taken name gets a name of its own, the same one at each import.
        clashes = {
            name: digest for name, digest in digests.items() if name in existing and existing[name].file_id != digest
        }
        own_names = {name: _marked(name, digest) for name, digest in clashes.items()}
        existing |= self._existing(list(own_names.values()))

        new, changes = [], []
        for item in batch:
            self.report.found.count(item.labels, item.split, item.group)
            name = own_names.get(item.name, item.name)
            if item.data is None and name in self._namesakes:
                both = f"“{name}” and “{self._namesakes[name]}” came under this name"
                self.report.read.problem(name, f"{both}; import the labels together with their image")
                continue
            if image := existing.get(name):
                stored = self._update(image, item)
            elif item.name in digests:
                if name != item.name:
                    self.report.read.problem(item.name, f"another picture has this name, so this one is “{name}”")
                image = Image(
                    project=self.project,
                    name=name,
                    file_id=digests[item.name],
                    split=item.split or "",
                    group=item.group,
                )
                new.append(image)
                stored = self._stored(item)
            else:
                continue  # deleted since the import began
            if stored is not None:
                changes.append((image, stored))
        self.report.added += len(Image.objects.bulk_create(new))
        record_revisions(changes, author=self.author, origin="import")

    @cached_property
    def _namesakes(self) -> dict[str, str]:
        """The names that another picture also came under, each with the name that it got."""
        rows = self.project.images.live().filter(name__contains=Substr("file", 1, _MARK)).values_list("name", "file")
        return {
            name.replace(f"_{digest[:_MARK]}.", "."): name for name, digest in rows if f"_{digest[:_MARK]}." in name
        }

    def _existing(self, names: list[str]) -> dict[str, Image]:
        images = self.project.images.filter(name__in=names)
        list(images.select_for_update().values_list("pk"))  # apart, since PostgreSQL locks no outer join
        found = images.with_labels().annotate(origin=F("current__origin"), saved=F("current__created"))
        return {image.name: image for image in found}

    def _update(self, image: Image, item: Found) -> Stored | None:
        """Fill in what an image lacks, and return the labels that it should get."""
        if image.binned:
            self.report.binned += 1
            return None
        placed = {"split": image.split or item.split or "", "group": image.group or item.group}
        if placed != {"split": image.split, "group": image.group}:
            Image.objects.filter(pk=image.pk).update(**placed)
        lacking = not image.labelled
        if item.labels and item.labels.shapes and not self.replace and (tags := self._imported_tags(image)):
            # Tags, as from a folder's name, neither keep shapes out nor are lost to them.
            item = replace(item, labels=replace(item.labels, tags=tuple(dict.fromkeys(tags + item.labels.tags))))
            lacking = not image.stored_labels["shapes"]
        if item.labels is None or self._has(image, item.labels):
            self.report.unchanged += 1
        elif not (lacking or self.replace) or self._edited_meanwhile(image):
            self.report.kept += 1
        elif (stored := self._stored(item)) is not None:
            self.report.replaced += not lacking
            self.report.labelled += lacking
            return stored
        return None

    def _edited_meanwhile(self, image: Any) -> bool:
        return bool(self.begun and image.origin not in (None, "import") and image.saved > self.begun)

    def _imported_tags(self, image: Image) -> tuple[Tag, ...]:
        if not image.labelled or image.origin != "import":  # type: ignore[attr-defined]
            return ()
        return self._classes.load({"tags": image.stored_labels.get("tags", [])}).tags

    def _has(self, image: Image, labels: Labels) -> bool:
        if not image.labelled or not labels.classes <= self._classes.by_name.keys():
            return False
        return self._classes.show(self._classes.store(labels)) == self._classes.show(image.stored_labels)

    def _stored(self, item: Found) -> Stored | None:
        if item.labels is None:
            return None
        try:
            labels = checked(item.labels, item.info.size)
            self._create_classes(labels.classes)
        except UserError as error:
            self.report.read.problem(item.name, f"left unlabelled: {error}")
            return None
        if item.partial and not any(self._classes.by_name[name].defect for name in labels.classes):
            return None  # the unreadable label may have been the defect
        return self._classes.store(labels)

    def _create_classes(self, used: set[str]) -> None:
        # Declared classes come with the first labels that are taken, so that a repeated import adds none.
        specs, self.declared = [*self.declared, *map(ClassSpec, sorted(used))], ()
        for spec in specs:
            if spec.name not in self._classes.by_name:
                create_class(self.project, spec)
                self._classes = ClassMap.of(self.project)


def _marked(name: str, digest: str) -> str:
    """Within the limit on names, or its export could not be imported again."""
    start, _, suffix = name.rpartition(".")
    end = f"_{digest[:_MARK]}.{suffix}"
    return start[: MAX_IMAGE_NAME - len(end)] + end


def _batches(found: Iterable[Found]) -> Iterator[list[Found]]:
    batch: list[Found] = []
    rows = size = 0
    for item in found:
        batch.append(item)
        rows += 1 + len(item.labels.shapes if item.labels else ())
        size += len(item.data or b"")
        if rows >= _BATCH_ROWS or size >= _BATCH_BYTES:
            yield batch
            batch, rows, size = [], 0, 0
    if batch:
        yield batch
