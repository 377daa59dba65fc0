import io
import os
import subprocess
import sys
import zipfile
from datetime import timedelta

import pytest
from django.conf import settings
from django.core.files.storage import default_storage
from django.utils.timezone import now

from flawline.annotations.classes import create_class
from flawline.platform.jobs import lifecycle
from flawline.platform.models import Job
from flawline.platform.projects import create_project
from flawline.recipes import CHECKPOINT_FILE
from flawline.training.model_files import local_folder, seen_by
from flawline.training.models import Run
from flawline.vision.samples import ClassSpec
from tests.runs.conftest import DETECTOR, TEXTURE, refusal
from tests.support.in_process import add_plates, run_jobs
from tests.support.installation import ROOT


def weights(model):
    return (local_folder(model) / "weights.safetensors").read_bytes()


def test_a_run_trains_evaluates_and_can_be_repeated(api, project, train):
    model = train(**DETECTOR)
    run = api.get(f"/api/runs/{model.run.pk}/").json()
    assert (run["recipe"], run["version"], run["model"]["label"]) == ("fast-detector", 1, "fast-detector:1")
    figures = run["model"]["figures"]
    assert (figures["split"], figures["images"]) == ("test", model.version.counts["test"]["images"])
    assert set(run["chosen"]) == {"backbone", "augmentation", "rate", "detail", "optimiser"}
    assert run["command"].startswith("flawline train plates --recipe fast-detector --version 1 --name fast-detector")
    points = api.get(f"/api/runs/{run['id']}/curves/").json()["points"]
    assert {name for point in points for name in point["values"]} == {"loss", "rate", "map50", "map"}
    events = zipfile.ZipFile(io.BytesIO(api.get(f"/api/runs/{run['id']}/tensorboard/").getvalue()))
    assert b"map50" in events.read(events.namelist()[0])
    assert seen_by(model).train == set(model.version.items.filter(split="train").values_list("file", flat=True))

    add_plates(project, 5, 64, first=30)
    again = train(**run["repetition"])
    assert (again.label, again.version) == ("fast-detector:2", model.version)
    assert weights(again) == weights(model)


def test_a_run_starts_from_a_model_whose_class_was_renamed(api, project, train):
    first = train(settings=DETECTOR["settings"] | {"preprocessing": "clahe"})
    add_plates(project, 10, 64, first=30)
    project.classes.filter(name="pit").update(name="dent")
    second = train(settings={"steps": 2, "batch": 4}, start_from=first.pk)
    assert second.run.settings["image_size"] == 64
    assert second.class_ids["dent"] == first.class_ids["pit"]
    assert second.run.job.lines.filter(text__contains="knows 3 of the 3 classes").exists()
    assert [step["kind"] for step in second.origin["settings"]["preprocessing"]] == ["clahe"]
    assert seen_by(second).train > seen_by(first).train
    assert "fast-detector:2 started from it" in refusal(api.delete(f"/api/models/{first.pk}/"))


KILLED_AT_A_CHECKPOINT = """
import os, signal, sys
from flawline.platform.bootstrap import start_django
start_django()
from flawline.nets import loop
from flawline.platform.jobs import lifecycle, running

class Killer:
    def progress(self, done, total, stage):
        if stage == "Training" and done > 0.7:
            os.kill(os.getpid(), signal.SIGKILL)
    def log(self, text): ...

loop.CHECKPOINT_SECONDS = 0
running.run_claimed(lifecycle.claim(int(sys.argv[1])), Killer())
"""


def test_a_killed_run_resumes_from_its_stored_checkpoint(start, train):
    whole = train(**DETECTOR)
    run = Run.objects.get(pk=start(**DETECTOR).data["id"])
    database = f"sqlite:///{settings.DATABASES['default']['NAME']}"
    environment = os.environ | {"DATABASE_URL": database, "PYTHONPATH": str(ROOT), "OMP_NUM_THREADS": "1"}
    killed = subprocess.run([sys.executable, "-c", KILLED_AT_A_CHECKPOINT, str(run.job_id)], env=environment)
    assert killed.returncode == -9
    assert default_storage.exists(f"{run.folder}/{CHECKPOINT_FILE}")

    Job.objects.filter(pk=run.job_id).update(heartbeat=now() - timedelta(minutes=5))
    lifecycle.sweep()
    assert run_jobs().lines.filter(text="Resuming from step 2").exists()
    run.refresh_from_db()
    assert weights(run.model) == weights(whole)
    assert list(run.points.values_list("step", "values")) == list(whole.run.points.values_list("step", "values"))
    assert not default_storage.exists(f"{run.folder}/{CHECKPOINT_FILE}")


