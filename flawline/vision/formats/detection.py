"""Telling which formats a set of files is in. Several may be mixed."""

from pathlib import Path

from flawline.vision.formats import (
    class_folders,
    coco,
    createml,
    labelme,
    mask_files,
    names,
    native,
    splits,
    tables,
    text,
    via,
    via3,
    voc,
    yolo,
)
from flawline.vision.formats.files import Files
from flawline.vision.formats.survey import Survey
from flawline.vision.formats.text import MALFORMED, FormatError

# When files of several formats label one image, the earliest here is used.
RANK = ("flawline", "via", "via-csv", "via3", "coco", "labelme", "voc", "yolo", "createml", "masks")
_JSON_OBJECTS = (native, coco, labelme, via3, via)
_CSV = (via3.survey_csv, via.survey_csv, tables.survey_file)
# Files that users may expect to be read. Any other, such as a README, is passed over in silence.
_UNREAD = {
    "convert such pictures to PNG or TIFF": ".gif .heic .heif .avif .jp2 .jxl .pbm .pgm .ppm .tga .dng .raw .dcm .exr",
    "of archives, only zips are opened": ".rar .7z .tar .gz .tgz .bz2 .xz",
    "save the table as CSV": ".xls .xlsx .ods",
}


def add_surroundings(files: Files, path: Path) -> str:
    """List the files where the images of one label file may lie, and return its name among them."""
    root = path.parent
    labels = root.parent if names.split_named(root.name) else root
    if names.is_image(path.name):
        files.add_folder(root, deep=False)
    elif names.MASK_FOLDER.fullmatch(labels.name.lower()) or names.PLAIN_FOLDER.fullmatch(labels.name.lower()):
        root = labels.parent
        files.add_folder(root, deep=False)
        for folder in filter(Path.is_dir, root.iterdir()):
            if folder == labels or names.IMAGE_FOLDER.fullmatch(folder.name.lower()) or names.split_named(folder.name):
                files.add_folder(root, folder.name)
    else:
        files.add_folder(root)
    return names.composed(path.relative_to(root).as_posix())


def find_labels(survey: Survey) -> None:
    mask_files.survey_all(survey)  # first, as it settles which files are images
    for file in survey.label_files(".json"):
        with survey.reporting(file):
            _survey_json(survey, file)
    for file in survey.label_files(".xml"):
        with survey.reporting(file):
            voc.survey_file(survey, file)
    yolo.survey_all(survey)
    for paired_by_stem in ("voc", "yolo"):
        survey.drop_strays(paired_by_stem)
    for file in survey.named(".csv", ".tsv"):
        if survey.is_chosen(file) or names.base_of(file).lower() == "split.csv":
            with survey.reporting(file):
                _survey_csv(survey, file)
    splits.read_image_sets(survey)
    class_folders.survey_all(survey)
    for advice, suffixes in _UNREAD.items():
        if files := survey.label_files(*suffixes.split()):
            others = f", like {len(files) - 1:,} more" if len(files) > 1 else ""
            survey.report.problem(files[0], f"not read{others}: {advice}")


def _survey_json(survey: Survey, file: str) -> None:
    try:
        document = text.outline_json(survey.files.text(file))
        if isinstance(document, list):
            if createml.recognises(document):
                return createml.survey_file(survey, file, document)
        else:
            for reader in _JSON_OBJECTS:
                if reader.recognises(document):
                    return reader.survey_file(survey, file, document)
    except MALFORMED:
        survey.distrust(file)
        raise
    raise FormatError("not a label file of VIA, COCO, LabelMe, CreateML or Flawline")


def _survey_csv(survey: Survey, file: str) -> None:
    content = survey.files.text(file)
    if not any(read(survey, file, content) for read in _CSV):
        raise FormatError("not a VIA export, nor a table with a file column and a split, group or class column")
