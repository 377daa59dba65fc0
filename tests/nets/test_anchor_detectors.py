from dataclasses import replace

import numpy as np
import pytest
import torch
from torchvision.models.detection._utils import Matcher

from flawline.nets import anchored, detecting, regions
from flawline.nets.backbone import Backbone
from flawline.nets.crops import Crops, Truth
from flawline.nets.cutting import Cutter
from flawline.nets.data import Images
from flawline.nets.rcnn import FasterRcnn, MaskRcnn, mask_targets
from flawline.nets.retinanet import RetinaNet
from flawline.nets.ssd import Ssd
from flawline.nets.yolo import Yolo
from flawline.recipes import get_recipe
from flawline.recipes.layout import layout_for
from flawline.recipes.settings import LIGHT_BACKBONE
from flawline.vision.augmentation.steps import Flip, Rotate
from flawline.vision.images import decode
from flawline.vision.metrics.validation import score_detections
from flawline.vision.model_folder import InputSpec, check_folder
from flawline.vision.predictor import Predictor
from flawline.vision.predictor_input import normalise
from flawline.vision.samples import Labels
from flawline.vision.shapes import Shape
from tests.nets.parts import CLASSES, Run, outlined, plate, plates

NETWORKS = {"faster-rcnn": FasterRcnn, "mask-rcnn": MaskRcnn, "retinanet": RetinaNet, "ssd": Ssd, "yolov3": Yolo}
SMALL = {"image_size": 96, "batch": 8, "precision": "full", "augmentation": "none"}
NAMES = ["spot", "pit"]


def parts(recipe, count, first=0):
    return outlined(plates(count, first)) if recipe == "mask-rcnn" else plates(count, first)


def fit(folder, recipe, train, **settings):
    """The run, with the torch network that it exported."""
    run, export = Run(folder), detecting.export

    def keep(network, *rest):
        run.network = network
        export(network, *rest)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(detecting, "export", keep)
        return run.fit(recipe, train, parts(recipe, 6, 200), **SMALL | settings)


@pytest.fixture(
    scope="module",
    params=[pytest.param(name, marks=() if name == "ssd" else pytest.mark.thorough) for name in NETWORKS],
)
def trained(request, tmp_path_factory):
    run = fit(tmp_path_factory.mktemp("run"), request.param, parts(request.param, 120), steps=130)
    run.recipe = request.param
    return run


def assert_onnx_agrees(run, sample):
    predictor = Predictor(run.model, threads=1)
    planes = normalise(decode(sample.read()), 255, predictor.card.input)
    with torch.no_grad():
        eager = [output[0].numpy() for output in run.network(torch.tensor(planes)[None])]
    for theirs, ours in zip(predictor._run(planes), eager, strict=True):
        assert theirs.shape == ours.shape
        # Proposals of all but equal scores may change places.
        np.testing.assert_allclose(np.sort(theirs, axis=0), np.sort(ours, axis=0), atol=0.02, rtol=1e-3)
    return eager[1].max()


def test_learns_and_passes_good_parts(trained):
    samples = parts(trained.recipe, 30, 300)
    truth, task = [sample.labels for sample in samples], "masks" if trained.recipe == "mask-rcnn" else "boxes"
    scores = score_detections(truth, trained.predict(samples, 0.001), NAMES, task, [s.size for s in samples])
    assert scores.map50 > (0.6 if task == "masks" else 0.8)  # small masks take longer to get right than boxes
    assert not any(found.shapes for found in trained.predict(samples[2::3]))
    assert any("fitted anchors" in line and "stock" in line for line in trained.lines)
    if task == "masks":
        masks = [shape for found in trained.predict(samples) for shape in found.shapes]
        assert np.median([sum(mask.runs[1::2]) / sum(mask.runs) for mask in masks]) < 0.75


def test_onnx_agrees_with_torch_at_any_size_and_when_nothing_is_found(trained):
    wide = plate(7, ["spot", "pit"], (288, 160))
    assert assert_onnx_agrees(trained, outlined([wide])[0] if trained.recipe == "mask-rcnn" else wide) > 0.3
    assert assert_onnx_agrees(trained, plate(8, [], (32, 64))) < min(check_folder(trained.model).thresholds.values())
    Predictor(trained.model).check()


@pytest.mark.parametrize("trained", ["ssd"], indirect=True)
def test_starts_from_an_earlier_model_with_its_classes_in_another_order(trained, tmp_path):
    run = Run(tmp_path).fit("ssd", plates(120), None, CLASSES[::-1], trained.model, steps=1, rate=1e-6, **SMALL)
    samples = plates(12, 300)
    assert score_detections([sample.labels for sample in samples], run.predict(samples, 0.001), NAMES).map50 > 0.7


