"""What VIA 1.0.6, VIA 2.0.10, LabelImg, Ultralytics and pycocotools need of an export."""

import json
import re
from xml.etree import ElementTree

import numpy as np
import pytest
import yaml
from pycocotools.coco import COCO

from flawline.vision import raster
from flawline.vision.formats.writing import write_dataset
from flawline.vision.samples import ClassSpec, Labels
from flawline.vision.shapes import Shape
from tests.vision.support import PHOTO, sample

SHAPES = (
    Shape.box("划痕", (10, 10, 50.5, 40), attributes={"difficult": True, "note": "one\ntwo"}),
    Shape.through("pit", "polygon", [(60, 10), (130, 15), (100, 50)]),
    Shape.ellipse("pit", (40, 60), (20, 5), 0.6),
    raster.mask_from_bitmap("pit", np.tri(9), (90, 60)),
)
SAMPLES = [sample("x/a, 5% #1.jpg", Labels(SHAPES), "train"), sample("y/good.jpg", Labels(), "val")]


@pytest.fixture
def export(tmp_path):
    def write(format):
        write_dataset(format, SAMPLES, [ClassSpec("pit"), ClassSpec("划痕")], tmp_path)
        return tmp_path

    return write


def load(path):
    return json.loads(path.read_text(encoding="utf-8"))


def test_labelimg_voc_has_whole_numbers_in_direct_children(export):
    root = ElementTree.parse(export("voc") / "Annotations/a, 5% #1.xml").getroot()
    assert root.findtext("filename") == "a, 5% #1.jpg"
    assert [int(item.findtext("difficult")) for item in root.findall("object")] == [1, 0, 0, 0]
    assert [int(edge.text) for edge in root.find("object/bndbox")] == [10, 10, 51, 40]


def test_labelimg_yolo_has_five_fields_and_its_classes_beside_them(export):
    out = export("yolo")
    assert re.fullmatch(rb"([01]( 0\.\d+){4}\n){4}", (out / "labels/train/a, 5% #1.txt").read_bytes())
    assert (out / "labels/val/good.txt").read_bytes() == b""
    assert (out / "labels/val/classes.txt").read_bytes() == "pit\n划痕\n".encode()


def test_ultralytics_finds_its_folders_and_only_points_inside_the_image(export):
    out = export("yolo-seg")
    settings = yaml.safe_load((out / "data.yaml").read_bytes())
    assert settings == {"train": "images/train", "val": "images/val", "names": {0: "pit", 1: "划痕"}}
    assert all(0 <= float(value) <= 1 for value in (out / "labels/train/a, 5% #1.txt").read_text().split())


def test_labelimg_createml_is_ascii_and_named_after_its_image(export):
    (entry,) = json.loads((export("createml") / "images/a, 5% #1.json").read_text(encoding="ascii"))
    assert entry["image"] == "a, 5% #1.jpg"
    assert entry["annotations"][0] == {
        "label": "划痕",
        "coordinates": {"x": 30.25, "y": 25, "width": 40.5, "height": 30},
    }


@pytest.mark.parametrize("format", ["via", "via1", "via-project"])
def test_via_keys_are_a_plain_file_name_and_its_real_size(export, format):
    out = export(format)
    document = load(next(out.glob("via_*.json")))
    assert list(document.get("_via_img_metadata", document)) == [f"a, 5_ _1.jpg{len(PHOTO)}", f"good.jpg{len(PHOTO)}"]
    assert (out / "images/a, 5_ _1.jpg").read_bytes() == PHOTO


def test_via_1_numbers_its_regions_closes_polygons_and_turns_no_ellipse(export):
    regions = next(iter(load(export("via1") / "via_region_data.json").values()))["regions"]
    assert regions["1"]["shape_attributes"]["all_points_x"] == [60, 130, 100, 60]
    assert regions["2"]["shape_attributes"]["name"] == "polygon"


def test_a_via_project_lists_its_keys_classes_and_folder(export):
    project = load(export("via-project") / "via_project.json")
    assert project["_via_image_id_list"] == list(project["_via_img_metadata"])
    assert all(
        entry.keys() == {"filename", "size", "regions", "file_attributes"}
        for entry in project["_via_img_metadata"].values()
    )
    assert project["_via_attributes"]["region"]["class"]["options"] == {"pit": "pit", "划痕": "划痕"}
    assert project["_via_settings"]["core"]["default_filepath"] == "images/"


@pytest.mark.parametrize(("format", "mark"), [("via-csv", ""), ("via1-csv", "#")])
def test_via_csv_has_its_exact_header_and_one_line_for_a_region(export, format, mark):
    header, *rows = (export(format) / "via_export.csv").read_text(encoding="utf-8").splitlines()
    assert (
        header
        == f"{mark}filename,file_size,file_attributes,region_count,region_id,region_shape_attributes,region_attributes"
    )
    assert [row.split(",")[0] for row in rows] == ["a_ 5_ _1.jpg"] * 4 + ["good.jpg"]
    assert rows[-1].endswith(',0,0,"{}","{}"')


def test_via_reads_coco_only_with_a_polygon_in_every_annotation(export):
    document = load(export("coco-polygons") / "annotations.json")
    assert document.keys() >= {"info", "images", "annotations", "categories"}
    assert [len(item["segmentation"][0]) >= 6 for item in document["annotations"]] == [True] * 4
    assert {category["supercategory"] for category in document["categories"]} == {"class"}


def test_pycocotools_reads_coco(export):
    coco = COCO(export("coco") / "annotations.json")
    box, _, _, mask = coco.loadAnns(coco.getAnnIds(imgIds=1))
    assert (box["bbox"], coco.cats[box["category_id"]]["name"]) == ([10, 10, 40.5, 30], "划痕")
    np.testing.assert_array_equal(coco.annToMask(mask)[60:69, 90:99], np.tri(9))
    assert coco.annToMask(mask).sum() == mask["area"] == 45
