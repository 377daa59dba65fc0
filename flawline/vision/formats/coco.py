"""COCO JSON, with the quirks of VIA's export."""

from collections import Counter
from functools import partial
from typing import Any, ClassVar, NamedTuple

import msgspec

from flawline.vision.formats import names, text
from flawline.vision.formats.class_lists import BACKGROUND
from flawline.vision.formats.draft import Draft, box_at, pairs, polygon, size_from
from flawline.vision.formats.pairing import split_in_name
from flawline.vision.formats.survey import Claim, Survey
from flawline.vision.formats.text import FormatError
from flawline.vision.formats.writer import Writer, append_json, plain
from flawline.vision.samples import ClassSpec, Labels, Sample
from flawline.vision.shapes import Kind, Point, Shape, Size


class _Ids(msgspec.Struct):
    id: Any = None
    image_id: Any = None
    category_id: Any = None


class _Entry(NamedTuple):
    image: msgspec.Raw
    annotations: list[msgspec.Raw]
    categories: dict[str, str | None]  # None for an id that several have
    doubt: str


def recognises(document: text.Document) -> bool:
    return "images" in document and not document.keys().isdisjoint(("annotations", "categories"))


def survey_file(survey: Survey, file: str, document: text.Document) -> None:
    survey.has_label_files = True
    if "annotations" not in document:
        raise FormatError("it lists images but has no annotations")
    by_image: dict[str, list[msgspec.Raw]] = {}
    used = set()
    for raw in text.items(document["annotations"]):
        ids = msgspec.json.decode(raw, type=_Ids) if text.is_object(raw) else _Ids()
        by_image.setdefault(id_of(ids.image_id), []).append(raw)
        used.add(id_of(ids.category_id))
    categories = categories_of(survey, file, text.parse(document.get("categories", "[]")), used)
    images = [raw for raw in text.items(document["images"]) if text.is_object(raw)]
    image_ids = [id_of(msgspec.json.decode(raw, type=_Ids).id) for raw in images]
    repeats = Counter(image_ids)
    if stray := sorted(by_image.keys() - (repeats.keys() - {""})):
        survey.report.problem(
            file, f"some annotations name no listed image (image_id {', '.join(stray[:5]) or 'missing'})"
        )
    for raw, image_id in zip(images, image_ids, strict=True):
        annotations, doubt = by_image.get(image_id, []), ""
        if not image_id or (annotations and repeats[image_id] > 1):
            doubt = f"several images have the id {image_id}" if image_id else "it has no id"
        elif not annotations and stray:
            doubt = "it has no annotations, but may own those that name no image"
        with survey.reporting(file):
            path, entry = text.parse(raw)["file_name"], _Entry(raw, annotations, categories, doubt)
            survey.claim(survey.pairing.by_path(file, path), Claim("coco", file, _read, entry, path))


def id_of(value: Any) -> str:
    return "" if isinstance(value, dict | list) else text.label(value).strip()


def categories_of(survey: Survey, file: str, listed: list[Any], used: set[str]) -> dict[str, str | None]:
    categories: dict[str, str | None] = {}
    parents = {id_of(category.get("supercategory")) for category in listed}
    for category in listed:
        key = id_of(category.get("id"))
        name = text.label(category.get("name")).strip() or key
        categories[key] = name if categories.get(key, name) == name else None
        # Roboflow lists the supercategory as if it were a class, and LabelMe the background.
        is_parent = name in parents and id_of(category.get("supercategory")) != name
        if key in used or not (is_parent or BACKGROUND.fullmatch(name)):
            survey.declare(file, ClassSpec(name))
    return categories


def _read(survey: Survey, claim: Claim, draft: Draft) -> None:
    entry: _Entry = claim.entry
    image = text.parse(entry.image)
    draft.split = split_in_name(claim.file)
    if entry.doubt:
        raise FormatError(entry.doubt)
    draft.declare_size(size_from(image.get("width"), image.get("height")))
    draft.add_each(map(text.parse, entry.annotations), partial(shapes_of, entry.categories, draft), "annotation")


