import cv2
import numpy as np
import pytest

from flawline.annotations.files import describe_file, read_file, store_files
from flawline.annotations.models import Image
from flawline.vision import likeness
from flawline.vision.images import decode, probe
from tests.annotations.labelled import bulk
from tests.support.in_process import add_plates, run_jobs


def steel(seed, rings=False):
    """Faint grain under the lighting, the stripes and the outline that all parts share."""
    grain = cv2.GaussianBlur(np.random.default_rng(seed).standard_normal((200, 200)), (0, 0), 1.2) * 14
    y, x = np.mgrid[:200, :200] - 100
    return (128 + grain + x / 4 + 3 * np.sin(x) + rings * 50 * np.sin(np.hypot(x, y) / 4)).astype(np.uint8)


def jpeg(pixels):
    return cv2.imencode(".jpg", pixels, (cv2.IMWRITE_JPEG_QUALITY, 80))[1].tobytes()


CHANGES = {
    "resized": lambda pixels: cv2.resize(pixels, (150, 150), interpolation=cv2.INTER_AREA),
    "darker": lambda pixels: (pixels * 0.6).astype(np.uint8),
    "mirrored": lambda pixels: pixels[:, ::-1].copy(),
    "turned": lambda pixels: np.rot90(pixels).copy(),
    "shifted": lambda pixels: np.roll(pixels, (25, 14), (0, 1)),
    "tilted": lambda pixels: cv2.warpAffine(
        pixels, cv2.getRotationMatrix2D((100, 100), 9, 1.02), (200, 200), borderMode=1
    ),
}


@pytest.mark.parametrize("change", CHANGES)
def test_a_changed_copy_agrees(change):
    copy = decode(jpeg(CHANGES[change](steel(1))))
    assert likeness.agreement(likeness.Surface(steel(1)), likeness.Surface(copy)) > likeness.AGREEMENT


@pytest.mark.parametrize("rings", [False, True])
def test_different_parts_that_look_alike_do_not(rings):
    first, *others = (likeness.Surface(decode(jpeg(steel(seed, rings)))) for seed in range(8))
    assert max(likeness.agreement(first, other) for other in others) < likeness.AGREEMENT


def test_blank_pictures_agree_with_nothing():
    blank = likeness.Surface(np.zeros((1, 1), np.uint8))
    assert likeness.agreement(blank, blank) == likeness.agreement(blank, likeness.Surface(steel(0))) == 0


def test_nominating_finds_close_pairs_among_many_without_listing_all():
    random = np.random.default_rng(0)
    points = random.standard_normal((3000, 136), np.float32)
    pairs = likeness.nominate(np.vstack([points, points + 0.1 * random.standard_normal(points.shape, np.float32)]))
    assert sum(other == one + 3000 for one, other in pairs) > 2990
    assert len(pairs) <= 4 * 6000


def test_duplicates_across_splits_come_first_and_can_be_joined(api, project):
    images = add_plates(project, 10, 160)
    mirrored = jpeg(CHANGES["mirrored"](decode(read_file(images[5].file_id))))
    store_files([(file := describe_file(mirrored, probe(mirrored)), mirrored)])
    same = project.images.create(name="same.jpg", file_id=images[0].file_id)
    near = project.images.create(name="near.jpg", file=file, split="test", group="b")
    Image.objects.filter(pk=images[5].pk).update(split="train")
    Image.objects.filter(pk=images[6].pk).update(split="test", group="b")
    url = f"/api/projects/{project.pk}/duplicates/"
    identical = {"ids": [images[0].pk, same.pk], "identical": True, "across_splits": False, "together": True}
    assert api.get(url).json()["sets"] == [identical]

    assert api.post(url).status_code == 202
    assert run_jobs().state == "done"
    leak = {"ids": [images[5].pk, near.pk], "identical": False, "across_splits": True, "together": False}
    assert api.get(url).json()["sets"] == [leak, identical]

    assert bulk(api, project, "join", sets=[leak["ids"]])["changed"] == 3
    assert list(project.images.filter(group="b").values_list("split", flat=True)) == ["train"] * 3
    assert all(each["together"] for each in api.get(url).json()["sets"])
