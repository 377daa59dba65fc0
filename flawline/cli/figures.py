from flawline.annotations.class_map import ClassMap
from flawline.cli.output import out
from flawline.cli.tables import print_table
from flawline.training.evaluation.figures import model_figures
from flawline.training.evaluation.sentences import points, span
from flawline.training.evaluation.wire import TITLES
from flawline.training.models import RegisteredModel
from flawline.vision.metrics.intervals import Estimate


def print_figures(model: RegisteredModel) -> None:
    """One model's figures by class."""
    if not (figures := model_figures([model]).get(model.pk)):
        return out.print(f"{model.label} has not been evaluated.")
    out.print(f"{model.label} on {figures.images:,} {figures.split} images of version {figures.version}\n")
    if figures.merged_since:
        out.print("Classes have been merged since. They have no figure yet, and the mean is from before.\n")
    classes = [row for row in ClassMap.of(model.project).current if row.pk in figures.classes]
    rows = {row.pk: _row(row.name, figures.classes[row.pk]) for row in classes} | {0: _row("Mean", figures.mean)}
    if figures.parts:
        rates = [_row(f"{TITLES[name].capitalize()}, %", figures.parts[name]) for name in ("escapes", "false_rejects")]
        by_class = [(f"AUROC, {name}", *rest) for key, (name, *rest) in rows.items() if key]
        return print_table(["Figure", "Value", "95% interval"], [*by_class, _row("AUROC", figures.mean), *rates])
    if not (boxes := figures.box_ap.get("box_ap50")):
        return print_table(["Class", TITLES[figures.metric], "95% interval"], list(rows.values()))
    columns = ["Class", "Mask AP50", "95% interval", "Mask IoU", "Box AP50"]
    return print_table(
        columns, [(*row, points(figures.mask_iou.get(key)), points(boxes[key])) for key, row in rows.items()]
    )


def _row(name: str, estimate: Estimate) -> tuple[str, str, str]:
    return name, points(estimate.value), span(estimate)
