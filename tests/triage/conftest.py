import pytest

from flawline.annotations.importing.importer import Importer
from flawline.platform.jobs.lifecycle import create_job
from flawline.platform.jobs.running import run_here
from flawline.training.model_files import Seen
from flawline.vision.formats.reading import Found
from flawline.vision.images import probe
from tests.nets.conftest import _one_thread  # noqa: F401
from tests.support import squares
from tests.support.in_process import run_jobs
from tests.support.rollers import write_roller_detector
from tests.support.teams import ok
from tests.teams.conftest import person  # noqa: F401


@pytest.fixture
def add(project):
    """`add(samples)` imports them, and gives all of the project's images by their names' stems."""

    def run(samples):
        found = (Found(one.name, probe(one.read()), one.read(), one.labels, one.split, one.group) for one in samples)
        Importer(project, declared=squares.CLASSES).run(found)
        return {image.name.removesuffix(".png"): image for image in project.images.all()}

    return run


@pytest.fixture
def register(project, tmp_path):
    """`register(image, ...)` gives the id of a detector that has learnt from those images, and from one elsewhere."""

    def run(*learnt, elsewhere=("0" * 64,)):
        folder = write_roller_detector(tmp_path / "model")
        Seen(frozenset([*elsewhere, *(image.file_id for image in learnt)])).write(folder)
        return run_here(create_job("model-upload", project, {"path": str(folder), "name": "net"}))["model"]

    return run


@pytest.fixture
def work(api, project):
    """`work("label-check", model=1)` starts that job, and gives its result."""

    def run(kind, **body):
        ok(api.post(f"/api/projects/{project.pk}/{kind}/", body))
        job = run_jobs()
        assert job.state == "done", job.error
        return job.result

    return run
