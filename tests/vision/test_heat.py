import cv2
import numpy as np
import pytest

from flawline.vision.heat_maps import heat_layer
from flawline.vision.predictor_heat import unusual_regions


@pytest.mark.parametrize("seed", range(20))
def test_a_part_has_a_region_exactly_when_its_score_reaches_the_floor(seed):
    rng = np.random.default_rng(seed)
    heat = cv2.blur(rng.random(rng.integers(4, 30, 2), np.float32), (2, 2)) * rng.choice([0, 0.1, 0.6, 1]).item()
    size = tuple(rng.integers(1, 500, 2).tolist())
    regions = unusual_regions(heat, size, 0)
    scores = [region.score for region in regions]
    assert scores[0] == heat.max()
    assert scores == sorted(scores, reverse=True)
    assert all(0 <= x0 < x1 <= size[0] and 0 <= y0 < y1 <= size[1] for x0, y0, x1, y1 in (r.bbox for r in regions))
    for floor in (0.3, 0.5, scores[0], scores[0] + 1e-9):
        assert unusual_regions(heat, size, floor) == tuple(region for region in regions if region.score >= floor)


def test_regions_lie_where_their_cells_do():
    heat = np.zeros((10, 20), np.float32)
    heat[2:4, 3:8], heat[7:9, 15:17] = 0.9, 0.8
    first, second = unusual_regions(heat, (400, 100), 0.5)
    assert first.bbox == pytest.approx((60, 20, 160, 40), abs=1)
    assert second.bbox == pytest.approx((300, 70, 340, 90), abs=1)


def test_the_heat_map_is_clear_where_a_part_is_usual():
    layer = heat_layer(np.array([[0.05, 0.05, 0.95, 0.95]], np.float32), 0.5)
    assert layer[0, 0, 3] == 0
    assert layer[0, -1, 0] == 255
    assert layer[0, -1, 3] > 150
