"""What a user can choose when importing and exporting. Forms, menus and `--help` come from here."""

import re
from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field, StringConstraints, field_validator

from flawline.vision.samples import MAX_CLASS_NAME

ClassName = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=MAX_CLASS_NAME)]


class ReadOptions(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    rename: dict[str, ClassName] = Field(
        default={}, description="New names for classes. Two with one new name are merged."
    )
    class_attribute: str = Field(
        default="", description="The VIA attribute that holds the class, if not the likeliest one."
    )
    unnamed_class: ClassName = Field(default="defect", description="The class of shapes and masks that name none.")
    empty_is_good: bool = Field(
        default=False, description="VIA entries without regions are good parts, not unlabelled."
    )
    encoding: str = Field(
        default="", description="The encoding of label files and zip names, such as gbk or shift_jis."
    )
    folders_are_classes: bool | None = Field(
        default=None, description="Whether folder names are classes. By default they are if there are no label files."
    )
    good_folders: list[str] | None = Field(
        default=None, description="The folders that hold good parts. By default: good, ok and the like."
    )
    group_by_folder: bool = Field(default=False, description="The images in one folder show one physical part.")
    group_pattern: str = Field(
        default="",
        max_length=200,
        description="How file names tell the physical part, as in {group}_* for p17_top.jpg; * stands for any text.",
    )

    @field_validator("encoding")
    @classmethod
    def _is_text_encoding(cls, name: str) -> str:
        try:
            "a".encode(name or "utf-8")
        except (LookupError, UnicodeError):
            raise ValueError(f"{name} is not a known text encoding") from None
        return name

    @field_validator("group_pattern")
    @classmethod
    def _names_a_group(cls, pattern: str) -> str:
        if pattern and (pattern.count("{group}") != 1 or re.search(r"\*\{group\}|\{group\}\*", pattern)):
            raise ValueError("the pattern needs {group} once, with text between it and any *, as in {group}_*")
        return pattern


class ExportFormat(BaseModel):
    name: str
    title: str
    holds: str
    writer: str = Field(exclude=True)  # module:class, in this package


_VIA_HOLDS = "Every shape but masks, with tags and attributes"
EXPORT_FORMATS = {
    name: ExportFormat(name=name, title=title, holds=holds, writer=writer)
    for name, title, holds, writer in (
        ("flawline", "Flawline", "Everything, without loss", "native:NativeWriter"),
        ("voc", "Pascal VOC", "Boxes in whole pixels, with attributes", "voc:VocWriter"),
        ("yolo", "YOLO boxes", "Boxes, for LabelImg and Ultralytics", "yolo:YoloWriter"),
        ("yolo-seg", "YOLO polygons", "Polygons, for Ultralytics", "yolo:YoloPolygonWriter"),
        ("createml", "CreateML", "Boxes", "createml:CreateMlWriter"),
        ("via", "VIA 2 JSON", _VIA_HOLDS, "via_writers:ViaWriter"),
        ("via-project", "VIA 2 project", f"{_VIA_HOLDS}, and a menu of classes", "via_writers:ViaProjectWriter"),
        ("via-csv", "VIA 2 CSV", _VIA_HOLDS, "via_writers:ViaCsvWriter"),
        ("via1", "VIA 1 JSON", "As VIA 2, but no turned ellipses", "via_writers:Via1Writer"),
        ("via1-csv", "VIA 1 CSV", "As VIA 2, but no turned ellipses", "via_writers:Via1CsvWriter"),
        ("coco", "COCO", "Boxes, polygons and masks, with attributes", "coco:CocoWriter"),
        (
            "coco-polygons",
            "COCO polygons",
            "Boxes and polygons, for tools that read no masks",
            "coco:CocoPolygonWriter",
        ),
        ("labelme", "LabelMe", "Every shape but ellipses, with tags and attributes", "labelme:LabelMeWriter"),
        ("masks", "PNG masks", "One class for each pixel", "masks:MaskWriter"),
    )
}
