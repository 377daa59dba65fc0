"""The `retinanet` recipe (Lin et al., Focal Loss for Dense Object Detection, 2017)."""

from functools import partial

from torch import Tensor, nn
from torch.nn import functional
from torchvision.models.detection._utils import BoxCoder, Matcher
from torchvision.ops import Conv2dNormActivation, sigmoid_focal_loss
from torchvision.ops.feature_pyramid_network import LastLevelP6P7

from flawline.nets import anchored, coco
from flawline.nets.anchored import AnchorNetwork, AnchorScores, by_anchor
from flawline.nets.backbone import Backbone
from flawline.nets.crops import Truth
from flawline.recipes import Task
from flawline.recipes.detector_settings import RetinaNetSettings
from flawline.recipes.layout import Layout

_CODER = BoxCoder((1.0, 1.0, 1.0, 1.0))
_LIGHT_BOX_WEIGHT = 0.4  # in a short run the classes are what lags


def fit(task: Task[RetinaNetSettings]) -> None:
    anchored.fit_anchored(task, RetinaNet)


class RetinaNet(AnchorNetwork):
    coco = coco.RETINANET
    light_rate = 2e-3

    def __init__(self, backbone: Backbone, layout: Layout, settings: RetinaNetSettings, classes: int) -> None:
        super().__init__(backbone, layout, settings, classes)
        width = layout.width
        self.neck = self.pyramid(LastLevelP6P7(width, width))
        self.class_tower, self.box_tower = _tower(layout), _tower(layout)
        side = 3 if layout.published else 1
        self.class_scores = AnchorScores(width, side, self.per_cell, [anchored.prior(0.01)] * classes)
        self.box_offsets = nn.Conv2d(width, 4 * self.per_cell, side, padding=side // 2)
        nn.init.normal_(self.box_offsets.weight, std=0.01)
        self.matcher = Matcher(layout.method.positive_iou, 0.4, allow_low_quality_matches=True)

    def candidates(self, images: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        maps = self.read_through(self.neck, images)
        logits = by_anchor([self.class_scores(self.class_tower(features)) for features in maps], self.classes)
        offsets = by_anchor([self.box_offsets(self.box_tower(features)) for features in maps], 4)
        return logits, offsets, self.anchors(maps)

    def loss(self, crops: Tensor, truth: Truth) -> Tensor:
        logits, offsets, anchors = self.candidates(crops)
        matched = anchored.match_batch(self.matcher, anchors, truth, len(crops))
        wanted = functional.one_hot(anchored.classes_of(matched, truth, self.classes), self.classes + 1)[..., :-1]
        focal = sigmoid_focal_loss(logits, wanted.float(), self.settings.focal_alpha, self.settings.focal_gamma)
        class_loss = (focal.sum(-1) * (matched != Matcher.BETWEEN_THRESHOLDS)).sum()
        box_loss = anchored.box_loss(_CODER, offsets, anchors, matched, truth, beta=1 / 9)
        return (class_loss + (1 if self.layout.published else _LIGHT_BOX_WEIGHT) * box_loss) / anchored.positives(
            matched
        )

    def forward(self, images: Tensor) -> tuple[Tensor, Tensor]:
        logits, offsets, anchors = self.candidates(images)
        return anchored.decode(_CODER, offsets, anchors), logits.sigmoid()


def _tower(layout: Layout) -> nn.Sequential:
    """All levels share it, and their statistics differ, which rules out batch normalisation."""
    depth, norm = (4, None) if layout.published else (1, partial(nn.GroupNorm, 8))
    return nn.Sequential(*(Conv2dNormActivation(layout.width, layout.width, norm_layer=norm) for _ in range(depth)))
