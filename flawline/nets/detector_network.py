"""The fast detector: a backbone, a top-down neck, and an anchor-free head on each level."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from flawline.nets.backbone import Backbone
from flawline.nets.detecting import DetectorNetwork
from flawline.recipes.plan import NECK_WIDTHS

PRIOR = 0.005  # every score at first, so that the background does not swamp the first steps
# An edge is a distribution over distances (Li et al., 2020). Here they are even in the logarithm, so that a few serve
# a hairline and a blotch alike.
LOG_REACH = torch.linspace(-2, 3, 12)  # of a distance in strides


class Candidates(NamedTuple):
    """One for each cell of each level."""

    boxes: Tensor  # images x cells x 4
    logits: Tensor  # images x cells x classes
    edges: Tensor  # images x cells x 4 x distances, as logits
    origins: Tensor  # images x cells x 2, from which the edges are measured
    centres: Tensor  # cells x 2
    strides: Tensor  # cells x 1


def convolution(inputs: int, outputs: int, side: int) -> nn.Sequential:
    layer = nn.Conv2d(inputs, outputs, side, padding=side // 2, bias=False)
    return nn.Sequential(layer, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


class _Level(nn.Module):
    def __init__(self, inputs: int, stride: int, classes: int) -> None:
        super().__init__()
        width, coarser = NECK_WIDTHS[stride], NECK_WIDTHS.get(2 * stride)
        self.stride, self.lateral = stride, convolution(inputs, width, 1)
        self.narrow = nn.Conv2d(coarser, width, 1) if coarser and coarser != width else nn.Identity()
        self.blend, self.tower = convolution(width, width, 3), convolution(width, width, 3)
        self.class_scores = nn.Conv2d(width, classes, 1)
        self.box_edges = nn.Conv2d(width, 4 * len(LOG_REACH) + 2, 1)
        self.class_scores.get_parameter("bias").data.fill_(math.log(PRIOR))
        nn.init.normal_(self.box_edges.weight, std=0.01)

    def forward(self, read: Tensor, coarser: Tensor | None) -> tuple[Tensor, Tensor]:
        """The map for the next level; and each cell's outputs, its column and row counted from 1, and its stride."""
        features = self.lateral(read)
        if coarser is not None:
            features = features + functional.interpolate(self.narrow(coarser), scale_factor=2.0)
        features = self.blend(features)
        hidden = self.tower(features).float()
        with torch.autocast(hidden.device.type, enabled=False):  # half precision would round the edges
            logits = self.class_scores(hidden)
            ones = torch.ones_like(logits[:, :1])  # counting these exports as far fewer nodes than a mesh grid
            parts = logits, self.box_edges(hidden), ones.cumsum(3), ones.cumsum(2), ones * self.stride
        return features, torch.cat(parts, 1).flatten(2)


class Detector(DetectorNetwork):
    def __init__(self, backbone: Backbone, strides: Sequence[int], classes: int) -> None:
        backbone.shorten()
        super().__init__(backbone, sorted(strides, reverse=True))
        levels = zip(self.read_strides, self.read_widths, strict=True)
        self.levels = nn.ModuleDict({str(stride): _Level(width, stride, classes) for stride, width in levels})
        self.columns = [classes, 4 * len(LOG_REACH), 2, 2, 1]
        # One product for all four edges: ONNX Runtime is twenty times slower at a vector for each.
        self.log_reach = nn.Buffer(torch.block_diag(*[LOG_REACH[:, None]] * 4), persistent=False)

    def candidates(self, images: Tensor) -> Candidates:
        outputs, coarser = [], None
        for read, level in zip(self.read(images), self.levels.children(), strict=True):
            coarser, output = level(read, coarser)
            outputs.append(output)
        logits, edges, offsets, places, strides = torch.cat(outputs, 2).transpose(1, 2).split(self.columns, 2)
        with torch.autocast(images.device.type, enabled=False):
            centres = (places - 0.5) * strides
            # The edges are measured from a point that moves within the cell, so a thin box need not hold its centre.
            origins = centres + offsets.tanh() * strides / 2
            edges = edges.reshape(edges.shape[0], -1, 4, len(LOG_REACH))
            before, after = ((edges.softmax(3).flatten(2) @ self.log_reach).exp() * strides).split(2, 2)
        boxes = torch.cat((origins - before, origins + after), 2)
        return Candidates(boxes, logits, edges, origins, centres[0], strides[0])

    def forward(self, images: Tensor) -> tuple[Tensor, Tensor]:
        found = self.candidates(images)
        return found.boxes, found.logits.sigmoid()
