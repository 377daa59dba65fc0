"""Scoring against pycocotools, the cost and the honesty of the intervals, and the comparison page in a browser.

    python -m benchmarks.metrics [scoring] [statistics] [page]

Parts and detectors are simulated, so this says nothing of any model's accuracy. The page needs `make frontend`.
"""

import io
import json
import statistics
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from PIL import Image
from playwright.sync_api import sync_playwright

import tests.conftest  # noqa: F401 (sets Django up, on a throwaway data folder)
from flawline.vision.formats.native import image_json
from flawline.vision.metrics.bootstrap import Resampling
from flawline.vision.metrics.matching import match
from flawline.vision.metrics.precision import average_precisions
from flawline.vision.metrics.scorecard import Ranking, Scorecard
from tests.metrics import coco, simulation
from tests.support.browser import launch, new_context
from tests.support.installation import Installation

CLASSES = ["crazing", "inclusion", "patch", "pit", "scale", "scratch"]
SIZE = (simulation.SIDE,) * 2


def timed(work):
    """In processor time, which other programs hardly change."""
    start = time.process_time()
    return work(), time.process_time() - start


def scoring():
    random = np.random.default_rng(0)
    truth, hardness = simulation.parts(random, 5000, CLASSES, boxes=7)
    predicted = simulation.detect(random, truth, hardness, CLASSES, per_image=50)
    print(
        f"{len(truth):,} images with {sum(len(labels.shapes) for labels in predicted):,} detections, in processor time"
    )
    ours, seconds = timed(lambda: average_precisions(match(truth, predicted, CLASSES)))
    datasets = [coco.dataset(side, CLASSES, SIZE) for side in (truth, predicted)]
    matches, resampling = match(truth, predicted, CLASSES), Resampling.of([""] * len(truth))

    def intervals():
        card = Scorecard.of(matches, Ranking.of(matches, resampling), resampling, np.full(len(CLASSES), 0.5))
        return [figures.estimates() for figures in card.classes.values()]

    print(f"  intervals for every metric add {timed(intervals)[1]:.2f} s")
    theirs, their_seconds = timed(lambda: coco.evaluate(*datasets))
    gap = max(np.nanmax(np.abs(ours[kind] - values)) for kind, values in theirs.items())
    print(f"  Flawline {seconds:.2f} s, pycocotools {their_seconds:.1f} s: {their_seconds / seconds:.0f} times faster")
    print(f"  the largest difference in any AP is {gap:.1e}")


def honesty():
    cases = {
        "30 images a class": {},
        "10 images a class": {"per_class": 10},
        "a strong model": {"skill": 3},
        "10 parts a class, 3 exposures each": {"per_class": 10, "exposures": 3},
    }
    print("Coverage of 95% intervals, and how often two equal models are called different (300 test sets each)")
    for name, settings in cases.items():
        outcome = simulation.simulate(300, **settings)
        coverage = ", ".join(f"{metric} {share:.1%}" for metric, share in outcome.coverage.items())
        print(f"  {name}: {coverage}; called different {outcome.called_different:.1%}")


def add_project(site, folder, images, per_image):
    """A project of blank images, with ten simulated models. Gives the comparison's address."""
    random, name = np.random.default_rng(0), f"{images} images"
    truth, hardness = simulation.parts(random, images, CLASSES)
    files = [f"{index}.png" for index in range(images)]
    Image.new("L", SIZE, 128).save(blank := io.BytesIO(), "PNG")
    folder.mkdir()
    for file in files:
        (folder / file).write_bytes(blank.getvalue() + file.encode())  # the tail makes each a picture of its own

    def write(path, labels):
        entries = {file: image_json(SIZE, some, "test") for file, some in zip(files, labels, strict=True)}
        path.write_text(json.dumps({"images": entries}))
        return path

    write(folder / "labels.json", truth)
    project, models = site.import_project(name, folder), []
    for skill in np.linspace(0, 2, 10):
        path = write(folder / "predicted.json", simulation.detect(random, truth, hardness, CLASSES, skill, per_image))
        models.append(
            json.loads(site.run("import-predictions", name, path, "--name", "model", "--json").stdout)["model"]
        )
    return f"/projects/{project}/compare?models={json.dumps(models)}"


def page():
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        site = Installation(Path(scratch, "home"))
        site.add_administrator()
        site.start("--no-workers")
        try:
            browser = launch(playwright)
            for images, per_image in ((180, 300), (5000, 50)):
                address = add_project(site, Path(scratch, str(images)), images, per_image)
                seconds = [opening_time(browser, site, address) for _ in range(5)]
                print(
                    f"The page for ten models, {images:,} images and {images * per_image:,} detections each, with an "
                    f"empty browser cache: first {seconds[0]:.2f} s, median {statistics.median(seconds):.2f} s"
                )
        finally:
            site.kill()


def opening_time(browser, site, address):
    """From navigation until the verdict and the table are on the page."""
    with new_context(browser, site, "admin") as context:
        tab = context.new_page()
        tab.goto(address, wait_until="commit")
        return tab.wait_for_function("() => document.querySelector('.figure') && performance.now()").json_value() / 1000


if __name__ == "__main__":
    parts = {"scoring": scoring, "statistics": honesty, "page": page}
    for part in sys.argv[1:] or parts:
        parts[part]()
