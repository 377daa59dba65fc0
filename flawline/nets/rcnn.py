"""The `faster-rcnn` and `mask-rcnn` recipes (Ren et al., 2015; He et al., 2017).

A region gets one box and one mask whatever its class, so the model folder's outputs are those of any other detector.
"""

from functools import partial
from typing import Any

import torch
from safetensors import safe_open
from torch import Tensor, nn
from torch.nn import functional
from torchvision.models.detection._utils import BoxCoder, Matcher
from torchvision.models.detection.faster_rcnn import TwoMLPHead
from torchvision.models.detection.mask_rcnn import MaskRCNNHeads, MaskRCNNPredictor
from torchvision.models.detection.rpn import RPNHead
from torchvision.ops import nms, roi_align
from torchvision.ops.feature_pyramid_network import LastLevelMaxPool

from flawline.nets import anchored, coco, regions
from flawline.nets.anchored import AnchorNetwork, by_anchor
from flawline.nets.backbone import Backbone
from flawline.nets.crops import BITMAP_SIDE, Truth
from flawline.recipes import Task
from flawline.recipes.detector_settings import FasterRcnnSettings, MaskRcnnSettings, RcnnSettings
from flawline.recipes.layout import Layout
from flawline.vision.predictor_boxes import BOXES_PER_TILE, SUPPRESSION_IOU

_CODER = BoxCoder((10.0, 10.0, 5.0, 5.0))
_MATCHER = Matcher(0.5, 0.5)
_BOX_SIDE, _MASK_SIDE = 7, 14  # of pooled regions; a mask is twice as fine
_PIXELS_PER_PROPOSAL, _FEWEST_PROPOSALS = 512, 64
_FAINTEST_MASK = 0.02  # a mask costs many times what a box does, so the faintest findings get none
_LIGHT_MASKS = 3  # regions of a crop that teach a light mask head


def fit_faster(task: Task[FasterRcnnSettings]) -> None:
    anchored.fit_anchored(task, FasterRcnn)


def fit_mask(task: Task[MaskRcnnSettings]) -> None:
    anchored.fit_anchored(task, MaskRcnn)


class FasterRcnn(AnchorNetwork):
    coco = coco.FASTER_RCNN

    def __init__(self, backbone: Backbone, layout: Layout, settings: RcnnSettings, classes: int) -> None:
        super().__init__(backbone, layout, settings, classes)
        bare = layout.published and len(layout.strides) == 1
        self.neck: Any = nn.Identity() if bare else self.pyramid(LastLevelMaxPool())
        width = self.read_widths[0] if bare else layout.width
        self.proposer = RPNHead(width, self.per_cell)
        self.box_head = TwoMLPHead(width * _BOX_SIDE**2, layout.head_width)
        self.class_scores = nn.Linear(layout.head_width, classes + 1)  # the last is for background
        self.box_offsets = nn.Linear(layout.head_width, 4)
        nn.init.normal_(self.box_offsets.weight, std=0.001)
        if bare and backbone.name.startswith("vgg"):
            self._take_dense_layers()

    @torch.no_grad()
    def _take_dense_layers(self) -> None:
        """The original head is VGG's own pair of dense layers, which ImageNet has trained on squares of this size."""
        if not self.backbone.weights or self.layout.head_width != 4096:
            return
        with safe_open(self.backbone.weights, "pt") as file:
            for layer, name in ((self.box_head.fc6, "fc1"), (self.box_head.fc7, "fc2")):
                layer.weight.copy_(file.get_tensor(f"pre_logits.{name}.weight").flatten(1))
                layer.bias.copy_(file.get_tensor(f"pre_logits.{name}.bias"))

    def first_stage(self, images: Tensor) -> tuple[list[Tensor], Tensor, Tensor, Tensor]:
        """The maps to pool from; then each anchor's logit and offsets, and the anchors."""
        maps = self.read_through(self.neck, images)
        logits, offsets = self.proposer(maps)
        pooled_from = [features.float().contiguous() for features in maps[: len(self.read_strides)]]
        return pooled_from, by_anchor(logits, 1)[..., 0], by_anchor(offsets, 4), self.anchors(maps)

    def second_stage(self, maps: list[Tensor], boxes: list[Tensor]) -> tuple[Tensor, Tensor]:
        hidden = self.box_head(regions.pool(maps, self.read_strides, boxes, _BOX_SIDE, self.settings.pooling))
        return self.class_scores(hidden).float(), self.box_offsets(hidden).float()

    def loss(self, crops: Tensor, truth: Truth) -> Tensor:
        maps, logits, offsets, anchors = self.first_stage(crops)
        boxes, matched = [], []
        with torch.no_grad():
            for image, crop in enumerate(crops):
                found = regions.propose(logits[image], offsets[image], anchors, crop, 2 * self.layout.regions)
                # The labels themselves are regions too, so that there is something to learn from the first step.
                boxes.append(torch.cat((found, truth.boxes[truth.image == image])))
                matched.append(anchored.match(_MATCHER, boxes[-1], truth, image))
        chosen = regions.sample(matched, self.layout.regions, 0.25 if self.layout.published else 0.5)
        boxes, matched = ([some[keep] for some, keep in zip(each, chosen, strict=True)] for each in (boxes, matched))
        first_loss = regions.proposal_loss(logits, offsets, anchors, truth, self.layout)
        return first_loss + self.region_loss(maps, boxes, matched, truth)

    def region_loss(self, maps: list[Tensor], boxes: list[Tensor], matched: list[Tensor], truth: Truth) -> Tensor:
        (logits, offsets), rows = self.second_stage(maps, boxes), torch.cat(matched)
        box_loss = anchored.box_loss(_CODER, offsets, torch.cat(boxes), rows, truth, beta=1 / 9)
        return functional.cross_entropy(logits, anchored.classes_of(rows, truth, self.classes)) + box_loss / len(rows)

    def detect(self, images: Tensor) -> tuple[list[Tensor], Tensor, Tensor]:
        maps, logits, offsets, anchors = self.first_stage(images)
        area = torch.ones_like(images[0, 0]).sum()
        most = (area / _PIXELS_PER_PROPOSAL).clamp(_FEWEST_PROPOSALS, BOXES_PER_TILE).long()
        proposals = regions.propose(logits[0], offsets[0], anchors, images[0], most)
        logits, offsets = self.second_stage(maps, [proposals])
        return maps, regions.clipped(_CODER.decode_single(offsets, proposals), images[0]), logits.softmax(1)[:, :-1]

    def forward(self, images: Tensor) -> tuple[Tensor, ...]:
        _, boxes, scores = self.detect(images)
        return boxes[None], scores[None]


