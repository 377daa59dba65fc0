import cv2
import numpy as np
import pytest

from flawline.vision.model_folder import InputSpec, Overview
from flawline.vision.predictor_overview import find_defects

SPEC = InputSpec(channels=1, overview=Overview(zoom=0.25, beyond=(100, 100)))


def short_sighted(far_score):
    """Finds bright regions, but never more than 128 px of one at a time."""

    def network(planes):
        _, _, found, _ = cv2.connectedComponentsWithStats((planes[0] > 0.5).astype(np.uint8))
        boxes = [
            (left, y, min(left + 128, x + width), y + height)
            for x, y, width, height, _ in found[1:]
            for left in range(x, x + width, 128)
        ]
        score = far_score if planes.shape[2] < 256 else 0.8
        return np.array(boxes, np.float32).reshape(-1, 4), np.full((len(boxes), 1), score, np.float32)

    return network


def find(far_score, floor):
    pixels = np.zeros((256, 512), np.uint8)
    pixels[40:56, 20:420] = pixels[200:212, 100:112] = 255
    found = find_defects(short_sighted(far_score), pixels, 255, SPEC, (1024, 512), ["a"], np.array([floor]))
    return {shape.bbox: shape.score for shape in found}


@pytest.mark.parametrize("far_score", [0.45, 0.9])
def test_a_long_defect_comes_out_whole_and_a_speck_once(far_score):
    expected = {(40, 80, 840, 112): max(far_score, 0.8), (200, 400, 224, 424): 0.8}
    assert find(far_score, 0.5) == find(far_score, 0.001) == pytest.approx(expected)


def test_pieces_stay_where_the_overview_doubts_the_whole():
    assert sorted(box[0] for box in find(0.15, 0.5)) == [40, 200, 296, 552, 808]
