import numpy as np
import pytest

from flawline.vision.masking.prompt import Prompt
from flawline.vision.masking.wand import wand_mask
from tests.masking.parts import add_images, iou, plate

SIZE, SMALL, LARGE = (400, 300), (60, 70, 6), (250, 150, 70)


def clicks(*places, negative=(), **more):
    points = [{"x": x, "y": y} for x, y, *_ in places] + [{"x": x, "y": y, "positive": False} for x, y, *_ in negative]
    return Prompt(points=points, **more)


@pytest.mark.parametrize("level", [50, 220])
@pytest.mark.parametrize("spot", [SMALL, LARGE, (0, 299, 20)])
def test_a_click_finds_the_whole_spot_under_it_and_no_other(spot, level):
    pixels = plate(SIZE, SMALL, LARGE, spot, level=level)
    assert iou(wand_mask(pixels, clicks(spot)), SIZE, spot) > 0.85


def test_clicks_add_and_remove_pieces():
    pixels = plate(SIZE, SMALL, LARGE)
    assert iou(wand_mask(pixels, clicks(SMALL, LARGE)), SIZE, SMALL, LARGE) > 0.97
    assert iou(wand_mask(pixels, clicks(negative=[LARGE, (399, 1)], box=(40, 40, 340, 240))), SIZE, SMALL) > 0.8


def test_a_plain_surface_gives_nothing():
    assert wand_mask(plate(SIZE), clicks((100, 100))) is None
    assert wand_mask(np.zeros((1, 1), np.uint8), clicks((1, 1), box=(0, 0, 1, 1))) is None


def test_deep_colour_and_large_images_through_the_api(project, client_for, tmp_path):
    grey, wide, far = plate(SIZE, SMALL), (9000, 300), (8500, 70, 6)
    images = add_images(project, tmp_path, grey.astype(np.uint16) * 16, np.dstack([grey] * 3), plate(wide, far))
    labeller = client_for("labeller")
    for image, size, spot in zip(images, (SIZE, SIZE, wide), (SMALL, SMALL, far), strict=True):
        x, y, _ = spot
        for prompt in ({"points": [{"x": x, "y": y}]}, {"box": [x - 10, y - 10, x + 10, y + 10]}):
            answer = labeller.post(f"/api/images/{image.pk}/wand/", prompt).json()
            assert not answer["pending"]
            assert iou(answer["mask"], size, spot) > 0.85


def test_bad_prompts_are_explained(project, api, tmp_path):
    (image,) = add_images(project, tmp_path, plate(SIZE))
    for prompt, cause in [
        ({}, "a box or a positive point"),
        ({"points": [{"x": 1, "y": 1, "positive": False}]}, "a box or a positive point"),
        ({"box": [5, 5, 5, 9]}, "x1 above x0"),
        ({"box": [500, 5, 600, 9]}, "outside the 400 x 300 image"),
        ({"points": [{"x": "nan", "y": 1}]}, "points.0.x"),
        ({"points": [{"x": 1, "y": 1}] * 65}, "at most 64"),
    ]:
        reply = api.post(f"/api/images/{image.pk}/wand/", prompt)
        assert reply.status_code == 400
        assert cause in reply.json()["detail"]
