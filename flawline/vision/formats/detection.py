"""Telling which formats a set of files is in. Several may be mixed."""

from pathlib import Path

from flawline.vision.formats import names, native, splits, text, voc
from flawline.vision.formats.files import Files
from flawline.vision.formats.survey import Survey

# When files of several formats label one image, the earliest here is used.
RANK = ("flawline", "via", "via-csv", "via3", "coco", "labelme", "voc", "yolo", "createml", "masks")


def add_surroundings(files: Files, path: Path) -> str:
    files.add_folder(path.parent)
    return path.name


def find_labels(survey: Survey, single: str | None) -> None:
    survey.pairing
    for file in survey.named(".json"):
        with survey.reporting(file):
            document = text.outline_json(survey.files.text(file))
            if native.recognises(document):
                native.survey_file(survey, file, document)
    for file in survey.named(".xml"):
        with survey.reporting(file):
            voc.survey_file(survey, file)
    splits.read_image_sets(survey)
