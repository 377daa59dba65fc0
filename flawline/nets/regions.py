"""The first stage of the R-CNNs, and cutting its regions out of the feature maps."""

import math
from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn import functional
from torchvision.models.detection._utils import BalancedPositiveNegativeSampler, BoxCoder, Matcher
from torchvision.ops import nms, roi_align, roi_pool
from torchvision.ops.poolers import LevelMapper

from flawline.nets import anchored
from flawline.nets.crops import Truth
from flawline.recipes.layout import Layout

_CODER = BoxCoder((1.0, 1.0, 1.0, 1.0))
_BEFORE_SUPPRESSION = 6  # times the proposals that are wanted
_PROPOSAL_IOU = 0.7


def sample(matched: Sequence[Tensor], count: int, positive_share: float) -> list[Tensor]:
    """For each image, which of its matched boxes to learn from."""
    kinds = [(rows + 1).clamp(max=1) for rows in matched]  # 1 for a label, 0 for background, -1 for undecided
    positive, negative = BalancedPositiveNegativeSampler(count, positive_share)(kinds)
    return [(one | other).bool() for one, other in zip(positive, negative, strict=True)]


def proposal_loss(logits: Tensor, offsets: Tensor, anchors: Tensor, truth: Truth, layout: Layout) -> Tensor:
    matcher = Matcher(layout.method.positive_iou, 0.3, allow_low_quality_matches=True)
    matched = anchored.match_batch(matcher, anchors, truth, len(logits))
    chosen = torch.stack(sample(matched.unbind(), 256 if layout.published else 64, 0.5))
    wanted = (matched[chosen] >= 0).float()
    class_loss = functional.binary_cross_entropy_with_logits(logits[chosen], wanted, reduction="sum")
    box_loss = anchored.box_loss(_CODER, offsets, anchors, matched.where(chosen, -1), truth, beta=1 / 9)
    return (class_loss + box_loss) / max(1, len(wanted))


def propose(logits: Tensor, offsets: Tensor, anchors: Tensor, image: Tensor, most: int | Tensor) -> Tensor:
    """One image's likeliest regions. There is always at least one, so no later step meets an empty tensor."""
    best = logits.argsort(descending=True)[: most * _BEFORE_SUPPRESSION]
    boxes = clipped(_CODER.decode_single(offsets[best], anchors[best]), image)
    return boxes[nms(boxes, logits[best], _PROPOSAL_IOU)[:most]]


def clipped(boxes: Tensor, image: Tensor) -> Tensor:
    """Inside the image, and at least a pixel across. The image's size is taken in a way that the export can trace."""
    size = torch.stack((torch.ones_like(image[0, 0]).sum(), torch.ones_like(image[0, :, 0]).sum()))
    first = torch.minimum(boxes[:, :2].clamp(min=0), size - 1)
    return torch.cat((first, torch.maximum(torch.minimum(boxes[:, 2:], size), first + 1)), 1)


def pool(maps: Sequence[Tensor], strides: Sequence[int], boxes: Sequence[Tensor], side: int, how: str) -> Tensor:
    """A square of features for each image's boxes, from the level that suits the box's size."""
    regions = torch.cat([functional.pad(some, (1, 0), value=float(image)) for image, some in enumerate(boxes)])
    levels = LevelMapper(int(math.log2(strides[0])), int(math.log2(strides[-1])))(list(boxes))
    places = [torch.where(levels == level)[0] for level in range(len(strides))]
    pieces = []
    for features, stride, place in zip(maps, strides, places, strict=True):
        if how == "pool":
            pieces.append(roi_pool(features, regions[place], side, 1 / stride))
        else:  # the four samples of a bin are averaged, or kept apart for their largest to be taken
            bins, samples = (side, 2) if how == "align" else (2 * side, 1)
            pieces.append(roi_align(features, regions[place], bins, 1 / stride, samples, aligned=True))
    pooled = torch.cat(pieces).index_select(0, torch.cat(places).argsort())
    return functional.max_pool2d(pooled, 2) if how == "align-max" else pooled
