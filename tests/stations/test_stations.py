import base64
import tomllib

import pytest

from flawline.annotations.classes import merge_class, update_class
from flawline.errors import UserError
from flawline.inference.demo import PROJECT, TOLERATED, create_roller_project
from flawline.inference.lookup import definition_of, find_station
from flawline.inference.station_templates import TEMPLATES
from flawline.platform.projects import create_project
from flawline.platform.storage import save_bytes
from flawline.recipes import PRESETS
from flawline.training.model_files import SEEN_FILE, local_folder
from tests.runs.conftest import refusal
from tests.stations.conftest import ok
from tests.support.in_process import run_jobs

LINE = {"folder": {"path": "incoming"}, "webhook": {"url": "http://127.0.0.1:9/hook-key"}}


def one_view(model="production", rules=(), name="gate"):
    return {"name": name, "views": [{"name": "side", "steps": [{"kind": "model", "model": model}], "rules": rules}]}


@pytest.fixture
def create(api, project):
    """`create(name, **body)` gives a new station's URL."""

    def post(name="gate", **body):
        station = ok(api.post(f"/api/projects/{project.pk}/stations/", {"name": name, **body}), 201)
        return f"/api/stations/{station['id']}/"

    return post


def set_line(admin, url, settings):
    return admin.put(f"{url}line/", {"settings": settings, "stamp": ok(admin.get(f"{url}line/"))["stamp"]})


def test_each_template_can_be_set_up_before_there_is_a_model(api, create, project):
    for name in TEMPLATES:
        create(name, template=name)
    assert definition_of(find_station(PRESETS["bearing-roller"].station).latest()).view_names == (
        "top",
        "bottom",
        "side",
    )
    for name, cause in {"spots": "already has", "a/b": "without /", "x" * 101: "1 to 100"}.items():
        assert cause in refusal(api.post(f"/api/projects/{project.pk}/stations/", {"name": name}))

    create_project("other").stations.create(name="spots")
    assert find_station("plates/spots").project == project
    for typed, cause in {"spots": "plates/spots, other/spots", "none": "Saved stations: plates/model"}.items():
        with pytest.raises(UserError, match=cause):
            find_station(typed)


def test_each_save_is_a_revision_and_none_overwrites_another(api, client_for, create):
    url, second = create(definition=one_view()), client_for("engineer")
    changed = one_view(rules=[{"kind": "count", "limit": 2}])
    assert ok(second.put(url, {"definition": changed, "base": 1, "note": "two may pass"}))["number"] == 2
    late = api.put(url, {"definition": one_view(name="renamed"), "base": 1})
    assert ok(late, 409)["detail"] == f"{second.user.username} has saved revision 2 meanwhile."
    assert ok(api.put(url, {"definition": changed, "base": 2}))["number"] == 2
    assert "view 1, rule 1, count, limit" in refusal(
        api.put(url, {"definition": one_view(rules=[{"kind": "count"}]), "base": 2})
    )
    history = [(row["number"], row["author"], row["note"]) for row in ok(api.get(f"{url}revisions/"))["results"]]
    assert history == [(2, second.user.username, "two may pass"), (1, api.user.username, "")]
    assert ok(api.get(f"{url}revisions/1/"))["definition"]["views"][0]["rules"] == []
    assert ok(api.get(url))["name"] == "gate"
    assert api.get(f"{url}revisions/{10**30}/").status_code == 404


def test_a_named_model_stays_the_same_and_cannot_be_deleted(api, create, register):
    first, url = register(), create(definition=one_view("net"))
    register()
    assert definition_of(find_station("gate").latest()).model_names == ["net:1"]
    assert "The station “gate” uses it" in refusal(api.delete(f"/api/models/{first.pk}/"))
    ok(api.put(url, {"definition": one_view("net"), "base": 1}))
    assert api.delete(f"/api/models/{first.pk}/").status_code == 204
    assert "net:1" in refusal(api.put(url, {"definition": one_view("net:1"), "base": 2}))


