"""Generated parts, and a way to run a recipe on them."""

import io
from collections import defaultdict
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
from PIL import Image

from flawline.recipes import Task, get_recipe
from flawline.vision.images import decode
from flawline.vision.predictor import Predictor
from flawline.vision.samples import ClassSpec, Labels, Sample, Tag
from flawline.vision.shapes import Shape

CLASSES = (ClassSpec("spot"), ClassSpec("pit"))
CONTRAST = {"spot": 0.3, "pit": -0.3}


def encoded(levels, white=255, colour=False):
    pixels = (levels.clip(0, 1) * white).round().astype(np.uint8 if white == 255 else np.uint16)
    if colour:
        pixels = np.dstack((pixels, pixels, pixels - 9))
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, "PNG", compress_level=1)
    return file.getvalue


def plate(seed, kinds, size=(96, 64), contrast=1, **encoding):
    """A noisy plate with one bright spot or dark pit in each of `len(kinds)` columns."""
    rng = np.random.default_rng(seed)
    levels, shapes = rng.normal(0, 0.02, size[::-1]), []
    for column, kind in enumerate(kinds):
        width, height = rng.integers(12, 26, 2).tolist()
        room = size[0] // len(kinds)
        x, y = column * room + int(rng.integers(room - width)), int(rng.integers(size[1] - height))
        levels[y : y + height, x : x + width] += CONTRAST[kind]
        shapes.append(Shape.box(kind, (x, y, x + width, y + height)))
    return Sample(f"{seed}.png", size, encoded(0.5 + contrast * levels, **encoding), Labels(tuple(shapes)))


def plates(count, first=0, **options):
    """A spot, a pit and a good part in turn."""
    return [plate(seed, (["spot"], ["pit"], [])[seed % 3], **options) for seed in range(first, first + count)]


def outlined(samples):
    """Plates whose defects are triangles, half of their boxes."""

    def cut(sample):
        levels, shapes = decode(sample.read()) / 255, []
        for shape in sample.labels.shapes:
            x0, y0, x1, y1 = map(int, shape.bbox)
            ys, xs = np.mgrid[y0:y1, x0:x1] + 0.5
            levels[y0:y1, x0:x1] -= CONTRAST[shape.label] * ((xs - x0) / shape.width > (ys - y0) / shape.height)
            shapes.append(Shape.through(shape.label, "polygon", [(x0, y0), (x0, y1), (x1, y1)]))
        return replace(sample, read=encoded(levels), labels=Labels(tuple(shapes)))

    return list(map(cut, samples))


def tagged(samples):
    return [replace(sample, labels=Labels(tags=tuple(map(Tag, sample.labels.classes)))) for sample in samples]


class Cancelled(Exception):
    pass


@dataclass
class Run:
    """A monitor that keeps what it hears."""

    folder: Path
    cancel_at_checkpoint: int = 0
    done: list = field(default_factory=list)
    lines: list = field(default_factory=list)
    warnings: list = field(default_factory=list)
    curves: dict = field(default_factory=lambda: defaultdict(dict))
    chosen: dict = field(default_factory=dict)

    def progress(self, done, message):
        self.done.append(done)

    def log(self, line):
        self.lines.append(line)

    def warn(self, text):
        self.warnings.append(text)

    def point(self, step, epoch, seconds, values):
        for name, value in values.items():
            self.curves[name][step] = value

    def chose(self, settings):
        self.chosen |= settings

    def checkpoint(self, path):
        self.cancel_at_checkpoint -= 1
        if not self.cancel_at_checkpoint:
            raise Cancelled

    @property
    def model(self):
        return self.folder / "model"

    @property
    def weights(self):
        return (self.model / "weights.safetensors").read_bytes()

    def fit(self, recipe, train=None, val=None, classes=CLASSES, start_from=None, **settings):
        recipe = get_recipe(recipe)
        self.folder.mkdir(exist_ok=True)
        train, val = train or plates(36), val or plates(9, first=100)
        task = Task(classes, train, val, recipe.parse(settings), self.model, self.folder, self, start_from)
        recipe.load_fit()(task)
        return self

    def predict(self, samples, min_score=None):
        predictor = Predictor(self.model, threads=1)
        return [predictor.predict(decode(sample.read()), min_score) for sample in samples]
