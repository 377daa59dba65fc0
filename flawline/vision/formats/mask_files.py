"""Which picture files are masks, and of which images. Both the name and the content must say so."""

import re
from collections import defaultdict
from typing import NamedTuple

from flawline.errors import UserError
from flawline.vision import images
from flawline.vision.formats import names
from flawline.vision.formats.class_lists import BACKGROUND, ClassList, ClassLists
from flawline.vision.formats.draft import Draft
from flawline.vision.formats.pairing import NoImage, Pairing
from flawline.vision.formats.survey import Claim, Survey
from flawline.vision.formats.text import FormatError
from flawline.vision.samples import ClassSpec

FEW_COLOURS = 64
_MARKED = re.compile(
    r"(.+?)[ _.-](?:mask|label|gt|seg|segmentation|anno|annotation)s?(?:[ _-]?\d{1,3})?|(?:mask|label|gt)[ _-](.+)",
    re.I,
)
# Instance masks and previews that lie beside the class masks of the VOC layout.
_BY_PRODUCT = re.compile(r"(^|/)(segmentationobject\w*|segmentationclassvisualization|annotationsvisualization)/", re.I)
_SAMPLE = 16


class MaskFile(NamedTuple):
    file: str
    classes: ClassList | None
    folder_class: str  # as in masks/scratch/


def survey_all(survey: Survey) -> None:
    survey.images -= {name for name in survey.images if _BY_PRODUCT.search(name)}
    groups = {sign: _those_like_masks(survey, files, sign) for sign, files in _suspects(survey).items()}
    if not any(groups.values()):
        return
    pairing = Pairing(survey.images.difference(*groups.values()), survey.known)
    of_image: dict[str, list[str]] = defaultdict(list)
    for sign, files in groups.items():
        orphans = []
        for file in filter(survey.is_chosen, files):
            with survey.reporting(file):
                try:
                    of_image[_image_of(pairing, file)].append(file)
                except NoImage as error:
                    orphans.append((file, error))
        # Black and white pictures that have no image to belong to are images themselves.
        if sign == "twin":
            survey.images -= set(files).difference(file for file, _ in orphans)
        elif len(orphans) < len(files) or any(map(names.SURE_MASK_FOLDER.search, files)):
            survey.images.difference_update(files)
            for file, problem in orphans:
                survey.report.problem(file, problem)
    _claim(survey, of_image)


def _image_of(pairing: Pairing, file: str) -> str:
    marked = _MARKED.fullmatch(names.stem_of(file))
    try:
        return pairing.by_stem(file, (marked[1] or marked[2]) if marked else "")
    except NoImage:
        return pairing.by_stem(file)


def _suspects(survey: Survey) -> dict[str, list[str]]:
    """The files whose names could be those of masks, by the sign that they give."""
    folders = {names.folder_of(name) for name in survey.images}
    mask_folders = {folder for folder in folders if _below_mask_folder(folder) is not None}
    pngs = {name[:-4] for name in survey.images if name.lower().endswith(".png")}
    others = (name for name in survey.images if not name.lower().endswith(".png"))
    twins = {stem for name in others if (stem := name.rpartition(".")[0]) in pngs}
    alone = len(pngs) == len(survey.images) and bool(survey.known)  # perhaps masks for the project's images
    suspects = defaultdict(list)
    for name in survey.images:
        if names.folder_of(name) in mask_folders:
            suspects["folder"].append(name)
        elif _MARKED.fullmatch(names.stem_of(name)):
            suspects["name"].append(name)
        elif name.lower().endswith(".png") and (name[:-4] in twins or (alone and name not in survey.known)):
            suspects["twin"].append(name)
    return suspects


def _below_mask_folder(folder: str) -> list[str] | None:
    """The rest of a path after the folder of masks in it; None if it has none, or a folder of images follows."""
    parts = folder.split("/")
    for depth in reversed(range(len(parts))):
        if names.MASK_FOLDER.fullmatch(parts[depth].lower()):
            return parts[depth + 1 :]
        if names.IMAGE_FOLDER.fullmatch(parts[depth].lower()):
            break
    return None


def _those_like_masks(survey: Survey, files: list[str], sign: str) -> list[str]:
    """Looks at a sample of each folder, and at every file only where the sample disagrees."""
    by_folder = defaultdict(list)
    for file in sorted(files):
        by_folder[names.folder_of(file)].append(file)
    masks = []
    for group in by_folder.values():
        verdicts = {file: _is_like_mask(survey, file, sign) for file in group[:: len(group) // _SAMPLE + 1]}
        if all(verdicts.values()):
            masks += group
        elif any(verdicts.values()):
            masks += [
                file for file in group if (verdicts[file] if file in verdicts else _is_like_mask(survey, file, sign))
            ]
    return masks


def _is_like_mask(survey: Survey, file: str, sign: str) -> bool:
    try:
        with images.opened(survey.files.read(file)) as image:
            image = image.convert("I") if image.mode.startswith("I") else image
            shades = image.histogram() if image.mode == "P" else image.convert("L").histogram()
            # A name that says nothing needs more from the content: a black background, unless all is white.
            if sign == "twin" and not shades[0] and shades[255] < sum(shades):
                return False
            if image.getcolors(FEW_COLOURS):
                return True
            shades = image.convert("L").histogram()
            return image.mode != "I" and is_black_and_white(shades)
    except UserError:
        return True  # so that its image gets a broken label, not none


def is_black_and_white(shades: list[int]) -> bool:
    """Allows for soft edges, and for what JPEG does to them."""
    return sum(shades[16:240]) < sum(shades) / 10


def _claim(survey: Survey, of_image: dict[str, list[str]]) -> None:
    lists = ClassLists(survey, _without_background)
    declared = set()
    for image, files in sorted(of_image.items()):
        masks = []
        for file in files:
            if (classes := lists.of(file)) and classes.file not in declared and not classes.conflict:
                declared.add(classes.file)
                for _, name in sorted(classes.names.items()):
                    survey.declare(classes.file, ClassSpec(name))
            masks.append(MaskFile(file, classes, _folder_class(file, image, len(files))))
        survey.claim(image, Claim("masks", files[0], _read, masks))


def _without_background(classes: ClassList) -> ClassList:
    """Pixel value 0 is the background, whether or not the list says so."""
    shift = 0 if BACKGROUND.fullmatch(classes.names.get(0, "bg")) else 1
    listed = {index + shift: name for index, name in classes.names.items() if index + shift}
    return ClassList(classes.file, listed, {colour: index + shift for colour, index in classes.colours.items()})


def _folder_class(file: str, image: str, masks_of_image: int) -> str:
    folder = names.folder_of(file)
    parts = names.telling_parts(folder if masks_of_image > 1 else "/".join(_below_mask_folder(folder) or ()))
    shared = names.telling_parts(names.folder_of(image))
    return next((part for part in reversed(parts) if part not in shared and not names.split_named(part)), "")


def _read(survey: Survey, claim: Claim, draft: Draft) -> None:
    from flawline.vision.formats import masks  # loads OpenCV, which other formats do without

    for mask in claim.entry:
        if mask.classes and mask.classes.conflict:
            raise FormatError(mask.classes.conflict)
    masks.read(survey, claim.entry, draft)
