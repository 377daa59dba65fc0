from pathlib import Path
from typing import Annotated

import typer

from flawline.annotations.augmentation_plan import DEFAULT_STEPS, AugmentationPlan, create_augmentation_job
from flawline.annotations.class_map import ClassMap
from flawline.annotations.examples import example_ids, has_tags
from flawline.annotations.samples import image_entries
from flawline.cli import output
from flawline.cli.image_files import PictureFolder
from flawline.cli.step_help import describe, steps_option
from flawline.errors import UserError
from flawline.platform.jobs.running import run_here
from flawline.platform.models import Project
from flawline.platform.projects import find_project
from flawline.vision.augmentation.copies import copies_of
from flawline.vision.augmentation.steps import AugmentationStep
from flawline.vision.formats import names
from flawline.vision.images import decode
from flawline.vision.pictures import with_outlines
from flawline.vision.samples import Labels
from flawline.vision.steps import table_of

_PREVIEW_IMAGES, _PREVIEW_COPIES = 4, 3
_DEFAULT_STEPS = ",".join(step.kind for step in DEFAULT_STEPS)


def augment(
    project: str,
    steps: Annotated[str, steps_option("rotate:degrees=30,flip")] = _DEFAULT_STEPS,
    factor: Annotated[int, typer.Option(help="10 gives each train image nine copies.")] = 10,
    seed: int = 0,
    version: Annotated[
        int | None, typer.Option(min=1, help="The version to multiply; by default, the labelled images as they are.")
    ] = None,
    preview: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Make no version: draw a few copies into this new folder.")
    ] = None,
    json: output.JsonFlag = False,
) -> None:
    plan = AugmentationPlan.model_validate({"steps": steps, "factor": factor, "seed": seed})
    if preview:
        files = _draw_examples(find_project(project), plan, PictureFolder(preview))
        result, summary = {"files": files}, f"Wrote {len(files)} pictures to {preview}."
    else:
        with output.progress_bar() as bar:
            result = run_here(create_augmentation_job(find_project(project), plan, version), bar)
        counts = ", ".join(f"{split} {count:,}" for split, count in result["images"].items())
        summary = f"Version {result['number']} is version {result['parent']} with its train split ×{factor}: {counts}."
    if json:
        output.print_json(result)
    else:
        output.out.print(summary)


augment.__doc__ = describe("Multiply a version's train split into a new version.", table_of(AugmentationStep))


def _draw_examples(project: Project, plan: AugmentationPlan, folder: PictureFolder) -> list[Path]:
    classes = ClassMap.of(project)
    images = project.images.filter(pk__in=example_ids(project, _PREVIEW_IMAGES, plan.seed))
    files = []
    for _, _, digest, sample in image_entries(images, classes):
        source = decode(sample.read()), sample.labels or Labels()
        copies = copies_of(*source, digest, plan.steps, plan.seed, _PREVIEW_COPIES, has_tags(project))
        for number, (pixels, labels) in enumerate([source, *copies]):
            picture = with_outlines(pixels, labels.shapes, lambda name: classes.find(name).colour)
            files.append(folder.write(f"{names.stem_of(sample.name)[:50]}_{number}.png", picture))
    if not files:
        raise UserError(f"“{project.name}” has no images yet.")
    return files
