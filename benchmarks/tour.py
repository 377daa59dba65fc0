"""Times each feature once, through the command line, the API and the browser, at a usual size and ten times that.

    python -m benchmarks.tour VOC_FOLDER [--sizes 1800 18000] [--only commands api pages]

The folder's images are repeated under new names to reach each size, and a tenth of them come without labels. Models
train for a few steps, so that a run's time is that of all around the training. Commands that take files get a tenth of
the images. Reads are found in the API's schema, and pages in the menu, so that a new one is timed without being listed.
"""

import argparse
import json
import re
import shutil
import statistics
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from playwright.sync_api import sync_playwright
from rich.console import Console
from rich.table import Table

from benchmarks.data import fresh_environment, repeat, shown
from benchmarks.serving import milliseconds
from tests.support.browser import launch, new_context
from tests.support.installation import Installation

Timing = tuple[str, float]  # what, and its milliseconds
PROJECT = "/api/projects/1"
STEPS = "--set", "steps=5"
STATION = '[[views]]\nname = "top"\nsteps = [{ kind = "model", model = "model" }]\n'
POLL_SECONDS = 0.05
# A page is ready when no request is open, no loader shows, and that has lasted a few frames.
UNTIL_READY = """async () => {
  let since = null;
  for (;;) {
    await new Promise(requestAnimationFrame);
    const busy = window.openRequests || !document.querySelector("main:not(:has([aria-label=Loading]))");
    since = busy ? null : (since ?? performance.now());
    if (since && performance.now() - since > 150) return since;
  }
}"""
COUNT_REQUESTS = """{
  const plain = fetch;
  window.openRequests = 0;
  window.fetch = (...given) => (window.openRequests++, plain(...given).finally(() => window.openRequests--));
}"""


def lay_out(source: Path, size: int, scratch: Path) -> None:
    repeat(source, size, scratch / "voc")
    (scratch / "photos").mkdir()
    for image in sorted((scratch / "voc").rglob("*.jpg"))[::10]:
        shutil.copy(image, scratch / "photos")
        next((scratch / "voc").glob(f"*/{image.stem}.xml")).unlink()
    (scratch / "station.toml").write_text(STATION)


def commands(site: Installation, scratch: Path, everything: bool) -> Iterator[Timing]:
    photos, station = scratch / "photos", scratch / "station.toml"
    needed = {
        "import": ("import", "tour", scratch / "voc"),
        "version freeze": ("version", "freeze", "tour"),
        "train, 5 steps": ("train", "tour", *STEPS, "--name", "a", "--out", scratch / "model"),
        "train again": ("train", "tour", *STEPS, "--name", "b", "--seed", 1),
    }
    further = {
        "--help": ("--help",),
        "export as VOC": ("export", "tour", scratch / "voc.zip", "--format", "voc"),
        "export as masks": ("export", "tour", scratch / "masks.zip", "--format", "masks"),
        "augment, twofold": ("augment", "tour", "--factor", 2),
        "compare": ("compare", "a", "b"),
        "model list": ("model", "list", "tour"),
        "predict": ("predict", scratch / "model", photos, "--json"),
        "inspect": ("inspect", station, photos, "--json"),
        "spots": ("spots", photos, "--json"),
        "preprocess": ("preprocess", photos, "--steps", "haar-denoise", "--out", scratch / "denoised"),
        "suggest": ("suggest", "a"),
        "order-queue": ("order-queue", "tour", "--model", "a"),
        "boxes-to-masks, val by wand": ("boxes-to-masks", "tour", "--method", "wand", "--filter", "split=val"),
        "check-labels, by a model": ("check-labels", "tour", "--model", "a", "--include-test"),
        "backup": ("backup", scratch / "backup.tar"),
        "verify": ("verify",),
    }
    for what, arguments in (needed | further if everything else needed).items():
        yield f"flawline {what}", milliseconds(lambda given=arguments: site.run(*given))


