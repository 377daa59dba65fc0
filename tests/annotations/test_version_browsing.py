import json

from django.core.files.storage import default_storage
from typer.testing import CliRunner

from flawline.annotations.files import stored_name
from flawline.annotations.models import Image, Version
from flawline.cli.versions import app
from flawline.platform.jobs.lifecycle import start_job
from tests.annotations.labelled import box, labelled_images, relabel
from tests.support.in_process import run_jobs


def test_a_version_shows_what_was_frozen(api, project):
    images = labelled_images(project, [box("pit")], ["pit", box("stain")], [], None)
    project.images.update(split="train", split_settled=True)
    Image.objects.filter(pk=images[1].pk).update(split="val", review="approved")
    url = f"/api/projects/{project.pk}/versions/"
    made = api.post(url, {"note": "first"})
    assert (made.status_code, api.post(url, {}).status_code) == (201, 200)
    assert api.post(url, {"approved_only": True}).json()["images"] == {"train": 0, "val": 1, "test": 0}
    relabel(images[0], [box("scratch")])

    newer, first = api.get(url).json()["results"]
    assert (newer["number"], first["note"], first["good"]["train"]) == (2, "first", 1)
    own = f"/api/versions/{first['id']}"
    assert len(api.get(f"{own}/item-ids/?class=pit").json()["ids"]) == 2
    assert api.get(f"{own}/item-ids/?class=scratch").json()["ids"] == []
    ids = api.get(f"{own}/item-ids/?class=pit&split=train").json()["ids"]
    (card,) = api.get(f"{own}/item-cards/", {"ids": ids}).json()["results"]
    item = api.get(f"/api/version-items/{card['id']}/").json()
    assert (card["image"], card["shapes"][0]["class"], item["shapes"][0]["class"]) == (images[0].pk, "pit", "pit")
    assert [api.get(shown["picture"])["Content-Type"] for shown in (card, item)] == ["image/jpeg"] * 2


def test_deleting_a_version_releases_its_copies_unless_something_needs_it(api, project):
    images = labelled_images(project, [box("pit")], [box("stain")])
    project.images.update(split="train", split_settled=True)
    parent = f"/api/versions/{api.post(f'/api/projects/{project.pk}/versions/', {}).json()['id']}/"
    start_job("augment", project, {"version": 1, "plan": {"factor": 2, "steps": [{"kind": "rotate"}]}})
    assert "unfinished augment job" in api.delete(parent).json()["detail"]
    child = Version.objects.get(pk=run_jobs().result["id"])
    assert "versions were made from it" in api.delete(parent).json()["detail"]

    copies = list(child.items.filter(revision=None))
    assert api.get(f"/api/version-items/{copies[0].pk}/").json()["augmented"]
    assert len(api.get(f"/api/versions/{child.pk}/item-ids/?class=pit").json()["ids"]) == 2
    assert [api.delete(url).status_code for url in (f"/api/versions/{child.pk}/", parent)] == [204, 204]
    assert [default_storage.exists(stored_name(row.file_id)) for row in copies + images] == [False, False, True, True]


def test_the_command_freezes_and_lists(project):
    labelled_images(project, [box("pit")], [])

    def run(*arguments):
        return CliRunner().invoke(app, arguments, catch_exceptions=False).stdout

    assert run("freeze", "plates", "--note", "[bold]a").startswith("Froze version 1: 2 train")
    assert run("freeze", "plates").startswith("Nothing has changed since version 1")
    assert "[bold]a" in run("list", "plates")
    assert [row["number"] for row in json.loads(run("list", "plates", "--json"))["versions"]] == [1]
