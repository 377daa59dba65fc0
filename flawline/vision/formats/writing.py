"""Writing samples in any format, one at a time."""

from collections.abc import Iterable, Sequence
from importlib import import_module
from pathlib import Path

from flawline.errors import UserError
from flawline.vision.formats import names
from flawline.vision.formats.options import EXPORT_FORMATS
from flawline.vision.formats.output import open_output
from flawline.vision.formats.report import ExportReport
from flawline.vision.formats.tables import SplitTable
from flawline.vision.formats.writer import Writer
from flawline.vision.samples import ClassSpec, Labels, Sample


def write_dataset(format: str, samples: Iterable[Sample], classes: Sequence[ClassSpec], out: Path) -> ExportReport:
    """Write into a new or empty folder, or into a zip if `out` ends in .zip."""
    if format not in EXPORT_FORMATS:
        raise UserError(f"There is no format named “{format}”. The formats are {', '.join(EXPORT_FORMATS)}.")
    module, _, name = EXPORT_FORMATS[format].writer.partition(":")
    report = ExportReport(format=format)
    harmless = {spec.name for spec in classes if not spec.defect}
    with open_output(out) as output:
        writer: Writer = getattr(import_module(f"{__package__}.{module}"), name)(output, classes, report)
        table = SplitTable(output) if not writer.holds_all else None
        for sample in samples:
            labels = sample.labels and _held(sample, sample.labels, writer)
            if sample.labels is None or labels is None:
                report.unlabelled += 1
            elif sample.labels.classes - harmless and not labels.classes - harmless:
                report.withheld += 1
                report.lose("shapes of those defective images", len(labels.shapes))
                labels = None
            data = sample.read()
            path = writer.add_unlabelled(sample, data) if labels is None else writer.add(sample, labels, data)
            report.images += 1
            report.shapes += len(labels.shapes) if labels else 0
            report.renamed += names.base_of(path) != names.base_of(sample.name)
            if table:
                table.add(path, sample, with_tags=not writer.holds_tags and bool(labels or _tags(sample) - harmless))
        writer.finish()
    return report


def _tags(sample: Sample) -> set[str]:
    return {tag.label for tag in sample.labels.tags} if sample.labels else set()


def _held(sample: Sample, labels: Labels, writer: Writer) -> Labels:
    """The labels as the format can hold them. The report counts every difference."""
    report, shapes = writer.report, []
    for shape in labels.shapes:
        x0, y0, x1, y1 = shape.bbox
        if not writer.holds_all and (x1 < 0 or y1 < 0 or x0 > sample.size[0] or y0 > sample.size[1]):
            report.lose("shapes outside their image")
        elif writer.holds(shape, sample.size):
            shapes.append(shape)
        elif converted := writer.convert(shape, sample.size):
            shapes += converted
            report.convert(shape.kind, converted[0].kind)
        else:
            report.lose("shapes outside their image")
        if shape.attributes and not writer.holds_attributes:
            report.lose("attributes of shapes")
    if labels.attributes and not writer.holds_image_attributes:
        report.lose("attributes of images")
    if not writer.holds_tags:
        report.lose("tags (they are listed in split.csv)", len(labels.tags))
    return Labels(tuple(shapes), labels.tags if writer.holds_tags else (), labels.attributes)
