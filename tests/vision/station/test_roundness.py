import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from flawline.vision.station.circles import NoPartError
from flawline.vision.station.roundness import measure_roundness
from tests.support.discs import disc, polygon, shot


def is_round(pixels):
    measured = measure_roundness(pixels)
    return measured.deviation <= measured.max_deviation and measured.std <= measured.max_std


@st.composite
def scenes(draw):
    radius = draw(st.integers(30, 200))
    frame = tuple(2 * radius + draw(st.integers(20, 150)) for _ in "xy")
    part, ground = draw(st.permutations([draw(st.integers(10, 90)), draw(st.integers(170, 245))]))
    return {
        "radius": radius,
        "frame": frame,
        "centre": tuple(draw(st.floats(radius + 6, side - radius - 6)) for side in frame),
        "part": part,
        "ground": ground,
        "rings": draw(st.sampled_from([[], [(radius / 2, ground)], [(0.7 * radius, 255), (0.6 * radius, part)]])),
        "blur": draw(st.sampled_from([0, 0.8, 1.5])),
        "noise": draw(st.integers(0, 6)),
        "light": draw(st.sampled_from([0, 0.5])),
        "smooth": draw(st.booleans()),
        "at": draw(st.floats(0, 6.28)),
    }


@settings(derandomize=True, max_examples=60, deadline=None, database=None)
@given(scenes(), st.sampled_from([2, -2, 5, 25]))
def test_a_perfect_disc_passes_and_a_chip_or_a_burr_fails(scene, chip):
    measured = measure_roundness(disc(**scene))
    assert measured.center == pytest.approx(scene["centre"], abs=0.2)
    assert measured.radius == pytest.approx(scene["radius"], abs=0.3)
    assert measured.deviation <= measured.max_deviation
    assert measured.std <= measured.max_std
    assert not is_round(disc(**scene, chip=chip, width=14))


@pytest.mark.parametrize(
    ("flaw", "passes"),
    [({}, True), ({"oval": 4}, True), ({"oval": 8}, False), ({"chip": 6, "width": 30}, False), ({"chip": -6}, False)],
)
def test_a_soft_rim_may_wander_a_little_but_only_smoothly(flaw, passes):
    assert is_round(disc(400, frame=(900, 900), blur=5, **flaw)) == passes


@pytest.mark.parametrize("blur", [0, 1.5, 3])
@pytest.mark.parametrize("flaw", [{"chip": 2, "width": 14}, {"chip": 2, "width": 56}, {"oval": 1.5}])
def test_noise_and_a_little_blur_excuse_no_chip_flat_or_oval(flaw, blur):
    assert is_round(disc(200, blur=blur, noise=8))
    assert not is_round(disc(200, blur=blur, noise=8, **flaw))


@pytest.mark.parametrize("chip", [0, 2])
def test_a_contact_shadow_is_not_the_outline(chip):
    part = disc(150, part=255, ground=0, noise=0, chip=chip, width=14) / np.float32(255)
    shadow = cv2.GaussianBlur(np.roll(part, (3, 3), (0, 1)), (0, 0), 3)
    assert is_round(shot(200 * part + (1 - part) * (150 - 90 * shadow), blur=0.7)) == (not chip)


def test_a_chip_is_measured_and_located():
    measured = measure_roundness(disc(100, centre=(125, 125), chip=4, at=0), origin=(10, 20))
    assert measured.deviation == pytest.approx(4, abs=0.3)
    assert measured.worst == pytest.approx((10 + 125 + 96, 20 + 125), abs=2)
    assert len(measured.strays) == 2  # it lies across the start of the turn


@pytest.mark.parametrize(("radius", "frame", "chip"), [(1000, (2100, 2100), 3), (30, (2000, 1600), 2)])
def test_large_parts_and_small_parts_in_large_frames(radius, frame, chip):
    assert is_round(disc(radius, frame=frame))
    assert not is_round(disc(radius, frame=frame, chip=chip))


@pytest.mark.parametrize(
    "convert",
    [
        lambda grey: grey.astype(np.uint16) * 257,
        lambda grey: grey.astype(np.uint16) * 4 + 3000,
        lambda grey: np.dstack((grey, 130 - grey // 2, np.full_like(grey, 60))),  # alike in plain grey
        lambda grey: cv2.imdecode(cv2.imencode(".jpg", grey, (cv2.IMWRITE_JPEG_QUALITY, 50))[1], cv2.IMREAD_COLOR),
    ],
)
def test_depth_and_colour_do_not_matter(convert):
    assert is_round(convert(disc()))
    assert not is_round(convert(disc(chip=2)))


def test_marks_dust_and_the_belt_are_not_the_outline():
    pixels = disc(80, frame=(300, 240), rings=[(74, 255), (70, 190)])
    pixels[:12] = pixels[-15:] = 200
    cv2.putText(pixels, "6205", (100, 130), cv2.FONT_HERSHEY_SIMPLEX, 1.2, 40, 3)
    cv2.circle(pixels, (238, 120), 3, 220, -1)
    pixels[np.random.default_rng(0).random(pixels.shape) < 0.005] = 255
    assert is_round(pixels)


@pytest.mark.parametrize(
    "pixels",
    [
        polygon(4),
        polygon(4, bore=40),
        polygon(12, bore=40),
        disc(oval=1.5),
        disc(153.5, oval=2, part=47, ground=180, noise=9, rings=[(148.5, 250)]),
        disc(oval=18, rings=[(30, 50)]),
        disc(part=75, chip=3, rings=[(55, 255)]),
        cv2.circle(np.uint8(50 + 15 * (polygon(4) > 120)), (120, 120), 35, 255, -1),
    ],
)
def test_other_outlines_fail_however_round_their_bore(pixels):
    assert not is_round(pixels)


@pytest.mark.parametrize(
    ("pixels", "cause"),
    [
        (shot(np.full((200, 200), 120), noise=8, light=0.5), "no part"),
        (disc(6, frame=(200, 200)), "no part"),
        (disc(60, blur=30), "no part"),
        (disc(centre=(78, 100), rings=[(25, 50)]), "cut by the frame"),
        (disc(centre=(35, 35), rings=[(25, 50)]), "cut by the frame"),
        (disc(125, frame=(200, 200), rings=[(40, 50)]), "cut by the frame"),
        (polygon(4, centre=(55, 55), turn=np.pi / 4, bore=30), "cut by the frame"),
        (np.hstack((disc(), disc(chip=3))), "more than one"),
    ],
)
def test_anything_but_one_whole_part_is_refused(pixels, cause):
    with pytest.raises(NoPartError, match=cause):
        measure_roundness(pixels)
