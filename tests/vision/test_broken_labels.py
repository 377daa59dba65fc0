"""A broken label is reported, stops nothing else, and never makes a good part."""

import copy
import json
import random
import shutil
from pathlib import Path

import pytest

from tests.vision.support import PHOTO, Read, mask, put, via, voc

CASES = Path(__file__).parent / "cases"
CSV = "filename,file_size,file_attributes,region_count,region_id,region_shape_attributes,region_attributes\n"


def coco(*annotations, images=({"id": 1, "file_name": "a.jpg"},)):
    listed = [{"image_id": 1, "category_id": 1, "bbox": [1, 1, 8, 8]} | annotation for annotation in annotations]
    return {"images": images, "annotations": listed, "categories": [{"id": 1, "name": "pit"}]}


def labelme(*shapes):
    return {"imagePath": "a.jpg", "shapes": [{"label": "pit"} | shape for shape in shapes]}


BROKEN = [
    ("a.xml", ""),
    ("a.xml", "<annotation/>"),
    ("a.xml", "<doc><outputs/></doc>"),
    ("a.xml", '<!DOCTYPE a [<!ENTITY b "c">]>' + voc()),
    ("a.xml", voc(("pit", 5, 5, 5, 9))),
    ("a.xml", voc(("pit", "nan", 5, 9, 9))),
    ("a.xml", voc(("pit", 200, 5, 300, 9))),
    ("a.xml", voc(("pit", 0.1, 0.1, 0.5, 0.5))),
    ("a.xml", voc(("p" * 201, 1, 1, 9, 9))),
    ("a.xml", voc(head="<object><name>pit</name><robndbox/></object>")),
    ("a.xml", voc(head="<shapes><object><name>pit</name></object></shapes>")),
    ("a.txt", "0 50 40 10 10"),
    ("a.txt", "0 0.5 0.5"),
    ("a.txt", "-1 0.5 0.5 0.1 0.1"),
    ("a.txt", "scratch near the edge"),
    ("a.txt", b"\0" * 38),
    ("a.json", ""),
    ("a.json", '{"imagePath": "a.jpg", "shapes": ['),
    ("a.json", "[" * 100_000),
    ("a.json", {"imagePath": "a.jpg"}),
    ("a.json", {"imagePath": "a.jpg", "shapes": None}),
    ("a.json", labelme({"points": [[1, 1], [9, 9]]})),
    ("a.json", labelme({"points": [], "shape_type": "points"})),
    ("a.json", labelme({"points": [[1, 1], [9, 9]], "shape_type": "mask", "mask": "AAAA"})),
    ("a.json", [{"image": "a.jpg", "annotations": [{"label": "pit"}]}]),
    ("a.json", [{"image": "a.jpg", "annotations": {}}]),
    ("c.json", coco({"category_id": 7})),
    ("c.json", coco({"bbox": [1, 1, float("nan"), 8]})),
    ("c.json", coco({"image_id": None})),
    ("c.json", coco({"image_id": "a"})),
    (
        "c.json",
        coco(
            {"image_id": 7}, {"image_id": 2}, images=[{"id": 1, "file_name": "a.jpg"}, {"id": 2, "file_name": "b.jpg"}]
        ),
    ),
    ("c.json", coco({"segmentation": {"size": [80, 120], "counts": [5, 5]}})),
    ("c.json", coco({"segmentation": {"size": [2, 5], "counts": [5, 5]}})),
    ("c.json", coco({}, images=[{"id": 1, "file_name": "a.jpg"}, {"id": 1, "file_name": "b.jpg"}])),
    ("c.json", {"images": [{"id": 1, "file_name": "a.jpg"}], "categories": []}),
    ("v.json", {"a": {"filename": "a.jpg", "regions": [{"shape_attributes": {"name": "rect"}}]}}),
    ("v.csv", CSV + 'a.jpg,1,"{}",1,0,"{""name"":""re'),
    ("v.csv", CSV + 'a.jpg,1,"{}",2,0,"{}","{}"'),
    ("labels.json", {"version": 2, "images": {"a.jpg": {"labelled": True, "shapes": []}}}),
    ("labels.json", {"images": {"a.jpg": {"labelled": True, "shapes": [{"class": "pit"}]}}}),
    ("a_mask.png", mask((255, (1, 1, 9, 9)))[:60]),
    ("a_mask.png", mask(size=(60, 40))),
    ("a_mask.png", mask((7, (1, 1, 9, 9)), mode="P")),
    ("a_mask.png", mask((255, (1, 1, 9, 9)), mode="P")),
]


