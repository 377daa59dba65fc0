"""Times the data browser's API and pages on NEU-DET, and on a project of its rows repeated up to 100,000 images.

    python -m benchmarks.browsing DATA/neu-det [--images 100000] [--no-pages]

With DATABASE_URL set to an empty database, it measures that instead of SQLite. The large project shares the 1,800
files, so its thumbnails are soon cached. Nothing runs ANALYZE.
"""

import argparse
import os
import shutil
import statistics
import tempfile
import threading
import time
from pathlib import Path

RARE = 150  # images of each rare class


def multiply(source_name, name, count):
    """A fifth stays unlabelled. Three rare classes lie at the start, at the end and all over."""
    from django.db import transaction

    from flawline.annotations.classes import create_class
    from flawline.annotations.labels import record_revisions
    from flawline.annotations.models import Image
    from flawline.platform.models import User
    from flawline.platform.projects import create_project, find_project
    from flawline.vision.samples import ClassSpec

    source, project, author = find_project(source_name), create_project(name), User.objects.get()
    ids = {row.pk: create_class(project, ClassSpec(row.name)).pk for row in source.classes.all()}
    places = {"first": range(RARE), "last": range(count - RARE, count), "spread": range(0, count, count // RARE)}
    rare = {create_class(project, ClassSpec(f"rare {where}")).pk: numbers for where, numbers in places.items()}
    originals = list(source.images.with_labels().order_by("pk"))
    for start in range(0, count, 2000):
        rows = []
        for number in range(start, min(start + 2000, count)):
            like = originals[number % len(originals)]
            image = Image(project=project, name=f"{number}/{like.name}", file_id=like.file_id, split=like.split)
            shapes = [shape | {"class": ids[shape["class"]]} for shape in like.stored_labels["shapes"]]
            extra = [shapes[0] | {"class": key} for key, numbers in rare.items() if number in numbers]
            rows.append((image, {"shapes": shapes + extra} if extra or number % 5 else None))
        with transaction.atomic():
            Image.objects.bulk_create(image for image, _ in rows)
            record_revisions([row for row in rows if row[1]], author=author, origin="import")
    return project.pk


def timed(work):
    start = time.perf_counter()
    result = work()
    return 1000 * (time.perf_counter() - start), result


def show(title, milliseconds, remark=""):
    print(f"  {title:<52}{milliseconds:>10,.1f} ms  {remark}", flush=True)


def reading(site, project):
    def median(title, path, repeats=5):
        site.call("GET", path)
        show(title, statistics.median(timed(lambda: site.call("GET", path))[0] for _ in range(repeats)))

    base = f"/api/projects/{project}"
    for name in ("scratches", "inclusion", "rare+first", "rare+last", "rare+spread"):
        median(f"100 images of class {name}", f"{base}/images/?class={name}&limit=100", 21)
    filters = ("", "class=inclusion", "state=unlabelled", "state=good", "state=defective", "split=val", "name=ches_17")
    further = ("size=..16", "x=0.1..0.2&y=0.1..0.2", "resolution=200x200", "labeller=1", "assignee=1", "group=a")
    for query in (*filters, *further, "review=approved", "bin=true"):
        median(f"all ids {query}", f"{base}/image-ids/?{query}", 3)
    for kind in ("image", "defect"):
        ids = site.call("GET", f"{base}/{kind}-ids/?class=inclusion")["ids"]
        median(f"48 {kind} cards", f"{base}/{kind}-cards/?" + "&".join(f"ids={key}" for key in ids[-48:]))
    median("all defect ids of a class", f"{base}/defect-ids/?class=inclusion")
    cards = site.call("GET", f"{base}/defect-cards/?" + "&".join(f"ids={key}" for key in ids[:48]))["results"]
    show("one crop", statistics.median(timed(lambda c=card: site.call("GET", c["picture"]))[0] for card in cards))
    median("an image's neighbours", f"/api/images/{cards[-1]['image']}/neighbours/?class=inclusion")
    for name in ("statistics", "duplicates", "filter-choices"):
        median(name, f"{base}/{name}/", 1)


def writing(site, project):
    """Meanwhile a labeller keeps saving an image in the other project."""
    base, labels = f"/api/projects/{project}", "/api/images/1/labels/"

    def change(title, path, body=None, method="POST"):
        saves, finished = [], threading.Event()

        def label():
            saved = site.call("GET", labels)
            while not saves or not finished.wait(0.05):
                tag = {"If-Match": str(saved["revision"])}
                took, saved = timed(lambda body=saved, tag=tag: site.call("PUT", labels, body, **tag))
                saves.append(took)

        labeller = threading.Thread(target=label)
        labeller.start()
        try:
            took, result = timed(lambda: site.call(method, path, body))
        finally:
            finished.set()
            labeller.join()
        changed = f"{result['changed']:,} changed; " if isinstance(result, dict) and "changed" in result else ""
        show(title, took, f"{changed}slowest save meanwhile {max(saves):,.0f} ms")
        return result

    def ids(query="", kind="image"):
        return {"ids": site.call("GET", f"{base}/{kind}-ids/?{query}")["ids"]}

    classes = {row["name"]: row["id"] for row in site.call("GET", f"{base}/classes/")}
    everything, defects = ids(), ids("class=inclusion", "defect")
    change("mark the unlabelled good", f"{base}/bulk/good/", ids("state=unlabelled"))
    done = change("reclassify a class's defects", f"{base}/bulk/defects/", defects | {"class_id": classes["patches"]})
    change("undo that", f"{base}/bulk/undo/", {"revisions": done["revisions"]})
    change("set the split of val", f"{base}/bulk/split/", ids("split=val") | {"split": "test"})
    change("move all to the bin", f"{base}/bulk/bin/", everything)
    change("restore all", f"{base}/bulk/restore/", everything)
    change("merge two classes", f"/api/classes/{classes['crazing']}/merge/", {"into": classes["patches"]})
    version = change("freeze a version", f"{base}/versions/", {})
    show(
        "its ids of a class",
        timed(lambda: site.call("GET", f"/api/versions/{version['id']}/item-ids/?class=patches"))[0],
    )
    change("delete it", f"/api/versions/{version['id']}/", method="DELETE")


def pages(site, project):
    from playwright.sync_api import sync_playwright

    from tests.support.browser import BROWSERS

    drawn = """(before) => {
        const pictures = [...document.querySelectorAll(".tile img")];
        return pictures.length && pictures[0].src !== before && pictures.every((picture) => picture.complete)
            && !document.querySelector(".tile-waiting");
    }"""
    with sync_playwright() as playwright:
        path = os.environ.get("CHROMIUM") or next(filter(None, map(shutil.which, BROWSERS)), None)
        browser = playwright.chromium.launch(executable_path=path, args=["--disable-background-networking"])
        headers = {"Authorization": f"Bearer {site.token}"}
        page = browser.new_page(base_url=site.url, extra_http_headers=headers, viewport={"width": 1440, "height": 900})

        def until_drawn(title, act):
            before = page.evaluate("document.querySelector('.tile img')?.src")
            show(title, timed(lambda: (act(), page.wait_for_function(drawn, arg=before)))[0])

        def follow(name):
            page.get_by_role("link", name=name, exact=True).first.click()

        until_drawn("page: first load of the grid, all thumbnails", lambda: page.goto(f"/projects/{project}/images"))
        grid = page.get_by_test_id("grid")
        for share in (0.5, 1):
            jump = f"grid => grid.scrollTop = grid.scrollHeight * {share}"
            until_drawn(f"page: jump to {share:.0%}", lambda jump=jump: grid.evaluate(jump))
        show("page: select all", timed(page.get_by_label("Select all that match").check)[0])
        page.get_by_placeholder("Class").click()
        until_drawn("page: filter by class", page.get_by_role("option", name="inclusion").click)
        until_drawn("page: that class as crops", lambda: follow("Show defects"))
        show("page: statistics", timed(lambda: (follow("Statistics"), page.get_by_text("Positions").wait_for()))[0])


def duplicates():
    import numpy as np

    from flawline.platform.jobs.lifecycle import create_job
    from flawline.platform.jobs.running import run_here
    from flawline.platform.projects import find_project
    from flawline.vision.likeness import nominate

    print("Near-duplicates")
    took, found = timed(lambda: run_here(create_job("duplicates", find_project("source"), {})))
    show("the whole search of NEU-DET", took, f"{len(found['sets'])} sets")
    # Every other step takes a fixed time for each image or pair.
    for count in (10_000, 100_000):
        signatures = np.random.default_rng(0).random((count, 136), np.float32)
        took, pairs = timed(lambda signatures=signatures: nominate(signatures))
        show(f"nominating pairs among {count:,} random signatures", took, f"{len(pairs):,} pairs")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("neu_det", type=Path)
    parser.add_argument("--images", type=int, default=100_000)
    parser.add_argument("--no-pages", action="store_true")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        os.environ["FLAWLINE_HOME"] = str(home := Path(folder, "home"))
        from flawline.platform.bootstrap import open_data_folder

        open_data_folder()
        from tests.support.installation import Installation

        site = Installation(home)
        site.add_administrator()
        site.run("import", "source", options.neu_det)
        site.start("--no-workers")
        try:
            for count in dict.fromkeys((1800, options.images)):
                project = multiply("source", f"{count} images", count)
                print(f"{count:,} images")
                reading(site, project)
                if not options.no_pages:
                    pages(site, project)
                writing(site, project)
        finally:
            site.kill()
        duplicates()


if __name__ == "__main__":
    main()