class MaskRcnn(FasterRcnn):
    coco = coco.MASK_RCNN

    def __init__(self, backbone: Backbone, layout: Layout, settings: MaskRcnnSettings, classes: int) -> None:
        super().__init__(backbone, layout, settings, classes)
        if not settings.p5_convolution:
            self.neck.layer_blocks[-1] = nn.Identity()
        if layout.masks:
            depth, norm = (4, None) if layout.published else (2, partial(nn.GroupNorm, 8))
            self.mask_head = MaskRCNNHeads(layout.width, [layout.width] * depth, 1, norm)
            self.mask_pixels = MaskRCNNPredictor(layout.width, layout.width if layout.published else 32, 1)
            nn.init.normal_(self.mask_pixels.mask_fcn_logits.weight, std=0.01)

    def mask_logits(self, maps: list[Tensor], boxes: list[Tensor]) -> Tensor:
        pooled = regions.pool(maps, self.read_strides, boxes, _MASK_SIDE, self.settings.pooling)
        return self.mask_pixels(self.mask_head(pooled))[:, 0].float()

    def region_loss(self, maps: list[Tensor], boxes: list[Tensor], matched: list[Tensor], truth: Truth) -> Tensor:
        loss = super().region_loss(maps, boxes, matched, truth)
        if not self.layout.masks:
            return loss
        # A label that is only a box says nothing of its outline, and has an empty bitmap.
        outlined = functional.pad(truth.bitmaps.flatten(1).any(1), (0, 1))
        chosen = [torch.where(outlined[rows.clamp(min=-1)])[0] for rows in matched]
        if not self.layout.published:
            chosen = [some[torch.randperm(len(some))[:_LIGHT_MASKS]] for some in chosen]
        boxes, matched = ([some[keep] for some, keep in zip(each, chosen, strict=True)] for each in (boxes, matched))
        if not len(rows := torch.cat(matched)):
            return loss
        wanted = mask_targets(truth, rows, torch.cat(boxes))
        return loss + functional.binary_cross_entropy_with_logits(self.mask_logits(maps, boxes), wanted)

    def forward(self, images: Tensor) -> tuple[Tensor, ...]:
        if not self.layout.masks:
            return super().forward(images)
        maps, boxes, scores = self.detect(images)
        best, label = scores.max(1)
        apart = label[:, None].float() * (boxes.max() + 1)  # so that only boxes of one class suppress each other
        kept = nms(boxes + apart, best, SUPPRESSION_IOU)
        kept = kept[best[kept] >= best.max().clamp(max=_FAINTEST_MASK)]
        boxes, scores = boxes[kept], (scores * (scores >= best[:, None]))[kept]
        return boxes[None], scores[None], self.mask_logits(maps, [boxes]).sigmoid()[None]


def mask_targets(truth: Truth, rows: Tensor, boxes: Tensor) -> Tensor:
    """What each box shows of its label's bitmap."""
    frames = truth.frames[rows]
    origin, sides = frames[:, :2].repeat(1, 2), (frames[:, 2:] - frames[:, :2]).repeat(1, 2)
    # RoI Align carries a map's last pixels on beyond its edge, hence the empty border.
    windows = torch.cat((rows[:, None].float(), (boxes - origin) / sides * BITMAP_SIDE + 1), 1)
    return roi_align(functional.pad(truth.bitmaps[:, None], (1,) * 4), windows, 2 * _MASK_SIDE, 1, 2, True)[:, 0]
