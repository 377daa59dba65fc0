"""An anomaly model's way through the product, from a project that has no classes."""

import base64
import csv
import io
import json
from dataclasses import replace

import pytest
from PIL import Image
from typer.testing import CliRunner

from flawline.annotations.demo import generated_plates
from flawline.annotations.importing.importer import Importer
from flawline.cli import app
from flawline.inference.lookup import station_models
from flawline.platform.jobs.lifecycle import create_job
from flawline.platform.jobs.running import run_here
from flawline.platform.projects import create_project
from flawline.recipes.settings import LIGHT_BACKBONE
from flawline.training.model_files import local_folder
from flawline.training.models import Run
from flawline.vision import generated
from flawline.vision.station.inspector import Inspector
from flawline.vision.station.toml_file import from_document
from tests.runs.conftest import TEXTURE, refusal
from tests.stations.conftest import ok
from tests.support.in_process import run_jobs

QUICK = {"image_size": 192, "backbone": LIGHT_BACKBONE}


@pytest.fixture(scope="module")
def plates():
    everything = list(generated_plates(range(200), 96))
    return [[plate for plate in everything if bool(plate.labels.shapes) == bad][:30] for bad in (False, True)]


def trained(api, project, **body):
    ok(api.post(f"/api/projects/{project.pk}/runs/", body), 202)
    job = run_jobs()
    assert job.state == "done", job.error
    return Run.objects.get(job=job).model


def test_from_good_parts_alone_to_a_verdict(api, project, plates, tmp_path):
    good, defective = plates
    Importer(project).run(good)
    assert ok(api.get(f"/api/projects/{project.pk}/training-defaults/"))["recipe"] == "anomaly"
    assert ok(api.post(f"/api/projects/{project.pk}/run-forecast/", {}))["runs"][0]["seconds"] < 60
    model = trained(api, project, settings=QUICK)
    assert (model.task, project.classes.count()) == ("anomaly", 0)
    figures = ok(api.get(f"/api/models/{model.pk}/"))["figures"]
    assert (figures["metric"], figures["mean"]["value"], figures["parts"]["escapes"]["value"]) == ("auroc", None, None)
    assert figures["parts"]["false_rejects"]["value"] < 0.5
    comparison = ok(api.get(f"/api/projects/{project.pk}/comparison/?models={model.pk}"))
    assert "all good parts" in comparison["notes"][-1]

    bad = max(defective, key=lambda plate: len(plate.labels.shapes))
    url = f"/api/models/{model.pk}/predict/?heat_map=true"
    failing, passing = (ok(api.generic("POST", url, plate.data, "image/jpeg")) for plate in (bad, good[0]))
    assert failing["anomaly_score"] == failing["shapes"][0]["score"] > 0.5 > passing["anomaly_score"]
    assert passing["shapes"] == []
    assert Image.open(io.BytesIO(base64.b64decode(failing["heat_map"].partition(",")[2]))).mode == "RGBA"

    (tmp_path / "bad.jpg").write_bytes(bad.data)
    words = ["predict", local_folder(model), tmp_path / "bad.jpg", "--heat-maps", tmp_path / "heat", "--json"]
    printed = json.loads(CliRunner().invoke(app, list(map(str, words))).stdout)["images"]["bad.jpg"]
    assert printed["anomaly_score"] == pytest.approx(failing["anomaly_score"], abs=1e-4)
    assert Image.open(tmp_path / "heat/bad.png").size == (96, 96)

    steps = [{"kind": "model", "model": model.label}, {"kind": "area", "method": "mask"}]
    station = Inspector(from_document({"views": [{"name": "top", "steps": steps}]}, "test"), station_models(project))
    assert [station.inspect_view("top", plate.data).verdict for plate in (bad, good[0])] == ["fail", "pass"]

    batch = ok(api.post(f"/api/projects/{project.pk}/batches/", {"model": model.pk}), 202)["id"]
    assert run_jobs().state == "done"
    scores = [row["predicted"]["anomaly_score"] for row in ok(api.get(f"/api/batches/{batch}/results/"))["results"]]
    assert len(scores) == len(good)
    table = b"".join(api.get(f"/api/batches/{batch}/file/?format=csv").streaming_content).decode("utf-8-sig")
    assert {row["anomaly_score"] for row in csv.DictReader(io.StringIO(table))} == {f"{s:.4f}" for s in scores}

    other = create_project("other")
    run_here(create_job("model-upload", other, {"path": str(local_folder(model))}))
    assert (other.models.get().class_ids, other.classes.count()) == (model.class_ids, 0)
    further = {"recipe": "classifier", "start_from": model.pk}
    assert "anomaly model" in refusal(api.post(f"/api/projects/{project.pk}/runs/", further))


def test_it_is_compared_on_pass_or_fail_and_tuned_on_val(api, project, plates):
    splits = ["train", "train", "train", "val", "test"]
    found = [replace(plate, split=splits[place % 5]) for some in plates for place, plate in enumerate(some)]
    Importer(project, declared=generated.CLASSES).run(found)
    model, rival = trained(api, project, recipe="anomaly", settings=QUICK), trained(api, project, **TEXTURE)
    base, both = f"/api/projects/{project.pk}/comparison/", f"models={model.pk}&models={rival.pk}"
    alone = ok(api.get(f"{base}?models={rival.pk}"))["models"][0]
    ok(api.post(f"/api/projects/{project.pk}/evaluations/", {"models": [model.pk, rival.pk]}), 202)
    assert run_jobs().state == "done"

    comparison = ok(api.get(f"{base}?{both}"))
    ours, theirs = comparison["models"]
    assert (comparison["task"], comparison["metric"]) == ("parts", "auroc")
    auroc = ours["figures"]["auroc"][-1]
    assert auroc["low"] < 0.75 < auroc["value"] <= auroc["high"]
    assert all(theirs["parts"][rate] == alone["parts"][rate] for rate in ("escapes", "false_rejects"))
    assert ok(api.get(f"/api/models/{rival.pk}/"))["figures"]["metric"] == "f1"
    assert b"auroc" in api.get(f"{base}csv/?{both}").content
    assert b"AUROC by class" in api.get(f"{base}html/?{both}").content

    about = f"{both}&model={model.pk}"
    (threshold,) = ok(api.get(f"{base}solution/?{about}&goal=recall&at_least=1"))["thresholds"]
    on_val, _ = ok(api.get(f"{base}thresholds/?{about}&thresholds={threshold}"))["effects"]
    assert (on_val["split"], on_val["parts"]["escapes"]["value"]) == ("val", 0)
    assert "for each class" in refusal(api.get(f"{base}solution/?{both}&model={rival.pk}"))
    rejects = ok(api.get(f"{base}images/?{about}&thresholds=0&part=false_rejects"))
    assert 0 < rejects["count"] < comparison["images"]
    assert all(image["verdicts"][0]["failed"] and image["predictions"][0] for image in rejects["images"])
    assert not any(image["labels"] for image in rejects["images"])

    saving = f"/api/models/{model.pk}/thresholds/"
    assert "one threshold" in refusal(api.put(saving, {"thresholds": {project.classes.first().pk: 1}}))
    assert api.put(saving, {"thresholds": {0: 1}}).status_code == 204
    assert ok(api.get(f"/api/models/{model.pk}/"))["figures"]["parts"]["escapes"]["value"] == 1
    assert ok(api.generic("POST", f"/api/models/{model.pk}/predict/", plates[1][0].data, "image/jpeg"))["shapes"] == []


def test_it_is_refused_without_good_parts(start):
    assert "learns from good parts" in refusal(start(recipe="anomaly"))
