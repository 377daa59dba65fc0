import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from flawline.vision.station.area import adaptive_region, fixed_region, otsu_region
from tests.support.discs import shot


def marked(radii, angle, contrast, **camera):
    """A surface with an elliptic mark, the mark's area, and its box."""
    mark = cv2.ellipse(np.zeros((200, 200), np.uint8), (100, 100), radii, angle, 0, 360, 1, -1)
    x, y, width, height = cv2.boundingRect(mark)
    return shot(128 + float(contrast) * mark, **camera), mark.sum(), np.array((x, y, x + width, y + height))


def loosened(box, share):
    return tuple(box + np.array((-1, -1, 1, 1)) * np.tile(box[2:] - box[:2], 2) * share / 2)


@settings(derandomize=True, max_examples=80, deadline=None, database=None)
@given(st.tuples(st.integers(4, 60), st.integers(3, 30)), st.integers(0, 180), st.sampled_from([-90, -35, 35, 90]))
def test_otsu_measures_bright_and_dark_marks_in_tight_and_loose_boxes(radii, angle, contrast):
    pixels, area, box = marked(radii, angle, contrast, noise=4, light=0.3)
    tight, loose, very_loose = (otsu_region(pixels, loosened(box, share))[0].sum() for share in (0, 0.2, 1))
    assert tight == pytest.approx(area, rel=0.1)
    assert loose == pytest.approx(tight, rel=0.03)
    assert very_loose == pytest.approx(tight, rel=0.05)


def test_otsu_finds_a_hairline_and_a_mark_that_fills_its_box():
    line = cv2.line(np.zeros((200, 200), np.uint8), (20, 30), (180, 170), 1, 2)
    assert otsu_region(shot(128 - 50.0 * line, noise=4), (18, 28, 183, 173))[0].sum() == pytest.approx(line.sum(), 0.2)
    block = np.full((60, 60), 3000, np.uint16)
    block[20:40, 10:50] = 3500
    bitmap, corner = otsu_region(block, (10, 20, 50, 40))
    assert (bitmap.sum(), corner) == (pytest.approx(800, abs=4), (10, 20))


@pytest.mark.parametrize("turns", range(4))
def test_the_background_in_a_loose_box_is_no_part_of_a_crack_at_the_edge(turns):
    scene = np.full((120, 120), 140, np.uint8)
    scene[:30] = 20
    crack = cv2.line(np.zeros_like(scene), (45, 32), (75, 88), 1, 3)
    scene, crack = np.rot90(np.where(crack, 70, scene), turns), np.rot90(crack, turns).copy()
    x, y, width, height = cv2.boundingRect(crack)
    box = loosened(np.array((x, y, x + width, y + height)), 0.2)
    assert otsu_region(shot(scene), box)[0].sum() == pytest.approx(crack.sum(), rel=0.15)


def test_a_scratch_that_runs_past_its_box_is_no_background():
    scene = np.full((100, 100), 140)
    scene[48:52] = 60
    assert otsu_region(shot(scene), (30, 46, 70, 54))[0].sum() == pytest.approx(160, rel=0.05)


@pytest.mark.parametrize("contrast", [-60, 60])
def test_the_fixed_and_adaptive_thresholds(contrast):
    pixels, area, box = marked((20, 10), 30, contrast)
    assert fixed_region(pixels, box, 128 + contrast / 2)[0].sum() == pytest.approx(area, rel=0.05)
    assert adaptive_region(pixels, box, 10)[0].sum() == pytest.approx(area, rel=0.1)


@pytest.mark.parametrize("box", [(-5, -5, 300, 300), (199.5, 199.5, 200, 200), (0, 0, 0.1, 200), (250, 0, 260, 9)])
def test_a_box_at_the_border_of_a_flat_image_holds_nothing(box):
    assert not otsu_region(np.full((200, 200, 3), 90, np.uint8), box)[0].any()
