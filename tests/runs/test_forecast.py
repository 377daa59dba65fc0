import pytest

from flawline.annotations.models import Mark
from flawline.annotations.versions import freeze_version
from flawline.platform.models import Worker
from flawline.recipes import PRESETS
from flawline.recipes.settings import STRONG_BACKBONE
from flawline.training import forecast
from tests.runs.conftest import DETECTOR, refusal
from tests.support.workers import add_worker


@pytest.fixture
def ask(api, project, start):
    return lambda **body: api.post(f"/api/projects/{project.pk}/run-forecast/", body)


def test_a_forecast_follows_the_budget_and_stores_nothing(project, ask):
    timed = ask(recipe="faster-rcnn", settings={"minutes": 5}).json()
    assert 300 < timed["seconds"] < 330
    short, long = (ask(recipe="ssd", settings={"epochs": epochs}).json() for epochs in (1000, 2000))
    assert (short["runs"][0]["epochs"], long["seconds"] / short["seconds"]) == pytest.approx((1000, 2), rel=0.1)
    heavy = ask(recipe="ssd", settings={"epochs": 1000, "heads": "published"}).json()
    assert heavy["seconds"] > 10 * short["seconds"]
    assert (timed["measured"], project.versions.count(), project.jobs.count()) == (False, 0, 0)


def test_outlines_make_the_segmenter_the_default(project, ask):
    Mark.objects.exclude(kind=Mark.TAG).update(kind="polygon")
    small, large = (ask(settings={"steps": 9000, "batch": 8, "image_size": side}).json() for side in (64, 128))
    assert small["runs"][0]["recipe"] == "fast-segmenter"
    assert large["seconds"] > 2 * small["seconds"]


def test_a_forecast_shows_the_anchors(project, ask):
    body = {"recipe": "faster-rcnn", "settings": {"fpn": False}, "version": freeze_version(project).number}
    (anchors,) = ask(**body).json()["anchors"]
    fitted, stock = anchors["sets"]
    assert (anchors["used"], stock["covered"], len(stock["sizes"])) == ("fitted", 0, 9)
    assert fitted["covered"] > 0.8
    assert anchors["labels"]
    assert ask().json()["anchors"] == []
    assert "anchor_sizes" in refusal(ask(recipe="ssd", settings={"anchor_sizes": "big"}))


@pytest.mark.parametrize("preset", PRESETS)
def test_every_preset_can_be_forecast_and_queued(api, project, ask, preset):
    names = [run.name for run in PRESETS[preset].runs]
    assert [run["name"] for run in ask(preset=preset, settings={"image_size": 256}).json()["runs"]] == names
    queued = api.post(f"/api/projects/{project.pk}/sweeps/", {"preset": preset}).json()
    assert [run["name"] for run in queued["runs"]] == names


def test_a_finished_run_sets_the_speed_and_lends_its_layers(ask, train, monkeypatch):
    monkeypatch.setattr(forecast, "_SHORTEST_TIMED_SECONDS", 0)
    model = train(recipe="faster-rcnn", settings=DETECTOR["settings"] | {"fpn": False})
    model.origin["timing"]["speed"] /= 1000
    before = ask(settings={"epochs": 100}).json()
    model.save()
    after = ask(start_from=model.pk, settings={"epochs": 100}).json()
    assert before["measured"]
    assert after["seconds"] > 10 * before["seconds"]
    assert (after["runs"][0]["recipe"], len(after["anchors"][0]["sets"][1]["sizes"])) == ("faster-rcnn", 9)
    add_worker("a", gpus=1)
    assert not ask(settings={"epochs": 100}).json()["measured"]


def test_a_forecast_is_for_the_workers_hardware(ask):
    body = {"recipe": "ssd", "settings": {"epochs": 2000, "batch": 8}}
    add_worker("a", "gpu")
    Worker.objects.update(cores=1, processor="Small")
    small = ask(**body).json()
    Worker.objects.update(cores=32)
    assert small["device"] == "Small ×1"
    assert ask(**body).json()["seconds"] < small["seconds"] / 5

    add_worker("b", gpus=2)
    sweep = ask(settings={"minutes": 5}, vary={"seed": [1, 2, 3, 4]}).json()
    assert (sweep["device"], sweep["runs"][0]["backbone"]) == ("Stand-in", STRONG_BACKBONE)
    assert sweep["seconds"] == pytest.approx(2 * sweep["runs"][0]["seconds"])
