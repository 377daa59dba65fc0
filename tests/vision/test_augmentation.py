import math

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import TypeAdapter, ValidationError

from flawline.vision.augmentation import steps as table
from flawline.vision.augmentation.apply import augment, draw_window
from flawline.vision.raster import mask_from_bitmap, rasterise
from flawline.vision.samples import Labels, Tag
from flawline.vision.shapes import KINDS, Shape
from flawline.vision.steps import table_of
from flawline.vision.warp import resize_shapes, warp_pixels

SIZE = WIDTH, HEIGHT = 120, 90
GEOMETRIC = [table.Rotate(), table.Translate(x=0.4, y=0.4), table.Flip(), table.Scale(), table.Crop()]
EVERY_STEP = [step(chance=1) for step in table_of(table.AugmentationStep)]
seeded = settings(derandomize=True, max_examples=40, deadline=None, database=None)
seeds = st.integers(0, 2**32)
moves = st.lists(st.sampled_from(GEOMETRIC), min_size=1, unique=True)


def random_shape(kind, rng):
    centre = rng.uniform(20, (WIDTH - 20, HEIGHT - 20))
    turns = np.linspace(0, 2 * np.pi, 9, endpoint=False)
    star = centre + rng.uniform(8, 19, (9, 1)) * np.column_stack((np.cos(turns), np.sin(turns)))
    match kind:
        case "box":
            return Shape.box("a", np.rint([*(centre - rng.uniform(4, 18, 2)), *(centre + rng.uniform(4, 18, 2))]))
        case "polygon" | "polyline":
            return Shape.through("a", kind, star)
        case "point":
            return Shape.through("a", kind, [np.floor(centre) + 0.5])
        case "circle":
            return Shape.circle("a", centre, rng.uniform(5, 18))
        case "ellipse":
            return Shape.ellipse("a", centre, rng.uniform(5, 18, 2), rng.uniform(-3, 3))
    return mask_from_bitmap("a", paint([Shape.through("a", "polygon", star)]))


def paint(shapes, size=SIZE):
    canvas = np.zeros(size[::-1], np.uint8)
    for shape in shapes:
        bitmap, (x, y) = rasterise(shape, size)
        canvas[y : y + bitmap.shape[0], x : x + bitmap.shape[1]][bitmap] = 255
    return canvas


def lies_near(bitmap, other, reach):
    return not (bitmap & ~cv2.dilate(other.astype(np.uint8), np.ones((2 * reach + 1,) * 2)).astype(bool)).any()


def variant(pixels, shapes, steps, seed, around=None, **options):
    rng = np.random.default_rng(seed)
    if not around:
        return augment(pixels, Labels(tuple(shapes)), steps, rng, **options)
    window = draw_window(pixels.shape[::-1], shapes, steps, rng, options["size"], around)
    return warp_pixels(pixels, window.matrix, options["size"]), Labels(window.shapes)


@pytest.mark.parametrize("kind", [kind for kind in KINDS if kind != "box"])
@seeded
@given(seeds, moves, st.sampled_from([{}, {"size": (48, 48), "around": (60, 45)}]))
def test_shapes_follow_the_pixels(kind, seed, steps, frame):
    shape = random_shape(kind, np.random.default_rng(seed))
    pixels, labels = variant(paint([shape]), [shape], steps, seed, **frame)
    marked = paint(labels.shapes, pixels.shape[::-1]) > 0
    inner = np.pad(
        np.ones(np.subtract(pixels.shape, 4), bool), 2
    )  # rasterising may put a pixel either side of the frame
    assert lies_near((pixels > 127) & inner, marked, 2), "a visible defect has no label"
    assert lies_near(marked & inner, pixels > 0, 2), "a label lies on nothing"


@seeded
@given(seeds, moves, st.sampled_from(["corners", "ellipse"]))
def test_boxes_fit_what_they_held(seed, steps, mode):
    box = random_shape("box", np.random.default_rng(seed))
    middle = np.add(box.bbox[:2], box.bbox[2:]) / 2
    held = box if mode == "corners" else Shape.ellipse("a", middle, (box.width / 2, box.height / 2))
    steps = [table.Rotate(boxes=mode) if step.kind == "rotate" else step for step in steps]
    pixels, labels = variant(paint([held]), [box], steps, seed)
    x, y, width, height = cv2.boundingRect((pixels > 127).view(np.uint8))
    (moved,) = labels.shapes
    assert moved.kind == "box"
    assert lies_near(pixels > 127, paint([moved]) > 0, 2)
    if x > 0 and y > 0 and x + width < WIDTH and y + height < HEIGHT:
        assert moved.bbox == pytest.approx((x, y, x + width, y + height), abs=2.5)


@seeded
@given(seeds, moves)
def test_a_defective_part_keeps_every_class_inside_the_frame(seed, steps):
    corners = [Shape.box("a", (0, 0, 4, 4)), Shape.circle("b", (WIDTH - 3, HEIGHT - 3), 3)]
    _, labels = variant(paint(corners), corners, steps, seed)
    assert labels.classes == {"a", "b"}
    for shape in labels.shapes:
        assert min(*shape.bbox, WIDTH - shape.bbox[2], HEIGHT - shape.bbox[3]) > -1e-6


