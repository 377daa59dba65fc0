"""What every format's writer has in common."""

import re
from collections.abc import Sequence
from typing import IO, ClassVar

import msgspec

from flawline.vision.formats import names
from flawline.vision.formats.conversion import nearest
from flawline.vision.formats.output import Output, safe_path
from flawline.vision.formats.report import ExportReport
from flawline.vision.samples import ClassSpec, Labels, Sample
from flawline.vision.shapes import Kind, Shape, Size


class Writer:
    kinds: ClassVar[tuple[Kind, ...]] = ("box",)
    troubling: ClassVar[str] = ""  # a pattern for what the format's programs cannot take in a file name
    holds_all: ClassVar[bool] = False
    holds_tags: ClassVar[bool] = False
    holds_attributes: ClassVar[bool] = False  # of shapes
    holds_image_attributes: ClassVar[bool] = False

    def __init__(self, output: Output, classes: Sequence[ClassSpec], report: ExportReport) -> None:
        self.output, self.classes, self.report = output, list(classes), report
        self._indices = {spec.name: index for index, spec in enumerate(classes)}
        self._taken: set[str] = set()
        self.start()

    def start(self) -> None:
        """Called before the first image."""

    def add(self, sample: Sample, labels: Labels, data: bytes) -> str:
        """Write an image with labels that the format holds, and return the image's path."""
        raise NotImplementedError

    def add_unlabelled(self, sample: Sample, data: bytes) -> str:
        """Set apart, since training tools take an image without a label file for a good part."""
        return self.write_image("unlabelled", sample, data)

    def finish(self) -> None:
        """Called after the last image."""

    def holds(self, shape: Shape, size: Size) -> bool:
        return shape.kind in self.kinds

    def convert(self, shape: Shape, size: Size) -> list[Shape]:
        return nearest(shape, self.kinds, size)

    def write_json(self, name: str, content: object) -> None:
        self.output.write(name, msgspec.json.format(msgspec.json.encode(content)))

    def index_of(self, label: str) -> int:
        if label not in self._indices:
            self._indices[label] = len(self.classes)
            self.classes.append(ClassSpec(label))
        return self._indices[label]

    def _file_name(self, name: str) -> str:
        return re.sub(self.troubling, "_", safe_path(name)) if self.troubling else safe_path(name)

    def write_image(self, folder: str, sample: Sample, data: bytes) -> str:
        """Write under a name without folders, whose stem no other image has: labelling programs pair by that alone."""
        name = self._file_name(names.base_of(sample.name))
        if names.fold(names.stem_of(name)) in self._taken:
            name = self._file_name("_".join((*names.telling_parts(names.folder_of(sample.name)), name)))
        stem = names.stem_of(name)
        suffix, unique, count = name[len(stem) :], stem, len(self._taken)
        while names.fold(unique) in self._taken or unique.lower() == "classes":
            count += 1
            unique = f"{stem}-{count}"
        self._taken.add(names.fold(unique))
        path = names.join(folder, unique + suffix)
        self.output.write(path, data)
        return path


def is_inside(shape: Shape, size: Size) -> bool:
    return min(*shape.bbox[:2], size[0] - shape.bbox[2], size[1] - shape.bbox[3]) >= 0


def append_json(file: IO[bytes], value: object, key: str | None = None) -> None:
    """Add an item, or a member with `key`, to a list or an object that is being written to `file`."""
    encoded = msgspec.json.encode(value) if key is None else msgspec.json.encode({key: value})[1:-1]
    file.write((b",\n" if file.tell() else b"\n") + encoded)


def plain(value: float) -> float:
    """A coordinate as JSON should show it: 3 rather than 3.0, and without the noise that subtraction leaves."""
    value = round(value, 10)
    return int(value) if value == int(value) else value
