"""Each folder in `cases` holds what a user hands over, and what must come of it."""

import json
from pathlib import Path

import pytest

from flawline.vision.formats.reading import read_dataset

CASES = sorted(path.parent for path in Path(__file__).parent.glob("cases/*/expected.json"))


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_case(case):
    expected = json.loads((case / "expected.json").read_text(encoding="utf-8"))
    with read_dataset(next((case / "input").glob("*.zip"), case / "input")) as dataset:
        found = {image.name: image for image in dataset}
    assert found.keys() == expected["images"].keys()
    for name, want in expected["images"].items():
        labels = found[name].labels
        assert (list(found[name].info.size), labels is not None) == (want["size"], want["labelled"]), name
        shapes = sorted((shape.label, shape.kind, shape.bbox) for shape in (labels.shapes if labels else ()))
        wanted = sorted((shape["class"], shape["kind"], shape["bbox"]) for shape in want["shapes"])
        assert shapes == [(label, kind, pytest.approx(bbox, abs=0.02)) for label, kind, bbox in wanted], name
        assert not (labels and labels.tags)
    report = dataset.report
    assert all(word in report.model_dump_json() for word in expected["mentions"])
    assert bool(report.problems) == bool(expected["mentions"]), report.problems
