"""What the five anchor detectors share: anchors on a grid, matching them to labels, and setting a run up."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional
from torchvision.models.detection._utils import BoxCoder, Matcher
from torchvision.ops import FeaturePyramidNetwork, box_iou
from torchvision.ops.feature_pyramid_network import ExtraFPNBlock

from flawline.nets.backbone import Backbone, load_backbone
from flawline.nets.coco import CocoModel, load_coco
from flawline.nets.crops import Truth
from flawline.nets.data import survey
from flawline.nets.detecting import DetectorNetwork, Setup, fit_detector
from flawline.nets.hardware import Hardware
from flawline.nets.loop import choose
from flawline.recipes import Task
from flawline.recipes.layout import Layout, layout_for

_COARSEST_MAP = 32  # of a backbone
_FEWEST_FOR_STATISTICS = 8  # crops in a batch
_CAREFUL_RATE = 2e-4  # for layers without batch normalisation


class AnchorNetwork(DetectorNetwork):
    coco: CocoModel | None = None
    light_rate = Setup.rate

    def __init__(self, backbone: Backbone, layout: Layout, settings: Any, classes: int) -> None:
        super().__init__(backbone, [stride for stride in layout.strides if stride <= _COARSEST_MAP])
        self.layout, self.settings, self.classes = layout, settings, classes
        self.per_cell = layout.anchors.shape[1]
        self.anchor_sizes = nn.Buffer(torch.tensor(layout.anchors, dtype=torch.float32), persistent=False)

    def anchors(self, maps: Sequence[Tensor]) -> Tensor:
        """As corners, in the order of `by_anchor`."""
        boxes = []
        for level, (features, stride) in enumerate(zip(maps, self.layout.strides, strict=True)):
            rows, columns = (torch.arange(side, device=features.device) for side in features.shape[2:])
            centres = (torch.stack(torch.meshgrid(columns, rows, indexing="xy"), -1).reshape(-1, 1, 2) + 0.5) * stride
            half = self.anchor_sizes[level] / 2
            boxes.append(torch.cat((centres - half, centres + half), -1).reshape(-1, 4))
        return torch.cat(boxes)

    def pyramid(self, extra: ExtraFPNBlock) -> FeaturePyramidNetwork:
        """`extra` adds the published levels above the backbone's."""
        if self.layout.published:
            return FeaturePyramidNetwork(self.read_widths, self.layout.width, extra)
        return FeaturePyramidNetwork(self.read_widths, self.layout.width, norm_layer=nn.BatchNorm2d)

    def read_through(self, neck: nn.Module, images: Tensor) -> list[Tensor]:
        return list(neck({str(level): features for level, features in enumerate(self.read(images))}).values())


class AnchorScores(nn.Module):
    """A convolution that scores each anchor. Its weights have a row for each class, which `inherit` relies on."""

    def __init__(self, inputs: int, side: int, anchors: int, biases: Sequence[float]) -> None:
        super().__init__()
        self.side, self.shape = side, (anchors * len(biases), inputs, side, side)
        self.weight = nn.Parameter(torch.randn(len(biases), anchors, inputs * side**2) * 0.01)
        self.bias = nn.Parameter(torch.tensor(biases)[:, None].repeat(1, anchors))

    def forward(self, features: Tensor) -> Tensor:
        weight = self.weight.transpose(0, 1).reshape(self.shape)
        return functional.conv2d(features, weight, self.bias.T.flatten(), padding=self.side // 2)


def prior(chance: float) -> float:
    """The bias at which a sigmoid starts from this score, so that the background does not swamp the first steps."""
    return math.log(chance / (1 - chance))


def by_anchor(maps: Sequence[Tensor], columns: int) -> Tensor:
    """A head's maps on all levels, as images x anchors x columns."""
    return torch.cat([values.permute(0, 2, 3, 1).reshape(values.shape[0], -1, columns) for values in maps], 1).float()


def decode(coder: BoxCoder, offsets: Tensor, anchors: Tensor) -> Tensor:
    """The boxes of each image, as images x anchors x 4."""
    return torch.stack([coder.decode_single(rows, anchors) for rows in offsets.unbind()])


def match(matcher: Matcher, anchors: Tensor, truth: Truth, image: int) -> Tensor:
    """Each anchor's row of `truth`; or the matcher's negative codes, for background and for undecided."""
    (rows,) = torch.where(truth.image == image)
    if not len(rows):
        return rows.new_full((len(anchors),), Matcher.BELOW_LOW_THRESHOLD)
    boxes = truth.boxes[rows]
    quality = box_iou(boxes, anchors)
    # A speck between small anchors touches none, and then the matcher would take all of them for its best.
    for row in torch.where(quality.amax(1) == 0)[0]:
        quality[row, (anchors - boxes[row]).abs().sum(1).argmin()] = 1e-6
    found = matcher(quality)
    return torch.where(found >= 0, rows[found.clamp(min=0)], found)


def match_batch(matcher: Matcher, anchors: Tensor, truth: Truth, images: int) -> Tensor:
    return torch.stack([match(matcher, anchors, truth, image) for image in range(images)])


def classes_of(matched: Tensor, truth: Truth, background: int) -> Tensor:
    return functional.pad(truth.label, (0, 1), value=background)[matched.clamp(min=-1)]


def box_loss(coder: BoxCoder, offsets: Tensor, anchors: Tensor, matched: Tensor, truth: Truth, beta: float) -> Tensor:
    """Summed over the anchors that have a label."""
    positive = matched >= 0
    wanted = coder.encode_single(truth.boxes[matched[positive]], anchors.expand_as(offsets)[positive])
    return functional.smooth_l1_loss(offsets[positive], wanted, beta=beta, reduction="sum")


def positives(matched: Tensor) -> Tensor:
    """What a loss is divided by. The floor keeps a batch of good parts from weighing far more than any other."""
    return (matched >= 0).sum().clamp(min=len(matched))


def fit_anchored(task: Task, kind: type[AnchorNetwork]) -> None:
    fit_detector(task, partial(_set_up, kind))


def _set_up(kind: type[AnchorNetwork], task: Task, hardware: Hardware) -> Setup:
    settings = task.settings
    layout = layout_for(task.train, settings, hardware.gpu)
    spec = survey(task, scale=layout.plan.scale, overview=layout.plan.overview)
    coco = kind.coco and load_coco(kind.coco, task, layout)
    if coco:
        backbone = Backbone(layout.method.backbone, spec.channels, None)
    else:
        backbone = load_backbone(task, spec.channels, layout.backbone)
    network = kind(backbone, layout, settings, len(task.classes))
    if coco:
        coco.fill(network)
    norms = [module for module in backbone.modules() if isinstance(module, nn.BatchNorm2d)]
    if layout.published and (coco or (settings.batch or layout.plan.batch_size) < _FEWEST_FOR_STATISTICS):
        for norm in norms:
            norm.requires_grad_(False)
    choose(task, heads="published" if layout.published else "light")
    shares = ", ".join(f"{name} {layout.coverage(name):.0%}" for name in layout.anchor_sets)
    task.monitor.log(
        f"Using the {layout.used} anchors, {network.per_cell} a cell. "
        f"Train labels that an anchor can cover at IoU {layout.method.positive_iou}: {shares}"
    )
    facts = {"anchors": dict(zip(map(str, layout.strides), layout.anchors.round(1).tolist(), strict=True))}
    rate = kind.light_rate if norms and not layout.published else _CAREFUL_RATE
    return Setup(network, spec, replace(layout.plan, strides=layout.strides), rate, layout.masks, facts=facts)
