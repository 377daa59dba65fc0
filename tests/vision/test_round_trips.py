"""Out through each writer and back in."""

import csv
import tempfile
import zipfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from flawline.errors import UserError
from flawline.vision import raster
from flawline.vision.formats.options import EXPORT_FORMATS
from flawline.vision.formats.writing import write_dataset
from flawline.vision.samples import ClassSpec, Labels, Sample, Tag
from flawline.vision.shapes import KINDS, Origin, Shape
from tests.vision.support import SIZE, Read, sample

NAMES = ["pit", "edge chip", '划痕 <&>, "x"', "No", "=1+1", "# 7"]
CLASSES = [*map(ClassSpec, NAMES), ClassSpec("oil", defect=False, colour="#102030", description="Wipes off")]
VIA = set(KINDS) - {"mask"}
HELD = {
    "flawline": set(KINDS),
    "voc": set(),  # only boxes in whole pixels
    "yolo": {"box"},
    "yolo-seg": {"polygon"},
    "createml": {"box"},
    "via": VIA,
    "via-project": VIA,
    "via-csv": VIA,
    "via1": VIA - {"ellipse"},
    "via1-csv": VIA - {"ellipse"},
    "coco": {"box", "polygon", "mask"},
    "coco-polygons": {"box", "polygon"},
    "labelme": set(KINDS) - {"ellipse"},
}
PIT = Shape.box("pit", (0, 10, 30, 80))
every_format = pytest.mark.parametrize("format", EXPORT_FORMATS)


def hundredths(low, high):
    return st.integers(low * 100, high * 100).map(lambda value: value / 100)


@st.composite
def shapes(draw):
    label, kind = draw(st.sampled_from(NAMES)), draw(st.sampled_from(KINDS))
    x, y, dx, dy = (draw(hundredths(*span)) for span in ((20, 100), (20, 60), (2, 19), (2, 19)))
    if kind == "box":
        return Shape.box(label, (x, y, x + dx, y + dy))
    if kind == "circle":
        return Shape.circle(label, (x, y), dx)
    if kind == "ellipse":
        return Shape.ellipse(label, (x, y), (dx, dy), draw(hundredths(-3, 3)))
    if kind == "mask":
        return raster.mask_from_bitmap(label, np.tri(int(dy), int(dx)), (int(x), int(y)))
    return Shape.through(label, kind, [(x, y), (x + dx, y - dy), (x - dx, y + 1)][: 1 if kind == "point" else 3])


def round_trip(format, samples, name="out"):
    with tempfile.TemporaryDirectory() as folder:
        report = write_dataset(format, samples, CLASSES, Path(folder, name))
        found = Read(Path(folder, name))
    assert found.problems == ""
    return report, found


def numbers(shape):
    return [*shape.bbox, *np.ravel(shape.points), *shape.radii, shape.angle, *shape.runs]


@pytest.mark.parametrize("format", HELD)
@settings(derandomize=True, max_examples=15, deadline=None, database=None)
@given(st.lists(shapes(), min_size=1, max_size=6))
def test_what_a_format_holds_does_not_move_and_the_rest_is_counted(format, drawn):
    report, found = round_trip(format, [sample("a.jpg", Labels(tuple(drawn)))])
    (image,) = found.values()
    for before, after in zip(drawn, image.labels.shapes, strict=True):
        assert after.label == before.label
        if before.kind in HELD[format]:
            assert (after.kind, numbers(after)) == (before.kind, pytest.approx(numbers(before), abs=1e-6))
        else:
            assert after.bbox == pytest.approx(before.bbox, abs=1.5)
    changed = sum(before.kind != after.kind for before, after in zip(drawn, image.labels.shapes, strict=True))
    assert changed <= sum(conversion.count for conversion in report.converted) <= len(drawn)


@settings(derandomize=True, max_examples=25, deadline=None, database=None)
@given(shapes())
def test_a_png_mask_has_the_pixels_of_its_shape(shape):
    _, found = round_trip("masks", [sample("a.jpg", Labels((shape,)))])
    expected = raster.mask_from_bitmap(shape.label, *raster.rasterise(shape, SIZE))
    masks = found["JPEGImages/a.jpg"].labels.shapes
    assert {mask.label for mask in masks} == {shape.label}
    assert sum(sum(mask.runs[1::2]) for mask in masks) == sum(expected.runs[1::2])


