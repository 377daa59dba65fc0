"""torchvision's files are not fetched here: its own networks, with random weights, are saved in their place."""

import pickle
from urllib.error import URLError

import pytest
import torch
from torch import nn

from flawline.errors import UserError
from flawline.nets import coco
from flawline.nets.backbone import Backbone
from flawline.nets.rcnn import MaskRcnn
from flawline.nets.retinanet import RetinaNet
from flawline.nets.ssd import Ssd
from flawline.recipes import Task, get_recipe
from flawline.recipes.layout import layout_for
from tests.nets.parts import CLASSES, Run, outlined, plates


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    def offline(*_, **__):
        raise URLError("no network")

    monkeypatch.setattr(torch.hub, "download_url_to_file", offline)
    monkeypatch.setenv("TORCH_HOME", str(tmp_path / "cache"))
    monkeypatch.setenv("FLAWLINE_WEIGHTS", str(tmp_path))
    return tmp_path


def load(recipe, model, folder, **values):
    settings, train, run = get_recipe(recipe).parse({"pretraining": "coco"} | values), outlined(plates(3)), Run(folder)
    layout = layout_for(train, settings, gpu=False)
    return (
        coco.load_coco(model, Task(CLASSES, train, train, settings, folder, folder, run), layout),
        layout,
        settings,
        run,
    )


@pytest.mark.parametrize(
    ("recipe", "kind", "fresh"),
    [
        ("mask-rcnn", MaskRcnn, ("class_scores", "box_offsets", "mask_pixels.mask_fcn_logits")),
        ("retinanet", RetinaNet, ("class_scores",)),
        ("ssd", Ssd, ("class_scores", "box_offsets", "stems")),
    ],
)
def test_every_layer_but_the_last_comes_from_the_file(recipe, kind, fresh, folder):
    original = kind.coco.build(weights=None, weights_backbone=None).eval()
    torch.save(original.state_dict(), folder / kind.coco.file_name)
    weights, layout, settings, _ = load(recipe, kind.coco, folder, anchors="stock")
    (folder / kind.coco.file_name).unlink()
    network = kind(Backbone(layout.backbone, 3, None), layout, settings, 2).eval().requires_grad_(False)
    for parameter in network.parameters():
        parameter.fill_(torch.nan)
    weights.fill(network)
    assert all(name.startswith(fresh) for name, value in network.named_parameters() if value.isnan().any())
    images = torch.rand(1, 3, 64, 64)
    with torch.no_grad():
        if kind is Ssd:
            ours = network.widened(network.read(images)[1])
            theirs = original.backbone.extra[0](original.backbone.features(images * kind.coco.input_gain))
        else:
            ours, theirs = network.read_through(network.neck, images)[0], original.backbone(images)["0"]
    assert (ours - theirs).abs().max() < 1e-3 * theirs.abs().max()


def test_says_where_to_put_the_file_or_goes_on_with_a_warning(folder):
    with pytest.raises(UserError, match=r"fasterrcnn_resnet50_fpn_coco.*FLAWLINE_WEIGHTS"):
        load("faster-rcnn", coco.FASTER_RCNN, folder)
    with pytest.raises(UserError, match="only for the backbone resnet50"):
        load("faster-rcnn", coco.FASTER_RCNN, folder, backbone="resnet18")
    with pytest.raises(UserError, match="published heads with their pyramid"):
        load("faster-rcnn", coco.FASTER_RCNN, folder, fpn=False)
    weights, _, _, run = load("faster-rcnn", coco.FASTER_RCNN, folder, pretraining="coco-or-imagenet")
    assert (weights, run.chosen) == (None, {"pretraining": "imagenet"})
    assert "ImageNet weights instead" in run.warnings[0]


TINY = coco.CocoModel(lambda **_: nn.Linear(1, 1), coco.FASTER_RCNN.weights, {})


def test_downloads_once_and_has_the_digest_checked(folder, monkeypatch):
    asked = []

    def download(url, path, digest, progress):
        asked.append((url.rpartition("/")[2], digest))
        torch.save(nn.Linear(1, 1).state_dict(), path)

    monkeypatch.setattr(torch.hub, "download_url_to_file", download)
    assert all(load("faster-rcnn", TINY, folder)[0].tensors for _ in range(2))
    assert asked == [(TINY.file_name, "258fb6c6")]


@pytest.mark.filterwarnings("ignore:Detected pickle protocol")
@pytest.mark.parametrize("content", [b"", b"not weights", pickle.dumps(Run)], ids=["empty", "text", "object"])
def test_refuses_a_file_that_holds_anything_but_weights(content, folder):
    (folder / TINY.file_name).write_bytes(content)
    with pytest.raises(UserError, match="is damaged"):
        load("faster-rcnn", TINY, folder)