def until_done(site: Installation, answer: dict) -> None:
    job = answer.get("job", answer)
    while "finished" in job and not job["finished"]:
        time.sleep(POLL_SECONDS)
        job = site.call("GET", f"/api/jobs/{job['id']}/")
    if job.get("error"):
        sys.exit(job["error"])


def changes(site: Installation) -> Iterator[Timing]:
    """With the job that each starts, if it does."""
    tenth = {"ids": site.call("GET", f"{PROJECT}/image-ids/?split=val")["ids"]}
    unlabelled = {"filters": {"state": "unlabelled"}}
    requests = {
        f"{PROJECT}/work/next/": {"queue": "label"},
        f"{PROJECT}/bulk/bin/": tenth,
        f"{PROJECT}/bulk/restore/": tenth,
        f"{PROJECT}/approvals/": {"filters": {"split": "val"}},
        f"{PROJECT}/versions/": {},
        f"{PROJECT}/duplicates/": {},
        f"{PROJECT}/exports/": {"format": "coco"},
        f"{PROJECT}/run-forecast/": {},
        "/api/models/1/promotion/": {},
        f"{PROJECT}/batches/": {"model": 1, **unlabelled},
        f"{PROJECT}/stations/": {"name": "line", "template": "model"},
        "/api/stations/1/scores/": {"split": "test"},
    }
    for path, body in requests.items():
        yield f"POST {path}", milliseconds(lambda p=path, b=body: until_done(site, site.call("POST", p, b)))


def reads(site: Installation) -> Iterator[Timing]:
    """Of the first object of each kind. One that has none, or needs more in its query, is left out."""
    for route, methods in json.loads(site.call("GET", "/api/schema/"))["paths"].items():
        path = re.sub(r"\{\w+\}", "1", route) + ("?models=1&models=2" if "comparison" in route else "")
        if "get" in methods:
            try:
                times = [milliseconds(lambda p=path: site.call("GET", p)) for _ in range(3)]
            except AssertionError:
                continue
            yield f"GET {path}", statistics.median(times)


def pages(site: Installation) -> Iterator[Timing]:
    """From the address to the finished page, with the scripts in the browser's cache."""
    with sync_playwright() as playwright:
        page = new_context(launch(playwright), site, "admin").new_page()
        page.add_init_script(COUNT_REQUESTS)
        paths = ["/projects/1/compare?models=1,2", "/projects/1/runs/1", "/projects/1/models/1"]
        for start in ("/", "/projects/1/images"):
            page.goto(start)
            page.evaluate(UNTIL_READY)
            paths += page.locator("a.nav-link").evaluate_all("links => links.map((link) => link.pathname)")
        for path in paths:
            page.goto(path, wait_until="commit")
            yield f"Page {path}", page.evaluate(UNTIL_READY)


def tour(source: Path, size: int, parts: list[str]) -> Iterator[Timing]:
    with tempfile.TemporaryDirectory() as temporary:
        scratch = Path(temporary)
        lay_out(source, size, scratch)
        site = Installation(scratch / "home")
        site.environment = fresh_environment(site.home)
        site.add_administrator()
        yield from commands(site, scratch, "commands" in parts)
        site.start()
        try:
            if "api" in parts:
                yield from changes(site)
                yield from reads(site)
            if "pages" in parts:
                yield from pages(site)
        finally:
            site.kill()


def main() -> None:
    parts = ["commands", "api", "pages"]
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--sizes", type=int, nargs="+", default=[1800, 18_000])
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    options = parser.parse_args()
    rows: dict[str, dict[int, float]] = {}
    for size in options.sizes:
        for what, taken in tour(options.folder, size, options.only):
            rows.setdefault(what, {})[size] = taken
            print(f"{size:,}: {what}: {shown(taken)} ms", file=sys.stderr, flush=True)
    table = Table("Milliseconds", *(f"{size:,} images" for size in options.sizes), box=None)
    for what, times in sorted(rows.items(), key=lambda row: -max(row[1].values())):
        table.add_row(what, *(shown(times.get(size, "")) for size in options.sizes))
    Console(width=120).print(table)


if __name__ == "__main__":
    main()
