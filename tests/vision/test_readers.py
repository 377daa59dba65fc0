"""What the readers make of the forms that the cases do not show."""

import base64
import csv
import io
import json

import numpy as np
import pytest
from PIL import Image

from flawline.vision import images
from tests.vision.support import PHOTO, Read, encoded, mask, photo, put, turned, via, voc

A, B = (10, 10, 30, 30), (50, 40, 60, 70)


def read(folder, files, **options):
    return Read(put(folder, {"a.jpg": PHOTO} | files), **options)


@pytest.mark.parametrize(
    ("name", "encoding", "chosen"),
    [
        ("±5°", "utf-8", ""),
        ("划痕", "utf-8-sig", ""),
        ("划痕", "utf-16", ""),
        ("划痕", "gbk", ""),
        ("锈", "gbk", ""),
        ("piqûre rayé", "cp1252", ""),
        ("Öl", "cp1252", "cp1252"),
        ("キズ", "shift_jis", "shift_jis"),
        ("キズ", "utf-8", "shift_jis"),
    ],
)
def test_text_in_any_encoding(tmp_path, name, encoding, chosen):
    content = '<?xml version="1.0" encoding="utf-8"?>\r\n' + voc((name, *A))
    found = read(tmp_path, {"a.xml": content.encode(encoding)}, encoding=chosen)
    assert found.labels == {"a.jpg": [name]}
    assert list(found.report.encodings.values()) == ([] if encoding.startswith("utf-8") else ["a.xml"])


def test_voc_keeps_attributes_and_leaves_out_parts(tmp_path):
    part = "<part><name>tip</name><bndbox><xmin>1</xmin><ymin>1</ymin><xmax>2</xmax><ymax>2</ymax></bndbox></part>"
    content = voc(("pit", "10,5", 10, 30, 30)).replace(
        "<name>", f"{part}<Difficult>1</Difficult><depth>2</depth><name>"
    )
    (shape,) = read(tmp_path, {"a.xml": content})["a.jpg"].labels.shapes
    assert (shape.label, shape.bbox, shape.attributes) == ("pit", (10.5, 10, 30, 30), {"difficult": True, "depth": "2"})


def test_a_size_that_does_not_fit_is_reported(tmp_path):
    found = read(tmp_path, {"a.xml": voc(("pit", *A), size=(240, 160))})
    assert found.boxes("a.jpg") == [("pit", *A)]
    assert "made for 240 x 160" in found.problems


@pytest.mark.parametrize("orientation", [5, 6, 7, 8])
def test_labels_on_the_stored_pixels_are_turned_with_the_photo(tmp_path, orientation):
    stored = Image.new("L", (120, 80), 40)
    stored.paste(255, B)
    data = encoded(stored, exif=turned(orientation))
    bright = Image.fromarray(images.decode(data) > 99).getbbox()
    found = Read(put(tmp_path, {"a.png": data, "a.xml": voc(("pit", *B)), "b.png": data, "b_gt.png": mask((255, B))}))
    assert (found.boxes("a.png"), found.boxes("b.png")) == ([("pit", *bright)], [("defect", *bright)])


@pytest.mark.parametrize(
    "line",
    ["1 0.166667 0.25 0.166667 0.25", "1,0.166667,0.25,0.166667,0.25", "1.0\t0,166667\t0,25\t0,166667\t2.5E-1\t0,9"],
)
def test_yolo_lines(tmp_path, line):
    found = read(tmp_path, {"a.txt": line, "data.yaml": "names:\n\t- Yes\n\t- No"})
    assert found.boxes("a.jpg") == [("No", *A)]


def test_yolo_without_class_names_says_so(tmp_path):
    found = read(tmp_path, {"a.txt": "3 .1 .1 .2 .1 .3 .4 .1 .4"})
    assert (found.labels, found["a.jpg"].labels.shapes[0].kind) == ({"a.jpg": ["3"]}, "polygon")
    assert "named by number" in found.problems


@pytest.mark.parametrize(
    ("regions", "classes"),
    [
        ([{"name": "first", "type": "pit"}, {"name": "second", "type": "pit"}], ["pit"]),
        ([{"note": "deep", "size": "3", "what": "pit"}], ["pit"]),
        ([{"note": "deep"}, {}], ["defect"]),
        ([{"Defect": "pit"}, {"defect": " dent "}], ["dent", "pit"]),
        ([{"pit": "yes", "dent": ""}, {"pit": "", "dent": "yes"}], ["dent", "pit"]),
        ([{"class": {"pit": True, "dent": True, "rust": False}}], ["dent", "pit"]),
    ],
)
def test_via_finds_the_class_attribute(tmp_path, regions, classes):
    assert read(tmp_path, {"v.json": via(regions)}).labels == {"a.jpg": classes}


