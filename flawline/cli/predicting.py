from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from threading import Lock
from typing import Annotated, Any

import psutil
import typer

from flawline.cli.image_files import Paths, PictureFolder, image_files, read_image
from flawline.cli.model_argument import ModelArgument, open_model
from flawline.cli.output import JsonFlag, err, print_json, progress_bar
from flawline.errors import UserError
from flawline.vision.formats.native import HEAD, image_json
from flawline.vision.heat_maps import with_heat
from flawline.vision.metrics.renaming import renamed
from flawline.vision.model_folder import ANOMALY
from flawline.vision.predictor import Predictor

_MOST_AT_ONCE = 4  # images, since a large one takes hundreds of megabytes


def predict(
    model: ModelArgument,
    paths: Paths,
    min_score: Annotated[
        float | None, typer.Option(min=0, max=1, help="Report all from this score up, not the model's own thresholds.")
    ] = None,
    heat_maps: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Write each image under an anomaly model's heat map here.")
    ] = None,
    json: JsonFlag = False,
) -> None:
    """Run a model on images. A file that cannot be read is reported, and makes the exit status 1."""
    files, images, errors = image_files(paths), {}, {}
    with progress_bar() as bar:
        for done, (name, result) in enumerate(_predictions(model, files, min_score, heat_maps), 1):
            bar.progress(done, len(files), "Predicting")
            if isinstance(result, UserError):
                errors[name] = str(result)
                err.print(f"Error: {result}")
            else:
                images[name] = result
    if json:
        print_json({**HEAD, "images": images, "errors": errors})
    else:
        print("".join(f"{name}: {_findings(image)}\n" for name, image in images.items()), end="")
    raise typer.Exit(1 if errors else 0)


def _predictions(
    model: str, files: dict[str, Path], min_score: float | None, heat_maps: Path | None
) -> Iterator[tuple[str, Any]]:
    """Images side by side use the cores better than one network spread over all of them."""
    cores = psutil.cpu_count(logical=False) or 1
    workers = min(cores, len(files), _MOST_AT_ONCE)
    folder, names = open_model(model)
    predictor = Predictor(folder, threads=cores // workers)
    if heat_maps and predictor.card.task != "anomaly":
        raise UserError(f"Only an anomaly model gives heat maps, and {model} is none.")
    pictures, writing = heat_maps and PictureFolder(heat_maps), Lock()

    def run(name: str, path: Path) -> dict[str, Any] | UserError:
        try:
            pixels = read_image(path, predictor.takes_grey)
        except UserError as error:
            return error
        try:
            labels, heat = predictor.explain(pixels, min_score)
            if pictures and heat is not None:
                with writing:  # two images may want one name
                    pictures.write(name, with_heat(pixels, heat, predictor.card.thresholds[ANOMALY]))
            return image_json((pixels.shape[1], pixels.shape[0]), renamed(labels, names))
        except (UserError, MemoryError) as error:
            return UserError(f"{path}: {str(error) or 'out of memory'}")

    with ThreadPoolExecutor(workers) as pool:
        yield from zip(files, pool.map(run, files, files.values()), strict=True)


def _findings(image: dict[str, Any]) -> str:
    tags = [f"{tag['class']} {tag['score']:.2f}" for tag in image.get("tags", ())]
    shapes = [
        f"{shape['class']} {shape['score']:.2f} at [{', '.join(f'{edge:.0f}' for edge in shape['bbox'])}]"
        for shape in image["shapes"]
    ]
    found = "; ".join(tags + shapes) or "nothing found"
    return f"anomaly score {image['anomaly_score']:.2f}; {found}" if "anomaly_score" in image else found
