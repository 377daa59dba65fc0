import numpy as np
import pytest

from flawline.vision.model_folder import InputSpec
from flawline.vision.predictor_boxes import find_boxes


def find(boxes, scores, floor):
    outputs = np.array(boxes, np.float32), np.array(scores, np.float32)
    pixels, spec = np.zeros((128, 128), np.uint8), InputSpec(channels=1)
    return find_boxes(lambda _: outputs, pixels, 255, spec, (128, 128), "ab", np.full(2, floor))


def test_only_close_and_fairly_sure_boxes_of_the_same_class_vote():
    boxes = [(0, 0, 100, 10), (0, 0, 80, 10), (0, 0, 55, 10), (0, 0, 90, 10), (0, 0, 70, 10)]
    (shape,) = find(boxes, [(0.8, 0), (0.25, 0), (0.7, 0), (0.15, 0), (0, 0.4)], 0.5)
    assert shape.bbox == (0, 0, (0.8 * 100 + 0.25 * 0.8 * 80) / (0.8 + 0.25 * 0.8), 10)
    assert shape.score == pytest.approx(0.8)


@pytest.mark.parametrize("seed", range(5))
def test_a_box_does_not_depend_on_the_floor(seed):
    rng = np.random.default_rng(seed)
    corners = rng.uniform(0, 80, (400, 2))
    boxes, scores = np.hstack((corners, corners + rng.uniform(20, 40, (400, 2)))), rng.random((400, 2)) ** 4
    sure = find(boxes, scores, 0.5)
    assert len(sure) > 10
    assert sure == find(boxes, scores, 0.001)[: len(sure)]
    assert sure[-1].score >= 0.5 > find(boxes, scores, 0.001)[len(sure)].score
