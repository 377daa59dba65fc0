from dataclasses import replace

import numpy as np
import pytest
import torch
from safetensors.torch import load_file

from flawline.errors import UserError
from flawline.nets.backbone import Backbone
from flawline.nets.crops import Crops
from flawline.nets.cutting import Cutter
from flawline.nets.data import Images, balanced_pool, spread
from flawline.nets.detector_loss import detection_loss
from flawline.nets.detector_network import Detector
from flawline.recipes.settings import LIGHT_BACKBONE
from flawline.vision.augmentation.steps import Flip, Scale
from flawline.vision.metrics.validation import score_detections
from flawline.vision.model_folder import InputSpec, check_folder
from flawline.vision.predictor import Predictor
from flawline.vision.preprocessing.steps import Resize
from flawline.vision.samples import ClassSpec, Labels, Tag
from flawline.vision.shapes import Shape
from tests.nets.parts import CLASSES, Run, plate, plates, tagged

# Twelve bits, with defects too faint to survive a cut to eight.
FAINT = {"white": 4095, "contrast": 0.006}
SHAPING = {"image_size": 96, "preprocessing": [{"kind": "resize", "width": 144, "height": 144}]}


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    classes = (*CLASSES, ClassSpec("unseen"))
    train, val = plates(60, **FAINT), plates(18, first=100, **FAINT)
    run = Run(tmp_path_factory.mktemp("detector"))
    return run.fit("fast-detector", train, val, classes, steps=200, batch=8, **SHAPING)


def map50(run, samples):
    predicted = run.predict(samples, 0.001)
    return score_detections([sample.labels for sample in samples], predicted, ["spot", "pit"]).map50


def test_finds_faint_defects_and_passes_good_parts(trained):
    samples = plates(30, first=300, **FAINT)
    assert map50(trained, samples) > 0.9
    assert not any(found.shapes for found in trained.predict(samples[2::3]))
    assert sum(bool(found.shapes) for found in trained.predict(samples[::3] + samples[1::3])) >= 16


def test_the_card_tells_how_to_repeat_the_input(trained):
    card = check_folder(trained.model)
    assert (card.input.channels, card.input.white, card.preprocessing) == (1, 4095, [Resize(width=144, height=144)])
    assert card.thresholds["unseen"] == pytest.approx((card.thresholds["spot"] + card.thresholds["pit"]) / 2)


def test_reports_progress_curves_and_events(trained):
    assert trained.done == sorted(trained.done)
    assert trained.done[-1] == 1
    assert set(trained.curves) == {"loss", "rate", "map50", "map"}
    assert len(trained.curves["map50"]) == 10
    (events,) = (trained.folder / "tensorboard").iterdir()
    assert events.read_bytes().count(b"map50") == 10


def test_the_exported_model_scores_as_the_best_validation_did(trained):
    best_step = check_folder(trained.model).origin["training"]["best_step"]
    sums = {step: score + trained.curves["map"][step] for step, score in trained.curves["map50"].items()}
    assert sums[best_step] > max(sums.values()) - 0.05
    assert map50(trained, plates(18, first=100, **FAINT)) == pytest.approx(trained.curves["map50"][best_step], abs=1e-3)


def test_onnx_agrees_with_torch_at_any_size(trained):
    network = Detector(Backbone(LIGHT_BACKBONE, 1, None), (8, 16, 32), 3).eval()
    network.load_state_dict(load_file(trained.model / "weights.safetensors"))
    planes = np.random.default_rng(0).normal(size=(1, 160, 32)).astype(np.float32)
    for onnx, eager in zip(Predictor(trained.model)._run(planes), network(torch.tensor(planes)[None]), strict=True):
        np.testing.assert_allclose(onnx, eager[0].detach(), atol=0.01, rtol=1e-3)


def test_starts_from_an_earlier_model_with_other_classes(trained, tmp_path):
    classes, train, val = CLASSES[::-1], plates(36, **FAINT), plates(9, first=100, **FAINT)
    run = Run(tmp_path).fit("fast-detector", train, val, classes, trained.model, steps=1, rate=1e-6, **SHAPING)
    assert map50(run, plates(30, first=200, **FAINT)) > 0.85
    with pytest.raises(UserError, match=r"is built on mobilenetv4.*not resnet18"):
        Run(tmp_path).fit("fast-detector", start_from=trained.model, backbone="resnet18")


def test_takes_grey_and_colour_and_every_kind_of_shape_together(tmp_path):
    marks = (
        Shape.through("spot", "point", [(5, 5)]),
        Shape.through("pit", "polyline", [(3, 9), (90, 9)]),
        Shape.circle("spot", (50, 40), 9),
        Shape.mask("pit", (70, 40, 72, 42), (1, 3)),
    )
    unmarked = replace(plate(1, ["pit"]), labels=Labels(tags=(Tag("pit"),)), read=pytest.fail)
    train = [*plates(4), *plates(4, colour=True), replace(plate(0, []), labels=Labels(marks)), unmarked]
    run = Run(tmp_path).fit("fast-detector", train, [plate(2, [])], steps=3, augmentation="rotate", image_size=96)
    card = check_folder(run.model)
    assert (card.input.channels, card.thresholds) == (3, {"spot": 0.25, "pit": 0.25})
    assert all(found.shapes for found in run.predict([train[0], train[4], plate(0, [], white=65535)], 0))


def test_refuses_a_backbone_whose_maps_are_not_aligned():
    with pytest.raises(UserError, match="no evenly spaced feature maps"):
        Detector(Backbone("inception_v3", 1, None), (16, 32), 2)


def test_crops_of_a_large_image_keep_labels_on_their_pixels():
    images = Images([plate(3, ["spot", "pit"] * 2, (900, 700))], [], InputSpec(channels=1, scale=0.75, std=0.3))
    batch = Crops(Cutter(images, [Flip(), Scale()], (96, 64)), ["spot", "pit"]).batch(
        [0] * 60, np.random.default_rng(0)
    )
    crops, _, places, labels, boxes, *_ = batch
    assert 36 <= len(set(places.tolist())) < 60
    for place, label, box in zip(places, labels, boxes, strict=True):
        x0, y0, x1, y1 = box.round().int().tolist()
        change = crops[place, 0, y0:y1, x0:x1].mean() - crops[place].median()
        assert change * (1, -1)[label] > 0.5


@pytest.mark.parametrize("boxes", [[], [(20.5, 3, 22.5, 60)]])
def test_good_parts_and_hairlines_both_teach(boxes):
    network = Detector(Backbone(LIGHT_BACKBONE, 1, None), (16, 32), 2)
    rows = torch.zeros(len(boxes), dtype=torch.long)
    found = network.candidates(torch.randn(2, 1, 64, 64, generator=torch.Generator().manual_seed(0)))
    loss = detection_loss(found, rows, rows, torch.tensor(boxes).reshape(-1, 4), 16)
    for_classes, for_boxes = torch.autograd.grad(loss, (found.logits, found.boxes))
    assert (for_classes < 0).any() == for_boxes.any() == bool(boxes)
    assert (for_classes[1] > 0).all()


def test_rare_classes_are_drawn_more_and_kept_in_a_subset():
    assert np.bincount(balanced_pool([{"common"}] * 16 + [{"rare"}, set()])).tolist() == [1] * 16 + [4, 1]
    samples = tagged([plate(0, ["spot"])] * 50 + [plate(1, ["pit"])])
    assert [sample.labels.classes for sample in spread(samples, 2)] == [{"spot"}, {"pit"}]
