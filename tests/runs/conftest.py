import pytest

from flawline.training.models import Run
from tests.nets.conftest import _one_thread  # noqa: F401
from tests.support.in_process import add_plates, run_jobs

TEXTURE = {"recipe": "texture-classifier", "settings": {"image_size": 32}}  # the quickest real training
DETECTOR = {"settings": {"steps": 4, "batch": 4, "image_size": 64, "precision": "full"}}


@pytest.fixture
def start(api, project):
    """`start(**body)` posts a run on a project of 30 plates, and gives the answer."""
    add_plates(project, 30, 64)
    return lambda **body: api.post(f"/api/projects/{project.pk}/runs/", body)


@pytest.fixture
def train(start):
    """`train(**body)` gives the model of a finished run."""

    def finished(**body):
        answer = start(**body or TEXTURE)
        assert answer.status_code == 202, answer.data
        job = run_jobs()
        assert job.state == "done", job.error
        return Run.objects.get(job=job).model

    return finished


def refusal(answer):
    assert answer.status_code == 400, answer.data
    return answer.data["detail"]
