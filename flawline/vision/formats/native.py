"""The lossless `flawline` form: the images under their own names, and `labels.json`."""

import re
from dataclasses import asdict
from typing import Any

import msgspec

from flawline.vision.formats import names, text
from flawline.vision.formats.draft import Draft, size_from
from flawline.vision.formats.output import safe_path
from flawline.vision.formats.survey import Claim, Survey
from flawline.vision.formats.text import FormatError
from flawline.vision.formats.writer import Writer, append_json
from flawline.vision.samples import ClassSpec, Labels, Sample, Split, Tag
from flawline.vision.shapes import KINDS, Shape, Size

VERSION = 1
HEAD = {"format": "flawline", "version": VERSION}


def image_json(size: Size, labels: Labels | None, split: Split | None = None, group: str = "") -> dict[str, Any]:
    """One image's entry under `images`."""
    entry = {"size": list(size), "labelled": labels is not None, **(labels or Labels()).to_json()}
    return entry | {key: value for key, value in (("split", split), ("group", group)) if value}


def recognises(document: text.Document) -> bool:
    """Raises FormatError for a later version, whatever has become of the other keys."""
    has_images = "images" in document and text.is_object(document["images"])
    ours = has_images or ("format" in document and text.parse(document["format"]) == HEAD["format"])
    if ours and "version" in document and (version := text.number(text.parse(document["version"]))) > VERSION:
        raise FormatError(f"a newer Flawline wrote it, in format version {version:g}; update Flawline to read it")
    return has_images


def survey_file(survey: Survey, file: str, document: text.Document) -> None:
    for entry in text.parse(document["classes"]) if "classes" in document else ():
        with survey.reporting(file, "classes"):
            spec = msgspec.convert(entry, ClassSpec)
            if not re.fullmatch(r"(#[0-9a-fA-F]{6})?", spec.colour):
                raise FormatError(f"the colour of {spec.name} is not of the form #rrggbb")
            survey.declare(file, spec)
    for name, raw in text.members(document["images"]).items():
        with survey.reporting(file):
            path = text.parse(text.members(raw).get("file", "null")) or name
            image = survey.pairing.by_path(file, path)
            survey.claim(image, Claim("flawline", file, _read, raw, path))
            if path != name and image.endswith(path) and names.is_proper(original := image[: -len(path)] + name):
                survey.rename(image, original)


def _read(survey: Survey, claim: Claim, draft: Draft) -> None:
    entry = text.parse(claim.entry)
    draft.split, draft.placed = names.split_named(entry.get("split") or ""), True
    draft.group = str(entry.get("group") or "")
    draft.seen = entry.get("labelled", True) is True
    draft.attributes = dict(entry.get("attributes") or {})
    if "size" in entry:
        draft.declare_size(size_from(*entry["size"]))

    def keep(shape: Any) -> list[Shape]:
        draft.keep(Shape.from_json(shape))
        return []

    draft.add_each(text.listed(entry["shapes"]), keep)
    for tag in map(Tag.from_json, entry.get("tags", ())):
        draft.tag(tag.label, tag.score, tag.origin)


class NativeWriter(Writer):
    kinds = KINDS
    holds_all = holds_tags = holds_attributes = holds_image_attributes = True

    def start(self) -> None:
        self._images = self.output.scratch()
        classes = msgspec.json.encode([asdict(spec) for spec in self.classes])
        head = b'{"format": "flawline", "version": %d,\n"classes": %b,\n"images": {' % (VERSION, classes)
        self.output.assemble("labels.json", head, self._images, b"\n}}\n")

    def add(self, sample: Sample, labels: Labels | None, data: bytes) -> str:
        path = safe_path(sample.name)
        while names.fold(path) in self._taken or not names.is_image(path):
            suffix = names.suffix_of(path) if names.is_image(path) else ".jpg"
            path = names.join(names.folder_of(path), f"{names.stem_of(path)}-{len(self._taken)}{suffix}")
        self.output.write(path, data)
        entry = image_json(sample.size, labels, sample.split, sample.group)
        if path != sample.name:
            entry["file"] = path
        append_json(self._images, entry, sample.name)
        self._taken.add(names.fold(path))
        return path

    def add_unlabelled(self, sample: Sample, data: bytes) -> str:
        return self.add(sample, None, data)
