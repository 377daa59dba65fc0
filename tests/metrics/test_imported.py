import json

import numpy as np
import pytest
from pycocotools import mask as coco_mask

from flawline.errors import UserError
from flawline.training.evaluation.figures import model_figures
from flawline.vision.metrics.imported import ImportedSet
from flawline.vision.shapes import Shape

SIZES = {"line/a.jpg": (200, 100), "line/7.jpg": (200, 100)}
PIT = Shape.box("pit", (20, 10, 60, 30), score=0.75)
RESULT = {"image_id": 1, "category_id": 3, "bbox": [20, 10, 40, 20], "score": 0.75}
ANNOTATIONS = {"images": [{"id": 1, "file_name": "a.jpg"}], "categories": [{"id": 3, "name": "pit"}], "annotations": []}
LINE = "1 0.2 0.2 0.2 0.2 0.75\n"


@pytest.fixture
def read(tmp_path):
    def run(files, given=None, boxes_only=False):
        for name, content in files.items():
            (tmp_path / name).write_text(content if isinstance(content, str) else json.dumps(content))
        found = ImportedSet(SIZES, str, given or {}, boxes_only)
        found.read([tmp_path / name for name in files])
        return {name: labels.shapes for name, labels in found.labels.items()}

    return run


@pytest.mark.parametrize(
    ("files", "given"),
    [
        ({"results.json": [RESULT, RESULT | {"bbox": [5, 5, 0, 9]}], "truth.json": ANNOTATIONS}, {}),
        ({"both.json": ANNOTATIONS | {"annotations": [RESULT]}}, {}),
        ({"results.json": [RESULT | {"image_id": "a"}]}, {"3": "pit"}),
        ({"a.txt": LINE, "other.txt": LINE, "classes.txt": "scratch\npit\n"}, {}),
        ({"a.txt": "\ufeff1\t0,2\t0,2\t0,2\t0,2\t0,75\r\n\r\n", "data.yaml": "names: [x, Pit]"}, {"Pit": "pit"}),
        ({"p.json": {"images": {"/data/line/a.jpg": {"size": [200, 100], "shapes": [PIT.to_json()]}}}}, {}),
    ],
)
def test_each_format_gives_the_same_box(read, files, given):
    assert read(files, given) == {"line/a.jpg": (PIT,)}


def test_masks_come_from_run_lengths_and_polygons(read):
    frame = np.zeros((100, 200), np.uint8, order="F")
    frame[10:30, 20:60] = 1
    rle = coco_mask.encode(frame)
    files = {
        "results.json": [RESULT | {"segmentation": rle | {"counts": rle["counts"].decode()}}],
        "t.json": ANNOTATIONS,
    }
    assert read(files)["line/a.jpg"] == (Shape.mask("pit", PIT.bbox, (0, 800), score=0.75),)
    assert read(files, boxes_only=True)["line/a.jpg"] == (PIT,)
    (triangle,) = read({"a.txt": "0 0.1 0.1 0.3 0.1 0.3 0.3 0.75"}, {"0": "pit"})["line/a.jpg"]
    assert (triangle.kind, triangle.bbox, triangle.score) == ("polygon", PIT.bbox, 0.75)


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"r.json": [RESULT | {"image_id": 7}]}, "r.json: result 1: nothing says which image has the id 7"),
        ({"a.txt": LINE}, "a.txt: line 1: nothing says which class has the number 1"),
        ({"a.txt": LINE + "1 0.2 0.2 0.2 0.2", "classes.txt": "a\nb"}, "a.txt: line 2: it needs .* a score"),
        ({"r.json": [RESULT | {"score": 75}], "t.json": ANNOTATIONS}, "75 is not between 0 and 1"),
        ({"r.json": [RESULT | {"score": None}], "t.json": ANNOTATIONS}, "None is not a number"),
        ({"r.json": [RESULT | {"bbox": [0.1, 0.1, 0.2, 0.2]}], "t.json": ANNOTATIONS}, "fractions"),
        ({"r.json": [RESULT | {"bbox": [150, 60, 190, 90]}] * 2, "t.json": ANNOTATIONS}, "far outside"),
        ({"r.json": [RESULT], "s.json": [RESULT], "t.json": ANNOTATIONS}, "come twice"),
        ({"b.txt": LINE}, "None of the images"),
        ({"t.json": ANNOTATIONS}, "There are no COCO results"),
        ({"r.json": '[{"image_id": 1,'}, "r.json: not valid JSON"),
        ({"p.json": {"images": {"a.jpg": {"size": [100, 50], "shapes": []}}}}, "its size is"),
    ],
)
def test_what_would_give_wrong_figures_is_refused(read, files, cause):
    with pytest.raises(UserError, match=cause):
        read(files)


def test_an_empty_set_scores_zero_and_a_refused_one_leaves_nothing(project, version, import_files):
    name = version.items.filter(split="test").first().name
    with pytest.raises(UserError, match="no class “dent”"):
        import_files({"r.json": [RESULT | {"image_id": name}]}, classes={"3": "dent"})
    assert not project.models.exists()
    report = import_files({"r.json": []})
    assert report["images"] == {"test": 45}
    assert model_figures(project.models.all())[report["model"]].mean.value == 0
