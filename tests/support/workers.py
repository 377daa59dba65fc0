"""Holding real jobs halfway, and stand-ins for GPUs."""

import os
import uuid
from contextlib import closing, contextmanager

import numpy as np
import psycopg2
from PIL import Image

from flawline.platform.hardware import Gpu
from flawline.platform.jobs import presence
from flawline.platform.jobs.routing import Slot
from tests.support.installation import Installation
from tests.support.processes import wait_for

NAMES = ["a.png", "b.png", "c.png", "d.png"]
SHAPES = 1500  # on each image, which makes it a batch of its own

_GATE = """
CREATE FUNCTION gate() RETURNS trigger LANGUAGE plpgsql
    AS 'BEGIN PERFORM pg_advisory_xact_lock(1); RETURN NEW; END';
CREATE TRIGGER gate BEFORE INSERT ON annotations_image FOR EACH ROW WHEN (NEW.name = 'c.png') EXECUTE FUNCTION gate();
"""

_TORCH = '''
"""Lists two GPUs. A job that loads it never gets further."""
import os, sys, time, types

with open(os.path.join(os.path.dirname(__file__), "loaded-by"), "a") as file:
    print(os.getpid(), file=file)
if "flawline.platform.jobs.running" in sys.modules:
    time.sleep(600)
cuda = types.SimpleNamespace(
    is_available=lambda: True,
    device_count=lambda: 2,
    get_device_properties=lambda n: types.SimpleNamespace(uuid=f"card-{n}", name="Stand-in", total_memory=2**34),
)
'''


def stand_ins(folder):
    """A folder for PYTHONPATH that holds a `torch`, and for PATH that holds an `nvidia-smi`."""
    folder.mkdir()
    (folder / "torch.py").write_text(_TORCH)
    (folder / "nvidia-smi").touch(0o755)
    return folder


def add_worker(host, *queues, gpus=0):
    """A worker's row without its process. Gives it with its slots."""
    cards = [Gpu(f"{host}-{number}", "Stand-in", 2**34, str(number)) for number in range(gpus)]
    slots = [Slot(uuid.uuid4().hex, queue) for queue in queues] + [Slot(gpu.uuid, "gpu", gpu) for gpu in cards]
    worker = presence.this_worker(slots)
    worker.host = host
    presence.report(worker)
    return worker, slots


class GatedSite(Installation):
    """On PostgreSQL and Redis, with a folder to import."""

    def __init__(self, folder, postgres, redis):
        self.postgres, self.database = postgres, postgres.new_database()
        super().__init__(folder / "home", DATABASE_URL=self.database, FLAWLINE_BROKER_URL=redis.url)
        self.source = _write_source(folder / "source")
        postgres.query(_GATE, self.database)
        self.add_administrator()

    def start_import(self):
        """Into a new project."""
        project = self.call("POST", "/api/projects/", {"name": uuid.uuid4().hex})["id"]
        return self.call("POST", f"/api/projects/{project}/imports/", {"path": str(self.source)})

    def start_export(self, project):
        return self.call("POST", f"/api/projects/{project}/exports/", {"format": "yolo"})

    @contextmanager
    def held_import(self):
        """An import that has stored two images, and stands in the transaction of the third."""
        waiting = "SELECT 1 FROM pg_locks WHERE locktype = 'advisory' AND NOT granted"
        with closing(psycopg2.connect(self.database)) as gate:
            gate.cursor().execute("SELECT pg_advisory_lock(1)")
            job = self.start_import()
            wait_for(lambda: self.postgres.query(waiting))
            yield job

    @contextmanager
    def held_export(self, project):
        """An export that waits for an image's bytes, since it has opened a pipe in the file's place."""
        stored = max(path for path in (self.home / "files/images").rglob("*") if path.is_file())
        aside = stored.rename(self.home / "aside")
        os.mkfifo(stored)
        job = self.start_export(project)
        pipe = wait_for(lambda: os.open(stored, os.O_WRONLY | os.O_NONBLOCK))
        aside.replace(stored)
        try:
            yield job
        finally:
            os.close(pipe)

    def assert_imported_once(self, job):
        report = self.finished(job)["result"]
        assert (report["added"], report["unchanged"]) == (len(NAMES), 0)
        stored = f"""
            SELECT image.name, count(DISTINCT revision.id) FROM annotations_image image
            JOIN annotations_revision revision ON revision.image_id = image.id
            WHERE project_id = {job["project"]} GROUP BY 1 ORDER BY 1"""
        assert self.postgres.query(stored, self.database) == [(name, 1) for name in NAMES]


def _write_source(folder):
    folder.mkdir()
    random = np.random.default_rng(0)
    (folder / "classes.txt").write_text("pit\n")
    for name in NAMES:
        Image.fromarray(random.integers(0, 255, (64, 64), np.uint8)).save(folder / name)
        boxes = (f"0 {x:.4f} {y:.4f} 0.1 0.1\n" for x, y in random.uniform(0.1, 0.9, (SHAPES, 2)))
        (folder / name).with_suffix(".txt").write_text("".join(boxes))
    return folder
