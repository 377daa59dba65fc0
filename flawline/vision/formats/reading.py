"""Reading whatever a user hands over: a folder, a zip or one label file."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from types import MappingProxyType

from flawline.errors import UserError
from flawline.vision import images
from flawline.vision.formats import detection, names, splits
from flawline.vision.formats.draft import Draft
from flawline.vision.formats.files import Files
from flawline.vision.formats.options import ReadOptions
from flawline.vision.formats.report import ReadReport
from flawline.vision.formats.survey import Claim, Survey
from flawline.vision.formats.text import MALFORMED, cause
from flawline.vision.images import ImageInfo
from flawline.vision.samples import Labels, Split

_FAULTS_LISTED = 5  # for one image


@dataclass(frozen=True, slots=True)
class Found:
    name: str
    info: ImageInfo
    data: bytes | None  # None for an image that the project already has
    labels: Labels | None
    split: Split | None = None
    group: str = ""
    partial: bool = False  # some labels were unreadable, so this is no good part even if no defect is left


class Dataset:
    def __init__(self, survey: Survey, wanted: set[str], check_damage: bool) -> None:
        self._survey, self._check_damage = survey, check_damage
        self._names = sorted(sorted(wanted), key=names.natural)
        self.total = len(self._names)  # includes images that turn out to be unreadable
        self.classes = list(survey.classes.values())
        self.report = survey.report

    def __iter__(self) -> Iterator[Found]:
        for name in self._names:
            try:
                data, info = self._image(name)
            except UserError as error:
                self.report.problem(name, error)
            else:
                if info.more_pages:
                    self.report.problem(name, "it has several pages or frames, and only the first is used")
                yield self._found(name, info, data)

    def _image(self, name: str) -> tuple[bytes | None, ImageInfo]:
        survey = self._survey
        if name not in survey.images and name not in survey.embedded:
            return None, survey.known[name]
        data = survey.embedded[name]() if name in survey.embedded else survey.files.read(name)
        return data, images.probe(data, whole=self._check_damage)

    def _found(self, name: str, info: ImageInfo, data: bytes | None) -> Found:
        survey = self._survey
        drafts = [(claim, self._read(claim, name, info)) for claim in survey.claims.get(name, ())]
        partial = name in survey.doubtful or any(draft.faults for _, draft in drafts)
        format, draft = self._choose(drafts) or ("folders", self._listed(name, info))
        with survey.reporting(name):
            for label in survey.listed_tags.get(name, ()):
                draft.tag(label)
        labels = draft.labels()
        if labels is not None and partial and not labels.classes:
            labels = None
        filed = self.report.class_folders and format != "flawline" and survey.listed_classes.get(name)
        if filed and labels and not labels.classes:
            self.report.problem(name, f"it is filed as {', '.join(filed)}, but its label file makes it a good part")
        if labels is not None:
            self.report.formats[format] = self.report.formats.get(format, 0) + 1
        split, group = splits.place(survey, name, draft)
        return Found(survey.originals.get(name, name), info, data, labels, split, group, partial)

    def _read(self, claim: Claim, name: str, info: ImageInfo) -> Draft:
        draft = Draft(name, info, self._survey.class_named)
        try:
            claim.read(self._survey, claim, draft)
        except MALFORMED as error:
            draft.shapes, draft.tags, draft.faults = [], [], [cause(error)]
        notes = draft.faults[:_FAULTS_LISTED] + draft.warnings
        if len(draft.faults) > _FAULTS_LISTED:
            notes.append(f"{len(draft.faults) - _FAULTS_LISTED:,} more were left out")
        about = "" if names.stem_of(claim.file) == names.stem_of(name) else f"{name}: "
        for note in notes:
            self.report.problem(claim.file, about + note)
        return draft

    def _choose(self, drafts: list[tuple[Claim, Draft]]) -> tuple[str, Draft] | None:
        """Of several files on one image, one with a defect wins; then the richer format, its own file, the fuller."""
        if not drafts:
            return None

        def merit(pair: tuple[Claim, Draft]) -> tuple[bool, bool, int, bool, int]:
            claim, draft = pair
            marks, own = len(draft.shapes) + len(draft.tags), names.stem_of(claim.file) == names.stem_of(draft.image)
            return marks > 0, draft.labels() is not None, -detection.RANK.index(claim.format), own, marks

        used, best = max(drafts, key=merit)
        for claim, draft in drafts:
            if draft is not best and draft.labels() is not None and not _agree(draft, best):
                self.report.problem(claim.file, f"{best.image} has other labels in {used.file}, which were used")
        return used.format, best

    def _listed(self, name: str, info: ImageInfo) -> Draft:
        """What its folder or a table says of an image that no label file mentions."""
        draft, listed = Draft(name, info, self._survey.class_named), self._survey.listed_classes.get(name)
        draft.seen = listed == ()
        if not self._survey.has_label_files or self._survey.options.folders_are_classes:
            with self._survey.reporting(name):
                for label in listed or ():
                    draft.tag(label)
        return draft


def _agree(first: Draft, second: Draft) -> bool:
    """Whether two files hold the same shapes, but for what rounding does."""
    if len(first.shapes) != len(second.shapes):
        return False
    ordered = (sorted((shape.label, shape.bbox) for shape in draft.shapes) for draft in (first, second))
    return all(
        one[0] == other[0] and all(abs(a - b) <= 1.5 for a, b in zip(one[1], other[1], strict=True))
        for one, other in zip(*ordered, strict=True)
    )


@contextmanager
def read_dataset(
    path: Path,
    options: ReadOptions | None = None,
    known: Mapping[str, ImageInfo] = MappingProxyType({}),
    *,
    check_damage: bool = True,
) -> Iterator[Dataset]:
    """Open a data set. `known` holds the project's images, for labels that arrive without theirs."""
    options = options or ReadOptions()
    with Files(ReadReport(), options.encoding) as files:
        single = None
        if path.is_dir():
            files.add_folder(path)
            files.open_inner_zips()
        elif not path.is_file():
            raise UserError(f"{path} does not exist")
        elif path.suffix.lower() == ".zip":
            files.add_zip(path)
            files.open_inner_zips()
        else:
            single = detection.add_surroundings(files, path.absolute())
        survey = Survey(files, options, known, single)
        detection.find_labels(survey)
        if single in survey.images:
            wanted = {single}
        elif single and survey.has_label_files:
            wanted = set(survey.claims)
        else:
            wanted = {*survey.claims, *survey.splits, *survey.groups, *survey.listed_classes, *survey.listed_tags}
            wanted |= set() if single else survey.images
        vars(survey).pop("pairing", None)  # its index is the largest thing in memory
        yield Dataset(survey, wanted, check_damage)