def test_mask_rcnn_gives_boxes_if_it_has_only_boxes_to_learn_from(tmp_path):
    run = fit(tmp_path, "mask-rcnn", plates(12), steps=2, pooling="pool", p5_convolution=False)
    assert check_folder(run.model).task == "detection"
    assert {shape.kind for shape in run.predict(plates(1), 0)[0].shapes} == {"box"}
    assert not any(name.startswith(("mask", "neck.layer_blocks.2")) for name in run.network.state_dict())
    assert_onnx_agrees(run, plate(1, ["pit"]))


@pytest.mark.parametrize("heads", ["light", "published"])
@pytest.mark.parametrize("recipe", NETWORKS)
def test_a_batch_of_good_parts_teaches_background(recipe, heads):
    torch.manual_seed(0)
    few = {"regions": 8, "head_width": 16} if "rcnn" in recipe else {}
    settings = get_recipe(recipe).parse({"heads": heads, "image_size": 96} | few)
    layout = layout_for(parts(recipe, 3), settings, gpu=False)
    network = NETWORKS[recipe](Backbone(LIGHT_BACKBONE, 1, None), layout, settings, 2).train()
    images = Images([plate(0, [], (64, 64))], [], InputSpec(channels=1))
    crops, _, *truth = Crops(Cutter(images, [], (64, 64)), NAMES, layout.masks).batch([0, 0], np.random.default_rng(0))
    network.loss(crops, Truth(*truth)).backward()
    gradients = {name: value.grad for name, value in network.named_parameters() if value.grad is not None}
    assert all(gradient.isfinite().all() for gradient in gradients.values())
    layer, rows = ("box.bias", slice(4, 5)) if recipe == "yolov3" else ("class_scores", slice(2))
    biases = [value[rows] for name, value in gradients.items() if layer in name and name.endswith("bias")]
    assert sum(bias.sum() for bias in biases) > 0
    assert all((bias >= 0).all() for bias in biases)


def test_a_speck_between_anchors_gets_the_nearest_and_no_other():
    anchors = torch.tensor([(2.0, 2, 6, 6), (10, 2, 14, 6), (18, 2, 22, 6)])
    truth = Truth(torch.tensor([0]), torch.tensor([0]), torch.tensor([(7.5, 3, 9.5, 5)]), None, None)
    assert anchored.match(Matcher(0.5, 0.4, allow_low_quality_matches=True), anchors, truth, 0).tolist() == [-1, 0, -1]


def test_the_three_poolings_on_a_ramp():
    ramp = torch.arange(8.0).expand(1, 1, 8, 8).contiguous()  # each cell holds its column
    boxes = [torch.tensor([(20.0, 20, 84, 84)])]  # columns 1.25 to 5.25
    found = {how: regions.pool([ramp], [16], boxes, 2, how)[0, 0, 0].tolist() for how in ("align", "align-max", "pool")}
    assert found == {"align": [1.75, 3.75], "align-max": [2.25, 4.25], "pool": [3, 5]}


def test_regions_keep_their_order_across_levels():
    maps = [torch.full((1, 1, 512 // stride, 512 // stride), float(stride)) for stride in (8, 16, 32)]
    boxes = [torch.tensor([(0.0, 0, side, side) for side in (500, 30, 250, 40)])]
    assert regions.pool(maps, [8, 16, 32], boxes, 1, "align").flatten().tolist() == [32, 8, 16, 8]


def test_mask_targets_lie_on_the_defect_and_boxes_teach_none():
    (sample,) = outlined([plate(3, ["spot"])])
    sample = replace(sample, labels=Labels((*sample.labels.shapes, Shape.box("pit", (40, 28, 50, 36)))))
    images = Images([sample], [], InputSpec(channels=1, std=0.3))
    cutter = Cutter(images, [Flip(), Rotate()], (96, 64))
    crops, _, *rest = Crops(cutter, NAMES, True).batch([0] * 12, np.random.default_rng(0))
    truth = Truth(*rest)
    assert truth.bitmaps.flatten(1).any(1).tolist() == (truth.label == 0).tolist()
    (rows,) = torch.where(truth.label == 0)
    boxes = truth.boxes[rows] + torch.tensor([-4, -2, 1, 3])
    seen = torch.cat(
        [
            regions.pool([crops[i, None]], [1], [box[None]], 28, "align")
            for i, box in zip(truth.image[rows], boxes, strict=True)
        ]
    )
    assert (mask_targets(truth, rows, boxes) - seen[:, 0]).abs().mean() < 0.1
