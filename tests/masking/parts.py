"""Grainy plates with round spots, whose true masks are known."""

import numpy as np
from PIL import Image

from flawline.annotations.importing.importer import Importer
from flawline.vision.formats.reading import read_dataset
from flawline.vision.raster import rasterise
from flawline.vision.shapes import Shape


def disc(size, x, y, radius):
    rows, columns = np.ogrid[: size[1], : size[0]]
    return (columns + 0.5 - x) ** 2 + (rows + 0.5 - y) ** 2 <= radius**2


def plate(size, *spots, level=50):
    pixels = np.random.default_rng(0).integers(124, 137, size[::-1], np.uint8)
    for spot in spots:
        pixels[disc(size, *spot)] = level
    return pixels


def iou(mask, size, *spots):
    """Of a shape, or of a mask as the API gives it."""
    bitmap, (x, y) = rasterise(mask if isinstance(mask, Shape) else Shape.mask("", mask["bbox"], mask["runs"]), size)
    found, truth = np.zeros(size[::-1], bool), np.any([disc(size, *spot) for spot in spots], axis=0)
    found[y : y + bitmap.shape[0], x : x + bitmap.shape[1]] = bitmap
    return (found & truth).sum() / (found | truth).sum()


def add_images(project, folder, *pictures):
    for number, pixels in enumerate(pictures):
        Image.fromarray(pixels).save(folder / f"{number}.tif")
    with read_dataset(folder) as dataset:
        Importer(project).run(dataset)
    return list(project.images.select_related("file").order_by("name"))
