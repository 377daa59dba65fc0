import io
import json
import shutil
import zipfile

import pytest

from flawline.annotations.importing import uploads
from flawline.annotations.models import ImageFile, Revision, Upload
from flawline.platform.projects import create_project
from tests.support.in_process import add_plates, run_jobs
from tests.support.installation import write_plates
from tests.vision.support import PHOTO, put
from tests.vision.support import voc as voc_xml


@pytest.fixture
def admin(client_for):
    return client_for("administrator")


@pytest.fixture
def take(admin, project):
    def take(path, into=project, **options):
        reply = admin.post(f"/api/projects/{into.pk}/imports/", {"path": str(path), "options": options})
        assert reply.status_code == 202, reply.json()
        job = run_jobs()
        return job.result or job.error

    return take


@pytest.fixture
def voc(tmp_path):
    return write_plates(tmp_path / "voc", 6)


def test_importing_twice_adds_nothing_even_after_a_rename(take, project, voc):
    assert take(voc)["added"] == 6
    assert take(voc)["unchanged"] == 6
    project.classes.filter(name="pit").update(name="hole")
    assert take(voc)["added"] == 0
    assert (project.images.count(), Revision.objects.count()) == (6, 6)
    assert not project.classes.filter(name="pit").exists()


def test_labels_may_follow_their_images(take, project, voc, tmp_path):
    labels = shutil.move(voc / "Annotations", tmp_path / "later")
    assert take(voc)["found"]["unlabelled"] == 6
    assert take(labels)["labelled"] == 6
    assert project.images.filter(labelled=True).count() == 6


def test_labels_are_replaced_only_when_asked_and_stay_in_the_history(take, project, voc):
    take(voc)
    merged = {"rename": {"pit": "mark", "stain": "mark", "scratch": "mark"}}
    differing = take(voc, **merged)["kept"]
    assert differing
    assert Revision.objects.count() == 6
    assert take(voc, replace=True, **merged)["replaced"] == differing
    assert Revision.objects.count() == 6 + differing
    assert set(project.images.exclude(marks=None).values_list("marks__label_class__name", flat=True)) == {"mark"}


def test_a_replacing_import_keeps_what_people_saved_after_it_was_started(admin, take, project, voc):
    take(voc)
    admin.post(f"/api/projects/{project.pk}/imports/", {"path": str(voc), "options": {"replace": True}})
    path = f"/api/images/{project.images.exclude(marks=None).first().pk}/labels/"
    assert admin.put(path, {"shapes": []}, headers={"If-Match": '"1"'}).status_code == 200
    assert run_jobs().result["kept"] == 1
    assert admin.get(path).json()["shapes"] == []


def test_one_picture_under_two_names_and_two_pictures_under_one(take, project, voc, tmp_path):
    first, second = sorted((voc / "JPEGImages").iterdir())[:2]
    for folder, name, source in (("a", "1.jpg", first), ("a", "2.jpg", first), ("b", "1.jpg", second)):
        (tmp_path / folder).mkdir(exist_ok=True)
        shutil.copy(source, tmp_path / folder / name)
    take(tmp_path / "a")
    assert (project.images.count(), ImageFile.objects.count()) == (2, 1)
    assert "another picture has this name" in take(tmp_path / "b")["read"]["problems"][0]["cause"]
    assert take(tmp_path / "b")["unchanged"] == 1
    assert (project.images.count(), ImageFile.objects.count()) == (3, 2)


def test_a_name_given_at_import_holds_for_later_files(take, project, tmp_path):
    labelled = {"a.jpg": PHOTO, "a.xml": voc_xml(("Pitt", 1, 1, 9, 9), ("0", 1, 1, 9, 9), ("", 1, 1, 9, 9))}
    take(put(tmp_path / "first", labelled), rename={"Pitt": "pit", "0": "dent", "defect": "rust"})
    report = take(put(tmp_path / "second", {f"new-{name}": content for name, content in labelled.items()}))
    assert report["aliases"] == {"Pitt": "pit"}
    marks = project.images.filter(name="new-a.jpg").values_list("marks__label_class__name", flat=True)
    assert set(marks) == {"pit", "0", "defect"}


def test_shapes_join_the_tags_that_folders_gave(take, project, tmp_path):
    take(put(tmp_path / "images", {"pit/a.jpg": PHOTO, "dent/b.jpg": PHOTO}))
    labels = put(tmp_path / "later", {"a.xml": voc_xml(("pit", 1, 1, 9, 9)), "b.xml": voc_xml()})
    first, again = take(labels), take(labels)
    assert (first["labelled"], first["kept"], again["labelled"], again["unchanged"]) == (1, 1, 0, 1)
    marks = project.images.values_list("name", "marks__kind")
    assert sorted(marks) == [("dent/b.jpg", "tag"), ("pit/a.jpg", "box"), ("pit/a.jpg", "tag")]


