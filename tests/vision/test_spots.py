import cv2
import numpy as np
import pytest
from pydantic import ValidationError

from flawline.vision.spots.detect import find_spots
from flawline.vision.spots.settings import BRIGHT, DARK, SpotSettings
from tests.vision.plates import plate


@pytest.mark.parametrize("seed", [100, 101])
@pytest.mark.parametrize(
    "layout",
    [
        {"count": 0},
        {"count": 0, "noise": 12},
        {"count": 5, "noise": 0},
        {"count": 60},
        {"count": 20, "noise": 10},
        {"count": 4, "radii": (15, 35), "side": 400},
        {"count": 150, "radii": (1.5, 3)},
    ],
)
def test_finds_each_known_spot_once_with_no_settings(seed, layout):
    pixels, spots = plate(seed, **layout)
    found = find_spots(pixels)
    assert len(found) == len(spots)
    for x, y, radius, sign in spots:
        (match,) = [shape for shape in found if np.hypot(*np.subtract(shape.points[0], (x, y))) < radius / 3]
        assert (match.kind, match.label) == ("circle", BRIGHT if sign > 0 else DARK)
        assert match.radii[0] == pytest.approx(radius, rel=0.15)


def test_depth_and_colour_do_not_change_the_count():
    pixels, spots = plate(1, 12)
    for variant in (pixels.astype(np.uint16) * 16, pixels.astype(np.uint16) * 257, np.dstack([pixels] * 3)):
        assert len(find_spots(variant)) == len(spots)


def test_scratches_edges_and_dark_corners_are_not_spots():
    pixels, _ = plate(2, 0)
    cv2.line(pixels, (20, 30), (150, 200), 40, 3, cv2.LINE_AA)
    cv2.line(pixels, (100, 20), (170, 20), 230, 2, cv2.LINE_AA)
    cv2.circle(pixels, (0, 255), 9, 20, -1)
    pixels[:, 210:] //= 4
    assert find_spots(pixels) == []


def test_touching_spots_count_as_two():
    pixels, _ = plate(3, 0)
    for x in (100, 113):
        cv2.circle(pixels, (x, 100), 6, 50, -1)
    assert sorted(round(shape.points[0][0]) for shape in find_spots(pixels)) == pytest.approx([100, 113], abs=2)


def test_settings_narrow_the_search():
    pixels, spots = plate(4, 20)
    assert len(find_spots(pixels, SpotSettings(polarity="dark"))) == sum(sign < 0 for *_, sign in spots)
    large = find_spots(pixels, SpotSettings(min_radius=6))
    assert 0 < len(large) < len(spots)
    assert all(shape.radii[0] > 5 for shape in large)
    with pytest.raises(ValidationError, match="smallest radius is above"):
        SpotSettings(min_radius=9, max_radius=3)


@pytest.mark.parametrize("shape", [(1, 1), (7, 300), (64, 64), (8, 33_000)])
def test_flat_and_odd_images_have_no_spots(shape):
    assert find_spots(np.full(shape, 90, np.uint8)) == []


def test_a_spot_on_the_seam_of_a_large_image_counts_once():
    pixels = np.full((40, 4200), 90, np.uint8)
    for x in (2048, 4094):
        cv2.circle(pixels, (x, 20), 5, 200, -1)
    assert sorted(shape.points[0][0] for shape in find_spots(pixels)) == pytest.approx([2048.5, 4094.5], abs=0.5)


@pytest.mark.parametrize("inset", [0, 4, 8, 12])
def test_a_spot_on_the_border_counts(inset):
    pixels, _ = plate(5, 0, side=128)
    cv2.circle(pixels, (inset, 60), 8, 50, -1)
    (spot,) = find_spots(pixels)
    assert spot.points[0] == pytest.approx((inset, 60), abs=4)
