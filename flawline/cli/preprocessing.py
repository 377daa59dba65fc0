from pathlib import Path
from typing import Annotated

import typer
from pydantic import TypeAdapter

from flawline.cli import output
from flawline.cli.image_files import Paths, PictureFolder, for_each_image, image_files
from flawline.cli.step_help import describe, steps_option
from flawline.vision.preprocessing import apply
from flawline.vision.preprocessing.steps import Preprocessing, PreprocessingStep
from flawline.vision.steps import table_of


def preprocess(
    paths: Paths,
    steps: Annotated[str, steps_option("grey,haar-denoise:levels=3")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="A new or empty folder.")],
    json: output.JsonFlag = False,
) -> None:
    chosen = TypeAdapter(Preprocessing).validate_python(steps)
    folder = PictureFolder(out)
    written, errors = for_each_image(
        image_files(paths), "Preprocessing", lambda name, pixels: folder.write(name, apply.preprocess(pixels, chosen))
    )
    if json:
        output.print_json({"files": written, "errors": errors})
    else:
        output.out.print(f"Wrote {len(written):,} images to {out}.")
    raise typer.Exit(1 if errors else 0)


preprocess.__doc__ = describe("Preprocess images into PNG files of the same depth.", table_of(PreprocessingStep))
