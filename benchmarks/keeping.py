"""Times backup, verify and restore, with their peak memory, while a labeller saves during the backup.

    python -m benchmarks.keeping DATA/neu-det [--images 1800 100000] [--shapes 10] [--postgres]

Every image is a file of its own: one of the data set's, with a number after its last byte. The rows are made in bulk.
Times include the command's start. `tar` over the stopped data folder, flushed to disk, is there for scale.
"""

import argparse
import itertools
import os
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import ExitStack, suppress
from pathlib import Path

import psutil

from flawline.platform.bootstrap import open_data_folder


def grow(project, originals, count, shapes):
    from django.conf import settings
    from django.db import transaction

    from flawline.annotations.files import describe_file, stored_name
    from flawline.annotations.labels import record_revisions
    from flawline.annotations.models import Image, ImageFile

    label = project.classes.get_or_create(name="defect")[0].pk
    for start in range(project.images.count(), count, 2000):
        rows = []
        for number in range(start, min(start + 2000, count)):
            data, info = originals[number % len(originals)]
            file = describe_file(data := data + b"%d" % number, info)
            (path := settings.HOME / "files" / stored_name(file.pk)).parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(data)
            corners = [(number * 37 + place * 11) % 1499 / 10 for place in range(shapes)]
            boxes = [{"class": label, "kind": "box", "bbox": [x, x / 2, x + 30, x / 2 + 20]} for x in corners]
            rows.append((Image(project=project, name=f"{number}.jpg", file=file), {"shapes": boxes}))
        with transaction.atomic():
            ImageFile.objects.bulk_create(image.file for image, _ in rows)
            Image.objects.bulk_create(image for image, _ in rows)
            record_revisions(rows, author=None, origin="import")


def timed(title, site, *arguments):
    began, peak, cpu = time.perf_counter(), 0, 0
    process = psutil.Popen(site.command(*arguments), env=site.environment, stdout=subprocess.DEVNULL)
    while process.poll() is None:
        with suppress(psutil.Error):
            peak, cpu = max(peak, process.memory_info().rss), sum(process.cpu_times()[:2])
        time.sleep(0.02)
    if process.returncode:
        sys.exit(f"{title} failed")
    print(f"  {title:<28}{time.perf_counter() - began:>7.1f} s{cpu:>7.1f} s of CPU{peak / 1e6:>7.0f} MB", flush=True)


def label_until(site, finished, saves):
    path = "/api/images/1/labels/"
    saved = site.call("GET", path)
    for number in itertools.count():
        saved["shapes"][0]["bbox"][2] = 40 + number % 2
        began = time.perf_counter()
        saved = site.call("PUT", path, saved, **{"If-Match": str(saved["revision"])})
        saves.append(1000 * (time.perf_counter() - began))
        if finished.wait(0.2):
            return


def measure(site, folder, postgres):
    from tests.support.installation import Installation

    backup, finished, saves = folder / "backup.tar", threading.Event(), []
    os.sync()
    site.start("--no-workers")
    labeller = threading.Thread(target=label_until, args=(site, finished, saves))
    try:
        labeller.start()
        timed("backup", site, "backup", backup)
    finally:
        finished.set()
        labeller.join()
        site.kill()
    print(f"    {backup.stat().st_size / 1e6:,.0f} MB; the slowest of {len(saves)} saves took {max(saves):.0f} ms")
    timed("verify", site, "verify")
    timed("restore", Installation(folder / "restored"), "restore", backup)
    shutil.rmtree(folder / "restored")
    if postgres:
        other = Installation(folder / "restored", DATABASE_URL=postgres.new_database())
        timed("restore into PostgreSQL", other, "restore", backup)
        timed("backup of PostgreSQL", other, "backup", backup, "--replace")
        shutil.rmtree(other.home)
    began = time.perf_counter()
    subprocess.run(["tar", "-cf", backup, "-C", site.home, "."], check=True)
    subprocess.run(["sync", backup], check=True)
    print(f"  {'tar':<28}{time.perf_counter() - began:>7.1f} s")
    backup.unlink()


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--images", type=int, nargs="+", default=[1800, 100_000])
    parser.add_argument("--shapes", type=int, default=10, help="on each image")
    parser.add_argument("--postgres", action="store_true", help="start one, and restore into it too")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
        os.environ |= {
            "FLAWLINE_HOME": str(home := Path(folder, "home")),
            "DATABASE_URL": "",
            "FLAWLINE_STORAGE_URL": "",
        }
        open_data_folder()
        from flawline.platform.projects import create_project
        from flawline.vision.images import probe
        from tests.support.installation import Installation
        from tests.support.services import Postgres

        postgres = stack.enter_context(Postgres()) if options.postgres else None
        originals = [(data, probe(data)) for data in map(Path.read_bytes, sorted(options.data.rglob("*.jpg")))]
        site, project = Installation(home), create_project("steel")
        site.add_administrator()
        for count in sorted(options.images):
            grow(project, originals, count, options.shapes)
            print(f"{count:,} images, {count * options.shapes:,} shapes")
            measure(site, Path(folder), postgres)


if __name__ == "__main__":
    main()
