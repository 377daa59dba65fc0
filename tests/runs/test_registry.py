import io
import json
import pickle
import zipfile

import pytest
from django.conf import settings

from flawline.annotations.classes import merge_class
from flawline.annotations.importing import uploads
from flawline.errors import UserError
from flawline.platform.projects import create_project, delete_project
from flawline.platform.storage import files_under
from flawline.training.model_files import local_folder, seen_by
from flawline.training.registry import find_model, register_model
from tests.runs.conftest import TEXTURE, refusal
from tests.support.in_process import add_plates, run_jobs


def stages(project):
    return list(project.models.order_by("id").values_list("stage", flat=True))


def promote(api, model, **body):
    return api.post(f"/api/models/{model.pk}/promotion/", body)


def test_promotions_are_recorded_and_roll_back_one_by_one(api, project, train):
    first, second, third = (train() for _ in range(3))
    for model in (first, second):
        assert promote(api, model, note="why").status_code == 201
    assert "changed meanwhile" in refusal(promote(api, third, replaces=first.pk))
    assert "test images of version 1" in promote(api, third, replaces=second.pk).data["evidence"]
    assert stages(project) == ["archived", "archived", "production"]

    assert api.post(f"/api/models/{third.pk}/rollback/").data["model"] == second.pk
    assert "not in production" in refusal(api.post(f"/api/models/{third.pk}/rollback/"))  # a second click
    api.post(f"/api/models/{second.pk}/rollback/")
    assert stages(project) == ["production", "candidate", "candidate"]
    history = api.get(f"/api/projects/{project.pk}/stage-changes/").json()["results"]
    assert [change["kind"] for change in history] == ["roll_back"] * 2 + ["promote"] * 3
    assert (history[-1]["author"], history[-1]["note"]) == (api.user.username, "why")


def test_a_promotion_waits_for_a_comparison_on_the_newer_version(api, project, train):
    old = train()
    promote(api, old)
    add_plates(project, 20, 64, first=30)
    new = train()
    plan = api.get(f"/api/models/{new.pk}/promotion/").json()
    assert (plan["replaces"]["id"], plan["version"]) == (old.pk, 2)
    assert "First evaluate" in refusal(promote(api, new))
    api.post(f"/api/projects/{project.pk}/evaluations/", {"models": [old.pk, new.pk], "version": 2})
    assert "being evaluated" in refusal(api.delete(f"/api/models/{new.pk}/"))
    run_jobs()

    def trend():
        points = api.get(f"/api/projects/{project.pk}/overview/").json()["trend"]
        return [(point["model"], point["figures"]["version"]) for point in points]

    assert trend() == [(old.pk, 1), (old.pk, 2)]
    assert promote(api, new).status_code == 201
    assert trend() == [(old.pk, 1), (new.pk, 2)]


def test_what_is_in_use_stays_until_the_project_goes(api, project, train):
    earlier, production, spare = (train() for _ in range(3))
    promote(api, earlier)
    promote(api, production)
    assert "in production" in refusal(api.delete(f"/api/models/{production.pk}/"))
    assert "in production" in refusal(api.patch(f"/api/models/{production.pk}/", {"archived": True}))
    assert "rollback" in refusal(api.delete(f"/api/models/{earlier.pk}/"))
    assert "cannot be deleted" in refusal(api.delete(f"/api/versions/{spare.version_id}/"))

    cached = local_folder(spare)
    assert api.delete(f"/api/models/{spare.pk}/").status_code == 204
    assert not list(files_under(spare.folder))
    assert not cached.exists()
    assert project.runs.count() == 2
    assert train().label == "texture-classifier:4"  # a deleted model's label never means another model

    register_model(project, "child", parent=production, version=production.version)
    delete_project(project, confirmation=project.name)
    assert not [path for path in (settings.HOME / "files").rglob("*") if path.is_file()]


def upload(project, user, client, data):
    begun = uploads.begin_upload(project, user, "model.zip", len(data))
    uploads.save_part(begun, 0, data)
    assert client.post(f"/api/projects/{project.pk}/models/", {"upload": begun.pk}).status_code == 202
    return run_jobs()


def changed(data, **files):
    """The zip in a folder, with these files, named by their stems, replaced or left out."""
    out = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(data)) as old, zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as new:
        for name in old.namelist():
            content = files.get(name.replace(".", "_"), old.read(name))
            if content is not None:
                new.writestr(f"folder/{name}", content)
    return out.getvalue()


