"""The image files that a command's PATH arguments name, and the folder that it writes pictures to."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Annotated, Any

import typer

from flawline.cli.output import err, progress_bar
from flawline.errors import UserError
from flawline.vision.formats import names
from flawline.vision.formats.output import safe_path
from flawline.vision.images import ImageError, Pixels, decode
from flawline.vision.pictures import encode

Paths = Annotated[list[Path], typer.Argument(metavar="PATH...", exists=True, help="Image files, or folders of them.")]


def image_files(paths: Iterable[Path]) -> dict[str, Path]:
    """By name: a file's own, or its path inside the folder given. Where names clash, by the path as given."""
    found = []
    for path in dict.fromkeys(paths):
        if path.is_dir():
            inside = (file.relative_to(path).as_posix() for file in path.rglob("*") if file.is_file())
            shown = (name for name in inside if names.is_image(name) and "/." not in f"/{name}")
            found += [(name, path / name) for name in sorted(shown, key=names.natural)]
        else:
            found.append((path.name, path))
    if not found:
        raise UserError("No images were found there.")
    by_name = dict(found)
    return by_name if len(by_name) == len(found) else {path.as_posix(): path for _, path in found}


def read_image(path: Path, grey: bool = False) -> Pixels:
    try:
        return decode(path.read_bytes(), grey=grey)
    except (ImageError, OSError) as error:
        raise UserError(f"{path}: {error}") from None


def for_each_image(
    files: dict[str, Path], stage: str, work: Callable[[str, Pixels], Any]
) -> tuple[dict[str, Any], dict[str, str]]:
    """Results and errors by name. One bad file does not cost the results of the others."""
    results, errors = {}, {}
    with progress_bar() as bar:
        for done, (name, path) in enumerate(files.items()):
            bar.progress(done, len(files), stage)
            try:
                results[name] = work(name, read_image(path))
            except UserError as error:
                errors[name] = f"{path}: {str(error).removeprefix(f'{path}: ')}"
                err.print(f"Error: {errors[name]}")
    return results, errors


class PictureFolder:
    """A new or empty folder, so that nothing of the user's is overwritten."""

    def __init__(self, path: Path) -> None:
        if path.exists() and (not path.is_dir() or any(path.iterdir())):
            raise UserError(f"{path} already exists. Give a new or empty folder.")
        self.path = path

    def write(self, name: str, pixels: Pixels) -> Path:
        """As a PNG, under the image's name and folders."""
        file = self.path / safe_path(names.join(names.folder_of(name), names.stem_of(name)) + ".png")
        stem, count = file.stem, 1
        while file.exists():
            file = file.with_stem(f"{stem}-{(count := count + 1)}")
        try:
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(encode(pixels, "png"))
        except OSError as error:
            raise UserError(f"{file} cannot be written: {error.strerror}") from None
        return file
