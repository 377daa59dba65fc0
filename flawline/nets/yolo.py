"""The `yolov3` recipe (Redmon and Farhadi, YOLOv3: An Incremental Improvement, 2018)."""

from functools import partial

import torch
from torch import Tensor, nn
from torch.nn import functional
from torchvision.ops import Conv2dNormActivation, box_iou

from flawline.nets import anchored
from flawline.nets.anchored import AnchorNetwork, AnchorScores, by_anchor
from flawline.nets.backbone import Backbone
from flawline.nets.crops import Truth
from flawline.recipes import Task
from flawline.recipes.detector_settings import YoloSettings
from flawline.recipes.layout import Layout

_LARGEST_STRETCH = 5  # as a logarithm
_convolution = partial(Conv2dNormActivation, activation_layer=partial(nn.LeakyReLU, 0.1))
_cross_entropy = partial(functional.binary_cross_entropy_with_logits, reduction="none")


def fit(task: Task[YoloSettings]) -> None:
    anchored.fit_anchored(task, Yolo)


class _Scale(nn.Module):
    def __init__(self, inputs: int, coarser: int, width: int, published: bool, anchors: int, classes: int) -> None:
        """`coarser` is the width of the scale above, which is narrowed, doubled in size and joined to this one."""
        super().__init__()
        self.route = _convolution(coarser, width, 1) if coarser else nn.Identity()
        wide = 2 * width if published else width
        layers = [_convolution(inputs + (width if coarser else 0), width, 1)]
        for _ in range(2 if published else 1):
            layers += [_convolution(width, wide, 3), _convolution(wide, width, 1)]
        self.trunk, self.head = nn.Sequential(*layers), _convolution(width, wide, 3)
        self.class_scores = AnchorScores(wide, 1, anchors, [anchored.prior(1 / (classes + 1))] * classes)
        self.box = AnchorScores(wide, 1, anchors, [0.0] * 4 + [anchored.prior(0.005)])  # x, y, w, h, objectness


class Yolo(AnchorNetwork):
    def __init__(self, backbone: Backbone, layout: Layout, settings: YoloSettings, classes: int) -> None:
        super().__init__(backbone, layout, settings, classes)
        widths = [16 * stride if layout.published else layout.width for stride in layout.strides]
        self.scales = nn.ModuleList(
            _Scale(*some, layout.published, self.per_cell, classes)
            for some in zip(self.read_widths, [*widths[1:], 0], widths, strict=True)
        )

    def candidates(self, images: Tensor) -> tuple[Tensor, Tensor, list[Tensor]]:
        """Class logits, the five raw values of each box, and the maps that they are from."""
        logits, raw, maps = [], [], list[Tensor]()
        for scale, features in reversed(list(zip(self.scales, self.read(images), strict=True))):
            assert isinstance(scale, _Scale)
            above = [functional.interpolate(scale.route(maps[-1]), scale_factor=2.0)] if maps else []
            maps.append(scale.trunk(torch.cat([features, *above], 1)))
            head = scale.head(maps[-1])
            logits.append(scale.class_scores(head))
            raw.append(scale.box(head))
        return by_anchor(logits[::-1], self.classes), by_anchor(raw[::-1], 5), maps[::-1]

    def boxes(self, raw: Tensor, maps: list[Tensor]) -> Tensor:
        """A box's centre stays in its cell, and its sides are multiples of its anchor's."""
        anchors = self.anchors(maps)
        levels = zip(maps, self.layout.strides, strict=True)
        strides = by_anchor([torch.full_like(some[:1, : self.per_cell], stride) for some, stride in levels], 1)
        centres = (anchors[:, :2] + anchors[:, 2:]) / 2 + (raw[..., :2].sigmoid() - 0.5) * strides
        half = (anchors[:, 2:] - anchors[:, :2]) / 2 * raw[..., 2:4].clamp(max=_LARGEST_STRETCH).exp()
        return torch.cat((centres - half, centres + half), -1)

    def loss(self, crops: Tensor, truth: Truth) -> Tensor:
        logits, raw, maps = self.candidates(crops)
        row, slot, place, stretch = self._assign(truth, maps)
        image = truth.image[row]
        with torch.no_grad():
            wanted, counted = torch.zeros_like(raw[..., 4]), torch.ones_like(raw[..., 4])
            # A box that fits a label without being responsible for it is neither right nor wrong.
            for index, boxes in enumerate(self.boxes(raw, maps)):
                fits = box_iou(boxes, truth.boxes[truth.image == index]) > self.layout.method.positive_iou
                counted[index] = ~fits.any(1)
            wanted[image, slot], counted[image, slot] = 1, 1
        found, sides = raw[image, slot], truth.boxes[row, 2:] - truth.boxes[row, :2]
        box_errors = (_cross_entropy(found[:, :2], place) + (found[:, 2:4] - stretch).square()).sum(1)
        small_first = 2 - sides.prod(1) / crops[0, 0].numel()
        classes = functional.one_hot(truth.label[row], self.classes).float()
        total = (_cross_entropy(raw[..., 4], wanted) * counted).sum() + (box_errors * small_first).sum()
        return (total + _cross_entropy(logits[image, slot], classes).sum()) / max(len(row), len(crops))

    def _assign(self, truth: Truth, maps: list[Tensor]) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        """A label is learnt in its centre's cell, by the anchor most like it and by any other that covers it.

        Gives each pair's row of `truth`, its anchor, the centre's place in the cell, and the logarithmic stretch.
        """
        sides, centres = truth.boxes[:, 2:] - truth.boxes[:, :2], (truth.boxes[:, 2:] + truth.boxes[:, :2]) / 2
        shapes = self.anchor_sizes.reshape(-1, 2)
        likeness = box_iou(functional.pad(sides, (2, 0)), functional.pad(shapes, (2, 0)))
        least = likeness.amax(1, keepdim=True).clamp(max=self.layout.method.positive_iou)
        row, shape = torch.where(likeness >= least)
        level = shape // self.per_cell
        grids = row.new_tensor([(features.shape[3], features.shape[2]) for features in maps])
        position = centres[row] / row.new_tensor(self.layout.strides)[level, None]
        cell = torch.minimum(position.long(), grids[level] - 1)
        cells_before = (grids.prod(1).cumsum(0) - grids.prod(1))[level] + cell[:, 1] * grids[level, 0] + cell[:, 0]
        slot = cells_before * self.per_cell + shape % self.per_cell
        return row, slot, (position - cell).clamp(0, 1), (sides[row] / shapes[shape]).log()

    def forward(self, images: Tensor) -> tuple[Tensor, Tensor]:
        logits, raw, maps = self.candidates(images)
        return self.boxes(raw, maps), logits.sigmoid() * raw[..., 4:].sigmoid()
