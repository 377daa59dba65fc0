"""The runner's parts, put together inside the test's own process."""

import threading
import time

import pytest

from flawline.inference.line.engine import Engine
from flawline.inference.line.folder import WatchedFolder
from flawline.inference.line.parts import Arrival
from flawline.inference.line.plans import ProductPlan
from flawline.inference.line.products import Product, Products
from flawline.inference.line.settings import FolderIntake
from flawline.inference.line.spool import DATABASE, Spool
from flawline.vision.station.definition import StationDefinition
from flawline.vision.station.parts import ImageKey
from flawline.vision.station.verdict import ViewResult
from tests.support.processes import wait_for


class Lenient:
    """An inspector that passes every image and keeps it. An image of b"hang" waits for `release`."""

    def __init__(self, views, timeout):
        steps = [{"name": name, "steps": [{"kind": "roundness"}]} for name in views]
        self.station = StationDefinition.model_validate({"views": steps, "part_timeout": timeout})
        self.images, self.release = [], threading.Event()

    def inspect_view(self, view, image, file):
        self.images.append(image)
        if image == b"hang":
            self.release.wait()
        return ViewResult(view=view, verdict="pass", file=file)


class Rig:
    def __init__(self, home, views=("top",), timeout=60, started=None, **folder):
        self.spool, self.inspector = Spool(home / "spool", [DATABASE, "modbus"], 2**24), Lenient(views, timeout)
        products = Products(self.spool, 1)
        products.loaded = {1: Product(ProductPlan("test"), self.inspector, [])}
        self.engine, self.folder = Engine(products, self.spool, 2), None
        self.engine.start()
        if folder:
            self.folder = WatchedFolder(FolderIntake(**{"settle": 0.05} | folder), self.spool, self.engine)
            self.old = self.folder.start(started or time.time() + 1)

    def send(self, part, view="top", image=b"image"):
        self.engine.take(ImageKey(part, view), Arrival(image, "", 1, time.monotonic()))

    def verdicts(self, count):
        """All so far, once there are as many."""
        wait_for(lambda: self.spool.last >= count, 30)
        return [(e.record.result["id"], e.record.result["verdict"]) for e in self.spool.after(DATABASE, 10_000)]

    def stop(self):
        self.inspector.release.set()
        if self.folder:
            self.folder.stop()
        self.engine.stop(30)
        if self.folder:
            self.folder.close()


@pytest.fixture
def rig(tmp_path):
    """`rig(...)` starts one. Each stops the one before, and goes on with its spool."""
    rigs = []

    def start(**options):
        for earlier in rigs:
            earlier.stop()
        rigs[:] = [Rig(tmp_path, **options)]
        return rigs[0]

    yield start
    for last in rigs:
        last.stop()


@pytest.fixture
def inbox(tmp_path):
    (tmp_path / "in").mkdir()
    return tmp_path / "in"
