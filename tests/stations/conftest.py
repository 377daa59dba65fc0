import itertools
import json

import pytest

from flawline.inference.demo import generated_rollers, import_rollers
from flawline.platform.jobs.lifecycle import create_job
from flawline.platform.jobs.running import run_here
from flawline.training import stages
from tests.support.rollers import write_roller_detector

KINDS = ["good", "scratched", "small-mark", "large-mark", "chipped", "good"]


@pytest.fixture(scope="session")
def rollers():
    """By name, as lot1/R002_side.png."""
    return {image.name: image for image in generated_rollers(KINDS)}


@pytest.fixture
def parts(project, rollers):
    import_rollers(project, list(rollers.values()))


@pytest.fixture
def scratched(rollers):
    return rollers["lot1/R002_side.png"].data


@pytest.fixture
def register(project, tmp_path):
    """`register()` adds another copy of the roller detector, named net."""
    numbers = itertools.count(1)

    def add(to=project, production=False):
        folder = write_roller_detector(tmp_path / f"model{(number := next(numbers))}")
        card = json.loads((folder / "model.json").read_text())
        (folder / "model.json").write_text(json.dumps(card | {"origin": {"key": f"{number:032x}"}}))
        model = to.models.get(
            pk=run_here(create_job("model-upload", to, {"path": str(folder), "name": "net"}))["model"]
        )
        if production:
            replaced = stages.production_model(to)
            stages.promote(model, replaced and replaced.pk, evidence="")
        return model

    return add


def ok(answer, status=200):
    assert answer.status_code == status, answer.content
    return answer.json()