def test_via_options(tmp_path):
    entries = via([{"label": "z", "object": "pit"}, {"label": "y", "object": "pits"}, {}]) | via([], "b.jpg")
    first = read(tmp_path, {"v.json": entries, "b.jpg": PHOTO})
    assert (first.report.class_attributes, first.report.class_attribute) == (["label", "object"], "label")
    assert (first.report.unnamed_shapes, first.report.empty_entries) == (1, 1)
    second = Read(tmp_path, class_attribute="object", rename={"pits": "pit"}, unnamed_class="rust", empty_is_good=True)
    assert second.labels == {"a.jpg": ["pit", "rust"], "b.jpg": []}
    assert second["a.jpg"].labels.shapes[0].attributes == {"label": "z"}


def test_a_via_file_attribute_can_be_chosen_as_the_class(tmp_path):
    files = {"v.json": via([], verdict="pit") | via([], "b.jpg", verdict="ok"), "b.jpg": PHOTO}
    assert read(tmp_path, files).labels == {"a.jpg": None, "b.jpg": None}
    assert Read(tmp_path, class_attribute="verdict").labels == {"a.jpg": ["pit"], "b.jpg": []}


def as_a_spreadsheet_saves(content, delimiter):
    rows, file = list(csv.reader(content.splitlines())), io.StringIO()
    width = max(map(len, rows))
    csv.writer(file, delimiter=delimiter).writerows(row + [""] * (width - len(row)) for row in [["Line 2"], [], *rows])
    return file.getvalue().encode("utf-16" if delimiter == "\t" else "cp1252")


VIA_CSV = """#filename,file_size,file_attributes,region_count,region_id,region_shape_attributes,region_attributes
a.jpg,1,"{}",2,0,"{""name"":""rect"",""x"":10,""y"":10,""width"":20,""height"":20}","{""class"":""rayé""}"
a.jpg,1.0,"{}",2,1,"{""name"":""circle"",""cx"":20,""cy"":20,""r"":10}","{""class"":""rayé""}"
"""
VIA3_CSV = """# ATTRIBUTE = {"1":{"aname":"kind","anchor_id":"FILE1_Z0_XY1","type":2,"options":{"0":"pit","1":"rayé"}}}
# CSV_HEADER = metadata_id,file_list,flags,temporal_coordinates,spatial_coordinates,metadata
"1_a","[""a.jpg""]",0,"[]","[8,10,15,20,10,30,22,12,30]","{""1"":""1""}"
"1_b","[""a.jpg""]",0,"[]","[9,10,20,20,10,30,20]","{""1"":""1""}"
"""


@pytest.mark.parametrize("delimiter", ["", ",", ";", "\t"])
@pytest.mark.parametrize("content", [VIA_CSV, VIA3_CSV], ids=["via1", "via3"])
def test_via_csv_saved_again_by_a_spreadsheet(tmp_path, content, delimiter):
    found = read(tmp_path, {"v.csv": as_a_spreadsheet_saves(content, delimiter) if delimiter else content})
    assert (found.problems, found.boxes("a.jpg")) == ("", [("rayé", *A)] * 2)


def test_via_csv_with_a_comma_in_a_file_name(tmp_path):
    found = Read(put(tmp_path, {"a, 2.jpg": PHOTO, "v.csv": VIA_CSV.replace("a.jpg", "a, 2.jpg")}))
    assert found.labels == {"a, 2.jpg": ["rayé"]}


def test_coco_pieces_points_and_missing_categories(tmp_path):
    annotations = [
        {"id": 5, "category_id": 1.0, "segmentation": [[10, 10, 30, 10, 30, 30], [50, 40, 60, 40, 60, 70]]},
        {"category_id": 2, "bbox": [], "keypoints": [7, 8, 2], "area": float("nan")},
        {"category_id": None, "bbox": [10, 10, 20, 20], "segmentation": [[]]},
    ]
    categories = [{"id": 0, "name": "all"}, {"id": 1, "name": "pit", "supercategory": "all"}, {"id": 2, "name": ""}]
    document = {"images": [{"id": 1, "file_name": "a.jpg"}], "categories": categories}
    found = read(tmp_path, {"c.json": document | {"annotations": [item | {"image_id": 1} for item in annotations]}})
    assert found.boxes("a.jpg") == [("pit", *A), ("pit", *B), ("2", 7, 8, 7, 8), ("defect", *A)]
    assert [spec.name for spec in found.classes] == ["pit", "2"]


def test_labelme_with_only_its_embedded_image(tmp_path):
    shapes = [{"label": "pit", "points": [[10, 10], [30, 10], [30, 30]], "flags": {"deep": True}, "group_id": 2}]
    document = {"imagePath": "..\\a.jpg", "imageData": base64.b64encode(PHOTO).decode(), "shapes": shapes}
    (found,) = Read(
        put(tmp_path, {"x/a.json": json.dumps(document | {"flags": {"rust": True, "oil": False}})})
    ).values()
    assert (found.name, found.data, found.labels.classes) == ("x/a.jpg", PHOTO, {"pit", "rust"})
    assert found.labels.shapes[0].attributes == {"deep": True, "group_id": 2}


def soft_edged():
    pixels = np.zeros((80, 120), np.uint8)
    pixels[9:31, 9:31], pixels[10:30, 10:30], pixels[11:29, 11:29] = 20, 200, 255
    return encoded(pixels)


