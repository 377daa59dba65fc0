from pathlib import Path
from typing import Annotated

import typer
from pydantic import TypeAdapter

from flawline.cli import output
from flawline.cli.image_files import Paths, PictureFolder, image_files, read_image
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
    files, folder, written = image_files(paths), PictureFolder(out), {}
    with output.progress_bar() as bar:
        for name, path in files.items():
            bar.progress(len(written), len(files), "Preprocessing")
            written[name] = folder.write(name, apply.preprocess(read_image(path), chosen))
    if json:
        output.print_json({"files": written})
    else:
        output.out.print(f"Wrote {len(written):,} images to {out}.")


preprocess.__doc__ = describe("Preprocess images into PNG files of the same depth.", table_of(PreprocessingStep))
