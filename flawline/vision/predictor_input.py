"""From an image to a network's input. Training and prediction share this, so they cannot differ."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from flawline.errors import UserError
from flawline.vision.images import MAX_PIXELS, Pixels
from flawline.vision.model_folder import InputSpec
from flawline.vision.preprocessing.apply import preprocess, resize
from flawline.vision.preprocessing.steps import PreprocessingStep
from flawline.vision.shapes import Size
from flawline.vision.tones import to_grey, white_level
from flawline.vision.warp import size_of

Floats = NDArray[np.float32]


def network_size(size: Size, spec: InputSpec) -> Size:
    width, height = spec.size or (max(1, round(size[0] * spec.scale)), max(1, round(size[1] * spec.scale)))
    if width * height > 4 * MAX_PIXELS:
        raise UserError(f"This model would enlarge the image to {width} x {height} pixels. Cut it into parts.")
    return width, height


def white_of(pixels: Pixels, white: int | None) -> int:
    """The model's level of white applies to 16-bit images; a model that never saw one has to guess."""
    return white if white and pixels.dtype != np.uint8 else white_level(pixels)


def prepare(pixels: Pixels, steps: Sequence[PreprocessingStep], spec: InputSpec) -> tuple[Pixels, int]:
    """The preprocessed image at the network's size and at its own depth, and its level of white."""
    white = white_of(pixels, spec.white)
    pixels = preprocess(pixels, steps, white)
    return resize(to_grey(pixels) if spec.channels == 1 else pixels, network_size(size_of(pixels), spec)), white


def normalise(pixels: Pixels, white: int, spec: InputSpec) -> Floats:
    """Channels x height x width, such that the train split has mean 0 and deviation 1."""
    planes = (pixels[None] if pixels.ndim == 2 else pixels.transpose(2, 0, 1)).astype(np.float32)
    planes *= 1 / (white * spec.std)
    planes -= spec.mean / spec.std
    return planes if len(planes) == spec.channels else planes.repeat(spec.channels, axis=0)
