"""Starting from the detectors that torchvision has trained on COCO."""

import pickle
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

import torch
from timm.models import adapt_input_conv
from torch import Tensor, nn
from torchvision.models import WeightsEnum, detection

from flawline.errors import UserError
from flawline.nets.loop import choose
from flawline.nets.weights import FOLDER_VARIABLE, WeightsError, full_name, in_weights_folder
from flawline.recipes import Task
from flawline.recipes.layout import Layout, wants_coco


@dataclass(frozen=True)
class CocoModel:
    build: Callable[..., nn.Module]
    weights: WeightsEnum
    names: Mapping[str, str]  # from the start of a name there to its start here; the first that fits counts
    input_gain: float = 1.0  # the deviation of the input that it expects

    @property
    def file_name(self) -> str:
        return self.weights.url.rpartition("/")[2]


_RESNET_FPN = {"backbone.body.": "backbone.body.", "backbone.fpn.": "neck."}
_RCNN = _RESNET_FPN | {"rpn.head.": "proposer.", "roi_heads.box_head.": "box_head."}
FASTER_RCNN = CocoModel(detection.fasterrcnn_resnet50_fpn, detection.FasterRCNN_ResNet50_FPN_Weights.COCO_V1, _RCNN)
MASK_RCNN = CocoModel(
    detection.maskrcnn_resnet50_fpn,
    detection.MaskRCNN_ResNet50_FPN_Weights.COCO_V1,
    _RCNN | {"roi_heads.mask_head.": "mask_head.", "roi_heads.mask_predictor.conv5_mask.": "mask_pixels.conv5_mask."},
)
RETINANET = CocoModel(
    detection.retinanet_resnet50_fpn,
    detection.RetinaNet_ResNet50_FPN_Weights.COCO_V1,
    _RESNET_FPN
    | {
        "head.classification_head.conv.": "class_tower.",
        "head.regression_head.conv.": "box_tower.",
        "head.regression_head.bbox_reg.": "box_offsets.",
    },
)
SSD = CocoModel(
    detection.ssd300_vgg16,
    detection.SSD300_VGG16_Weights.COCO_V1,
    {
        "backbone.features.": "backbone.body.features_",
        **{f"backbone.extra.0.{layer}.": f"backbone.body.features_{23 + layer}." for layer in (1, 3, 5)},
        "backbone.extra.0.7.": "widened.",
        **{f"backbone.extra.{block + 1}.": f"extras.{block}." for block in range(4)},
    },
    input_gain=58,  # it takes grey levels from 0 to 255, less their mean
)
COCO = "coco"  # what `flawline weights fetch` calls these four
COCO_MODELS = FASTER_RCNN, MASK_RCNN, RETINANET, SSD


@dataclass(frozen=True)
class CocoWeights:
    model: CocoModel
    tensors: Mapping[str, Tensor]  # under torchvision's current names

    def fill(self, network: nn.Module) -> None:
        """All of the backbone, and every other layer that has the same shape. Those for classes start afresh."""
        offered = {}
        for name, tensor in self.tensors.items():
            if start := next((start for start in self.model.names if name.startswith(start)), None):
                offered[self.model.names[start] + name.removeprefix(start)] = tensor
        for name, tensor in network.state_dict().items():
            theirs = offered.get(name, torch.empty(0))
            if theirs.ndim == 4 and theirs.shape[1] == 3:  # the first layer
                theirs = adapt_input_conv(tensor.shape[1], theirs) * self.model.input_gain
            if theirs.shape == tensor.shape or name.startswith("backbone."):
                tensor.copy_(theirs)


def load_coco(model: CocoModel, task: Task, layout: Layout) -> CocoWeights | None:
    """None if the run is to start from ImageNet weights or from an earlier model."""
    settings, backbone = task.settings, layout.method.backbone
    if not wants_coco(settings):
        return None
    if task.start_from:
        raise UserError("A run starts from COCO weights or from an earlier model, not both.")
    try:
        if full_name(settings.backbone or backbone).partition(".")[0] != backbone.partition(".")[0]:
            raise WeightsError(f"torchvision has this detector's COCO weights only for the backbone {backbone}.")
        weights = CocoWeights(model, _read(model, find_coco(model, task.monitor.log)))
    except WeightsError as error:
        if settings.pretraining == "coco":
            raise
        task.monitor.warn(f"The run starts from ImageNet weights instead of COCO's. {error}")
        choose(task, pretraining="imagenet")
        return None
    task.monitor.log(f"Starting from torchvision's COCO weights, {model.file_name}")
    choose(task, pretraining="coco")
    return weights


def find_coco(model: CocoModel, log: Callable[[str], None]) -> Path:
    """The file from the weights folder, else from PyTorch's cache, and only then from the network."""
    path = in_weights_folder(model.file_name) or Path(torch.hub.get_dir(), "checkpoints", model.file_name)
    if path.is_file():
        return path
    log(f"Downloading {model.weights.url}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        digest = path.stem.rpartition("-")[2]  # the name ends in the start of the file's SHA-256
        torch.hub.download_url_to_file(model.weights.url, str(path), digest, progress=False)
    except (OSError, RuntimeError) as error:
        raise WeightsError(
            f"The COCO weights could not be downloaded ({type(error).__name__}). On a computer with internet access, "
            f"run `flawline weights fetch FOLDER {COCO}`, which gets {model.file_name}. "
            f"Then copy the folder to each worker, and set {FOLDER_VARIABLE} to it."
        ) from error
    return path


def _read(model: CocoModel, path: Path) -> dict[str, Tensor]:
    """Through torchvision's own network, which checks every layer and knows the names that older files use."""
    original = model.build(weights=None, weights_backbone=None)
    try:
        original.load_state_dict(torch.load(path, "cpu", weights_only=True))
    except (pickle.UnpicklingError, RuntimeError, EOFError, OSError, TypeError, KeyError, IndexError) as error:
        raise WeightsError(f"{path} is damaged, or is not torchvision's file of that name.") from error
    return original.state_dict()