@seeded
@given(seeds)
def test_a_window_holds_its_point_and_stays_on_the_image(seed):
    pixels = np.arange(WIDTH * HEIGHT, dtype=np.uint16).reshape(HEIGHT, WIDTH)
    point = random_shape("point", np.random.default_rng(seed))
    window = draw_window(SIZE, [point], [], np.random.default_rng(seed), (32, 32), point.points[0])
    left, top = np.subtract(point.points[0], window.shapes[0].points[0]).astype(int)
    assert np.array_equal(warp_pixels(pixels, window.matrix, (32, 32)), pixels[top : top + 32, left : left + 32])


def test_flips_and_quarter_turns_are_exact():
    pixels = paint([random_shape("mask", np.random.default_rng(0))], (120, 120))
    seen = set()
    for seed in range(60):
        steps = [table.Rotate(multiple_of=90), table.Flip()]
        moved, labels = variant(pixels, [mask_from_bitmap("a", pixels)], steps, seed)
        assert np.array_equal(moved, paint(labels.shapes, (120, 120)))
        seen.add(moved.tobytes())
    assert len(seen) == 8


def test_a_hairline_mask_survives_shrinking():
    crack = np.zeros((400, 400), np.uint8)
    crack[201, 40:360] = 255
    (shrunk,) = resize_shapes([mask_from_bitmap("crack", crack)], (400, 400), (50, 50))
    assert shrunk.bbox == (5, 25, 45, 26)


def test_the_frame_cuts_a_polygon_into_its_visible_pieces():
    fork = [(0, 0), (60, 0), (60, 10), (10, 10), (10, 20), (60, 20), (60, 30), (0, 30)]
    shape = Shape.through("a", "polygon", fork, attributes={"depth": 2})
    pieces = draw_window(SIZE, [shape], [], np.random.default_rng(0), (80, HEIGHT), (WIDTH, 0)).shapes
    assert sorted(piece.bbox for piece in pieces) == [(0, 0, 20, 10), (0, 20, 20, 30)]
    assert all(piece.attributes == {"depth": 2} for piece in pieces)


def test_corners_are_filled_with_the_typical_colour():
    pixels = np.full((HEIGHT, WIDTH, 3), (200, 120, 40), np.uint8)
    assert np.array_equal(variant(pixels, [], [table.Rotate()], 1)[0], pixels)


@pytest.mark.parametrize("step", EVERY_STEP, ids=lambda step: step.kind)
@pytest.mark.parametrize("channels", [(), (3,)])
@pytest.mark.parametrize(("dtype", "white"), [(np.uint8, 255), (np.uint16, 4095), (np.uint16, 65535)])
def test_every_step_is_seeded_and_keeps_depth_and_tags(step, channels, dtype, white):
    pixels = np.random.default_rng(0).integers(white, size=(HEIGHT, WIDTH, *channels)).astype(dtype)
    pixels.flags.writeable = False
    labels = Labels(tags=(Tag("rust"),), attributes={"lot": 7})
    results = [augment(pixels, labels, [step], np.random.default_rng(seed)) for seed in (1, 1, 2, 3, 4)]
    assert np.array_equal(results[0][0], results[1][0])
    assert len({result.tobytes() for result, _ in results}) > 1
    for result, moved in results:
        assert (result.shape, result.dtype, moved) == (pixels.shape, dtype, labels)
        assert white / 2 < result.max() <= white


@pytest.mark.parametrize("white", [255, 4095])
def test_salt_and_pepper_hits_its_share_with_black_and_white(white):
    pixels = np.full((300, 300), white // 2, np.uint8 if white == 255 else np.uint16)
    noisy, _ = variant(pixels, [], [table.SaltAndPepper(amount=0.04)], 0)
    assert [(noisy == level).mean() for level in (0, white)] == pytest.approx([0.02, 0.02], abs=0.003)


def test_rotation_reaches_every_direction():
    point = Shape.through("a", "point", [(80, 45)])
    places = [variant(paint([point]), [point], [table.Rotate()], seed)[1].shapes[0].points[0] for seed in range(100)]
    assert len({math.atan2(y - 45, x - 60) // (math.pi / 4) for x, y in places}) == 8


@pytest.mark.parametrize(
    "steps",
    [[{"kind": "melt"}], [{"kind": "blur", "sigma": 99}], [{"kind": "flip", "x": 1}], [{"kind": "scale"}] * 2],
)
def test_bad_steps_are_refused(steps):
    with pytest.raises(ValidationError):
        TypeAdapter(table.Augmentation).validate_python(steps)


def test_steps_as_text():
    parse = TypeAdapter(table.Augmentation).validate_python
    expected = [table.Rotate(degrees=30, boxes="corners"), table.Flip(vertical=False), table.Blur()]
    assert parse("rotate:degrees=30:boxes=corners, flip:vertical=false,blur") == expected
    assert parse('[{"kind": "blur"}]') == [table.Blur()]
    assert parse("none") == []


@seeded
@given(seeds, moves)
def test_a_tagged_image_stays_wholly_in_view_and_so_does_a_good_part_beside_it(seed, steps):
    corners = [Shape.box("a", (x, y, x + 8, y + 8)) for x in (0, WIDTH - 8) for y in (0, HEIGHT - 8)]
    tagged, good = (
        augment(paint(corners), labels, steps, np.random.default_rng(seed), among_tagged=not labels.tags)[0]
        for labels in (Labels(tags=(Tag("pit"),)), Labels())
    )
    assert cv2.connectedComponents((tagged > 127).view(np.uint8))[0] == 1 + len(corners)
    assert np.array_equal(tagged, good)
