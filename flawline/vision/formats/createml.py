"""CreateML JSON: boxes by their centre."""

import json
from typing import Any

import msgspec

from flawline.vision.formats import names, text
from flawline.vision.formats.draft import Draft, box_between
from flawline.vision.formats.pairing import NoImage
from flawline.vision.formats.survey import Claim, Survey
from flawline.vision.formats.writer import Writer, plain
from flawline.vision.samples import Labels, Sample
from flawline.vision.shapes import Shape

_IMAGE_KEYS = ("image", "imagefilename", "imageFilename")


def recognises(document: list[msgspec.Raw]) -> bool:
    keys = text.members(document[0]).keys() if document and text.is_object(document[0]) else set()
    return not (keys.isdisjoint(_IMAGE_KEYS) or keys.isdisjoint(("annotations", "annotation", "verified")))


def survey_file(survey: Survey, file: str, document: list[msgspec.Raw]) -> None:
    survey.has_label_files = True
    if len(document) == 1:  # LabelImg's file for one image; it is read again rather than kept
        try:
            image = survey.pairing.by_stem(file, hint=lambda: _path(document[0]))
        except NoImage:
            image = survey.pairing.by_path(file, _path(document[0]))
        survey.claim(image, Claim("createml", file, _read))
        return
    for position, raw in enumerate(document, 1):
        with survey.reporting(file, f"entry {position}"):
            path = _path(raw)
            survey.claim(survey.pairing.by_path(file, path), Claim("createml", file, _read, raw, path))


def _path(raw: msgspec.Raw) -> str:
    entry = text.parse(raw)
    return next((entry[key] for key in _IMAGE_KEYS if key in entry), None) or entry["image"]


def _read(survey: Survey, claim: Claim, draft: Draft) -> None:
    entry = text.parse(claim.entry) if claim.entry else text.parse(text.as_json(survey.files.text(claim.file)))[0]
    draft.add_each(text.listed(entry["annotation"] if "annotation" in entry else entry["annotations"]), _box)


def _box(item: Any) -> Shape:
    x, y, width, height = (text.number(item["coordinates"][key]) for key in ("x", "y", "width", "height"))
    return box_between(text.label(item.get("label")), (x - width / 2, y - height / 2, x + width / 2, y + height / 2))


class CreateMlWriter(Writer):
    def add(self, sample: Sample, labels: Labels, data: bytes) -> str:
        path = self.write_image("images", sample, data)
        annotations = []
        for shape in labels.shapes:
            x0, y0, x1, y1 = shape.bbox
            box = {"x": (x0 + x1) / 2, "y": (y0 + y1) / 2, "width": x1 - x0, "height": y1 - y0}
            annotations.append({"label": shape.label, "coordinates": {key: plain(box[key]) for key in box}})
        entry = {"image": names.base_of(path), "verified": False, "annotations": annotations}
        # ASCII only: LabelImg reads this format in the system's code page.
        self.output.write(f"images/{names.stem_of(path)}.json", json.dumps([entry]).encode())
        return path