def test_rules_follow_a_renamed_class_but_not_a_merged_one(api, create, project, register):
    register(production=True)
    url = create(definition=one_view(rules=[{"kind": "ignore", "classes": ["mark"]}]))
    typo = one_view(rules=[{"kind": "any", "classes": ["scrach"]}])
    assert "scrach" in refusal(api.put(url, {"definition": typo, "base": 1}))
    mark = update_class(project.classes.get(name="mark"), name="dent")
    assert ok(api.get(url))["revision"]["definition"]["views"][0]["rules"][0]["classes"] == ["dent"]
    merge_class(mark, project.classes.get(name="scratch").pk)
    assert definition_of(find_station("gate").latest()).views[0].rules[0].classes == ["mark"]


def test_no_model_is_taken_from_a_path_or_from_another_project(api, client_for, project, register, scratched):
    foreign, base = register(create_project("other"), production=True), f"/api/projects/{project.pk}"
    register(production=True)
    for typed in (str(local_folder(foreign)), "other/net:1", "other/production", "a\0b"):
        definition = one_view(typed)
        assert "no registered model" in refusal(api.post(f"{base}/stations/", {"name": "a", "definition": definition}))
        trial = {"view": definition["views"][0], "file": base64.b64encode(scratched).decode()}
        preview = ok(api.post(f"{base}/station-preview/", trial))
        assert (preview["result"], "no registered model" in preview["problem"]) == (None, True)
    text = f"[[views]]\nname = 'side'\nsteps = [{{ kind = 'model', model = '{local_folder(foreign)}' }}]"
    loaded = ok(api.post(f"{base}/station-files/", {"text": text}))
    assert loaded["definition"]["views"][0]["steps"][0]["model"] == "production"
    assert "no model of this project" in loaded["notes"][0]


def test_only_administrators_see_or_set_folders_and_addresses(api, client_for, create, project, register):
    register()
    url, admin, files = (
        create(definition=one_view("net")),
        client_for("administrator"),
        f"/api/projects/{project.pk}/station-files/",
    )
    create("small")
    line = LINE | {"modbus": {}, "products": [{"number": 2, "station": "small"}]}
    saved = ok(set_line(admin, url, line))
    assert saved["settings"]["modbus"]["host"] == "127.0.0.1"
    assert admin.put(f"{url}line/", {"settings": {}, "stamp": "older"}).status_code == 409
    assert api.get(f"{url}line/").status_code == api.put(f"{url}line/", saved).status_code == 403
    for path in (url, f"{url}revisions/1/", f"{url}revisions/1/file/", f"/api/projects/{project.pk}/stations/"):
        assert not any(word in api.get(path).content for word in (b"incoming", b"hook-key"))

    text = admin.get(f"{url}revisions/1/file/").content.decode()
    assert tomllib.loads(text)["views"][0]["steps"][0]["model"] == "plates/net:1"
    as_admin, as_owner = (ok(client.post(files, {"text": text})) for client in (admin, api))
    assert (as_admin["line"], as_owner["line"]) == (saved["settings"], None)
    assert as_owner["definition"] == ok(api.get(url))["revision"]["definition"]
    assert "left out" in as_owner["notes"][0]
    smuggled = {"definition": one_view("net") | {"line": LINE}, "base": 1}
    assert "line: there is no such setting" in refusal(api.put(url, smuggled))
    assert "a.toml is not valid TOML" in refusal(api.post(files, {"name": "a.toml", "text": "[views"}))


def test_a_product_follows_its_stations_name_and_keeps_it_from_deletion(api, client_for, create):
    host, small, admin = create(), create("small"), client_for("administrator")
    assert "no other station" in refusal(set_line(admin, host, {"products": [{"number": 2, "station": "gate"}]}))
    ok(set_line(admin, host, {"products": [{"number": 2, "station": "small"}]}))
    ok(api.put(small, {"definition": one_view(name="tiny"), "base": 1}))
    assert find_station("gate").line["products"] == [{"number": 2, "station": "tiny"}]
    assert "a product of “gate”" in refusal(api.delete(f"{small}?name=tiny"))
    assert "exact name" in refusal(api.delete(f"{host}?name=tiny"))
    assert api.delete(f"{host}?name=gate").status_code == api.delete(f"{small}?name=tiny").status_code == 204


