import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from flawline.vision.masking import resampling
from flawline.vision.masking.prompt import Prompt, covering, enclosing, longer_side, snapped, view_window
from flawline.vision.masking.resampling import MaskTooLarge, cut, mask_over
from tests.masking.parts import iou, plate


@st.composite
def boxes_in_images(draw):
    size = draw(st.integers(1, 30_000)), draw(st.integers(1, 30_000))
    (x0, x1), (y0, y1) = (sorted(draw(st.tuples(st.floats(0, side), st.floats(0, side)))) for side in size)
    return (x0, y0, x1, y1), size


@given(boxes_in_images())
def test_a_snapped_window_holds_its_box_inside_the_image_and_is_not_much_larger(case):
    box, size = case
    window = snapped(box, size)
    assert enclosing(window, box) == window
    assert enclosing(window, (0, 0, *size)) == (0, 0, *size)
    assert longer_side(window) <= max(32, 2 * longer_side(covering(box, size)))


def test_panning_reuses_windows():
    assert len({view_window((x, 2000, x + 700, 2500), (5000, 5000)) for x in range(1000, 1500, 5)}) <= 3


def test_a_click_that_was_panned_out_of_view_stays_in_the_window():
    window = Prompt(points=[{"x": 100, "y": 100}], view=(900, 900, 1000, 1000)).window((4000, 4000))
    assert enclosing(window, (100, 100, 1000, 1000)) == window


@pytest.mark.parametrize("window", [(0, 0, 3000, 900), (1300, 300, 1700, 700), (1410, 410, 1590, 590)])
def test_a_spot_keeps_its_place_through_any_reduction_or_enlargement(window):
    size, spot = (3000, 900), (1503, 497, 80)
    small = cut(plate(size, spot), window, (256, 200))
    assert iou(mask_over(90 - small.astype(np.float32), window), size, spot) > 0.96


def test_a_mask_too_large_to_hold_is_refused(monkeypatch):
    monkeypatch.setattr(resampling, "MAX_MASK_PIXELS", 10**6)
    with pytest.raises(MaskTooLarge, match="Zoom in"):
        mask_over(np.ones((8, 8), np.float32), (0, 0, 2000, 2000))
