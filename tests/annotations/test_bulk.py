from django.core.files.storage import default_storage

from flawline.annotations import bulk as bulk_changes
from flawline.annotations.files import stored_name
from flawline.annotations.models import Image
from flawline.annotations.versions import freeze_version
from flawline.platform.projects import create_project
from tests.annotations.labelled import box, bulk, class_id, labelled_images, listed, marks_of, relabel
from tests.support.in_process import add_plates


def placed(project):
    return list(project.images.order_by("pk").values_list("split", "group"))


def test_marking_good_wipes_nothing_and_can_be_undone(api, project):
    images = labelled_images(project, None, None, [box("pit")], ["stain"], [box("oil")])
    done = bulk(api, project, "good", images)
    assert (done["changed"], done["skipped"]) == (2, 2)
    assert [marks_of(api, image) for image in images] == [[], [], ["pit"], ["#stain"], ["oil"]]

    relabel(images[1], [box("scratch")])
    undone = bulk(api, project, "undo", revisions=done["revisions"])
    assert (undone["changed"], undone["skipped"]) == (1, 1)
    assert [marks_of(api, image) for image in images[:2]] == [None, ["scratch"]]


def test_a_save_during_a_bulk_change_is_kept(api, project, monkeypatch):
    images = labelled_images(project, None, None)
    light_parts = bulk_changes._light_parts

    def after_a_save(changes):
        relabel(images[0], [box("pit")])
        return light_parts(changes)

    monkeypatch.setattr(bulk_changes, "_light_parts", after_a_save)
    done = bulk(api, project, "good", images)
    assert (done["changed"], done["skipped"]) == (1, 1)
    assert [marks_of(api, image) for image in images] == [["pit"], []]


def test_losing_the_last_tag_makes_no_good_part(api, project):
    images = labelled_images(project, None, [box("pit")], ["stain"])
    stain = class_id(project, "stain")
    assert bulk(api, project, "tag", images, class_id=stain)["changed"] == 2
    assert [marks_of(api, image) for image in images] == [["#stain"], ["pit", "#stain"], ["#stain"]]
    assert bulk(api, project, "tag", images, class_id=stain, present=False)["changed"] == 3
    assert [marks_of(api, image) for image in images] == [None, ["pit"], None]


def test_defects_change_only_in_the_revision_that_was_listed(api, project):
    hard = box("pit", attributes={"difficult": True})
    images = labelled_images(project, [box("scratch"), hard, "pit", "stain"], [box("pit")], [box("pit")])
    pits = listed(api, project, "defect", **{"class": "pit"})
    relabel(images[1], [box("pit", 1, 1, 5, 5)])
    done = bulk(api, project, "defects", ids=pits, class_id=class_id(project, "stain"))
    assert (done["changed"], done["skipped"]) == (3, 1)
    assert [marks_of(api, image) for image in images] == [["scratch", "stain", "#stain"], ["pit"], ["stain"]]
    assert api.get(f"/api/images/{images[0].pk}/labels/").json()["shapes"][1]["attributes"] == {"difficult": True}

    done = bulk(api, project, "defects", ids=listed(api, project, "defect", **{"class": "stain"}), class_id=None)
    assert [marks_of(api, image) for image in images] == [["scratch"], ["pit"], None]
    bulk(api, project, "undo", revisions=done["revisions"])
    assert marks_of(api, images[2]) == ["stain"]


def test_no_action_reaches_another_project(api, project):
    labelled_images(project, None)
    other = create_project("other")
    theirs = add_plates(other, 4, first=50)
    relabel(theirs[0], None)
    bulk_ids, marks = [image.pk for image in theirs], [mark.pk for image in theirs for mark in image.marks.all()]
    Image.objects.filter(pk=theirs[1].pk).update(binned="2020-01-01T00:00Z")
    before = list(other.images.order_by("pk").values())
    body = {"class_id": class_id(project, "pit"), "split": "val", "group": "g", "sets": [bulk_ids]}
    for action in ("good", "tag", "undo", "split", "group", "join", "bin", "restore", "delete"):
        assert bulk(api, project, action, theirs, **body, revisions=[(key, 1) for key in bulk_ids])["changed"] == 0
    assert bulk(api, project, "defects", ids=marks, class_id=None)["changed"] == 0
    assert list(other.images.order_by("pk").values()) == before


def test_a_split_moves_whole_groups_and_spares_what_a_version_used(api, project):
    images = labelled_images(project, [], [], [], None)
    bulk(api, project, "group", images[:2], group=" part 1 ")
    Image.objects.filter(pk=images[2].pk).update(file=images[1].file_id)
    assert bulk(api, project, "split", images[:1], split="test")["changed"] == 3
    freeze_version(project)
    assert bulk(api, project, "split", images, split="val") == {"changed": 1, "skipped": 3, "revisions": []}
    assert placed(project) == [("test", "part 1"), ("test", "part 1"), ("test", ""), ("val", "")]
    assert bulk(api, project, "split", images[:1], split="train", move_settled=True)["changed"] == 3

    bulk(api, project, "group", images[3:], group="part 1")
    assert {split for split, _ in placed(project)} == {"train"}


def test_the_bin_gives_back_all_and_never_deletes_what_a_version_holds(api, project):
    held, loose, live = images = labelled_images(project, [box("pit")], None, None)
    freeze_version(project)
    relabel(loose, [box("scratch")])
    bulk(api, project, "bin", [held, loose])
    assert (listed(api, project), listed(api, project, "defect")) == ([live.pk], [])
    bulk(api, project, "restore", [loose])
    assert listed(api, project, **{"class": "scratch"}) == [loose.pk]

    bulk(api, project, "bin", [loose])
    assert bulk(api, project, "delete", images)["changed"] == 1
    assert (listed(api, project), listed(api, project, bin=True)) == ([live.pk], [held.pk])
    assert [default_storage.exists(stored_name(image.file_id)) for image in images] == [True, False, True]