def test_a_model_moves_with_its_thresholds_and_what_it_has_seen(api, train):
    model = train()
    model.thresholds["pit"] = 0.75
    model.save()
    data = api.get(f"/api/models/{model.pk}/file/").getvalue()
    other = create_project("other", owner=api.user)
    assert upload(other, api.user, api, data).state == "done"
    arrived = other.models.get()
    assert (arrived.label, arrived.thresholds, arrived.origin) == (model.label, model.thresholds, model.origin)
    assert seen_by(arrived) == seen_by(model)
    assert arrived.class_ids == dict(other.classes.values_list("name", "pk"))
    assert "already in “other”" in upload(other, api.user, api, data).error
    assert len(list(files_under(f"projects/{other.pk}/models"))) == 4


def test_damaged_uploads_are_refused_and_leave_nothing(api, train):
    data = api.get(f"/api/models/{train().pk}/file/").getvalue()
    card = json.loads(zipfile.ZipFile(io.BytesIO(data)).read("model.json"))
    one_class = card | {"classes": card["classes"][:1], "thresholds": {card["classes"][0]["name"]: 0}}
    other = create_project("other", owner=api.user)
    for bad, words in [
        (data[:-100], "damaged"),
        (changed(data, model_json=None), "must hold one model"),
        (changed(data, model_onnx=None), "has no model.onnx"),
        (changed(data, model_onnx=b"text"), "cannot be loaded"),
        (changed(data, weights_safetensors=pickle.dumps({})), "not a safetensors file"),
        (changed(data, model_json=b" " * 5_000_000), "above the limit"),
        (changed(data, model_json=json.dumps(one_class)), "do not fit 1 classes"),
        (changed(data, model_json=json.dumps(card | {"origin": {"x": 10**30}})), "origin"),
        (changed(data, seen_json=b"[1]"), "seen.json is not valid"),
    ]:
        assert words in upload(other, api.user, api, bad).error
    assert not other.models.exists()
    assert not other.classes.exists()

    upload(other, api.user, api, changed(data, seen_json=None, model_json=json.dumps(card | {"origin": {}})))
    assert "without seen.json" in other.models.get(name="uploaded").notes


def test_a_model_is_found_by_what_people_type(project):
    old, new = (register_model(project, "net") for _ in range(2))
    assert [find_model(typed) for typed in ("net", "net:1", "plates/net:2")] == [new, old, new]
    elsewhere = register_model(create_project("line 2/top"), "net", stage="production")
    assert find_model("line 2/top/net") == find_model("production") == elsewhere
    assert find_model("net", project) == new
    with pytest.raises(UserError, match="Say which: "):
        find_model("net")
    with pytest.raises(UserError, match="neither a model folder nor"):
        find_model("net:3")
    assert register_model(project, "划" * 100) == find_model("划" * 100)


def test_the_overview_names_the_next_step(api, client_for, project):
    def overview():
        return api.get(f"/api/projects/{project.pk}/overview/").json()

    assert overview()["next_step"] == "import"
    add_plates(project, 30, 64)
    project.images.update(labelled=False)
    assert overview()["next_step"] == "label"
    project.images.update(labelled=True)
    assert overview()["next_step"] == "train"
    api.post(f"/api/projects/{project.pk}/runs/", TEXTURE)
    assert overview()["next_step"] == "wait"
    run_jobs()
    assert overview()["next_step"] == "promote"
    promote(api, project.models.get())

    create_project("not theirs")
    (standing,) = client_for("manager").get("/api/overview/").json()["results"]
    assert (standing["next_step"], standing["labelling"]["labelled"]) == (None, 30)
    values = [one["value"] for one in standing["production"]["figures"]["classes"].values()]
    assert standing["production"]["weakest"]["value"] == min(value for value in values if value is not None)
    assert client_for("labeller").get("/api/overview/").json()["results"] == []


def test_a_merged_class_has_no_figure_until_the_model_is_evaluated_again(api, project, train):
    def production():
        overview = api.get(f"/api/projects/{project.pk}/overview/").json()
        assert overview["trend"][-1]["figures"] == overview["production"]["figures"]
        return overview["production"]

    model = train()
    promote(api, model)
    before = production()["figures"]
    source, target = project.classes.filter(pk__in=before["classes"])[:2]
    merge_class(source, target.pk)
    after = production()
    assert (before["merged_since"], after["figures"]["merged_since"]) == (False, True)
    assert set(after["figures"]["classes"]) == set(before["classes"]) - {str(source.pk), str(target.pk)}
    assert (after["weakest"] or {}).get("name") != target.name

    api.post(f"/api/projects/{project.pk}/evaluations/", {"models": [model.pk]})
    run_jobs()
    again = production()["figures"]
    assert (again["merged_since"], str(target.pk) in again["classes"]) == (False, True)
