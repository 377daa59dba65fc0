"""Pascal VOC XML, as LabelImg writes it."""

import re
from typing import IO, Any
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import msgspec

from flawline.vision.formats import names
from flawline.vision.formats.draft import Draft, box_between, size_from
from flawline.vision.formats.pairing import NoImage
from flawline.vision.formats.survey import Claim, Survey
from flawline.vision.formats.text import FormatError
from flawline.vision.formats.writer import Writer
from flawline.vision.images import probe
from flawline.vision.samples import Labels, Sample
from flawline.vision.shapes import Shape

_CORNERS = ("xmin", "ymin", "xmax", "ymax")
_SHAPE_TAGS = ("object", "bndbox", "box", "bbox", "polygon", "points", "xmin", "x1")
_FLAGS = ("truncated", "difficult", "occluded")
_ESCAPES = {ord("&"): "&amp;", ord("<"): "&lt;", ord(">"): "&gt;"} | dict.fromkeys(
    [*range(9), 11, 12, *range(14, 32), 0xFFFE, 0xFFFF], " "
)


def survey_file(survey: Survey, file: str) -> None:
    def path_inside() -> str:
        root = _parse(survey, file)
        return root.findtext("path") or f"{root.findtext('folder')}/{root.findtext('filename')}"

    try:
        survey.claim(survey.pairing.by_stem(file, hint=path_inside), Claim("voc", file, _read))
    except NoImage:
        _parse(survey, file)  # if it is no label file at all, that is the better thing to report
        survey.has_label_files = True
        raise


def _parse(survey: Survey, file: str) -> Element:
    content = survey.files.text(file).strip()
    if "<!ENTITY" in content:
        raise FormatError("XML that defines entities is not read")
    try:
        root = ElementTree.fromstring(content)
    except ElementTree.ParseError as error:
        raise FormatError(f"not valid XML ({error})" if content else "the file is empty") from None
    if root.tag != "annotation" or re.search(r"<[A-Z]", content):
        for element in root.iter():
            element.tag = element.tag.rpartition("}")[2].lower()
    if root.tag != "annotation" or all(root.find(tag) is None for tag in ("filename", "size", "object")):
        raise FormatError("not a Pascal VOC annotation")
    return root


def _read(survey: Survey, claim: Claim, draft: Draft) -> None:
    root = _parse(survey, claim.file)
    if (size := root.find("size")) is not None:
        draft.declare_size(size_from(size.findtext("width"), size.findtext("height")))
    objects = root.findall("object") + [item for group in root.findall("objects") for item in group]
    draft.add_each(objects, _shapes, "object")
    if not objects and any(element.tag in _SHAPE_TAGS for element in root.iter()):
        raise FormatError("its shapes are not in <object> elements directly under <annotation>")


def _shapes(item: Element) -> list[Shape]:
    boxes = item.findall("bndbox")
    if not boxes:
        raise FormatError("it has no <bndbox>")
    attributes: dict[str, Any] = {}
    for child in item:
        value = (child.text or "").strip()
        if child.tag in _FLAGS:
            attributes |= {child.tag: True} if value.lower() not in ("", "0", "false", "no", "unspecified") else {}
        elif child.tag == "attributes":  # CVAT's extension
            attributes |= {entry.findtext("name", ""): entry.findtext("value", "") for entry in child}
        elif child.tag != "name" and value and value.lower() != "unspecified":
            attributes[child.tag] = value
    label = item.findtext("name", "")
    return [box_between(label, [_corner(box, tag) for tag in _CORNERS], attributes=attributes) for box in boxes]


def _corner(box: Element, tag: str) -> str:
    if (value := box.findtext(tag)) is None:
        raise FormatError(f"it has no <{tag}>")
    return value


def _escaped(value: Any) -> str:
    return (value if isinstance(value, str) else msgspec.json.encode(value).decode()).translate(_ESCAPES)


class VocWriter(Writer):
    holds_attributes = True

    def start(self) -> None:
        self._lists: dict[str, IO[bytes]] = {}

    def add(self, sample: Sample, labels: Labels, data: bytes) -> str:
        path = self.write_image("JPEGImages", sample, data)
        stem = names.stem_of(path)
        self.output.write(
            f"Annotations/{stem}.xml",
            "<annotation>\n\t<folder>JPEGImages</folder>\n"
            f"\t<filename>{_escaped(names.base_of(path))}</filename>\n"
            f"\t<size>\n\t\t<width>{sample.size[0]}</width>\n\t\t<height>{sample.size[1]}</height>\n"
            f"\t\t<depth>{probe(data).channels}</depth>\n\t</size>\n\t<segmented>0</segmented>\n"
            f"{''.join(map(self._object, labels.shapes))}</annotation>\n".encode(),
        )
        for listed in {"train": ("train", "trainval"), "val": ("val", "trainval"), "test": ("test",)}.get(
            sample.split or "", ()
        ):
            if listed not in self._lists:
                self._lists[listed] = self.output.stream(f"ImageSets/Main/{listed}.txt")
            self._lists[listed].write(f"{stem}\n".encode())
        return path

    def _object(self, shape: Shape) -> str:
        x0, y0, x1, y1 = (int(edge + 0.5) for edge in shape.bbox)
        if x1 == x0:
            x0, x1 = int(shape.bbox[0]), int(shape.bbox[0]) + 1
        if y1 == y0:
            y0, y1 = int(shape.bbox[1]), int(shape.bbox[1]) + 1
        self.report.lose("decimals (boxes were rounded to whole pixels)", (x0, y0, x1, y1) != shape.bbox)
        rest = dict(shape.attributes)
        lines = [f"<name>{_escaped(shape.label)}</name>", f"<pose>{_escaped(rest.pop('pose', 'Unspecified'))}</pose>"]
        for flag in _FLAGS:
            if flag in rest or flag != "occluded":
                lines.append(f"<{flag}>{int(rest.pop(flag, False) not in (False, None, '', '0', 'false'))}</{flag}>")
        lines += ["<bndbox>", f"\t<xmin>{x0}</xmin>", f"\t<ymin>{y0}</ymin>"]
        lines += [f"\t<xmax>{x1}</xmax>", f"\t<ymax>{y1}</ymax>", "</bndbox>"]
        if rest:
            entry = "\t<attribute><name>{}</name><value>{}</value></attribute>"
            lines += ["<attributes>", *(entry.format(*map(_escaped, pair)) for pair in rest.items()), "</attributes>"]
        return "\t<object>\n\t\t" + "\n\t\t".join(lines) + "\n\t</object>\n"
