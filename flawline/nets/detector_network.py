"""The fast detector: a backbone, a top-down neck, and an anchor-free head on each level."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from flawline.nets.backbone import Backbone
from flawline.nets.detecting import DetectorNetwork

_WIDTH = 64
_PRIOR = 0.005  # every score at first, so that the background does not swamp the first steps


class Candidates(NamedTuple):
    """One for each cell of each level."""

    boxes: Tensor  # images x cells x 4
    logits: Tensor  # images x cells x classes
    centres: Tensor  # cells x 2


def _convolution(inputs: int, side: int) -> nn.Sequential:
    return nn.Sequential(
        nn.Conv2d(inputs, _WIDTH, side, padding=side // 2, bias=False), nn.BatchNorm2d(_WIDTH), nn.ReLU()
    )


class _Level(nn.Module):
    def __init__(self, inputs: int, classes: int) -> None:
        super().__init__()
        self.lateral = _convolution(inputs, 1)
        self.blend = _convolution(_WIDTH, 3)
        self.class_tower = _convolution(_WIDTH, 3)
        self.box_tower = _convolution(_WIDTH, 3)
        self.class_scores = nn.Conv2d(_WIDTH, classes, 1)
        self.box_edges = nn.Conv2d(_WIDTH, 6, 1)
        self.class_scores.get_parameter("bias").data.fill_(math.log(_PRIOR))
        nn.init.normal_(self.box_edges.weight, std=0.01)

    def forward(self, features: Tensor, stride: int) -> Candidates:
        for_classes, for_boxes = self.class_tower(features).float(), self.box_tower(features).float()
        with torch.autocast(features.device.type, enabled=False):  # half precision would round the edges
            logits = self.class_scores(for_classes).flatten(2).transpose(1, 2)
            raw = self.box_edges(for_boxes).flatten(2).transpose(1, 2)
        rows, columns = (torch.arange(side, device=raw.device) for side in features.shape[2:])
        centres = (torch.stack(torch.meshgrid(columns, rows, indexing="xy"), -1).reshape(-1, 2) + 0.5) * stride
        # The edges are measured from a point that moves within the cell, so a thin box need not hold its centre.
        origin = centres + raw[..., 4:].tanh() * (stride / 2)
        reach = (raw[..., :4] + 0.5).clamp(max=6).exp() * stride
        return Candidates(torch.cat((origin - reach[..., :2], origin + reach[..., 2:]), -1), logits, centres)


class Detector(DetectorNetwork):
    def __init__(self, backbone: Backbone, strides: Sequence[int], classes: int) -> None:
        super().__init__(backbone, sorted(strides, reverse=True))
        levels = zip(self.read_strides, self.read_widths, strict=True)
        self.levels = nn.ModuleDict({str(stride): _Level(width, classes) for stride, width in levels})

    def candidates(self, images: Tensor) -> Candidates:
        found, coarser = [], None
        for stride, read, level in zip(self.read_strides, self.read(images), self.levels.children(), strict=True):
            assert isinstance(level, _Level)
            features = level.lateral(read)
            if coarser is not None:
                features = features + functional.interpolate(coarser, scale_factor=2.0)
            coarser = level.blend(features)
            found.append(level(coarser, stride))
        return Candidates(*(torch.cat(parts, -2) for parts in zip(*found, strict=True)))

    def forward(self, images: Tensor) -> tuple[Tensor, Tensor]:
        boxes, logits, _ = self.candidates(images)
        return boxes, logits.sigmoid()
