from dataclasses import replace

import cv2
import numpy as np
import pytest
import torch

from flawline.nets.segmenter_crops import UNKNOWN
from flawline.nets.segmenter_loss import covered_cells, segmentation_loss
from flawline.recipes.mask_plan import SegmenterSettings, direction_tells_classes, mask_plan_for
from flawline.vision import predictor_tiles
from flawline.vision.metrics.validation import score_detections, score_masks
from flawline.vision.model_folder import InputSpec, ModelError, check_folder
from flawline.vision.predictor import Predictor
from flawline.vision.predictor_maps import find_regions
from flawline.vision.samples import ClassSpec, Labels, Sample
from flawline.vision.shapes import Shape
from tests.nets.parts import CLASSES, Run, outlined, plates

NAMES = ["spot", "pit"]


def mixed(count, first=0):
    """Spots are triangles, every fourth of them labelled by its box. Pits have only boxes."""
    boxed = plates(count, first)
    samples = [pair[index % 3 > 0] for index, pair in enumerate(zip(outlined(boxed), boxed, strict=True))]
    samples[::12] = [replace(one, labels=box.labels) for one, box in zip(samples[::12], boxed[::12], strict=True)]
    return samples


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    run, classes = Run(tmp_path_factory.mktemp("segmenter")), (*CLASSES, ClassSpec("unseen"))
    return run.fit("fast-segmenter", mixed(60), mixed(12, 102), classes, steps=220, batch=8, image_size=96)


def test_learns_outlines_and_boxes_and_passes_good_parts(trained):
    samples = plates(30, 300)
    samples[::3] = outlined(samples[::3])
    truth, predicted = [sample.labels for sample in samples], trained.predict(samples)
    assert {shape.kind for found in predicted for shape in found.shapes} == {"mask"}
    assert score_masks(truth, predicted, NAMES, [sample.size for sample in samples]).mean_iou > 0.75
    assert score_detections(truth, predicted, NAMES).map50 > 0.9
    assert not any(found.shapes for found in predicted[2::3])


def test_tells_what_it_chose(trained):
    assert check_folder(trained.model).thresholds["unseen"] == 0.5
    assert {"mask_iou", "mask_map50"} <= trained.curves.keys()
    assert {"backbone", "augmentation"} <= trained.chosen.keys()


def test_a_card_that_does_not_fit_the_maps_is_refused(trained, tmp_path):
    card = check_folder(trained.model)
    card.model_copy(update={"classes": CLASSES, "thresholds": dict.fromkeys(NAMES, 0.5)}).write(tmp_path)
    (tmp_path / "model.onnx").symlink_to(trained.model / "model.onnx")
    with pytest.raises(ModelError, match="do not fit 2 classes"):
        Predictor(tmp_path).check()


def test_a_box_teaches_that_a_defect_spans_it_and_never_that_it_is_background():
    maps, coarse, fine = torch.zeros(1, 1, 32, 32), torch.zeros(1, 1, 4, 4), torch.zeros(1, 1, 32, 32)
    maps[..., 8:16, 8:24] = UNKNOWN
    boxes = torch.tensor([[0, 0, 8, 8, 24, 16]])
    loss = segmentation_loss(coarse, fine.requires_grad_(), maps, boxes, covered_cells(maps)[0])
    (slope,) = torch.autograd.grad(loss, fine)
    assert torch.equal(slope < 0, maps == UNKNOWN)


@pytest.mark.parametrize(("labelled", "logit"), [(1.0, -5.0), (0.0, 5.0)])
def test_a_blotch_of_a_very_rare_class_does_not_pass_for_divergence(labelled, logit):
    coarse, fine, maps = torch.full((1, 1, 8, 8), logit), torch.full((1, 1, 64, 64), logit), torch.ones(1, 1, 64, 64)
    assert 1 < segmentation_loss(coarse, fine, maps * labelled, torch.empty(0), torch.zeros(2, 1)) < 100


def regions_of(pixels, size, floor=0.0):
    """With a network whose map is the image's brightness."""

    def network(planes):
        return [cv2.resize(planes[0], None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)[None]]

    return find_regions(network, pixels, 255, InputSpec(channels=1, mean=0, std=1), size, "a", np.array([floor]))


def test_a_crack_stays_whole_across_tiles_and_faint_stretches(monkeypatch):
    monkeypatch.setattr(predictor_tiles, "TILE", 128)
    monkeypatch.setattr(predictor_tiles, "TILE_OVERLAP", 32)
    pixels = np.zeros((301, 501), np.uint8)
    pixels[100:104, 10:490], pixels[100:104, 200:230], pixels[280:, 480:] = 255, 60, 100
    crack, faint = regions_of(pixels, (1002, 602))
    assert (crack.bbox, crack.score) == ((20, 200, 980, 208), 1)
    assert sum(crack.runs[1::2]) == pytest.approx(960 * 8, rel=0.02)
    assert faint.bbox[:2] == (960, 560)
    assert max(faint.bbox[2] - 1002, faint.bbox[3] - 602) <= 0
    assert regions_of(pixels, (1002, 602), 0.5) == (crack,)
    assert regions_of(pixels * 0, (1002, 602)) == ()


def test_a_threshold_shuts_out_false_alarms_too_small_to_move_the_iou():
    defect, speck = Shape.box("a", (0, 0, 90, 90), score=0.9), Shape.box("a", (95, 95, 96, 96), score=0.62)
    scores = score_masks([Labels((defect,))], [Labels((defect, speck))], ["a", "b"], [(100, 100)])
    assert (scores.thresholds, scores.mean_iou) == ({"a": 0.65, "b": 0.5}, 1)


def slanted(length, thickness):
    return Shape.through("a", "polygon", [(0, 0), (length, length), (length, length + thickness), (0, thickness)])


@pytest.mark.parametrize(
    ("image", "shape", "scale", "crop"),
    [
        ((2048, 2048), slanted(1500, 4), 0.75, (256, 256)),
        ((2048, 2048), slanted(900, 900), 0.125, (224, 224)),
        ((2048, 2048), Shape.circle("a", (50, 50), 5), 1, (160, 160)),
        ((500, 1250), Shape.mask("a", (0, 0, 500, 14), (0, 7000)), 0.45, (224, 224)),
    ],
)
def test_the_plan_follows_the_masks(image, shape, scale, crop):
    plan = mask_plan_for([Sample("a", image, bytes, Labels((shape,)))], SegmenterSettings(), gpu=False)
    assert (plan.scale, plan.crop) == (pytest.approx(scale, abs=0.01), crop)


@pytest.mark.parametrize(("other", "tells"), [((90, 7), True), ((400, 90), False), ((7, 60), False), ((9, 9), False)])
def test_images_are_not_turned_where_direction_tells_classes_apart(other, tells):
    shapes = Shape.box("along", (0, 0, 5, 120)), Shape.box("other", (0, 0, *other))
    assert direction_tells_classes([Sample("a", (500, 500), bytes, Labels(shapes))]) == tells
