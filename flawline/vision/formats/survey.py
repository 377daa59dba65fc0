"""The first pass over a data set, in which each format claims the images that it has labels for."""

import unicodedata
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple

from flawline.vision.formats import names
from flawline.vision.formats.draft import Draft
from flawline.vision.formats.files import Files
from flawline.vision.formats.options import ReadOptions
from flawline.vision.formats.pairing import Ambiguous, NoImage, Pairing, shared_end, strays
from flawline.vision.formats.text import MALFORMED, FormatError, cause, tidy
from flawline.vision.images import ImageInfo
from flawline.vision.samples import MAX_CLASS_NAME, MAX_CLASSES, ClassSpec, Split


class Claim(NamedTuple):
    """A promise of labels for an image: `read(survey, claim, draft)` gives them when the image's turn comes."""

    format: str
    file: str
    read: Callable[["Survey", "Claim", Draft], None]
    entry: Any = None
    path: str = ""  # what a file with many entries calls the image


class Survey:
    def __init__(self, files: Files, options: ReadOptions, known: Mapping[str, ImageInfo], only: str | None) -> None:
        self.only = only  # the file that the user chose, if not a folder or a zip
        self.files, self.options, self.known, self.report = files, options, known, files.report
        self.images = {name for name in files.places if names.is_image(name)}
        self.embedded: dict[str, Callable[[], bytes]] = {}  # images that exist only inside a label file
        self.claims: dict[str, tuple[Claim, ...]] = {}
        self.doubtful: set[str] = set()  # images that may have labels which could not be used
        self.has_label_files = False
        self.classes: dict[str, ClassSpec] = {}
        self.splits: dict[str, Split] = {}
        self.groups: dict[str, str] = {}
        self.listed_classes: dict[str, tuple[str, ...]] = {}  # by a table or a folder; empty for a good part
        self.listed_tags: dict[str, list[str]] = {}
        self.originals: dict[str, str] = {}  # names that an export could not give to files
        self._original_names: set[str] = set()
        self._class_names: set[str] = set()

    @cached_property
    def pairing(self) -> Pairing:
        return Pairing(self.images, self.known)

    def named(self, *suffixes: str) -> list[str]:
        return sorted(name for name in self.files.places if name.lower().endswith(suffixes))

    def label_files(self, *suffixes: str) -> list[str]:
        return list(filter(self.is_chosen, self.named(*suffixes)))

    def is_chosen(self, file: str) -> bool:
        if self.only is None or file == self.only:
            return True
        return names.is_image(self.only) and names.stem_of(file) == names.stem_of(self.only)

    @contextmanager
    def reporting(self, file: str, what: str = "") -> Iterator[None]:
        """Turn whatever is wrong with a file, or with a part of it, into a line of the report."""
        try:
            yield
        except MALFORMED as error:
            self.report.problem(file, f"{what}: {cause(error)}" if what else cause(error))
            if isinstance(error, Ambiguous):
                self.doubtful.update(error.images)
                self.has_label_files |= names.suffix_of(file) != ".csv"

    def report_missing(self, file: str, images: list[str]) -> None:
        if images and self.only in (None, file):
            self.report.problem(file, f"{len(images):,} listed image(s) were not found, such as {images[0]}")

    def distrust(self, file: str) -> None:
        """Keep the image that a broken label file is named after from passing as a good part."""
        self.has_label_files = True
        try:
            self.doubtful.add(self.pairing.by_stem(file))
        except Ambiguous as error:
            self.doubtful.update(error.images)
        except NoImage:
            pass

    def claim(self, image: str, claim: Claim) -> None:
        self.has_label_files = True
        claims = [*self.claims.get(image, ()), claim]
        rival = next((other for other in claims if other.file == claim.file and other.path != claim.path), None)
        if rival:  # of x/a.jpg and y/a.jpg, only one is here
            worse, better = sorted((rival, claim), key=lambda each: shared_end(image, each.path))
            if shared_end(image, worse.path) == shared_end(image, better.path):
                self.doubtful.add(image)
                raise FormatError(f"{image} was taken for {rival.path}, though it could also be {claim.path}")
            claims = [other for other in claims if other is not worse]
            self.report.problem(claim.file, f"its image {worse.path} was not found")
        self.claims[image] = tuple(claims)

    def drop_strays(self, format: str) -> None:
        paired = {
            claim.file: image for image, claims in self.claims.items() for claim in claims if claim.format == format
        }
        for file in sorted(strays(paired)):
            image = paired[file]
            self.claims[image] = tuple(claim for claim in self.claims[image] if claim.file != file)
            self.report.problem(file, f"its image was not found: {image} is of a folder with labels of its own")

    def rename(self, image: str, original: str) -> None:
        if original not in self.images and original not in self._original_names:
            self.originals[image] = original
            self._original_names.add(original)

    def class_named(self, given: str) -> str:
        """The name that a class in the files gets in the project."""
        name = tidy(given)
        if not name:
            self.report.unnamed_shapes += 1
            name = self.options.unnamed_class
        name = self.options.rename.get(name, name)
        if name not in self._class_names:
            if len(name) > MAX_CLASS_NAME or any(unicodedata.category(letter) in ("Cc", "Cs") for letter in name):
                raise FormatError(f"the class {name!r:.40} has control characters or over {MAX_CLASS_NAME} letters")
            if len(self._class_names) >= MAX_CLASSES:
                raise FormatError(f"the class {name} is one more than the limit of {MAX_CLASSES:,}")
            self._class_names.add(name)
        return name

    def declare(self, file: str, spec: ClassSpec) -> None:
        if spec.name.strip():
            with self.reporting(file):
                name = self.class_named(spec.name)
                # A defect merged with anything else is still a defect.
                first = self.classes.get(name, spec)
                self.classes[name] = replace(first, name=name, defect=first.defect or spec.defect)
