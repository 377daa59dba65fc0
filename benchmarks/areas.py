"""Defect areas from boxes against true masks: python -m benchmarks.areas MAGNETIC_TILE [--split test]

Each connected region of a mask gives a box, as a perfect detector would draw it, and one 20% wider and higher.
The fixed level and the adaptive offset are the best on train. Otsu has no setting.
"""

import argparse
import csv
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from flawline.vision.images import decode
from flawline.vision.raster import rasterise, regions
from flawline.vision.station.area import adaptive_region, fixed_region, otsu_region
from flawline.vision.tones import to_grey
from flawline.vision.warp import size_of

LEAST_PIXELS = 10  # smaller regions are crumbs of a mask's soft edge
LEVELS, OFFSETS = range(20, 141, 15), (0, 1, 2.5, 5, 10)


class Defect(NamedTuple):
    pixels: np.ndarray
    shape: object


def read_defects(folder, splits):
    with (folder / "split.csv").open() as file:
        rows = [row for row in csv.DictReader(file) if row["split"] in splits and row["class"] != "Free"]
    defects = []
    for row in rows:
        path = folder / row["file"]
        pixels, mask = (to_grey(decode(each.read_bytes())) for each in (path, path.with_suffix(".png")))
        shapes = regions(row["class"], mask >= 128, most=100)
        defects += [Defect(pixels, shape) for shape in shapes if sum(shape.runs[1::2]) >= LEAST_PIXELS]
    return defects


def measure(method, defects, looseness=0.0):
    """Rows of measured area, true area and IoU."""
    rows = []
    for pixels, shape in defects:
        grow = np.array((-shape.width, -shape.height, shape.width, shape.height)) * looseness / 2
        found, (x, y) = method(pixels, tuple(shape.bbox + grow))
        truth, (left, top) = rasterise(shape, size_of(pixels))
        shared = (found[top - y :, left - x :][: truth.shape[0], : truth.shape[1]] & truth).sum()
        rows.append((found.sum(), truth.sum(), shared / (found.sum() + truth.sum() - shared)))
    return np.array(rows)


def whole_box(pixels, box):
    found, corner = fixed_region(pixels, box, 0)
    return np.ones_like(found), corner


def figures(tight, loose):
    def error(areas, against):
        return np.median(np.abs(areas - against) / np.maximum(against, 1))

    errors = error(tight[:, 0], tight[:, 1]), error(loose[:, 0], loose[:, 1]), error(loose[:, 0], tight[:, 0])
    return [f"{tight[:, 2].mean():.2f}", f"{loose[:, 2].mean():.2f}", *(f"{each:.1%}" for each in errors)]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--split", default="test", choices=("train", "val", "test"))
    arguments = parser.parse_args()
    train, defects = read_defects(arguments.data, ["train"]), read_defects(arguments.data, [arguments.split])

    def best(method, name, values):
        value = max(values, key=lambda value: measure(partial(method, **{name: value}), train)[:, 2].mean())
        return f"{method.__name__.removesuffix('_region')}, {name} {value} of 255", partial(method, **{name: value})

    methods = [
        ("otsu", otsu_region),
        best(fixed_region, "level", LEVELS),
        best(adaptive_region, "offset", OFFSETS),
        ("the whole box", whole_box),
    ]
    labels = np.array([defect.shape.label for defect in defects])
    print(f"{len(defects)} defects in {arguments.split}. IoU is a mean; errors and changes of area are medians.\n")
    print(
        "| Method | Class | Defects | IoU | IoU, loose | Error | Error, loose | Change when loose |\n"
        + "|---" * 8
        + "|"
    )
    for name, method in methods:
        tight, loose = measure(method, defects), measure(method, defects, 0.2)
        for label in ("all", *np.unique(labels)):
            kept = (labels == label) | (label == "all")
            print("|", " | ".join([name, label, str(kept.sum()), *figures(tight[kept], loose[kept])]), "|")


if __name__ == "__main__":
    main()
