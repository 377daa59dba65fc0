"""The default recipe on the magnetic tiles' masks, through the `flawline` command.

    python -m benchmarks.segmenter MAGNETIC_TILE [--minutes 10] [--split val]

MAGNETIC_TILE has the published folders and a `split.csv`. Only train and val are imported. IoU comes from counting the
pixels of all of a split's images, at the model's own thresholds; background is what no class covers. Val also chose
the weights and thresholds, so it flatters them. Exits with 1 if the last split misses the goal. While tuning, pass
`--split val`, so that test stays unseen.
"""

import argparse
import csv
import json
import os
import shutil
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from PIL import Image

from benchmarks.classifiers import flawline

GOAL = 0.60
CLASSES = ("Blowhole", "Break", "Crack", "Fray", "Uneven")


def stage(data, rows, folder, suffixes):
    for row in rows:
        (folder / row["file"]).parent.mkdir(parents=True, exist_ok=True)
        for name in (Path(row["file"]).with_suffix(suffix) for suffix in suffixes):
            shutil.copyfile(data / name, folder / name)


def pixel_iou(data, rows, predicted):
    """For each class, and last for the background."""
    shapes = {Path(name).name: image["shapes"] for name, image in predicted["images"].items()}
    both, either = np.zeros((2, len(CLASSES) + 1))
    for row in rows:
        path = data / row["file"]
        mask = np.asarray(Image.open(path.with_suffix(".png")).convert("L")) >= 128
        truth, found = np.zeros((2, len(CLASSES) + 1, *mask.shape), bool)
        if row["class"] in CLASSES:
            truth[CLASSES.index(row["class"])] = mask
        for shape in shapes[path.name]:
            x0, y0, x1, y1 = map(int, shape["bbox"])
            bitmap = np.repeat(np.arange(len(shape["runs"])) % 2 == 1, shape["runs"]).reshape(y1 - y0, x1 - x0)
            found[CLASSES.index(shape["class"]), y0:y1, x0:x1] |= bitmap
        truth[-1], found[-1] = ~truth.any(axis=0), ~found.any(axis=0)
        both += (truth & found).sum(axis=(1, 2))
        either += (truth | found).sum(axis=(1, 2))
    return both / either


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, metavar="MAGNETIC_TILE")
    parser.add_argument("--minutes", type=float, default=10)
    parser.add_argument("--steps", type=int, help="a budget in place of the minutes")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--split", choices=("val", "test"), default="test", help="the last one to be scored")
    parser.add_argument("--out", type=Path, help="keep the model folder here")
    options = parser.parse_args()
    with (options.data / "split.csv").open() as file:
        rows = list(csv.DictReader(file))
    budget = ["--set", f"steps={options.steps}"] if options.steps else ["--minutes", options.minutes]
    with tempfile.TemporaryDirectory() as temporary:
        scratch, seen = Path(temporary), [row for row in rows if row["split"] != "test"]
        os.environ["FLAWLINE_HOME"], model = str(scratch / "home"), options.out or scratch / "model"
        stage(options.data, seen, scratch / "tiles", (".jpg", ".png"))
        with (scratch / "tiles/split.csv").open("w", newline="") as file:
            csv.writer(file).writerows([rows[0].keys(), *(row.values() for row in seen)])
        flawline("import", "tiles", scratch / "tiles")
        started = time.monotonic()
        run = json.loads(flawline("train", "tiles", *budget, "--seed", options.seed, "--out", model, "--json"))
        training = json.loads((model / "model.json").read_text())["origin"]["training"]
        print(f"{run['recipe']}: {time.monotonic() - started:.0f} s for the whole command; {training}")
        print(f"{'IoU':<5}{'images':>7}", *(f"{name:>10}" for name in (*CLASSES, "background", "mean")))
        for split in dict.fromkeys(("val", options.split)):
            scored = [row for row in rows if row["split"] == split]
            stage(options.data, scored, scratch / split, (".jpg",))
            iou = pixel_iou(options.data, scored, json.loads(flawline("predict", model, scratch / split, "--json")))
            print(f"{split:<5}{len(scored):>7}", *(f"{value:>10.3f}" for value in (*iou, iou.mean())))
    return int(iou.mean() < GOAL)


if __name__ == "__main__":
    sys.exit(main())