@pytest.mark.usefixtures("parts")
def test_the_preview_judges_unsaved_settings(api, project, register, scratched):
    register(production=True)
    url, image = f"/api/projects/{project.pk}/station-preview/", project.images.get(name="lot1/R002_side.png").pk

    def preview(*steps, **source):
        return ok(api.post(url, {"view": {"name": "side", "steps": steps}, **(source or {"image": image})}))

    model, corner = {"kind": "model"}, {"kind": "roi", "width": 20, "height": 200}
    assert preview(model)["result"]["counts"] == {"scratch": 1}
    assert preview(model, file=base64.b64encode(scratched).decode())["result"]["verdict"] == "fail"
    assert preview(corner, model)["result"]["verdict"] == "pass"
    unfinished = preview(corner)
    assert (unfinished["result"], unfinished["size"]) == (None, [200, 200])
    assert "needs a roundness, model or spots step" in unfinished["problem"]
    assert "cannot be read" in refusal(api.post(url, {"view": {}, "file": "AAAA"}))
    other = create_project("other", owner=api.user)
    assert "Give an image of" in refusal(
        api.post(f"/api/projects/{other.pk}/station-preview/", {"view": {}, "image": image})
    )


@pytest.mark.usefixtures("parts")
def test_a_score_lists_the_wrong_parts_and_leaves_out_what_is_unfair(api, create, project, register):
    url = create(template="bearing-roller")
    assert "No model is in production" in refusal(api.post(f"{url}scores/", {}))
    model = register(production=True)

    def score(**options):
        ok(api.post(f"{url}scores/", options), 202)
        job = run_jobs()
        return job.error or ok(api.get(f"/api/station-scores/{job.pk}/"))

    result = score()
    assert (result["score"]["defective"], result["score"]["recall"], result["false_rejects"]) == (4, 0.75, [])
    assert [(part["id"], part["labelled"], len(part["images"])) for part in result["escapes"]] == [
        ("R003", ["mark"], 3)
    ]
    assert score(good_tag=TOLERATED.name)["score"]["accuracy"] == 1

    definition = ok(api.get(url))["revision"]["definition"]
    definition["views"][0]["rules"] = definition["views"][1]["rules"] = []
    ok(api.put(url, {"definition": definition, "base": 1}))
    images = {image.name[5:-4]: image for image in project.images.all()}
    save_bytes(f"{model.folder}/{SEEN_FILE}", b'{"val": ["%b"]}' % images["R002_top"].file_id.encode())
    project.images.filter(pk=images["R001_top"].pk).update(name="stray.png")
    project.images.filter(pk=images["R006_top"].pk).update(revision=0, labelled=False)
    result = score(good_tag=TOLERATED.name)
    assert result["left_out"] == {"misnamed": 1, "incomplete": 1, "unlabelled": 1, "other_split": 0, "seen": 1}
    assert [(part["id"], bool(part["reasons"])) for part in result["false_rejects"]] == [("R003", True)]
    assert score(seen=True)["score"]["parts"] == 4
    assert "Parts in another split: 4" in score(split="test")
    listed = [
        (row["revision"], row["score"] and row["score"]["parts"]) for row in ok(api.get(f"{url}scores/"))["results"]
    ]
    assert listed == [(2, None), (2, 4), (2, 3), (1, 6), (1, 6)]


@pytest.mark.usefixtures("database")
def test_the_demo_has_a_station_with_every_verdict():
    create_roller_project()
    create_roller_project()
    verdicts = list(find_station(f"{PROJECT}/Bearing rollers").parts.values_list("verdict", flat=True))
    assert (len(verdicts), set(verdicts)) == (36, {"pass", "fail", "error"})
