"""Files that a careless reader would take for a good part, or for another class."""

import numpy as np
import pytest

from tests.vision.support import PHOTO, Read, encoded, mask, put, via, voc

PIT = ("pit", 10, 10, 30, 30)
LINES = "0 .5 .5 .2 .2\n1 .5 .5 .2 .2\n"


def labelme(*labels):
    shapes = [{"label": label, "points": [[1, 1], [9, 9]], "shape_type": "rectangle"} for label in labels]
    return {"imagePath": "a.jpg", "shapes": shapes}


@pytest.mark.parametrize(
    ("files", "classes"),
    [
        ({"a.txt": LINES, "classes.txt": "\npit\ndent"}, ["dent", "pit"]),
        ({"a.txt": LINES, "classes.txt": "pit\r\r\ndent\r\r\n"}, ["dent", "pit"]),
        ({"a.txt": '"0 .5 .5 .2 .2"', "classes.txt": '"pit, deep"\t\r\n'}, ["pit, deep"]),
        ({"a.txt": LINES, "_darknet.labels": "pit\ndent"}, ["dent", "pit"]),
        ({"a.xml": "<annotation><filename>a</filename><defect><x1>1</x1></defect></annotation>"}, None),
        ({"a.json": labelme("pit"), "copy.json": labelme("dent", "dent")}, ["pit"]),
        ({"via.json": via([{"class_id": "pit"}])}, ["pit"]),
        ({"via.json": via([{"pit": "yes", "dent": "no"}, {"pit": "no", "dent": "yes"}])}, ["dent", "pit"]),
        ({"via.json": via([{"class": "pit"}], name="file:///C:/line%201/%61.jpg")}, ["pit"]),
        ({"masks/a.tif": encoded(np.full((80, 120), 0.4, np.float32), "TIFF")}, None),
        ({"masks/a.png": mask(((255, 0, 0, 100), PIT[1:]), mode="RGBA")}, ["#ff0000"]),
        ({"a_segmentation.png": mask((255, PIT[1:]))}, ["defect"]),
    ],
)
def test_classes(tmp_path, files, classes):
    assert Read(put(tmp_path, {"a.jpg": PHOTO, **files})).labels == {"a.jpg": classes}


def test_the_labels_of_a_missing_folder_do_not_go_to_its_neighbour(tmp_path):
    labels = {"labels/line_a/1.xml": voc(), "labels/line_b/2.xml": voc(PIT)}
    found = Read(put(tmp_path, {"images/line_b/1.jpg": PHOTO, "images/line_b/2.jpg": PHOTO, **labels}))
    assert found.labels == {"images/line_b/1.jpg": None, "images/line_b/2.jpg": ["pit"]}
    assert found.problems.startswith("labels/line_a/1.xml: its image was not found")


def test_an_unused_background_category_is_no_class(tmp_path):
    categories = [{"id": 0, "name": "_background_"}, {"id": 1, "name": "pit"}]
    coco = {"images": [{"id": 1, "file_name": "a.jpg"}], "annotations": [], "categories": categories}
    assert [spec.name for spec in Read(put(tmp_path, {"a.jpg": PHOTO, "coco.json": coco})).classes] == ["pit"]
