from pathlib import Path
from pkgutil import resolve_name
from typing import Annotated, Any

import typer

from flawline.cli import output
from flawline.cli.image_files import Paths, PictureFolder, for_each_image, image_files
from flawline.cli.model_argument import MODEL_HELP, open_model
from flawline.cli.options import pairs
from flawline.cli.step_help import describe
from flawline.errors import UserError
from flawline.vision.formats.native import image_json
from flawline.vision.images import Pixels
from flawline.vision.pictures import with_outlines
from flawline.vision.spots.classifier import SpotClassifier
from flawline.vision.spots.search import search_spots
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
    if classes and not model:
        raise UserError("--class needs --model, which tells which images are of that class.")
    classifier = _classifier(model, classes or []) if model else None
    folder = PictureFolder(out) if out else None

    def search(name: str, pixels: Pixels) -> dict[str, Any]:
        found, counts = search_spots(pixels, settings, classifier)
        if folder and counts:
            folder.write(name, with_outlines(pixels, found.shapes, COLOURS.__getitem__))
        return image_json(size_of(pixels), found) | {"counts": counts}

    images, errors = for_each_image(image_files(paths), "Finding spots", search)
    if json:
        output.print_json({"images": images, "errors": errors})
    else:
        for name, image in images.items():
            output.out.print(f"{name}: {_summary(image)}")
    raise typer.Exit(1 if errors else 0)


spots.__doc__ = describe("Count bright and dark spots; --json gives each one's centre and radius.", [SpotSettings])


def _classifier(model: str, spot_like: list[str]) -> SpotClassifier:
    folder, names = open_model(model)
    return SpotClassifier(resolve_name("flawline.vision.predictor:Predictor")(folder), names, spot_like)


def _summary(image: dict[str, Any]) -> str:
    counts = image["counts"]
    found = f"{counts[DARK]:,} dark, {counts[BRIGHT]:,} bright" if counts else "not searched"
    return ", ".join([*(tag["class"] for tag in image.get("tags", ())), found])
