"""Tiles and seams, with a stand-in network that finds each patch of one grey level."""

import tracemalloc

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from flawline.vision import predictor_tiles
from flawline.vision.model_folder import SIDE_MULTIPLE, InputSpec
from flawline.vision.predictor_boxes import find_boxes
from flawline.vision.raster import rasterise

SPEC = InputSpec(channels=1, mean=0, std=1 / 255)  # the network sees the grey levels as they are
SIDE = 600
seeded = settings(derandomize=True, deadline=None, max_examples=80, database=None)
places = st.integers(0, SIDE - 1)


@pytest.fixture(scope="class")
def small_tiles():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(predictor_tiles, "TILE", 192)
        patch.setattr(predictor_tiles, "TILE_OVERLAP", 64)
        yield


def patches(planes):
    """A patch's score is its highest grey level."""
    levels = planes[0].astype(np.uint8)
    boxes, scores = [], []
    for outline in cv2.findContours(levels, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
        x, y, width, height = cv2.boundingRect(outline)
        boxes.append((x, y, x + width, y + height))
        scores.append(levels[y : y + height, x : x + width].max() / 255)
    return np.array(boxes, np.float32).reshape(-1, 4), np.array(scores, np.float32).reshape(-1, 1)


def find(pixels, network=patches, floor=0.5, names="a"):
    return find_boxes(network, pixels, 255, SPEC, pixels.shape[::-1], names, np.full(len(names), floor))


def boxes(pixels, network=patches, floor=0.5):
    return sorted(shape.bbox for shape in find(pixels, network, floor))


def seen_whole(pixels):
    return sorted(map(tuple, patches(pixels[None])[0].tolist()))


def blank():
    return np.zeros((SIDE, SIDE), np.uint8)


@seeded
@given(st.integers(1, 100_000))
def test_cores_partition_the_image_and_tiles_keep_to_the_limit(width):
    cut = list(predictor_tiles.tiles(np.zeros((1, width), np.uint8), 255, SPEC))
    assert [0, *(tile.core[2] for tile, _ in cut)] == [*(tile.core[0] for tile, _ in cut), width]
    assert (len(cut) > 1) == predictor_tiles.is_tiled(np.empty((1, width)))
    for tile, planes in cut:
        assert tile.left <= tile.core[0] < tile.core[2] <= tile.right
        assert tile.left % SIDE_MULTIPLE == planes.shape[1] % SIDE_MULTIPLE == planes.shape[2] % SIDE_MULTIPLE == 0
        assert tile.right - tile.left <= planes.shape[2] <= predictor_tiles.TILE


def test_a_small_defect_in_a_line_scan_is_found_once_wherever_it_lies():
    pixels, corners = np.zeros((16 * 12, 8192), np.uint8), []
    for row in range(16):  # together, the rows have a defect at every x
        corners += [(x, 12 * row) for x in range(row, 8192 - 9, 16)]
    for some in (corners[0::3], corners[1::3], corners[2::3]):  # within the limit of boxes for a tile
        pixels[:] = 0
        for x, y in some:
            pixels[y : y + 10, x : x + 10] = 255
        assert boxes(pixels) == sorted((x, y, x + 10, y + 10) for x, y in some)


@pytest.mark.usefixtures("small_tiles")
class TestSeams:
    @seeded
    @given(places, places, places, places, st.integers(1, 12))
    def test_a_scratch_comes_out_as_one_box(self, x0, y0, x1, y1, thickness):
        pixels = cv2.line(blank(), (x0, y0), (x1, y1), 255, thickness)
        assert boxes(pixels) == seen_whole(pixels)

    @seeded
    @given(places, places, st.integers(1, SIDE), st.integers(1, SIDE), st.integers(1, 30), st.booleans())
    def test_two_neighbours_stay_two(self, x, y, width, height, gap, turned):
        pixels = blank()
        pixels[y : y + height, max(0, x - width) : x] = pixels[y : y + height, x + gap : x + gap + width] = 255
        pixels = pixels.T.copy() if turned else pixels
        assert boxes(pixels) == seen_whole(pixels)

    @seeded
    @given(st.integers(0, 2**32))
    def test_boxes_that_are_off_by_a_pixel_or_two_still_join(self, seed):
        rng = np.random.default_rng(seed)

        def shaky(planes):
            found, scores = patches(planes)
            return found + rng.uniform(-1.5, 1.5, found.shape), scores * rng.uniform(0.6, 1, scores.shape)

        pixels = cv2.line(blank(), *rng.integers(0, SIDE, (2, 2)).tolist(), 255, 10)
        assert np.array(boxes(pixels, shaky)) == pytest.approx(np.array(seen_whole(pixels)), abs=1.51)

    @pytest.mark.parametrize("rising", [False, True])
    def test_slanted_scratches_side_by_side_are_not_mixed_up(self, rising):
        pixels = np.zeros((192, 320), np.uint8)
        for top in (8, 62):
            cv2.line(pixels, (0, top), (319, top + 115), 255, 3)
        pixels = pixels[::-1].copy() if rising else pixels
        assert len(seen_whole(pixels)) == 2
        assert boxes(pixels) == seen_whole(pixels)

    @pytest.mark.parametrize("floor", [0.001, 0.5])
    @pytest.mark.parametrize(("faint", "end"), [(100, SIDE), (20, 192)])
    def test_a_faint_stretch_joins_and_a_mere_guess_does_not(self, floor, faint, end):
        pixels = blank()
        pixels[50:56], pixels[50:56, :100] = faint, 255
        best, *others = find(pixels, floor=floor)
        assert (best.bbox, best.score) == ((0, 50, end, 56), 1)
        assert all(floor <= other.score < 0.5 for other in others)

    def test_pieces_of_different_classes_stay_apart(self):
        pixels, turns = np.zeros((64, 320), np.uint8), iter(([[1, 0]], [[0, 1]]))
        pixels[20:30] = 255
        found = find(pixels, lambda planes: (patches(planes)[0], np.array(next(turns), np.float32)), names="ab")
        assert [(shape.label, shape.bbox) for shape in found] == [("a", (0, 20, 192, 30)), ("b", (128, 20, 320, 30))]

    def test_the_masks_of_a_long_defect_become_one(self):
        def filled(planes):
            found, scores = patches(planes)
            return found, scores, np.ones((len(found), 4, 4), np.float32)

        pixels = blank()
        pixels[150:170, 30:570] = 255
        (mask,) = find(pixels, filled)
        assert (mask.kind, mask.bbox, mask.score) == ("mask", (30, 150, 570, 170), 1)
        assert rasterise(mask, (SIDE, SIDE))[0].all()

    def test_memory_does_not_grow_with_the_image(self):
        def peak(height):
            pixels = np.zeros((height, SIDE), np.uint8)
            pixels[:, 300:305] = 255
            tracemalloc.start()
            try:
                assert boxes(pixels) == [(300, 0, 305, height)]
                return tracemalloc.get_traced_memory()[1]
            finally:
                tracemalloc.stop()

        assert peak(6000) < 1.5 * peak(600)
