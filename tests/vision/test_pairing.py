"""Labels reach their own image, and never a namesake."""

import pytest

from flawline.vision.images import probe
from tests.vision.support import PHOTO, Read, mask, photo, put, via, voc

PIT, DENT = voc(("pit", 1, 1, 9, 9)), voc(("dent", 1, 1, 9, 9))


def coco(*paths):
    return {
        "images": [{"id": n, "file_name": path} for n, path in enumerate(paths)],
        "annotations": [{"image_id": n, "category_id": 1, "bbox": [1, 1, 8, 8]} for n in range(len(paths))],
        "categories": [{"id": 1, "name": "pit"}],
    }


@pytest.mark.parametrize(
    ("labels", "expected"),
    [
        ({"saved/a.xml": PIT}, {"monday shots/a.jpg": ["pit"]}),
        ({"A.XML": PIT}, {"a.jpg": ["pit"]}),
        ({"a.jpg.xml": PIT}, {"a.jpg": ["pit"]}),
        ({"cafe\u0301.xml": PIT}, {"café.jpg": ["pit"]}),
        ({"x/xml/a.xml": PIT, "y/xml/a.xml": DENT}, {"x/img/a.jpg": ["pit"], "y/img/a.jpg": ["dent"]}),
        ({"train_labels/a.xml": PIT}, {"train_images/a.jpg": ["pit"], "val_images/a.jpg": None}),
        ({"x/a.xml": PIT}, {"x/b.jpg": None, "y/a.jpg": None}),
        ({"labels/train/a.xml": PIT}, {"images/val/a.jpg": None}),
        ({"saved/a.xml": PIT}, {"x/a.jpg": None, "y/a.jpg": None}),
        ({"saved/a.xml": voc(head=r"<path>D:\y\a.jpg</path>")}, {"x/a.jpg": None, "y/a.jpg": []}),
        ({"a.xml": voc(head="<filename>a.bmp</filename>")}, {"a.jpg": None, "a.bmp": []}),
        ({"c.json": coco("C:\\old\\x\\a.jpg")}, {"new/x/a.jpg": ["pit"], "new/y/a.jpg": None}),
        ({"c.json": coco("x/a.jpg")}, {"x/b.jpg": None, "y/a.jpg": None}),
        ({"c.json": coco("x/a.jpg", "y/a.jpg")}, {"y/a.jpg": ["pit"]}),
        ({"c.json": coco("a.bmp")}, {"a.jpg": ["pit"]}),
        ({"annotations/instances_val2017.json": coco("a.jpg")}, {"train2017/a.jpg": None, "val2017/a.jpg": ["pit"]}),
        ({"v.json": via([{"class": "pit"}], "http://host/x/a.jpg")}, {"a.jpg": ["pit"]}),
    ],
)
def test_pairing(tmp_path, labels, expected):
    assert Read(put(tmp_path, labels | dict.fromkeys(expected, PHOTO))).labels == expected


def test_an_entry_for_a_missing_folder_does_not_take_the_namesake_that_another_names(tmp_path):
    document = coco("x/a.jpg", "y/a.jpg")
    del document["annotations"][1]
    found = Read(put(tmp_path, {"c.json": document, "y/a.jpg": PHOTO}))
    assert found.labels == {"y/a.jpg": []}
    assert "x/a.jpg was not found" in found.problems


def test_via_tells_namesakes_apart_by_their_bytes(tmp_path):
    other = photo(quality=30)
    entries = via([{"class": "pit"}], size=len(PHOTO)) | via([{"class": "dent"}], size=len(other))
    found = Read(put(tmp_path, {"v.json": entries, "x/a.jpg": other, "y/a.jpg": PHOTO}))
    assert found.labels == {"x/a.jpg": ["dent"], "y/a.jpg": ["pit"]}


def test_many_folders_may_hold_the_same_names(tmp_path):
    paths = [f"part{n}/top.jpg" for n in range(50)]
    found = Read(put(tmp_path, {f"line/{path}": PHOTO for path in paths} | {"annotations/c.json": coco(*paths[1:])}))
    assert list(found.labels.values()) == [None] + [["pit"]] * 49


@pytest.mark.parametrize(
    "labels",
    [
        {"a.xml": PIT},
        {"Annotations/a.xml": PIT},
        {"done/v.json": via([{"class": "pit"}])},
        {"a.png": mask((1, (1, 1, 9, 9)), mode="P"), "class_names.txt": "_background_\npit"},
        {"a.txt": "0 .5 .5 .1 .1", "classes.txt": "pit"},
    ],
)
def test_labels_may_arrive_after_their_images(tmp_path, labels):
    found = Read(put(tmp_path, labels), known=dict.fromkeys(["week 1/a.jpg", "week 1/b.jpg"], probe(PHOTO)))
    assert found.labels == {"week 1/a.jpg": ["pit"]}
    assert found["week 1/a.jpg"].data is None


def test_an_orphan_among_new_images_does_not_label_an_old_namesake(tmp_path):
    found = Read(put(tmp_path, {"a.xml": PIT, "b.jpg": PHOTO}), known={"week 1/a.jpg": probe(PHOTO)})
    assert found.labels == {"b.jpg": None}


@pytest.mark.parametrize("chosen", ["c.json", "annotations/c.json", "Annotations/a.xml"])
def test_one_label_file_brings_only_its_own_images(tmp_path, chosen):
    files = {"images/a.jpg": PHOTO, "images/b.jpg": PHOTO, "Annotations/b.xml": DENT, "other.json": "{"}
    found = Read(put(tmp_path, files | {chosen: PIT if chosen.endswith("xml") else coco("a.jpg")}) / chosen)
    assert (found.labels, found.problems) == ({"images/a.jpg": ["pit"]}, "")


def test_one_image_brings_its_label_file(tmp_path):
    put(tmp_path, {"a.jpg": PHOTO, "a.xml": PIT, "b.jpg": PHOTO, "b.xml": DENT})
    assert Read(tmp_path / "a.jpg").labels == {"a.jpg": ["pit"]}


def test_of_two_label_files_the_one_with_a_defect_is_used(tmp_path):
    found = Read(put(tmp_path, {"a.jpg": PHOTO, "a.xml": voc(), "a.txt": "0 .5 .5 .1 .1", "classes.txt": "pit"}))
    assert found.labels == {"a.jpg": ["pit"]}
    assert "a.xml: a.jpg has other labels in a.txt" in found.problems


def test_images_come_in_natural_order(tmp_path):
    ordered = ["a2.jpg", "A3.jpg", "a010.jpg", "a11.jpg", "b/1.jpg"]
    assert list(Read(put(tmp_path, dict.fromkeys(ordered, PHOTO)))) == ordered
