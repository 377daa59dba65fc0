"""Telling a model folder from a registered model's name, without Django."""

import os
from pathlib import Path

from flawline.vision.model_folder import FILES


def is_model_folder(typed: str) -> bool:
    # Path.is_file raises on a name that is too long for a file, as a model's may be.
    return any(os.path.isfile(Path(typed, file)) for file in FILES)  # noqa: PTH113
