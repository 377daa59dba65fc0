"""LabelMe: one JSON file for each image."""

import base64
import io
import math
from contextlib import suppress
from functools import partial
from typing import Any

from PIL import Image

from flawline.vision import images
from flawline.vision.formats import names, text
from flawline.vision.formats.class_folders import good_names
from flawline.vision.formats.draft import Draft, box_between, polygon, size_from
from flawline.vision.formats.pairing import NoImage
from flawline.vision.formats.survey import Claim, Survey
from flawline.vision.formats.text import MALFORMED, FormatError
from flawline.vision.formats.writer import Writer
from flawline.vision.samples import Labels, Sample
from flawline.vision.shapes import KINDS, Shape, Size

_SHAPE_TYPES = {"box": "rectangle", "polyline": "linestrip"}


def recognises(document: text.Document) -> bool:
    return "imagePath" in document or ("shapes" in document and "version" in document)


def survey_file(survey: Survey, file: str, document: text.Document) -> None:
    survey.has_label_files = True
    path = (text.parse(document.get("imagePath", "null")) or "").replace("\\", "/")
    by_stem = partial(survey.pairing.by_stem, file, hint=lambda: path)
    by_path = partial(survey.pairing.by_path, file, path)
    embedded = [partial(_embed, survey, file, path)] if text.parse(document.get("imageData", "null")) else []
    # Files that were renamed together keep a stale imagePath.
    ways = (
        [by_path, by_stem, *embedded] if names.stem_of(path) == names.stem_of(file) else [by_stem, by_path, *embedded]
    )
    for way in ways:
        with suppress(NoImage):
            return survey.claim(way(), Claim("labelme", file, _read))
    raise NoImage(f"its image {path} was not found")


def _embed(survey: Survey, file: str, path: str) -> str:
    def read() -> bytes:
        try:
            return base64.b64decode(_load(survey, file)["imageData"])
        except MALFORMED:
            raise FormatError(f"the copy of the image in {file} is damaged") from None

    image = file[: -len(".json")] + (names.suffix_of(path) if names.is_image(path) else ".png")
    survey.embedded[image] = read
    return image


def _load(survey: Survey, file: str) -> dict[str, Any]:
    return text.parse(text.as_json(survey.files.text(file)))


def _read(survey: Survey, claim: Claim, draft: Draft) -> None:
    document = _load(survey, claim.file)
    draft.declare_size(size_from(document.get("imageWidth"), document.get("imageHeight")))
    draft.attributes = dict(document.get("attributes") or {})
    draft.add_each(text.listed(document["shapes"]), _shapes)
    for flag, raised in (document.get("flags") or {}).items():
        if flag == "__ignore__" and raised:
            draft.seen = False
        elif raised and not good_names([flag]):
            draft.tag(flag)


def _shapes(item: Any) -> Shape | list[Shape]:
    label, points, kind = text.label(item.get("label")), item["points"], item.get("shape_type") or "polygon"
    attributes = dict(item.get("flags") or {}) | dict(item.get("attributes") or {})
    attributes |= {key: item[key] for key in ("group_id", "description") if item.get(key) not in (None, "")}
    attributes |= {"difficult": True} if item.get("difficult") else {}
    match kind, points:
        case "rectangle", [[_, _], [_, _], *_]:
            xs, ys = zip(*points, strict=True)
            return box_between(label, (min(xs), min(ys), max(xs), max(ys)), attributes=attributes)
        case "polygon" | "oriented_rectangle" | "rotation", _:
            return polygon(label, points, attributes=attributes)
        case "line" | "linestrip", _:
            return Shape.through(label, "polyline", points, attributes=attributes)
        case "point" | "points", [_, *_]:
            return [Shape.through(label, "point", [point], attributes=attributes) for point in points]
        case "circle", [centre, rim]:
            return Shape.circle(label, centre, round(math.dist(centre, rim), 9), attributes=attributes)
        case "mask", [[x0, y0], [x1, y1]]:
            from flawline.vision import raster  # loads OpenCV, which other shapes do without

            crop = images.decode(base64.b64decode(item["mask"]))
            origin = int(min(x0, x1)), int(min(y0, y1))
            if mask := raster.mask_from_bitmap(
                label, crop if crop.ndim == 2 else crop.max(2), origin, attributes=attributes
            ):
                return mask
            raise FormatError("the mask is empty")
    raise FormatError(f"a {kind} with {len(points)} point(s) is not a shape that can be read")


class LabelMeWriter(Writer):
    kinds = tuple(kind for kind in KINDS if kind != "ellipse")
    holds_tags = holds_attributes = holds_image_attributes = True

    def add(self, sample: Sample, labels: Labels, data: bytes) -> str:
        path = self.write_image("images", sample, data)
        document = {
            "version": "5.5.0",
            "flags": {tag.label: True for tag in labels.tags},
            "shapes": [_shape_json(shape) for shape in labels.shapes],
            "imagePath": names.base_of(path),
            "imageData": None,
            "imageHeight": sample.size[1],
            "imageWidth": sample.size[0],
        }
        extra = {"attributes": dict(labels.attributes)} if labels.attributes else {}
        self.write_json(f"images/{names.stem_of(path)}.json", document | extra)
        return path


def _shape_json(shape: Shape) -> dict[str, Any]:
    (x0, y0, x1, y1), points, mask = shape.bbox, shape.points, None
    if shape.kind == "box":
        points = (x0, y0), (x1, y1)
    elif shape.kind == "circle":
        points = points[0], (points[0][0] + shape.radii[0], points[0][1])
    elif shape.kind == "mask":
        (x0, y0), (width, height), mask = _mask_png(shape)
        points = (x0, y0), (x0 + width - 1, y0 + height - 1)
    rest = dict(shape.attributes)
    entry = {
        "label": shape.label,
        "points": points,
        "group_id": rest.pop("group_id") if type(rest.get("group_id")) is int else None,
        "description": rest.pop("description") if isinstance(rest.get("description"), str) else "",
        "shape_type": _SHAPE_TYPES.get(shape.kind, shape.kind),
        "flags": {key: rest.pop(key) for key in list(rest) if isinstance(rest[key], bool)},
        "mask": mask,
    }
    return entry | ({"attributes": rest} if rest else {})


def _mask_png(shape: Shape) -> tuple[tuple[int, int], Size, str]:
    from flawline.vision import raster

    bitmap, origin = raster.rasterise(shape, (int(shape.bbox[2]), int(shape.bbox[3])))
    image, file = Image.fromarray(bitmap), io.BytesIO()
    image.convert("L").save(file, "PNG")
    return origin, image.size, base64.b64encode(file.getvalue()).decode()
