"""YOLO text files, from LabelImg (boxes) and Ultralytics (also polygons and oriented boxes)."""

import json
import re
from functools import partial

from flawline.vision.formats import names
from flawline.vision.formats.class_lists import ClassList, ClassLists, is_class_list
from flawline.vision.formats.draft import Draft, box_between, pairs, polygon
from flawline.vision.formats.pairing import NoImage
from flawline.vision.formats.survey import Claim, Survey
from flawline.vision.formats.text import FormatError, number
from flawline.vision.formats.writer import Writer, is_inside
from flawline.vision.samples import ClassSpec, Labels, Sample
from flawline.vision.shapes import Shape, Size

_LINE = re.compile(r"\s*\d+(\.0*)?([\s,;]+[-+\d.eE]+){4}")
_MOST = 1.5  # a shape may overhang, but a larger number is in pixels


def survey_all(survey: Survey) -> None:
    files = [
        file for file in survey.label_files(".txt") if not is_class_list(file) and "imagesets/" not in file.lower()
    ]
    paired = {}
    for file in files:
        with survey.reporting(file):
            try:
                paired[file] = survey.pairing.by_stem(file)
            except NoImage:
                if _LINE.match(survey.files.text(file)):
                    survey.has_label_files = True
                    raise
    if not paired:
        return
    lists = ClassLists(survey)
    # An empty note beside a picture does not make it a good part.
    if not lists and not any(_has_shapes(survey, file) for file in paired):
        for file in paired:
            survey.report.problem(file, "not read: it holds no YOLO shapes, and there is no classes.txt or data.yaml")
        return
    declared = set()
    for file, image in paired.items():
        classes = lists.of(file)
        survey.claim(image, Claim("yolo", file, _read, classes))
        if (source := classes.file if classes else names.folder_of(file)) not in declared:
            declared.add(source)
            if classes is None:
                survey.report.problem(
                    file, "its folder has no classes.txt or data.yaml, so classes are named by number"
                )
            for _, name in sorted(classes.names.items()) if classes and not classes.conflict else ():
                survey.declare(source, ClassSpec(name))


def _has_shapes(survey: Survey, file: str) -> bool:
    try:
        return _LINE.match(survey.files.text(file)) is not None
    except FormatError:
        return False


def _read(survey: Survey, claim: Claim, draft: Draft) -> None:
    lines = [line.strip().strip('"') for line in survey.files.text(claim.file).splitlines()]
    draft.add_each(lines, partial(shape_of, claim.entry, draft.size), "line")


def shape_of(classes: ClassList | None, size: Size, line: str) -> Shape | list[Shape]:
    fields = line.replace(";", " ").split()
    if len(fields) == 1:
        fields = line.strip(",").split(",") if line.strip(",") else []
    if not fields or line.startswith("#"):
        return []
    index, *values = (number(field.rstrip(",")) for field in fields)
    if not index.is_integer() or index < 0:
        raise FormatError(f"{fields[0]} is not a class number")
    if classes and classes.conflict:
        raise FormatError(classes.conflict)
    if classes and int(index) not in classes.names:
        raise FormatError(f"class {int(index)} is not in {classes.file}")
    if not all(abs(value) <= _MOST for value in values):
        raise FormatError("its coordinates are not fractions of the image size")
    label = classes.names[int(index)] if classes else str(int(index))
    if len(values) < 4:
        raise FormatError("it has fewer than five numbers")
    if len(values) > 5:
        return polygon(label, [(_pixels(x, size[0]), _pixels(y, size[1])) for x, y in pairs(values)])
    x, y, width, height, *confidence = values
    if min(width, height) < 0:
        raise FormatError("its width or height is negative")
    edges = x - width / 2, y - height / 2, x + width / 2, y + height / 2
    attributes = {"confidence": confidence[0]} if confidence else {}
    return box_between(label, map(_pixels, edges, size * 2), attributes=attributes)


def _pixels(fraction: float, length: int) -> float:
    """Six decimals cannot say 15 of 120 pixels exactly, so what is that close to a whole pixel is one."""
    value = fraction * length
    return round(value) if abs(value - round(value)) <= length * 1e-6 else round(value, 4)


class YoloWriter(Writer):
    def start(self) -> None:
        self._folders: set[str] = set()

    def holds(self, shape: Shape, size: Size) -> bool:
        return shape.kind in self.kinds and is_inside(shape, size)  # Ultralytics drops an image with any that is not

    def add(self, sample: Sample, labels: Labels, data: bytes) -> str:
        self._folders.add(folder := sample.split or "unsplit")
        path = self.write_image(f"images/{folder}", sample, data)
        lines = []
        for shape in labels.shapes:
            fractions = (value / sample.size[axis % 2] for axis, value in enumerate(self._numbers(shape)))
            lines.append(f"{self.index_of(shape.label)} {' '.join(f'{value:.10f}' for value in fractions)}\n")
        self.output.write(f"labels/{folder}/{names.stem_of(path)}.txt", "".join(lines).encode())
        return path

    def _numbers(self, shape: Shape) -> list[float]:
        x0, y0, x1, y1 = shape.bbox
        return [(x0 + x1) / 2, (y0 + y1) / 2, x1 - x0, y1 - y0]

    def finish(self) -> None:
        for folder in self._folders:
            self.output.write(
                f"labels/{folder}/classes.txt", "".join(f"{spec.name}\n" for spec in self.classes).encode()
            )
        train = [f"images/{folder}" for folder in ("train", "unsplit") if folder in self._folders]
        lines = [f"train: {train[0] if len(train) == 1 else json.dumps(train)}"]
        lines += [f"{split}: images/{split}" for split in ("val", "test") if split in self._folders]
        lines += ["names:" if self.classes else "names: {}"]
        lines += [f"  {index}: {json.dumps(spec.name, ensure_ascii=False)}" for index, spec in enumerate(self.classes)]
        self.output.write("data.yaml", "".join(f"{line}\n" for line in lines).encode())


class YoloPolygonWriter(YoloWriter):
    kinds = ("polygon",)

    def convert(self, shape: Shape, size: Size) -> list[Shape]:
        polygons = [shape] if shape.kind == "polygon" else super().convert(shape, size)
        if is_inside(shape, size):
            return polygons
        from flawline.vision import warp  # loads OpenCV, which boxes do without

        pieces = warp.move_shapes(polygons, warp.shift(0, 0), size)
        return [part for piece in pieces for part in ([piece] if piece.points else self.convert(piece, size))]

    def _numbers(self, shape: Shape) -> list[float]:
        return [value for point in shape.points for value in point]