def test_a_retry_after_a_failed_evaluation_does_not_train_again(api, project, start, monkeypatch):
    job = start(**TEXTURE).data["job"]["id"]
    with monkeypatch.context() as broken:
        broken.setattr("flawline.training.run_job.evaluate_model", None)
        assert run_jobs().state == "failed"
    api.post(f"/api/jobs/{job}/retry/")
    assert run_jobs().state == "done"
    assert project.models.get().evaluations.exists()


def test_too_few_images_are_refused_before_anything_is_frozen(api, project):
    add_plates(project, 5, 64)
    detail = refusal(api.post(f"/api/projects/{project.pk}/runs/", {}))
    assert "Too few images" in detail
    assert api.get(f"/api/projects/{project.pk}/training-defaults/").json()["refusal"] == detail
    assert not project.jobs.exists()
    assert not project.versions.exists()


def test_bad_requests_are_refused_before_a_job_starts(project, start):
    foreign = create_project("other").models.create(name="m", number=1, folder="x")
    for body, words in [
        ({"recipe": "nope"}, "There is no recipe"),
        ({"settings": {"rate": -1}}, "rate"),
        ({"settings": {"colour": 1}}, "no setting 'colour'"),
        ({"name": "a/b"}, "without /"),
        ({"name": "production"}, "Choose another name"),
        ({"version": 7}, "no version 7"),
        ({"start_from": foreign.pk}, "no model with the id"),
        ({"approved_only": True}, "no approved images"),
    ]:
        assert words in refusal(start(**body))
    assert not project.jobs.exists()


def test_warnings_come_with_the_start_and_val_stands_in_for_test(project, start):
    create_class(project, ClassSpec("crack"))
    project.images.update(split="train")
    warnings = " ".join(start(**TEXTURE).data["warnings"])
    assert 'no example of "crack"' in warnings
    assert "no test split" in warnings
    run_jobs()
    assert project.models.get().evaluations.get().split == "val"


def test_only_a_run_that_ended_without_a_model_is_deleted(api, project, start):
    run = start().data
    assert "Cancel it first" in refusal(api.delete(f"/api/runs/{run['id']}/"))
    api.post(f"/api/jobs/{run['job']['id']}/cancel/")
    assert api.delete(f"/api/runs/{run['id']}/").status_code == 204
    assert api.get(f"/api/projects/{project.pk}/runs/").json()["results"] == []


@pytest.fixture
def sweep(api, project, start):
    return lambda **body: api.post(f"/api/projects/{project.pk}/sweeps/", body)


def test_a_sweep_runs_each_mix_on_one_version(api, project, sweep):
    answer = sweep(**TEXTURE, name="t", vary={"features": ["glcm", "hog"], "seed": [0, 1], "learner": ["svm"]}).json()
    assert [run["name"] for run in answer["runs"]] == [
        f"t features={features} seed={seed}" for features in ("glcm", "hog") for seed in (0, 1)
    ]
    lifecycle.cancel(project.jobs.get(pk=answer["runs"][0]["job"]["id"]))
    run_jobs()
    cancelled, *done = api.get(f"/api/sweeps/{answer['id']}/").json()["runs"]
    assert cancelled["model"] is None
    query = {"models": [run["model"]["id"] for run in done]}
    compared = api.get(f"/api/projects/{project.pk}/comparison/", query).json()["models"]
    assert [(one["settings"]["features"], one["settings"]["seed"]) for one in compared] == [
        ("glcm", 1),
        ("hog", 0),
        ("hog", 1),
    ]


def test_a_preset_gives_each_setting_to_the_recipes_that_have_it(api, project, sweep):
    answer = sweep(preset="metal-spots", settings={"epochs": 1}).json()
    runs = project.runs.order_by("id")
    assert [(run.recipe, run.settings.get("epochs")) for run in runs] == [
        *[("classifier", 1)] * 2,
        *[("texture-classifier", None)] * 2,
    ]
    assert all(run.settings["preprocessing"][1]["kind"] == "haar-denoise" for run in runs)
    stopped = api.post(f"/api/sweeps/{answer['id']}/cancel/").json()
    assert {run["job"]["state"] for run in stopped["runs"]} == {"cancelled"}


def test_a_sweep_starts_whole_or_not_at_all(project, sweep):
    for body, words in [
        ({"vary": {"seed": list(range(7)), "batch": [2, 4, 8]}}, "at most 20 runs, and this one has 21"),
        ({"vary": {"rate": [0.001, -1]}}, "rate"),
        ({"vary": {"seed": [1, 1]}}, "at least two runs"),
        ({"vary": {"seed": []}}, "at least one value"),
        ({"preset": "metal-spots", "settings": {"colour": 1}}, "no setting 'colour'"),
        ({"preset": "metal-spots", "recipe": "classifier"}, "not both"),
    ]:
        assert words in refusal(sweep(**body))
    assert not project.jobs.exists()
    assert not project.sweeps.exists()
