import numpy as np
import pytest

from flawline.errors import UserError
from flawline.recipes import anchors, check_data, get_preset, get_recipe
from flawline.recipes.layout import layout_for
from flawline.vision.samples import ClassSpec, Labels, Sample
from flawline.vision.shapes import Shape

DETECTORS = ("faster-rcnn", "mask-rcnn", "retinanet", "ssd", "yolov3")


def images(sizes, side=273):
    return [Sample("", (side, side), bytes, Labels((Shape.box("chip", (0, 0, *size)),))) for size in sizes]


CHIPS = images(np.random.default_rng(0).uniform((20, 10), (32, 32), (200, 2)))


def layout(recipe, train=CHIPS, gpu=False, **settings):
    return layout_for(train, get_recipe(recipe).parse(settings), gpu)


@pytest.mark.parametrize("heads", ["light", "published"])
@pytest.mark.parametrize("recipe", DETECTORS)
def test_fitted_anchors_cover_the_labels(recipe, heads):
    made = layout(recipe, heads=heads)
    assert made.used == "fitted"
    assert made.coverage("fitted") >= max(0.95, made.coverage("stock"))
    assert np.diff(made.anchors.prod(axis=2).mean(axis=1)).min() > 0  # the larger go to the coarser levels


def test_one_label_is_enough_to_fit_to():
    assert all(layout(recipe, images([(1, 200)])).coverage("fitted") == 1 for recipe in DETECTORS)


def test_stock_anchors_are_the_published_ones():
    original = layout("faster-rcnn", fpn=False, anchors="stock")
    assert original.anchors[0, [0, 4, 8]].round().tolist() == [[181, 91], [256, 256], [362, 724]]
    assert (original.anchors.shape, original.coverage("stock")) == ((1, 9, 2), 0)
    pyramid = layout("mask-rcnn", heads="published", anchors="stock")
    assert pyramid.anchors[:, 1, 0].tolist() == [32, 64, 128, 256, 512]
    assert layout("retinanet", heads="published", anchors="stock").anchors.shape == (5, 9, 2)


def test_coverage_is_by_iou():
    labels, anchor = np.array([(10.0, 10), (10, 20), (10, 21)]), np.array([(10.0, 10)])
    assert anchors.coverage(labels, anchor, 0.5) == 2 / 3


@pytest.mark.parametrize("sizes", ["64,128, 256 512", [512, 64, 128, 256], "[64,128,256,512]"])
def test_given_sizes_are_all_used_whatever_the_levels(sizes):
    made = layout("faster-rcnn", anchor_sizes=sizes, anchor_ratios=1)
    assert (made.used, made.anchors.shape[0], set(made.anchors.flat)) == ("given", 3, {64, 128, 256, 512})


@pytest.mark.parametrize("sizes", ["big", "", "0", "nan", list(range(10, 30))])
def test_bad_sizes_are_refused(sizes):
    with pytest.raises(UserError, match="anchor_sizes: give 1 to 15 numbers"):
        layout("ssd", anchor_sizes=sizes)


def test_heads_follow_the_hardware():
    assert (layout("ssd").published, layout("ssd", gpu=True).backbone) == (False, "vgg16.tv_in1k")


def test_the_steel_preset_has_the_published_network():
    run = get_preset("steel-plate").runs[0]
    made = layout(run.recipe, **run.settings)
    assert (made.strides, made.anchors.shape[1], made.head_width) == ((16,), 9, 4096)


def test_mask_rcnn_says_what_boxes_cannot_teach():
    boxes, disc = [sample.labels for sample in CHIPS[:8]], Labels((Shape.circle("chip", (9, 9), 4),))
    recipe, classes = get_recipe("mask-rcnn"), [ClassSpec("chip")]
    assert "without the mask loss" in check_data(recipe, classes, boxes, boxes)[0]
    assert "teach no mask (8 of 9)" in check_data(recipe, classes, [*boxes, disc], boxes)[0]
    assert check_data(recipe, classes, [disc] * 8, boxes) == []