NAMES = {"class_names.txt": "_background_\npit\ndent"}
TWO = [("pit", *A), ("dent", *B)]


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"a.png": mask((255, A), (255, B))}, [("defect", *A), ("defect", *B)]),
        ({"a.png": mask()}, []),
        ({"masks/a.png": mask((1, A))}, [("defect", *A)]),
        ({"masks/a.png": mask((1, A), (2, B), (255, (0, 0, 5, 5)))}, [("defect", *A), ("class 2", *B)]),
        ({"masks/a.png": mask((128, A), (255, B))}, [("class 128", *A), ("class 255", *B)]),
        ({"a_label.png": soft_edged()}, [("defect", *A)]),
        ({"gt/a.png": mask((1, A), mode="1")}, [("defect", *A)]),
        ({"gt/a.png": mask((65535, A), mode="I;16")}, [("defect", *A)]),
        ({"gt/a.png": mask(((255, 255, 255), A), mode="RGB")}, [("defect", *A)]),
        ({"gt/a.png": mask(((0, 0, 0, 255), A), mode="RGBA")}, [("defect", *A)]),
        ({"gt/a.png": mask(((255, 0, 0), A), mode="RGB")}, [("#ff0000", *A)]),
        ({"gt/a.jpg": encoded(Image.open(io.BytesIO(mask((255, A)))), "JPEG")}, [("defect", *A)]),
        ({"masks/pit/a.png": mask((255, A)), "masks/dent/a.png": mask((255, B))}, TWO),
        ({"a.png": mask((1, A), (2, B))} | NAMES, TWO),
        ({"a.png": mask((1, A), (2, B), mode="P"), "classes.txt": "pit\ndent"}, TWO),
        ({"a.png": mask(((128, 0, 0), A), ((0, 128, 0), B), mode="RGB")} | NAMES, TWO),
        ({"a.png": mask((255, A)), "classes.txt": "background\npit"}, TWO[:1]),
        (
            {
                "SegmentationClass/a.png": mask(((9, 8, 7), A), ((5, 5, 5), B), mode="RGB"),
                "SegmentationObject/a.png": mask((1, A)),
                "labelmap.txt": "# label:color_rgb:parts:actions\nbackground:0,0,0::\npit:9,8,7::\ndent:5,5,5::",
            },
            TWO,
        ),
    ],
)
def test_masks(tmp_path, files, expected):
    found = read(tmp_path, files)
    assert (list(found), sorted(found.boxes("a.jpg")), found.problems) == (["a.jpg"], sorted(expected), "")


@pytest.mark.parametrize(
    "files",
    [
        {"a.png": photo("PNG")},
        {"a.png": mask((90, (0, 0, 120, 80)), (250, A))},
        {"a_label.jpg": PHOTO},
        {"solder_mask/a.jpg": PHOTO},
        {"board annotations/b.png": mask((255, A))},
    ],
)
def test_pictures_with_the_names_of_masks_stay_images(tmp_path, files):
    assert read(tmp_path, files).keys() == {"a.jpg", *files}


def test_an_empty_mask_in_a_defects_folder_is_no_good_part(tmp_path):
    masks = {"MT_Crack/Imgs/a.png": mask(), "MT_Crack/Imgs/b.png": mask((255, A)), "MT_Free/Imgs/c.png": mask()}
    photos = {name.replace(".png", ".jpg"): PHOTO for name in [*masks, "MT_Crack/Imgs/d.png"]}
    found = Read(put(tmp_path, masks | photos))
    assert list(found.labels.values()) == [["MT_Crack"], ["MT_Crack"], None, []]
    assert "a.png: the mask is empty" in found.problems


@pytest.mark.parametrize(
    ("lists", "expected"),
    [
        ({"labels/classes.txt": "pit\ndent", "data.yaml": "names: [dent, pit]"}, None),
        ({"classes.txt": "pit\ndent", "data.yaml": "names: [dent, pit]"}, None),
        ({"classes.txt": "pit\ndent", "labels/data.yaml": "names: [pit, rust]"}, None),
        ({"x/classes.txt": "pit\ndent", "x/data.yaml": "names: [dent, pit]"}, None),
        ({"labels/classes.txt": "deep pit", "data.yaml": "names: [Deep_Pit, dent]"}, ["deep pit"]),
        ({"labels/classes.txt": "pit", "classes.txt": "dent"}, ["pit"]),
    ],
)
def test_class_lists_that_disagree_label_nothing(tmp_path, lists, expected):
    found = read(tmp_path, {"labels/a.txt": "0 .5 .5 .2 .2"} | lists)
    assert found.labels == {"a.jpg": expected}
    assert all(name in found.problems for name in lists) if expected is None else not found.problems


@pytest.mark.parametrize(("listed", "expected"), [("[pit, dent]", ["pit"]), ("[dent, pit]", None)])
def test_class_lists_of_masks_are_compared_without_the_background(tmp_path, listed, expected):
    lists = {"class_names.txt": "_background_\npit\ndent", "data.yaml": f"names: {listed}"}
    assert read(tmp_path, {"a.png": mask((1, A), mode="P")} | lists).labels == {"a.jpg": expected}