def shapes_of(categories: dict[str, str | None], draft: Draft, item: Any) -> Shape | list[Shape]:
    key = id_of(item.get("category_id"))
    label = categories.get(key) if key else categories.get("") or ""
    if label is None:
        raise FormatError(f"the category {key} is not listed, or listed twice")
    attributes = dict(item["attributes"]) if isinstance(item.get("attributes"), dict) else {}
    if item.get("iscrowd") in (1, "1"):
        attributes["iscrowd"] = True
    outline, bbox = item.get("segmentation") or [], item.get("bbox")
    if isinstance(outline, dict):
        from flawline.vision.formats import rle  # loads OpenCV, which boxes do without

        size = size_from(*outline["size"][::-1])
        draft.fits(size, "its mask")
        return rle.to_mask(label, outline["counts"], size, attributes=attributes)
    rings = outline if not outline or isinstance(outline[0], list) else [outline]
    shapes = [polygon(label, pairs(ring), attributes=attributes) for ring in rings if len(ring) >= 6]
    if len(shapes) > 1:  # the pieces of one object
        attributes["group_id"] = item.get("id")
    if len(shapes) == 1 and bbox and _is_rectangle(shapes[0]):
        box = box_at(label, *bbox, attributes=attributes)
        if all(abs(a - b) < 1e-3 for a, b in zip(box.bbox, shapes[0].bbox, strict=True)):
            return box
    if shapes:
        return shapes
    if item.get("keypoints") and not any((bbox or [])[2:]):
        return Shape.through(label, "point", [item["keypoints"][:2]], attributes=attributes)
    if not isinstance(bbox, list) or len(bbox) != 4:
        raise FormatError("it has neither a bbox of four numbers nor a segmentation")
    return box_at(label, *bbox, attributes=attributes)


def _corners(shape: Shape) -> tuple[Point, ...]:
    x0, y0, x1, y1 = shape.bbox
    return (x0, y0), (x1, y0), (x1, y1), (x0, y1)


def _is_rectangle(shape: Shape) -> bool:
    return len(shape.points) == 4 and set(shape.points) == set(_corners(shape))


class CocoWriter(Writer):
    kinds: ClassVar[tuple[Kind, ...]] = ("box", "polygon", "mask")
    holds_attributes = True

    def start(self) -> None:
        self._images, self._annotations = self.output.scratch(), self.output.scratch()
        self._image_id = self._annotation_id = 0

    def add(self, sample: Sample, labels: Labels, data: bytes) -> str:
        path = self.write_image("images", sample, data)
        self._image_id += 1
        width, height = sample.size
        append_json(
            self._images, {"id": self._image_id, "file_name": names.base_of(path), "width": width, "height": height}
        )
        for shape in labels.shapes:
            self._annotation_id += 1
            attributes = dict(shape.attributes)
            segmentation, area = _segmentation(shape, sample.size)
            annotation = {
                "id": self._annotation_id,
                "image_id": self._image_id,
                "category_id": self.index_of(shape.label) + 1,
                "bbox": list(map(plain, (*shape.bbox[:2], shape.width, shape.height))),
                "area": plain(area),
                "segmentation": segmentation,
                "iscrowd": int(bool(attributes.pop("iscrowd", False))),
            }
            append_json(self._annotations, annotation | ({"attributes": attributes} if attributes else {}))
        return path

    def finish(self) -> None:
        # VIA names its attribute after the supercategory.
        categories = [{"id": n, "name": spec.name, "supercategory": "class"} for n, spec in enumerate(self.classes, 1)]
        head = b'{"info": {"description": "Exported from Flawline"}, "licenses": [],\n"categories": %b,\n"images": ['
        pieces = self._images, b'\n],\n"annotations": [', self._annotations, b"\n]}\n"
        self.output.assemble("annotations.json", head % msgspec.json.encode(categories), *pieces)


class CocoPolygonWriter(CocoWriter):
    """For VIA, which stops at the first run-length mask and treats file names as addresses."""

    kinds = ("box", "polygon")
    troubling = "[#%]"


def _segmentation(shape: Shape, size: Size) -> tuple[Any, float]:
    """Boxes get their corners too, as VIA and tools for segmentation need a polygon in every annotation."""
    if shape.kind == "mask":
        from flawline.vision.formats import rle

        counts = rle.from_mask(shape, size)
        return {"size": size[::-1], "counts": counts}, sum(counts[1::2])
    points = shape.points or _corners(shape)
    area = sum(ax * by - ay * bx for (ax, ay), (bx, by) in zip(points, (*points[1:], points[0]), strict=True))
    return [[plain(value) for point in points for value in point]], abs(area) / 2
