import cv2
import numpy as np
import pytest

from flawline.vision.preprocessing import steps as table
from flawline.vision.preprocessing.apply import preprocess
from flawline.vision.shapes import Shape
from flawline.vision.steps import table_of
from flawline.vision.warp import resize_shapes, size_of
from tests.vision.plates import plate

EVERY_STEP = [step() for step in table_of(table.PreprocessingStep)]


@pytest.mark.parametrize("step", EVERY_STEP, ids=lambda step: step.kind)
@pytest.mark.parametrize("colour", [False, True])
@pytest.mark.parametrize("white", [4095, 65535])
def test_deep_images_give_what_eight_bits_give(step, colour, white):
    pixels = plate(0, 8, side=101)[0][:77]
    pixels = np.dstack([pixels, pixels // 2, pixels[::-1]]) if colour else pixels
    deep = preprocess(np.rint(pixels * (white / 255)).astype(np.uint16), [step])
    assert deep.dtype == np.uint16
    assert size_of(deep) == table.output_size((101, 77), [step])
    assert np.abs(deep * (255 / white) - preprocess(pixels, [step])).mean() < 1


def test_weighted_grey():
    primaries = np.array([[(255, 0, 0), (0, 255, 0), (0, 0, 255), (255, 255, 255)]], np.uint8)
    assert preprocess(primaries, [table.WeightedGrey()]).tolist() == [[76, 150, 29, 255]]
    assert preprocess(primaries, [table.WeightedGrey(red=0.5, green=0, blue=0)]).tolist() == [[255, 0, 0, 255]]


def test_log_grey_is_the_textbook_curve_over_the_full_range():
    ramp = np.arange(256, dtype=np.uint8)[None]
    expected = 255 * np.log(1.0 + ramp) / np.log(256)
    assert np.abs(preprocess(ramp, [table.LogGrey(strength=255)]) - expected).max() <= 0.501


def test_a_given_white_treats_a_dark_image_like_the_others():
    bright = np.array([[500, 60_000]], np.uint16)
    steps = [table.LogGrey()]
    assert preprocess(bright[:, :1], steps, white=65535)[0, 0] == preprocess(bright, steps)[0, 0]


@pytest.mark.parametrize(("mode", "depth"), [("hard", 85), ("soft", 50)])
def test_haar_removes_noise_and_keeps_a_spot_that_a_median_erases(mode, depth):
    clean = np.full((128, 128), 150.0)
    clean[61:63, 71:73] = 50
    noisy = np.rint(clean + np.random.default_rng(0).normal(0, 6, clean.shape)).astype(np.uint8)
    result = preprocess(noisy, [table.HaarDenoise(mode=mode)])
    assert (result - clean).std() < 3
    assert 150 - result[61:63, 71:73].mean() > depth > 150 - cv2.medianBlur(noisy, 3)[61:63, 71:73].mean()


def test_clahe_raises_local_contrast():
    pixels, _ = plate(0, 0)
    assert preprocess(pixels, [table.Clahe()])[:32, :32].std() > 1.5 * pixels[:32, :32].std()


@pytest.mark.parametrize(("keep_aspect", "size"), [(True, (100, 25)), (False, (100, 100))])
def test_shapes_found_after_resizing_map_back(keep_aspect, size):
    pixels = np.zeros((200, 800), np.uint8)
    pixels[40:120, 160:400] = 255
    small = preprocess(pixels, [table.Resize(width=100, height=100, keep_aspect=keep_aspect)])
    assert size_of(small) == size
    x, y, width, height = cv2.boundingRect(small)
    (back,) = resize_shapes([Shape.box("a", (x, y, x + width, y + height), score=0.5)], size, (800, 200))
    assert (back.bbox, back.score) == ((160, 40, 400, 120), 0.5)


def test_tiny_and_flat_images_pass_every_step():
    for shape in [(1, 1), (2, 50), (40, 40, 3)]:
        assert preprocess(np.zeros(shape, np.uint8), EVERY_STEP[:-1]).shape == shape[:2]
