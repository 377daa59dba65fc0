from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

from flawline.cli import output
from flawline.cli.image_files import Paths, PictureFolder, image_files, read_image
from flawline.cli.options import pairs
from flawline.cli.step_help import describe
from flawline.errors import UserError
from flawline.vision.formats.native import image_json
from flawline.vision.pictures import with_outlines
from flawline.vision.samples import Labels
from flawline.vision.spots.detect import find_spots
from flawline.vision.spots.settings import BRIGHT, COLOURS, DARK, SpotSettings
from flawline.vision.warp import size_of


def spots(
    paths: Paths,
    set: Annotated[list[str] | None, typer.Option(metavar="KEY=VALUE", help="A setting from the list above.")] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Also draw the circled images into this new folder.")
    ] = None,
    json: output.JsonFlag = False,
) -> None:
    settings = SpotSettings.model_validate(pairs(set, "--set"))
    files, folder, images = image_files(paths), PictureFolder(out) if out else None, {}
    with output.progress_bar() as bar:
        for name, path in files.items():
            bar.progress(len(images), len(files), "Finding spots")
            pixels = read_image(path)
            try:
                labels = Labels(tuple(find_spots(pixels, settings)))
            except UserError as error:
                raise UserError(f"{path}: {error}") from None
            counts = Counter({DARK: 0, BRIGHT: 0})
            counts.update(shape.label for shape in labels.shapes)
            images[name] = image_json(size_of(pixels), labels) | {"counts": counts}
            if folder:
                folder.write(name, with_outlines(pixels, labels.shapes, COLOURS.__getitem__))
    if json:
        output.print_json({"images": images})
        return
    for name, image in images.items():
        output.out.print(f"{name}: {image['counts'][DARK]:,} dark, {image['counts'][BRIGHT]:,} bright")


spots.__doc__ = describe("Count bright and dark spots; --json gives each one's centre and radius.", [SpotSettings])
