"""Reading predictions that were made elsewhere: COCO results, YOLO text with scores, and Flawline's own form.

A fault refuses the whole set, since figures from a part of it would be wrong without showing it.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import msgspec

from flawline.vision.formats import coco, names, native, text, yolo
from flawline.vision.formats.class_lists import is_class_list, read_list
from flawline.vision.formats.draft import Draft
from flawline.vision.formats.files import Files
from flawline.vision.formats.pairing import NoImage, Pairing
from flawline.vision.formats.report import ReadReport
from flawline.vision.formats.text import MALFORMED, FormatError, cause, number
from flawline.vision.images import ImageInfo
from flawline.vision.samples import MAX_SHAPES, Labels
from flawline.vision.shapes import Shape, Size

MAX_PREDICTIONS = 3_000_000
_OVERHANG, _MOST_OVERHANGING = 0.1, 0.25  # of the image's side, and of all shapes


@contextmanager
def _at(place: str) -> Iterator[None]:
    try:
        yield
    except MALFORMED as error:
        raise FormatError(f"{place}: {cause(error)}") from None


class ImportedSet:
    """`class_named` gives the project's name for one in the files; `given` is the user's own table of them."""

    def __init__(
        self, sizes: Mapping[str, Size], class_named: Callable[[str], str], given: Mapping[str, str], boxes_only: bool
    ) -> None:
        self.labels: dict[str, Labels] = {}
        self.lists_every_image = False  # otherwise an image without predictions goes unmentioned
        self.strangers: set[str] = set()  # images that `sizes` lacks
        self.counts: Counter[str] = Counter()
        self._sizes, self._pairing, self._boxes_only = sizes, Pairing(sizes, ()), boxes_only
        self._class_named, self._given = class_named, given
        self._numbered: dict[str, str] = {}
        self._image_ids: dict[str, str] = {}

    def read(self, paths: Sequence[Path]) -> None:
        """Files, folders or zips. Class lists and COCO annotations among them say what numbers stand for."""
        readers: list[tuple[str, Callable[[], None]]] = []
        with ExitStack() as stack:
            for path in paths:
                files = stack.enter_context(_opened(path))
                for file in sorted(files.places):
                    with _at(file):
                        if reader := self._survey(file, partial(files.text, file)):
                            readers.append((file, reader))
            if not readers:
                raise FormatError("There are no COCO results, YOLO text files or Flawline predictions in these files.")
            for file, reader in readers:
                with _at(file):
                    reader()
        if self.strangers and not self.labels:
            raise FormatError(
                f"None of the images that the files name, such as {min(self.strangers)}, is in the version."
            )
        if self.counts["tiny"] == self.counts["shapes"] > 0:
            raise FormatError("The coordinates are fractions of the image size, where this format has pixels.")
        if self.counts["overhanging"] > _MOST_OVERHANGING * self.counts["shapes"] + 1:
            raise FormatError(
                f"{self.counts['overhanging']:,} of {self.counts['shapes']:,} shapes reach far outside their images. "
                "COCO boxes are x, y, width, height in the original's pixels; YOLO lines have the score last."
            )

    def _survey(self, file: str, content: Callable[[], str]) -> Callable[[], None] | None:
        if is_class_list(file):
            listed = read_list(file, content())
            self._number({str(index): name for index, name in listed.names.items()} if listed else {})
        elif names.suffix_of(file) == ".txt":
            return lambda: self._read_yolo(file, content())
        elif names.suffix_of(file) == ".json":
            document = text.outline_json(content())
            if isinstance(document, list):
                return partial(self._read_coco, file, document)
            if native.recognises(document):
                return partial(self._read_native, file, text.members(document["images"]))
            if not coco.recognises(document):
                raise FormatError("it holds neither COCO results, nor COCO annotations, nor Flawline predictions")
            self._number({coco.id_of(row["id"]): row["name"] for row in text.parse(document["categories"])})
            ids = {coco.id_of(row["id"]): row["file_name"] for row in text.parse(document["images"])}
            _merge(self._image_ids, ids, "image")
            results = text.items(document["annotations"]) if "annotations" in document else []
            if results and "score" in text.members(results[0]):
                return partial(self._read_coco, file, results)
        return None

    def _number(self, classes: Mapping[str, str]) -> None:
        _merge(self._numbered, {key: name for key, name in classes.items() if key not in self._given}, "class")

    def _class(self, key: str) -> str:
        if key.isdigit() and key not in self._given and key not in self._numbered:
            raise FormatError(
                f"nothing says which class has the number {key}. Add the classes.txt, data.yaml or COCO annotations "
                f"that the model was trained with, or name the classes, as in {key}=scratch"
            )
        return self._named(key if key in self._given else self._numbered.get(key, key))

    def _named(self, name: str) -> str:
        return self._class_named(self._given.get(name, name))

    def _paired(self, name: str, find: Callable[[], str]) -> str | None:
        try:
            image = find()
        except NoImage:
            self.strangers.add(name)
            return None
        if image in self.labels:
            raise FormatError(f"the predictions for {image} come twice")
        return image

    def _read_yolo(self, file: str, content: str) -> None:
        if image := self._paired(file, partial(self._pairing.by_stem, file)):
            lines = enumerate((line.strip() for line in content.splitlines()), 1)
            entries = [(f"line {n}", line) for n, line in lines if line.strip(",;\t ") and not line.startswith("#")]
            self._keep(image, self._shapes(entries, partial(self._yolo_shapes, self._sizes[image])))

    def _yolo_shapes(self, size: Size, line: str) -> list[Shape]:
        fields = re.split(r"[\s;]+", line.rstrip(",;\t ")) if re.search(r"[\s;]", line) else line.strip(",").split(",")
        if len(fields) < 6 or len(fields) % 2:
            raise FormatError(
                "it needs a class, coordinates and then a score. Ultralytics writes one with save_conf=True"
            )
        return self._scored(yolo.shape_of(None, size, " ".join(fields[:-1])), fields[-1])

    def _read_coco(self, file: str, results: list[msgspec.Raw]) -> None:
        by_name: dict[str, list[tuple[str, Any]]] = {}
        for position, raw in enumerate(results, 1):
            with _at(place := f"result {position}"):
                item = text.parse(raw)
                name = item.get("file_name") or self._image_ids.get(coco.id_of(item["image_id"]), item["image_id"])
                if not isinstance(name, str):
                    raise FormatError(f"nothing says which image has the id {name}. Add the COCO annotations too")
            by_name.setdefault(name, []).append((place, raw))
        for name, entries in by_name.items():
            if image := self._paired(name, partial(self._pairing.by_path, file, name)):
                draft = Draft(image, ImageInfo("", self._sizes[image], 1, 8), str)
                self._keep(image, self._shapes(entries, partial(self._coco_shapes, draft)))

    def _coco_shapes(self, draft: Draft, raw: msgspec.Raw) -> list[Shape]:
        item = text.parse(raw)
        key, score = coco.id_of(item["category_id"]), item["score"]
        if self._boxes_only and item.get("bbox"):
            item.pop("segmentation", None)
        return self._scored(coco.shapes_of({key: key}, draft, item), score)

    def _scored(self, built: Shape | list[Shape], score: Any) -> list[Shape]:
        shapes = built if isinstance(built, list) else [built]
        return [replace(s, label=self._class(s.label), score=_checked(number(score)), attributes={}) for s in shapes]

    def _read_native(self, file: str, images: Mapping[str, msgspec.Raw]) -> None:
        self.lists_every_image = True
        for name, raw in images.items():
            with _at(name):
                entry = text.parse(raw)
                if entry.get("labelled") is False or not (
                    image := self._paired(name, partial(self._pairing.by_path, file, name))
                ):
                    continue
                if tuple(entry.get("size", size := self._sizes[image])) != size:
                    raise FormatError(f"its size is {entry['size']}, but the image has {size[0]} x {size[1]} pixels")
                if "shapes" not in entry and "tags" not in entry:
                    raise FormatError("it has neither shapes nor tags")
                found = Labels.from_json(entry)
                self._keep(
                    image, [*map(self._native, found.shapes)], [*map(self._native, found.tags)], found.attributes
                )

    def _native(self, mark: Any) -> Any:
        self.counts["unscored"] += mark.score is None
        return replace(mark, label=self._named(mark.label), score=1.0 if mark.score is None else _checked(mark.score))

    def _shapes(self, entries: Sequence[tuple[str, Any]], build: Callable[[Any], list[Shape]]) -> list[Shape]:
        shapes = []
        for place, entry in entries:
            try:
                shapes += build(entry)
            except MALFORMED as error:
                if not str(error).endswith(("has no area", "the mask is empty")):  # networks do give such shapes
                    raise FormatError(f"{place}: {cause(error)}") from None
                self.counts["empty"] += 1
        return shapes

    def _keep(self, image: str, shapes: list[Shape], tags: Sequence[Any] = (), attributes: Any = None) -> None:
        self.counts.update(shapes=len(shapes), tags=len(tags), outlines=sum(shape.kind != "box" for shape in shapes))
        if len(shapes) > MAX_SHAPES or self.counts["shapes"] + self.counts["tags"] > MAX_PREDICTIONS:
            raise FormatError(f"the limit is {MAX_SHAPES:,} predictions on an image, and {MAX_PREDICTIONS:,} in all")
        self.counts["tiny"] += sum(max(shape.bbox) <= 2 for shape in shapes)
        width, height = self._sizes[image]
        self.counts["overhanging"] += sum(
            max(-x0 / width, -y0 / height, x1 / width - 1, y1 / height - 1) > _OVERHANG
            for x0, y0, x1, y1 in (shape.bbox for shape in shapes)
        )
        self.labels[image] = Labels(tuple(shapes), tuple(tags), attributes or {})


def _checked(score: float) -> float:
    if not 0 <= score <= 1:
        raise FormatError(f"the score {score:g} is not between 0 and 1")
    return score


def _merge(known: dict[str, str], more: Mapping[str, str], what: str) -> None:
    for key, name in more.items():
        if known.setdefault(key, name) != name:
            raise FormatError(f"it calls {what} {key} “{name}”, and another file calls it “{known[key]}”")


def _opened(path: Path) -> Files:
    files = Files(ReadReport(), "")
    if path.is_dir():
        files.add_folder(path)
    elif not path.is_file():
        raise FormatError(f"{path} does not exist.")
    elif path.suffix.lower() == ".zip":
        files.add_zip(path)
    else:
        files.places[path.name] = path
    for problem in files.report.problems:
        raise FormatError(f"{problem.file}: {problem.cause}")
    return files
