"""The real `flawline` command and server, in processes of their own, on a throwaway data folder."""

import json
import os
import subprocess
import sys
import urllib.error
import urllib.request
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from flawline.vision import generated
from flawline.vision.formats.writing import write_dataset
from flawline.vision.samples import Sample
from tests.support.processes import family, free_port, kill_family, start_server, wait_for

ROOT = Path(__file__).parents[2]
PASSWORD = "a long test password"


def write_plates(out, count, side=96, *, format="voc", masks=False):
    """Generated plates as a folder or zip that a user might hand over."""
    from flawline.annotations.demo import generated_plates  # it needs Django, which the benchmarks do not start

    plates = generated_plates(range(count), side, masks=masks)
    samples = (Sample(plate.name, plate.info.size, lambda data=plate.data: data, plate.labels) for plate in plates)
    write_dataset(format, samples, generated.CLASSES, out)
    return out


class Installation:
    def __init__(self, home, **environment):
        self.home, self.port, self.server, self.token = home, free_port(), None, None
        self.workers = []
        self.url = f"http://127.0.0.1:{self.port}"
        self.log = home.with_suffix(".log")
        self.environment = {**os.environ, "FLAWLINE_HOME": str(home), "PYTHONPATH": str(ROOT), **environment}

    def command(self, *args):
        return [sys.executable, "-m", "flawline", *map(str, args)]

    def run(self, *args, stdin="", status=0):
        done = subprocess.run(self.command(*args), env=self.environment, input=stdin, capture_output=True, text=True)
        assert done.returncode == status, done.stderr
        return done

    def add_administrator(self, name="admin"):
        """`call` then acts as this account."""
        self.run("user", "add", name, "--admin", "--password-stdin", stdin=PASSWORD)
        self.token = self.run("user", "token", name).stdout.strip()

    def start(self, *options, command="serve"):
        arguments, health = self.command(command, "--port", self.port, *options), f"{self.url}/healthz"
        self.server = start_server(arguments, self.environment, self.log, lambda: urllib.request.urlopen(health).read())

    def start_worker(self, *options):
        """It may not have reported to the database yet."""
        self.workers.append(start_server(self.command("worker", *options), self.environment, self.log, lambda: True))
        return self.workers[-1]

    def kill(self):
        for process in (self.server, *self.workers):
            kill_family(process)

    def process_of(self, job):
        """The process that runs a job on this installation, if there is one."""
        for process in (member for head in filter(None, (self.server, *self.workers)) for member in family(head)):
            with suppress(psutil.Error):
                if process.cmdline()[4:6] == ["flawline.platform.jobs.isolation.child_main", str(job["id"])]:
                    return process
        return None

    def call(self, method, path, body=None, **headers):
        """One API request. JSON goes both ways, unless the body or the answer is bytes."""
        headers = {"Authorization": f"Bearer {self.token}", "Content-Type": "application/json", **headers}
        data = body if isinstance(body, bytes | None) else json.dumps(body).encode()
        try:
            with urllib.request.urlopen(urllib.request.Request(self.url + path, data, headers, method=method)) as reply:
                return json.load(reply) if reply.headers.get_content_type() == "application/json" else reply.read()
        except urllib.error.HTTPError as error:
            raise AssertionError(f"{method} {path}: {error.code} {error.read()[:500]}") from None

    def finished(self, job, state="done"):
        """Wait for a job to end in this state, and return it."""
        path = f"/api/jobs/{job['id']}/"
        wait_for(lambda: self.call("GET", path)["finished"], 300)
        job = self.call("GET", path)
        assert job["state"] == state, job["error"]
        return job

    def job(self, job):
        return self.call("GET", f"/api/jobs/{job['id']}/")

    def log_of(self, job):
        lines = self.call("GET", f"/api/jobs/{job['id']}/log/?limit=1000")["results"]
        return "\n".join(line["text"] for line in reversed(lines))

    def import_project(self, name, path):
        """Import by command, and return the project's id."""
        self.run("import", name, path)
        return next(
            row["id"] for row in self.call("GET", "/api/projects/?limit=1000")["results"] if row["name"] == name
        )


@pytest.fixture
def installation(tmp_path):
    """Empty, and not yet started."""
    made = Installation(tmp_path / "home")
    yield made
    made.kill()


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    """A running server with workers and the administrator `admin`, shared by tests: give each its own project."""
    made = Installation(tmp_path_factory.mktemp("site") / "home")
    made.add_administrator()
    made.start()
    yield made
    made.kill()