def test_late_labels_for_a_name_that_two_pictures_came_under_are_not_guessed(take, project, tmp_path):
    take(put(tmp_path / "monday", {"1.jpg": PHOTO, "2.jpg": PHOTO}))
    take(put(tmp_path / "tuesday", {"1.jpg": PHOTO + b"\0"}))
    report = take(put(tmp_path / "later", {"1.xml": voc_xml(), "2.xml": voc_xml()}))
    assert "together with their image" in report["read"]["problems"][0]["cause"]
    assert [image.name for image in project.images.filter(labelled=True)] == ["2.jpg"]


def test_two_pictures_under_the_longest_name_go_out_and_come_back(take, admin, project, tmp_path):
    name = f"{'a' * 200}/{'b' * 200}/{'c' * 194}.jpg"
    take(put(tmp_path / "monday", {name: PHOTO}))
    take(put(tmp_path / "tuesday", {name: PHOTO + b"\0"}))
    (tmp_path / "out.zip").write_bytes(exported(admin, project))
    assert take(tmp_path / "out.zip", create_project("copy"))["added"] == 2


def test_nothing_to_import_names_the_file_and_the_cause(take, tmp_path):
    (tmp_path / "a.png").write_text("not a picture")
    assert "a.png: not a readable JPEG" in take(tmp_path)


def test_only_administrators_name_a_path_on_the_server(api, project, voc):
    for kind in ("imports", "import-previews"):
        assert api.post(f"/api/projects/{project.pk}/{kind}/", {"path": str(voc)}).status_code == 403


def test_an_upload_resumes_is_previewed_and_is_imported(api, project, tmp_path, monkeypatch):
    monkeypatch.setattr(uploads, "PART_SIZE", 5000)
    data = write_plates(tmp_path / "plates.zip", 6).read_bytes()
    upload = api.post(f"/api/projects/{project.pk}/uploads/", {"name": "../plates.zip", "size": len(data)}).json()
    source, base = {"upload": upload["id"]}, f"/api/uploads/{upload['id']}"

    def send(number, length=5000):
        part = data[number * 5000 :][:length]
        return api.put(f"{base}/parts/{number}/", part, content_type="application/octet-stream").status_code

    assert (send(1), send(1), send(0, 4000), send(999)) == (204, 204, 400, 400)
    assert "part 0 is missing" in api.post(f"/api/projects/{project.pk}/imports/", source).json()["detail"]
    assert {send(number) for number in api.get(f"{base}/").json()["missing"]} == {204}

    api.post(f"/api/projects/{project.pk}/import-previews/", source)
    preview = api.get(f"/api/import-previews/{run_jobs().pk}/").json()
    assert (preview["found"]["images"], preview["read"]["formats"], project.images.count()) == (6, {"voc": 6}, 0)
    assert {shape["class"] for sample in preview["samples"] for shape in sample["shapes"]} == {
        *preview["found"]["classes"]
    }

    api.post(f"/api/projects/{project.pk}/imports/", source)
    assert api.get(f"/api/imports/{run_jobs().pk}/").json()["added"] == 6
    assert not Upload.objects.exists()


def test_an_upload_serves_only_its_own_project(admin, project):
    upload = admin.post(f"/api/projects/{project.pk}/uploads/", {"name": "a.zip", "size": 1}).json()
    reply = admin.post(f"/api/projects/{create_project('other').pk}/imports/", {"upload": upload["id"]})
    assert "no longer kept" in reply.json()["detail"]


def exported(client, project, **request):
    assert client.post(f"/api/projects/{project.pk}/exports/", {"format": "flawline", **request}).status_code == 202
    return b"".join(client.get(f"/api/exports/{run_jobs().pk}/file/").streaming_content)


def labels_in(archive):
    return json.loads(zipfile.ZipFile(io.BytesIO(archive)).read("labels.json"))


def test_a_project_goes_out_and_comes_back_whole(take, admin, project, tmp_path):
    images = add_plates(project, 8, masks=True)
    project.classes.filter(name="stain").update(defect=False, colour="#123456")
    project.images.filter(pk=images[0].pk).update(split="test", group="part 1")
    admin.put(f"/api/images/{images[1].pk}/labels/", {"labelled": False}, HTTP_IF_MATCH='"1"')
    (tmp_path / "out.zip").write_bytes(first := exported(admin, project))
    take(tmp_path / "out.zip", copy := create_project("copy"))
    assert labels_in(exported(admin, copy)) == labels_in(first)
    assert list(labels_in(exported(admin, project, filters={"state": "unlabelled"}))["images"]) == [images[1].name]


def test_the_commands_report_and_fail_plainly(installation, voc, tmp_path):
    (voc / "JPEGImages/[bold]cut.jpg").write_bytes(b"")
    assert "[bold]cut.jpg: the file is empty" in installation.run("import", "plates", voc).stdout
    report = installation.run(
        "export", "plates", tmp_path / "out", "--format", "voc", "--filter", "name=0001", "--json"
    )
    assert json.loads(report.stdout)["images"] == 1
    (tmp_path / "empty").mkdir()
    assert "Nothing could be imported" in installation.run("import", "none", tmp_path / "empty", status=1).stderr
    assert "Projects: plates." in installation.run("export", "none", tmp_path / "none", status=1).stderr
