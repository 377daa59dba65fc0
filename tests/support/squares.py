"""Plain plates with one square on each, which the roller detector finds exactly, and labels with planted mistakes."""

import io

import numpy as np
from PIL import Image

from flawline.vision.generated_rollers import ROLLER_CLASSES
from flawline.vision.samples import Labels, Sample
from flawline.vision.shapes import Shape

CLASSES = ROLLER_CLASSES
PLACE = (27, 27, 53, 53)
GREYS = {"mark": 10, "scratch": 240, None: 128}
RIGHT = (Shape.box("mark", PLACE),)
WRONG = {
    "marked_good": (),
    "wrong_class": (Shape.box("scratch", PLACE),),
    "loose": (Shape.box("mark", (10, 10, 70, 70)),),
    "doubled": (*RIGHT, Shape.box("mark", (26, 27, 53, 54))),
}


def square(name, shapes=RIGHT, shows="mark", **fields):
    """The name decides the grain. `shapes` of None leave it unlabelled."""
    pixels = np.random.default_rng(list(name.encode())).integers(120, 136, (96, 96), np.uint8)
    if shows:
        pixels[30:50, 30:50] = GREYS[shows]
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, "PNG")
    return Sample(f"{name}.png", (96, 96), file.getvalue, None if shapes is None else Labels(shapes), **fields)


def squares_with_mistakes(right=12):
    """Those with a mistake are named after it."""
    return [*(square(f"right{number}") for number in range(right)), *(square(*entry) for entry in WRONG.items())]
