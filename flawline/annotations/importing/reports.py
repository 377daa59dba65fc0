from pydantic import BaseModel, ConfigDict, Field

from flawline.vision.formats.options import ReadOptions
from flawline.vision.formats.report import ReadReport
from flawline.vision.samples import Labels, Split


class ImportOptions(ReadOptions):
    replace: bool = Field(
        False, description="Replace labels that images already have. The old ones stay in the history."
    )


class Tally(BaseModel):
    """What the files hold."""

    model_config = ConfigDict(json_schema_serialization_defaults_required=True)

    images: int = 0
    good: int = 0
    unlabelled: int = 0
    classes: dict[str, int] = Field({}, description="Shapes and tags of each class.")
    splits: dict[str, int] = {}
    grouped: int = Field(0, description="Images that belong to a group.")

    def count(self, labels: Labels | None, split: Split | None, group: str) -> None:
        self.images += 1
        self.grouped += bool(group)
        if split:
            self.splits[split] = self.splits.get(split, 0) + 1
        if labels is None:
            self.unlabelled += 1
            return
        self.good += not labels.classes
        for label in [*(shape.label for shape in labels.shapes), *(tag.label for tag in labels.tags)]:
            self.classes[label] = self.classes.get(label, 0) + 1


class ImportReport(BaseModel):
    model_config = ConfigDict(json_schema_serialization_defaults_required=True)

    found: Tally = Field(default_factory=Tally)
    read: ReadReport = Field(default_factory=ReadReport)
    aliases: dict[str, str] = {}  # see ClassMap.aliases
    added: int = Field(0, description="New images")
    labelled: int = Field(0, description="Images of the project that got their first labels or shapes")
    replaced: int = Field(0, description="Images whose labels were replaced")
    unchanged: int = Field(0, description="Images that the project already had")
    kept: int = Field(0, description="Images that keep their labels, though these files give others")
    binned: int = Field(0, description="Images that are in the bin, and stay there")

    def outcomes(self) -> dict[str, int]:
        fields = type(self).model_fields.items()
        return {
            field.description: getattr(self, name)
            for name, field in fields
            if field.description and getattr(self, name)
        }
