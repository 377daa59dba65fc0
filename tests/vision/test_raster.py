import math

import numpy as np
import pytest
from pycocotools import mask as coco_mask

from flawline.vision import raster
from flawline.vision.formats import rle
from flawline.vision.shapes import Shape

SIZE = (23, 17)


def full(shape):
    bitmap, (left, top) = raster.rasterise(shape, SIZE)
    whole = np.zeros(SIZE[::-1], bool)
    whole[top : top + bitmap.shape[0], left : left + bitmap.shape[1]] = bitmap
    return whole


def bitmaps():
    random = np.random.default_rng(3)
    yield np.ones(SIZE[::-1], bool)
    for _ in range(60):
        bitmap = random.random(SIZE[::-1]) < random.uniform(0.1, 0.9)
        bitmap[:, : random.integers(8)] = bitmap[:, SIZE[0] - random.integers(8) :] = False
        yield bitmap


def test_run_lengths_agree_with_pycocotools():
    for bitmap in bitmaps():
        packed = coco_mask.encode(np.asfortranarray(bitmap, np.uint8))["counts"]
        shape = rle.to_mask("a", packed.decode(), SIZE)
        np.testing.assert_array_equal(full(shape), bitmap)
        counts = rle.from_mask(shape, SIZE)
        assert coco_mask.frPyObjects({"size": SIZE[::-1], "counts": counts}, *SIZE[::-1])["counts"] == packed
        assert rle.to_mask("a", counts, SIZE) == shape


def test_a_traced_outline_covers_the_same_pixels_but_for_holes():
    from scipy.ndimage import binary_fill_holes

    for bitmap in bitmaps():
        polygons = [Shape.through("a", "polygon", ring.tolist()) for ring in raster.trace(bitmap)]
        np.testing.assert_array_equal(
            np.any([full(polygon) for polygon in polygons], axis=0), binary_fill_holes(bitmap)
        )


def test_regions_part_a_bitmap_without_loss():
    for bitmap in bitmaps():
        np.testing.assert_array_equal(np.sum([full(mask) for mask in raster.regions("a", bitmap, 500)], axis=0), bitmap)
        assert len(raster.regions("a", bitmap, 1)) == 1


def test_a_small_circle_keeps_its_area():
    assert full(Shape.circle("a", (10.3, 8.6), 3)).sum() == pytest.approx(9 * math.pi, abs=2)


def test_a_line_reaches_both_its_ends():
    drawn = full(Shape.through("a", "polyline", [(9.52, 3), (2.48, 6)]))
    assert (drawn[3, 9], drawn[5, 2], drawn.sum()) == (True, True, 8)


def test_a_sliver_does_not_vanish():
    assert full(Shape.through("a", "polygon", [(2, 3.1), (20, 3.1), (20, 3.3)])).sum() >= 18
