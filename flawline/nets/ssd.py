"""The `ssd` recipe (Liu et al., Single Shot MultiBox Detector, 2016): a head on each map, and no top-down path."""

from functools import partial

import torch
from torch import Tensor, nn
from torch.nn import functional
from torchvision.models.detection._utils import BoxCoder, SSDMatcher
from torchvision.ops import Conv2dNormActivation

from flawline.nets import anchored, coco
from flawline.nets.anchored import AnchorNetwork, AnchorScores, by_anchor
from flawline.nets.backbone import Backbone
from flawline.nets.crops import Truth
from flawline.recipes import Task
from flawline.recipes.detector_settings import SsdSettings
from flawline.recipes.layout import Layout

_CODER = BoxCoder((10.0, 10.0, 5.0, 5.0))
_NEGATIVES = 3  # for each positive anchor
_FEWEST_NEGATIVES = 12  # of one crop: by the ratio alone, a good part would teach nothing


def fit(task: Task[SsdSettings]) -> None:
    anchored.fit_anchored(task, Ssd)


class Ssd(AnchorNetwork):
    coco = coco.SSD

    def __init__(self, backbone: Backbone, layout: Layout, settings: SsdSettings, classes: int) -> None:
        super().__init__(backbone, layout, settings, classes)
        widths, self.widened = list(self.read_widths), nn.Sequential()
        if layout.published and backbone.name.startswith("vgg"):
            # VGG's last pooling and dense layers give way to a dilated convolution, so its maps end at stride 16.
            self.read_strides, widths = self.read_strides[:2], [widths[0], 1024]
            dilated = nn.Conv2d(self.read_widths[1], 1024, 3, padding=6, dilation=6)
            self.widened = nn.Sequential(nn.MaxPool2d(3, 1, 1), dilated, nn.ReLU(), nn.Conv2d(1024, 1024, 1), nn.ReLU())
        self.extras = nn.ModuleList()
        for stride in layout.strides[len(widths) :]:
            widths.append(512 if stride == 32 else 256)
            self.extras.append(_halving(*widths[-2:]))
        self.stems = nn.ModuleList(_stem(width, layout) for width in widths)
        widths, side = (widths, 3) if layout.published else ([2 * layout.width] * len(widths), 1)
        biases = [anchored.prior(0.01)] * classes + [0.0]  # the last is for background
        self.class_scores = nn.ModuleList(AnchorScores(width, side, self.per_cell, biases) for width in widths)
        self.box_offsets = nn.ModuleList(nn.Conv2d(width, 4 * self.per_cell, side, 1, side // 2) for width in widths)
        self.matcher = SSDMatcher(layout.method.positive_iou)

    def candidates(self, images: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        *maps, last = self.read(images)
        maps.append(self.widened(last))
        for extra in self.extras:
            maps.append(extra(maps[-1]))
        maps = [stem(features) for stem, features in zip(self.stems, maps, strict=True)]
        logits, offsets = (
            by_anchor([head(features) for head, features in zip(heads, maps, strict=True)], columns)
            for heads, columns in ((self.class_scores, self.classes + 1), (self.box_offsets, 4))
        )
        return logits, offsets, self.anchors(maps)

    def loss(self, crops: Tensor, truth: Truth) -> Tensor:
        logits, offsets, anchors = self.candidates(crops)
        matched = anchored.match_batch(self.matcher, anchors, truth, len(crops))
        wanted, positive = anchored.classes_of(matched, truth, self.classes), matched >= 0
        losses = functional.cross_entropy(logits.flatten(0, 1), wanted.flatten(), reduction="none").view_as(wanted)
        counts = (_NEGATIVES * positive.sum(1, keepdim=True)).clamp(_FEWEST_NEGATIVES, len(anchors))
        hardest = losses.masked_fill(positive, 0).topk(int(counts.max())).values
        mined = hardest[torch.arange(hardest.shape[1], device=counts.device) < counts]
        box_loss = anchored.box_loss(_CODER, offsets, anchors, matched, truth, beta=1)
        return (losses[positive].sum() + mined.sum() + box_loss) / anchored.positives(matched)

    def forward(self, images: Tensor) -> tuple[Tensor, Tensor]:
        logits, offsets, anchors = self.candidates(images)
        return anchored.decode(_CODER, offsets, anchors), logits.softmax(-1)[..., :-1]


def _halving(inputs: int, outputs: int) -> nn.Sequential:
    narrow, halve = nn.Conv2d(inputs, outputs // 2, 1), nn.Conv2d(outputs // 2, outputs, 3, 2, 1)
    return nn.Sequential(narrow, nn.ReLU(), halve, nn.ReLU())


def _stem(inputs: int, layout: Layout) -> nn.Module:
    """Brings a map to a common scale. A light network's maps are shallow, so there it also looks a little further."""
    if layout.published:
        return nn.BatchNorm2d(inputs)
    convolution = partial(Conv2dNormActivation, out_channels=2 * layout.width)
    return nn.Sequential(convolution(inputs, kernel_size=1), convolution(2 * layout.width))
