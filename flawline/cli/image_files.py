"""The image files that a command's PATH arguments name."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

import typer

from flawline.errors import UserError
from flawline.vision.formats import names
from flawline.vision.images import ImageError, Pixels, decode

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


def read_image(path: Path) -> Pixels:
    try:
        return decode(path.read_bytes())
    except (ImageError, OSError) as error:
        raise UserError(f"{path}: {error}") from None
