"""Writing found images and labels to a project, in batches small enough never to keep a labeller waiting."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from typing import Any

from django.db import transaction

from flawline.annotations.class_map import ClassMap, Stored
from flawline.annotations.classes import create_class
from flawline.annotations.files import describe_file, store_files
from flawline.annotations.importing.reports import ImportReport
from flawline.annotations.labels import checked, record_revisions
from flawline.annotations.models import Image
from flawline.errors import UserError
from flawline.platform.models import Project, User
from flawline.platform.projects import lock_project
from flawline.vision.formats.reading import Found
from flawline.vision.samples import ClassSpec, Labels

_BATCH_ROWS = 1500  # images and shapes
_BATCH_BYTES = 64 * 2**20


@dataclass
class Importer:
    project: Project
    author: User | None = None
    replace: bool = False
    declared: Sequence[ClassSpec] = ()  # classes that the files list, used or not
    report: ImportReport = field(default_factory=ImportReport)
    atomic: Callable[[], AbstractContextManager[Any]] = transaction.atomic

    def run(self, found: Iterable[Found]) -> ImportReport:
        for batch in _batches(found):
            files = {item.name: (describe_file(item.data, item.info), item.data) for item in batch if item.data}
            store_files(list(files.values()))
            with self.atomic():
                lock_project(self.project)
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

    def _existing(self, names: list[str]) -> dict[str, Image]:
        images = self.project.images.filter(name__in=names)
        list(images.select_for_update().values_list("pk"))  # apart, since PostgreSQL locks no outer join
        return {image.name: image for image in images.with_labels()}

    def _update(self, image: Image, item: Found) -> Stored | None:
        """Fill in what an image lacks, and return the labels that it should get."""
        if image.binned:
            self.report.binned += 1
            return None
        placed = {"split": image.split or item.split or "", "group": image.group or item.group}
        if placed != {"split": image.split, "group": image.group}:
            Image.objects.filter(pk=image.pk).update(**placed)
        if item.labels is None or self._has(image, item.labels):
            self.report.unchanged += 1
        elif image.labelled and not self.replace:
            self.report.kept += 1
        elif (stored := self._stored(item)) is not None:
            self.report.replaced += image.labelled
            self.report.labelled += not image.labelled
            return stored
        return None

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
    path = PurePosixPath(name)
    return str(path.with_stem(f"{path.stem}_{digest[:8]}"))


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
