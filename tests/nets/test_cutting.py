from dataclasses import replace

import numpy as np
import pytest

from flawline.nets import data
from flawline.nets.cutting import Cutter
from flawline.nets.data import Images
from flawline.vision.augmentation.steps import BrightnessContrast, Flip, Rotate, Scale
from flawline.vision.model_folder import InputSpec, Overview
from flawline.vision.samples import Labels
from flawline.vision.shapes import Shape
from tests.nets.parts import plate


@pytest.mark.parametrize(("channels", "encoding"), [(1, {}), (3, {"colour": True}), (3, {"white": 4095})])
def test_warping_on_the_device_gives_the_same_crops(channels, encoding):
    samples = [plate(1, ["spot", "pit"], (300, 200), **encoding), plate(2, ["pit"], (70, 50))]
    images, steps = Images(samples, [], InputSpec(channels=channels)), [Flip(), Scale(), Rotate()]
    cutters = [Cutter(images, steps, (96, 64), on_device=on_device) for on_device in (False, True)]
    cuts = [cutter.cut([0, 1] * 8, np.random.default_rng(0)) for cutter in cutters]
    here, there = (cutter.finish(cut.pixels, cut.placing) for cutter, cut in zip(cutters, cuts, strict=True))
    assert cuts[0].shapes == cuts[1].shapes
    np.testing.assert_allclose(there, here, atol=0.06)


def test_a_defect_too_large_for_a_crop_is_cut_whole_from_the_overview():
    shapes = Shape.box("scratch", (40, 300, 840, 320)), Shape.box("pit", (500, 40, 510, 50))
    sample = replace(plate(0, [], (900, 400)), labels=Labels(shapes))
    images = Images([sample], [], InputSpec(channels=1, overview=Overview(zoom=0.125, beyond=(128, 128))))
    cut = Cutter(images, [BrightnessContrast()], (160, 160)).cut([0] * 40, np.random.default_rng(0))
    sizes = [(shape.label, round(shape.width)) for shapes in cut.shapes for shape in shapes]
    assert sizes.count(("scratch", 100)) >= 10
    assert sizes.count(("pit", 10)) >= 10
    assert ("pit", 1) not in sizes


def test_images_beyond_the_cache_are_read_once_for_several_crops(monkeypatch):
    monkeypatch.setattr(data, "CACHE_BYTES", 1000)
    source, reads = plate(0, ["pit"]), []
    sample = replace(source, read=lambda: reads.append(1) or source.read())
    cutter = Cutter(Images([sample] * 10, [], InputSpec(channels=1)), [], (64, 64))
    assert len(cutter.cut(range(10), np.random.default_rng(0)).pixels) == 10
    assert len(reads) == 3


def test_large_defects_get_batches_of_their_own_in_which_they_are_whole():
    shapes = Shape.box("blotch", (20, 20, 280, 180)), Shape.box("pit", (50, 40, 60, 50))
    samples = [replace(plate(0, [], (320, 192)), labels=Labels((shape,))) for shape in shapes]
    cutter = Cutter(Images(samples, [], InputSpec(channels=1)), [], (96, 96), (320, 192))
    cuts = [cutter.cut([0, 1] * 8, np.random.default_rng(seed)) for seed in range(10)]
    assert {tuple(cut.pixels.shape) for cut in cuts} == {(16, 1, 96, 96), (3, 1, 192, 320)}
    blotches = [shape for cut in cuts for found in cut.shapes for shape in found if shape.label == "blotch"]
    assert {(shape.width, shape.height) for shape in blotches} == {(260, 160)}
