"""The default classifier and the texture classifiers on NEU's six classes, through the `flawline` command.

    python -m benchmarks.classifiers NEU_DET [--preset metal-spots]

NEU_DET is the data set in Pascal VOC's layout, with its splits; the start of a file's name is its class.
Seconds are those of the whole command, start-up and evaluation included. Exits with 1 if the default classifier
misses its goal. While tuning, pass `--split val`, so that test stays unseen.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

GOAL_ACCURACY, GOAL_SECONDS = 0.99, 300
TEXTURES = [(features, learner) for features in ("glcm", "hog") for learner in ("svm", "mlp")]


def flawline(*arguments):
    done = subprocess.run([sys.executable, "-m", "flawline", *map(str, arguments)], capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stderr)
    return done.stdout


def sort_into_classes(source, target, splits):
    for split in splits:
        for stem in (source / f"ImageSets/Main/{split}.txt").read_text().split():
            folder = target / split / stem.rpartition("_")[0]
            folder.mkdir(parents=True, exist_ok=True)
            shutil.copy(source / f"JPEGImages/{stem}.jpg", folder)


def report(model, images, seconds):
    """Print and return the share of images whose first tag is their folder's name."""
    found = json.loads(flawline("predict", model, images, "--json"))["images"]
    right = sum(image["tags"][0]["class"] == Path(name).parent.name for name, image in found.items())
    print(f"{model:<16} {images.name} accuracy {right / len(found):.3f} ({right} of {len(found)}){seconds}", flush=True)
    return right / len(found)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, metavar="NEU_DET")
    parser.add_argument("--split", choices=("val", "test"), default="test")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--preset", help="run this preset instead")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["FLAWLINE_HOME"], images = f"{scratch}/home", Path(scratch, "neu")
        sort_into_classes(options.data, images, {"train", "val", options.split})
        flawline("import", "neu", images)

        def timed(*arguments):
            started = time.monotonic()
            return flawline(*arguments), time.monotonic() - started

        if options.preset:
            answer, seconds = timed("sweep", "neu", "--preset", options.preset, "--seeds", options.seed, "--json")
            for model in json.loads(answer)["models"]:
                report(model["name"], images / options.split, "")
            print(f"The sweep took {seconds:.0f} s")
            return 0

        def train(name, *arguments):
            _, seconds = timed("train", "neu", "--name", name, "--seed", options.seed, *arguments)
            return report(name, images / options.split, f" in {seconds:.0f} s"), seconds

        accuracy, seconds = train("default")
        for features, learner in TEXTURES:
            settings = "--set", f"features={features}", "--set", f"learner={learner}"
            train(f"{features}-{learner}", "--recipe", "texture-classifier", *settings)
        print(flawline("compare", "default", *map("-".join, TEXTURES)))
        return int(accuracy < GOAL_ACCURACY or seconds > GOAL_SECONDS)


if __name__ == "__main__":
    raise SystemExit(main())
