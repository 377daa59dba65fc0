"""Fifty labellers in a project of a million shapes, on PostgreSQL and Redis, while it is imported into and trained on.

    python -m benchmarks.plant VOC_FOLDER

It starts the services itself, with their default settings. The server, its jobs and the simulated people all share
this computer. Afterwards it kills the server, and looks in the database for every save that was confirmed.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import threading
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import psutil

from benchmarks.data import repeat
from benchmarks.plant_labeller import ARRIVING_SECONDS, Labeller
from tests.support.installation import ROOT, Installation
from tests.support.processes import wait_for
from tests.support.services import Postgres, Redis

TARGET_MS = 200
_began = time.monotonic()


def tell(text):
    print(f"{time.monotonic() - _began:4.0f} s  {text}", file=sys.stderr, flush=True)


def prepare(site, options, imported):
    command = [sys.executable, "-m", "benchmarks.plant_data", options.folder, str(options.shapes), str(options.people)]
    with ThreadPoolExecutor() as aside:
        written = aside.submit(repeat, options.folder, options.imported, imported)
        logins = json.loads(subprocess.check_output(command, env=site.environment, cwd=ROOT))
        written.result()
    site.token = logins["token"]
    return logins


def labelling(site, logins, options, imported):
    """Gives the people, the time in which both jobs ran, and the jobs as they were at its end."""
    project = f"/api/projects/{logins['project']}"

    def now(job):
        job = site.job(job)
        assert job["state"] not in ("failed", "cancelled"), job["error"]
        return job

    tell("Freezing a version")
    jobs = {"Training": site.call("POST", f"{project}/runs/", {"settings": {"minutes": 30}})["job"]}
    tell("Waiting for the training to begin")
    wait_for(lambda: time.sleep(1) or now(jobs["Training"])["stage"] == "Training", 1800)
    jobs["Importing"] = site.call("POST", f"{project}/imports/", {"path": str(imported)})
    wait_for(lambda: time.sleep(0.5) or now(jobs["Importing"])["stage"] == "Importing", 600)

    tell("Labelling")
    people = [
        Labeller(number, site.port, logins["project"], logins["class"], cookie)
        for number, cookie in enumerate(logins["cookies"])
    ]
    stop = threading.Event()
    with ThreadPoolExecutor(len(people)) as pool:
        working = [pool.submit(person.work, stop) for person in people]
        try:
            time.sleep(ARRIVING_SECONDS)
            start = time.monotonic()
            psutil.cpu_percent()
            while time.monotonic() - start < options.seconds and not any(job["finished"] for job in jobs.values()):
                time.sleep(1)
                jobs = {name: now(job) for name, job in jobs.items()}
            span = start, time.monotonic()
            print(f"The {psutil.cpu_count()} cores were {psutil.cpu_percent():.0f}% busy.")
        finally:
            stop.set()
    for work in working:
        work.result()
    return people, span, jobs


def lost_saves(people, query):
    """Those that are not in the database just as they were sent, under their author's name."""
    rows = query(
        "SELECT image_id, number, username, labels FROM annotations_revision "
        "JOIN platform_user ON platform_user.id = author_id WHERE origin = 'edit'"
    )
    kept = {
        (image, number): (name, [shape["bbox"] for shape in json.loads(labels)["shapes"]])
        for image, number, name, labels in rows
    }
    return sum(kept.get(key) != (person.name, boxes) for person in people for key, boxes in person.confirmed.items())


def print_times(people, span):
    """Gives the worst p95 of any kind of request."""
    times = defaultdict(list)
    for due, kind, seconds in (request for person in people for request in person.requests):
        if span[0] <= due < span[1]:
            times[kind].append(1000 * seconds)
    times["All"] = [value for values in times.values() for value in values]
    print(f"{f'In {span[1] - span[0]:.0f} s':40}{'requests':>9}{'median':>9}{'p95':>9}{'p99':>9}{'most ms':>9}")
    for kind, values in times.items():
        print(f"{kind:40}{len(values):9,}", *(f"{value:8.0f}" for value in np.percentile(values, [50, 95, 99, 100])))
    return max(np.percentile(values, 95) for values in times.values())


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--shapes", type=int, default=1_000_000)
    parser.add_argument("--people", type=int, default=50)
    parser.add_argument("--seconds", type=int, default=60, help="it ends sooner if the import does")
    parser.add_argument("--imported", type=int, default=30_000, help="images")
    options = parser.parse_args()
    options.folder = options.folder.absolute()
    with tempfile.TemporaryDirectory() as scratch, Postgres(fsync=True) as postgres, Redis() as redis:
        url = postgres.new_database(migrated=False)
        services = {"DATABASE_URL": url, "FLAWLINE_BROKER_URL": redis.url, "FLAWLINE_STORAGE_URL": ""}
        site, imported = Installation(Path(scratch, "home"), **services), Path(scratch, "imported")
        tell("Filling the database")
        logins = prepare(site, options, imported)
        print(f"{postgres.query('SELECT count(*) FROM annotations_mark', url)[0][0]:,} shapes at the start")
        site.start()
        try:
            people, span, jobs = labelling(site, logins, options, imported)
        finally:
            site.kill()
            print(site.log.read_text()[-3000:], file=sys.stderr)
        worst, lost = print_times(people, span), lost_saves(people, lambda sql: postgres.query(sql, url))
        steps = postgres.query("SELECT max(step) FROM training_runpoint", url)[0][0]
    errors = [error for person in people for error in person.errors]
    print(
        f"The import got to {jobs['Importing']['progress'] * options.imported:,.0f} images, training to step {steps}."
    )
    print(f"{sum(len(person.confirmed) for person in people):,} saves, {lost} lost, {len(errors)} errors", *errors)
    tell("Done")
    sys.exit(bool(errors or lost or worst >= TARGET_MS))


if __name__ == "__main__":
    main()
