from collections.abc import Callable
from pathlib import Path
from pkgutil import resolve_name
from typing import Annotated, Any

import typer

from flawline.cli import output
from flawline.cli.image_files import Paths, PictureFolder, for_each_image, image_files
from flawline.cli.model_argument import MODEL_HELP, model_folder
from flawline.cli.options import pairs
from flawline.cli.step_help import describe
from flawline.errors import UserError
from flawline.vision.formats.native import image_json
from flawline.vision.images import Pixels
from flawline.vision.pictures import with_outlines
from flawline.vision.samples import Labels, Tag
from flawline.vision.spots.detect import find_spots
from flawline.vision.spots.settings import BRIGHT, COLOURS, DARK, SpotSettings
from flawline.vision.warp import size_of


def spots(
    paths: Paths,
    set: Annotated[list[str] | None, typer.Option(metavar="KEY=VALUE", help="A setting from the list above.")] = None,
    model: Annotated[
        str | None, typer.Option(help=f"A classifier: only images of a --class are searched. {MODEL_HELP}")
    ] = None,
    classes: Annotated[
        list[str] | None, typer.Option("--class", metavar="NAME", help="A spot-like class of the model.")
    ] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Also draw the circled images into this new folder.")
    ] = None,
    json: output.JsonFlag = False,
) -> None:
    settings = SpotSettings.model_validate(pairs(set, "--set"))
    classify = _classifier(model, classes or [])
    folder = PictureFolder(out) if out else None

    def search(name: str, pixels: Pixels) -> dict[str, Any]:
        tags = classify(pixels)
        if classes and not any(tag.label in classes for tag in tags):
            return image_json(size_of(pixels), Labels(tags=tags)) | {"counts": None}
        shapes = tuple(find_spots(pixels, settings))
        if folder:
            folder.write(name, with_outlines(pixels, shapes, COLOURS.__getitem__))
        counts = {kind: sum(shape.label == kind for shape in shapes) for kind in (DARK, BRIGHT)}
        return image_json(size_of(pixels), Labels(shapes, tags)) | {"counts": counts}

    images, errors = for_each_image(image_files(paths), "Finding spots", search)
    if json:
        output.print_json({"images": images, "errors": errors})
    else:
        for name, image in images.items():
            output.out.print(f"{name}: {_summary(image)}")
    raise typer.Exit(1 if errors else 0)


spots.__doc__ = describe("Count bright and dark spots; --json gives each one's centre and radius.", [SpotSettings])


def _classifier(model: str | None, classes: list[str]) -> Callable[[Pixels], tuple[Tag, ...]]:
    if bool(model) != bool(classes):
        raise UserError("--model and --class go together: the model tells which images are of a spot-like class.")
    if not model:
        return lambda pixels: ()
    predictor = resolve_name("flawline.vision.predictor:Predictor")(model_folder(model))  # slow to load
    if predictor.card.task != "classification":
        raise UserError(f"{model} is not a classifier.")
    if unknown := [name for name in classes if name not in predictor.card.names]:
        raise UserError(f"The model has no class “{unknown[0]}”. Its classes are {', '.join(predictor.card.names)}.")
    return lambda pixels: predictor.predict(pixels).tags


def _summary(image: dict[str, Any]) -> str:
    counts = image["counts"]
    found = f"{counts[DARK]:,} dark, {counts[BRIGHT]:,} bright" if counts else "not searched"
    return ", ".join([*(tag["class"] for tag in image.get("tags", ())), found])
