import csv
import io
import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import SimpleUploadedFile
from PIL import Image

from flawline.annotations.classes import merge_class, update_class
from flawline.annotations.files import stored_name
from flawline.annotations.models import Revision
from flawline.inference import passes
from flawline.inference.models import BatchResult
from flawline.platform.projects import create_project
from flawline.training import warm
from flawline.training.evaluation.tuning import set_thresholds
from tests.runs.conftest import refusal
from tests.stations.conftest import ok
from tests.support.in_process import run_jobs


def send(client, url, data, content_type="image/png"):
    return client.generic("POST", url, data, content_type)


def test_an_image_is_taken_as_a_body_of_any_type_or_in_a_form(api, project, register, scratched, rollers):
    model = register()
    url = f"/api/models/{model.pk}/predict/"
    found = ok(send(api, url, scratched))
    (shape,), (truth,) = found["shapes"], rollers["lot1/R002_side.png"].labels.shapes
    assert (shape["class"], shape["class_id"]) == ("scratch", project.classes.get(name="scratch").pk)
    assert shape["bbox"] == pytest.approx(truth.bbox, abs=9)
    assert (found["size"], found["model"]["label"], "src" in found) == ([200, 200], "net:1", False)
    assert ok(send(api, url, scratched, "application/x-www-form-urlencoded")) == found
    assert ok(api.post(url, {"image": SimpleUploadedFile("a.png", scratched)}, format="multipart")) == found
    assert ok(send(api, f"{url}?picture=true", scratched))["src"].startswith("data:image/jpeg")
    assert ok(send(api, url, rollers["lot1/R001_side.png"].data))["shapes"] == []

    update_class(project.classes.get(name="scratch"), name="score")
    assert ok(send(api, url, scratched))["shapes"][0]["class"] == "score"


def test_what_is_no_image_is_refused(api, register, scratched):
    url, huge = f"/api/models/{register().pk}/predict/", io.BytesIO()
    Image.new("1", (8000, 7000)).save(huge, "PNG")
    files = {name: SimpleUploadedFile(f"{name}.png", scratched) for name in "ab"}
    assert "one image" in refusal(send(api, url, b""))
    assert "one image" in refusal(api.post(url, files, format="multipart"))
    assert "one image" in refusal(api.post(url, {"body": "words"}, format="multipart"))
    assert "not a readable" in refusal(send(api, url, b"{}", "application/json"))
    assert "damaged" in refusal(send(api, url, scratched[:-2000]))
    assert "50 megapixels" in refusal(send(api, url, huge.getvalue()))
    for score in ("0", "2", "nan"):
        assert "min_score" in refusal(send(api, f"{url}?min_score={score}", scratched))


def test_the_production_model_is_the_one_promoted_last(api, project, register, scratched):
    url = f"/api/projects/{project.pk}/predict/"
    assert "no model in production" in refusal(send(api, url, scratched))
    for label in ("net:1", "net:2"):
        register(production=True)
        assert ok(send(api, url, scratched))["model"]["label"] == label


def test_a_model_is_loaded_once_until_it_is_tuned_or_crowded_out(register, monkeypatch):
    monkeypatch.setattr(warm, "MAX_MODELS", 2)
    first, second, third = register(), register(), register()
    with ThreadPoolExecutor(4) as pool:
        (kept,) = set(pool.map(warm.warm_predictor, [first] * 4))
    dropped = warm.warm_predictor(second)
    assert warm.warm_predictor(first) is kept
    warm.warm_predictor(third)
    assert warm.warm_predictor(first) is kept
    assert warm.warm_predictor(second) is not dropped

    set_thresholds(first, {first.class_ids["mark"]: 0.9})
    first.refresh_from_db()
    monkeypatch.setattr(warm, "MAX_BYTES", 1)
    assert warm.warm_predictor(first).card.thresholds["mark"] == 0.9
    assert len(warm._warm) == 1


@pytest.mark.usefixtures("parts")
def test_a_batch_is_browsed_and_downloaded_and_changes_no_label(api, project, register, scratched):
    model, revisions = register(), Revision.objects.count()
    project.images.filter(name="lot1/R001_top.png").update(name="=cmd.png")
    default_storage.delete(stored_name(project.images.get(name="lot1/R006_top.png").file_id))
    url = f"/api/batches/{ok(api.post(f'/api/projects/{project.pk}/batches/', {'model': model.pk}), 202)['id']}/"
    assert "A job is running it" in refusal(api.delete(f"/api/models/{model.pk}/"))
    assert "queued" in refusal(api.get(f"{url}file/"))
    assert "Cancel it first" in refusal(api.delete(url))
    assert run_jobs().state == "done"
    assert ok(api.get(url))["counts"] == {"images": 18, "found": 3, "errors": 1, "classes": {"mark": 2, "scratch": 1}}
    assert Revision.objects.count() == revisions

    def names(**filters):
        return [row["name"] for row in ok(api.get(f"{url}results/", filters))["results"]]

    assert names(**{"class": "scratch"}) == ["lot1/R002_side.png"]
    assert (len(names(outcome="nothing")), names(outcome="error")) == (14, ["lot1/R006_top.png"])
    assert len(ok(api.get(ok(api.get(f"{url}results/?limit=10"))["next"]))["results"]) == 8

    document = json.loads(api.get(f"{url}file/").getvalue())
    direct = ok(send(api, f"/api/models/{model.pk}/predict/", scratched))
    assert document["images"]["lot1/R002_side.png"]["shapes"] == direct["shapes"]
    assert (len(document["images"]), list(document["errors"])) == (17, ["lot1/R006_top.png"])
    table = api.get(f"{url}file/?format=csv").getvalue().decode("utf-8-sig")
    rows = {row["image"]: row for row in csv.DictReader(io.StringIO(table))}
    assert (len(rows), rows["'=cmd.png"]["class"], rows["lot1/R002_side.png"]["score"]) == (18, "", "1.0000")

    merge_class(project.classes.get(name="mark"), project.classes.get(name="scratch").pk)
    assert (ok(api.get(url))["counts"]["classes"], len(names(**{"class": "scratch"}))) == ({"scratch": 3}, 3)
    assert api.delete(f"/api/models/{model.pk}/").status_code == 204
    assert not BatchResult.objects.exists()
    assert not project.jobs.filter(kind="predict").exists()


@pytest.mark.usefixtures("parts")
def test_a_batch_goes_on_where_it_failed(api, project, register, monkeypatch):
    url, model, read, seen = f"/api/projects/{project.pk}/batches/", register(), passes.read_file, []
    assert "no such images" in refusal(api.post(url, {"model": model.pk, "filters": {"state": "unlabelled"}}))
    assert "no model" in refusal(api.post(url, {"model": register(create_project("other")).pk}))

    def failing(digest):
        seen.append(digest)
        if len(seen) == 4:
            raise OSError("the storage is away")
        return read(digest)

    monkeypatch.setattr(passes, "_STORED_AT_ONCE", 3)
    monkeypatch.setattr(passes, "read_file", failing)
    job = ok(api.post(url, {"model": model.pk, "filters": {"name": "side"}}), 202)["job"]
    assert (run_jobs().state, BatchResult.objects.count()) == ("failed", 3)
    api.post(f"/api/jobs/{job['id']}/retry/")
    assert run_jobs().result["images"] == 6
    assert not set(seen[:3]) & set(seen[3:])
