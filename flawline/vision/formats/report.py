"""What an import found and what an export changed."""

from pydantic import BaseModel, ConfigDict, Field

MAX_LISTED = 1_000


class _Report(BaseModel):
    model_config = ConfigDict(json_schema_serialization_defaults_required=True)


class Problem(_Report):
    file: str
    cause: str


class ClassFolder(_Report):
    name: str
    images: int
    good: bool


class ReadReport(_Report):
    """Complete once the data set has been read to its end."""

    formats: dict[str, int] = Field(default={}, description="How many images each format labelled.")
    problems: list[Problem] = Field(default=[], description=f"The first {MAX_LISTED:,} problems.")
    problem_count: int = 0
    encodings: dict[str, str] = Field(
        default={}, description="Each encoding other than UTF-8, with a file that has it."
    )
    class_attributes: list[str] = Field(
        default=[], description="VIA attributes that could hold the class, likeliest first."
    )
    class_attribute: str = Field(default="", description="The one that was used.")
    unnamed_shapes: int = Field(default=0, description="Shapes that name no class.")
    empty_entries: int = Field(default=0, description="VIA entries without regions.")
    class_folders: list[ClassFolder] = Field(default=[], description="Folders that name a class or hold good parts.")

    def problem(self, file: str, cause: object) -> None:
        self.problem_count += 1
        if len(self.problems) < MAX_LISTED:
            self.problems.append(Problem(file=_printable(file), cause=_printable(str(cause))))


class Conversion(_Report):
    source: str
    target: str
    count: int


class ExportReport(_Report):
    format: str
    images: int = 0
    shapes: int = 0
    unlabelled: int = Field(default=0, description="Images that have no labels, and so got no label file or entry.")
    withheld: int = Field(
        default=0, description="Defective images written as unlabelled, as the format can hold none of their defects."
    )
    converted: list[Conversion] = Field(
        default=[], description="Shapes that became the nearest kind that the format holds."
    )
    lost: dict[str, int] = Field(default={}, description="What else the format could not hold, and how often.")
    renamed: int = Field(default=0, description="Images whose file name had to change.")

    def convert(self, source: str, target: str) -> None:
        for conversion in self.converted:
            if (conversion.source, conversion.target) == (source, target):
                conversion.count += 1
                return
        self.converted.append(Conversion(source=source, target=target, count=1))

    def lose(self, what: str, count: int = 1) -> None:
        if count:
            self.lost[what] = self.lost.get(what, 0) + count

    def notes(self) -> list[str]:
        """One line for each way in which the export differs from the project."""
        counts = {
            f"Shapes changed from {item.source} to {item.target}"
            if item.source != item.target
            else f"Shapes of the kind {item.source} cut at the image's edge": item.count
            for item in self.converted
        }
        counts |= {f"Not held by this format: {what}": count for what, count in self.lost.items()}
        counts["Unlabelled images, written without labels"] = self.unlabelled
        counts["Defective images written as unlabelled, as the format holds none of their defects"] = self.withheld
        counts["Images given another file name (see split.csv)"] = self.renamed
        return [f"{what}: {count:,}" for what, count in counts.items() if count]


def _printable(text: str) -> str:
    return "".join(letter if letter.isprintable() or letter == "\u3000" else "?" for letter in text[:700])