@pytest.mark.parametrize(("file", "content"), BROKEN, ids=[f"{n}-{file}" for n, (file, _) in enumerate(BROKEN)])
def test_a_broken_label(tmp_path, file, content):
    others = {"a.jpg": PHOTO, "z.jpg": PHOTO, "z.xml": voc(("pit", 1, 1, 9, 9)), "classes.txt": "pit"}
    found = Read(put(tmp_path, others | {file: content}), empty_is_good=True)
    assert found.labels == {"a.jpg": None, "z.jpg": ["pit"]}
    assert f"{file}: " in found.problems


@pytest.mark.parametrize("other", [{"good/a.txt": "", "classes.txt": "pit"}, {"v.json": via([], "good/a.jpg")}, {}])
@pytest.mark.parametrize("broken", ["good/a.xml", "good/a.json"])
def test_nothing_else_makes_that_image_a_good_part(tmp_path, broken, other):
    found = Read(put(tmp_path, {"good/a.jpg": PHOTO, broken: "{<"} | other), empty_is_good=True)
    assert found.labels == {"good/a.jpg": None}


def test_the_sound_shapes_of_a_file_are_kept_and_marked_as_partial(tmp_path):
    found = Read(put(tmp_path, {"a.jpg": PHOTO, "a.xml": voc(("stain", 1, 1, 9, 9), ("crack", "", 1, 9, 9))}))
    assert (found.labels, found["a.jpg"].partial) == ({"a.jpg": ["stain"]}, True)
    assert "a.xml: object 2 was left out" in found.problems


def test_an_empty_note_is_no_yolo_file(tmp_path):
    assert Read(put(tmp_path, {"a.jpg": PHOTO, "a.txt": ""})).labels == {"a.jpg": None}


def test_a_broken_label_file_does_not_turn_folders_into_classes(tmp_path):
    found = Read(put(tmp_path, {"north/a.jpg": PHOTO, "south/b.jpg": PHOTO, "via.json": '{"a.jpg'}))
    assert set(found.labels.values()) == {None}


def test_the_list_of_problems_is_bounded(tmp_path):
    found = Read(put(tmp_path, {"v.json": {str(n): via([], f"{n}.jpg")[f"{n}.jpg-1"] for n in range(1100)}}))
    assert (len(found.report.problems), found.report.problem_count) == (1000, 1100)


def places(node):
    for key in list(node) if isinstance(node, dict) else range(len(node)) if isinstance(node, list) else ():
        yield node, key
        yield from places(node[key])


@pytest.mark.parametrize(
    "file", sorted(CASES.glob("*-clean/input/**/*.json")), ids=lambda file: str(file.relative_to(CASES))
)
def test_no_damage_to_json_crashes_a_reader(tmp_path, file):
    folder = next(parent for parent in file.parents if parent.name == "input")
    shutil.copytree(folder, tmp_path, dirs_exist_ok=True)
    document, before, chance = json.loads(file.read_bytes()), Read(tmp_path), random.Random(5)
    for _ in range(25):
        damaged = copy.deepcopy(document)
        node, key = chance.choice(list(places(damaged)))
        node[key] = chance.choice([None, "x", -1, 1e300, 10**30, True, [[None]], {"a": {}}])
        after = Read(put(tmp_path, {file.relative_to(folder): damaged}))
        assert after.keys() == before.keys()
        assert after.problems or all(after.labels[name] != [] for name in before if before.labels[name])
