from dataclasses import replace

import numpy as np
import pytest
import torch

from flawline.errors import UserError
from flawline.nets import anomaly
from flawline.nets.patch_bank import coreset, squared_distances
from flawline.recipes.anomaly_plan import AnomalySettings, anomaly_plan_for
from flawline.recipes.settings import LIGHT_BACKBONE
from flawline.vision.model_folder import read_card
from tests.nets.parts import Run, plate

QUICK = {"backbone": LIGHT_BACKBONE, "image_size": 96}


def good(count, first=0, **options):
    return [plate(seed, [], **options) for seed in range(first, first + count)]


def test_it_marks_what_good_parts_never_showed_and_learns_nothing_from_defects(tmp_path):
    defects = [plate(seed, [kind], colour=True) for seed, kind in enumerate(["spot", "pit"] * 2, 200)]
    train, val = good(12, colour=True) + defects, good(2, 100, colour=True) + defects
    run = Run(tmp_path).fit("anomaly", train, val, image_size=126)
    assert run.chosen == {"backbone": "dinov2_small", "bank_size": 4096}
    assert "Only 14 good parts" in run.warnings[0]
    for sample, found in zip(defects, run.predict(defects), strict=True):
        (x0, y0, x1, y1), (left, top, right, bottom) = sample.labels.shapes[0].bbox, found.shapes[0].bbox
        assert left < (x0 + x1) / 2 < right < left + 60
        assert top < (y0 + y1) / 2 < bottom
    assert sum(bool(found.shapes) for found in run.predict(good(10, 300, colour=True))) <= 2


def test_many_parts_pass_through_a_bank_of_one_size_for_as_long_as_there_is_time(tmp_path, monkeypatch):
    monkeypatch.setattr(anomaly, "POOL_BYTES", 1)
    parts, val = good(40, white=4095), good(4, 100, white=4095)
    run = Run(tmp_path / "all").fit("anomaly", parts, val, bank_size=256, false_rejects=20, **QUICK)
    card = anomaly_facts(run)
    assert (card, run.warnings) == ({"good_parts": 40, "held_out": 25, "bank": 256}, [])
    assert run.predict([plate(7, ["pit"], size=(190, 130), white=4095)])[0].anomaly_score > 0.5
    hurried = Run(tmp_path / "some").fit("anomaly", good(60), good(4, 100), minutes=1e-6, **QUICK)
    assert anomaly_facts(hurried)["good_parts"] < 60
    assert "of the 60 good parts" in hurried.warnings[0]


def anomaly_facts(run):
    return read_card(run.model).origin["training"]


@pytest.mark.parametrize(
    "parts",
    [
        [replace(sample, group="one") for sample in good(8)],
        [replace(sample, name=f"a_aug{sample.name}") for sample in good(8)],
        [replace(plate(0, []), name=f"{number}.png") for number in range(8)],
    ],
    ids=["a group", "augmented copies", "duplicates"],
)
def test_views_of_one_part_cannot_set_the_threshold(tmp_path, parts):
    with pytest.raises(UserError, match="has not learnt from"):
        Run(tmp_path).fit("anomaly", parts, [plate(1, ["pit"])], **QUICK)


def test_neither_copies_nor_val_images_of_a_learnt_part_count_for_the_threshold(tmp_path):
    parts = [replace(sample, name=f"{number}.png") for number, sample in enumerate(good(8))]
    copies = [replace(sample, name=f"{number}_aug1.png") for number, sample in enumerate(good(8, 50))]
    val = [replace(parts[0], name="again.png"), *good(2, 100)]
    assert anomaly_facts(Run(tmp_path).fit("anomaly", parts + copies, val, **QUICK))["held_out"] == 8 + 2


@pytest.mark.parametrize("count", [8, 40, 400])
def test_the_threshold_rejects_the_share_that_was_asked_for(count):
    trials = np.random.default_rng(0).lognormal(0, 0.2, (300, count + 200))
    rejected = [np.mean(trial[count:] > anomaly.threshold_for(trial[:count].tolist(), 0.05)) for trial in trials]
    assert 0.035 < np.mean(rejected) < 0.06


def test_the_coreset_leaves_no_wider_gap_than_picking_one_at_a_time():
    rng = np.random.default_rng(0)
    points = torch.from_numpy(rng.standard_t(3, (3000, 8)).astype(np.float32))
    gaps = torch.full((3000,), torch.inf)
    for _ in range(256):
        gaps = gaps.minimum((points - points[gaps.argmax()]).norm(dim=1))
    chosen = coreset(points, 256, rng, lambda: None)
    assert len(chosen.unique()) == 256
    assert squared_distances(points, points[chosen]).max().sqrt() < 1.1 * gaps.max()


@pytest.mark.parametrize(
    ("image", "size"), [((200, 200), (224, 224)), ((900, 900), (420, 420)), ((6000, 4000), (546, 364))]
)
def test_larger_images_are_seen_in_more_patches(image, size):
    train = [replace(plate(0, []), size=image)]
    assert anomaly_plan_for(train, AnomalySettings()).size == size
    with pytest.raises(UserError, match="resnet18"):
        anomaly_plan_for(train, AnomalySettings(image_size=2000))