@every_format
@pytest.mark.parametrize("name", ["out", "out.zip"])
def test_states_splits_and_groups_come_back(format, name):
    samples = [
        sample("x/a.jpg", Labels((PIT,)), "train", "=part, 1"),
        sample("y/a.jpg", Labels(), "val", "part 2"),
        sample("good/b.jpg", None, "test", "part 3"),
        sample("train/c.jpg", Labels(tags=(Tag(NAMES[2]), Tag("pit"))), None, "part 4"),
    ]
    report, found = round_trip(format, samples, name)
    back = {image.group: (found.labels[image.name], image.split, image.data) for image in found.values()}
    assert back == {s.group: (s.labels and sorted(s.labels.classes), s.split, s.read()) for s in samples}
    assert [shape.bbox for image in found.values() if image.labels for shape in image.labels.shapes] == [PIT.bbox]
    assert (report.images, report.shapes, report.unlabelled) == (4, 1, 1)


@pytest.mark.parametrize("format", ["voc", "yolo", "yolo-seg", "createml", "coco", "masks"])
def test_other_programs_see_no_good_part_where_a_defect_was_lost(format, tmp_path):
    oil, outside = Shape.box("oil", (1, 1, 9, 9)), Shape.box("pit", (200, 1, 209, 9))
    samples = [
        sample("a.jpg", Labels((oil,), (Tag("pit"),))),
        sample("b.jpg", Labels((outside,))),
        sample("c.jpg", None),
    ]
    report = write_dataset(format, samples, CLASSES, tmp_path)
    assert (report.withheld, report.lost["shapes outside their image"]) == (2, 1)
    assert len(list(tmp_path.glob("unlabelled/*"))) == 3
    (tmp_path / "split.csv").unlink()
    assert set(Read(tmp_path, empty_is_good=True).labels.values()) == {None}


@pytest.mark.parametrize("format", ["flawline", "voc", "via", "via-project", "via-csv", "coco", "labelme"])
def test_attributes_come_back(format):
    attributes = {"difficult": True, "pose": "Left", "note": "a < b"}
    _, found = round_trip(format, [sample("a.jpg", Labels((Shape.box("pit", PIT.bbox, attributes=attributes),)))])
    assert [image.labels.shapes[0].attributes for image in found.values()] == [attributes]


def test_the_flawline_form_loses_nothing():
    overhang = Shape.box("oil", (-3.123456789012345, 1, 500, 9), attributes={"a": [1, None]}, score=0.5)
    accepted = Shape.box("oil", (1, 1, 5, 9), origin=Origin("net:1", 0.75, corrected=True))
    labels = Labels((overhang, accepted), (Tag("pit", 0.25, Origin("net:2")),), {"camera": {"gain": 2}})
    names = ["a.jpg", "A.jpg", "line 1/what?.jpg", "good/con.jpg", "masks/a.jpg"]
    _, found = round_trip("flawline", [sample(name, labels) for name in names], "out.zip")
    assert {name: image.labels for name, image in found.items()} == dict.fromkeys(names, labels)
    assert found.classes == CLASSES


def test_a_mask_keeps_a_defect_under_a_stain():
    report, found = round_trip("masks", [sample("a.jpg", Labels((PIT, Shape.box("oil", (0, 10, 30, 80)))))])
    assert (list(found.labels.values()), report.lost) == ([["pit"]], {"overlaps between shapes": 1})


@every_format
def test_no_name_leads_outside_or_overwrites_another(format, tmp_path):
    names = [
        "../../a.jpg",
        "/etc/a.jpg",
        "C:\\a.jpg",
        "..\\a.jpg",
        "A.png",
        "classes.jpg",
        "=cmd.jpg",
        "é" * 200 + ".jpg",
    ]
    write_dataset(format, [sample(name, Labels((PIT,))) for name in names], CLASSES, tmp_path / "x" / "out.zip")
    with zipfile.ZipFile(tmp_path / "x" / "out.zip") as archive:
        entries = archive.namelist()
        tables = [archive.read(entry).decode().splitlines() for entry in entries if entry.endswith(".csv")]
    assert len({entry.lower() for entry in entries}) == len(entries)
    assert not any(entry.startswith("/") or ".." in entry.split("/") or {*entry} & {*"\\:"} for entry in entries)
    assert not any(cell.startswith("=") for table in tables for row in csv.reader(table) for cell in row)
    assert list(Read(tmp_path / "x" / "out.zip").labels.values()) == [["pit"]] * len(names)


@pytest.mark.parametrize("name", ["out", "out.zip"])
def test_a_failed_export_leaves_nothing_and_an_old_one_is_kept(tmp_path, name):
    def missing():
        raise UserError("gone")

    with pytest.raises(UserError, match="gone"):
        write_dataset("voc", [sample("a.jpg", Labels()), Sample("b.jpg", SIZE, missing, None)], [], tmp_path / name)
    assert not list(tmp_path.iterdir())
    write_dataset("voc", [sample("a.jpg", Labels())], [], tmp_path / name)
    with pytest.raises(UserError, match="already exists"):
        write_dataset("coco", [], [], tmp_path / name)
