"""Task-aligned assignment (Feng et al., TOOD, 2021), IoU-aware class targets, and two losses on the boxes."""

import torch
from torch import Tensor
from torch.nn import functional
from torchvision.ops import complete_box_iou_loss

from flawline.nets.detector_network import LOG_REACH, Candidates

_CELLS_PER_LABEL = 10
_SCORE_POWER, _IOU_POWER = 0.5, 6
_BOX_WEIGHT, _EDGE_WEIGHT = 12, 0.5


def detection_loss(found: Candidates, image: Tensor, label: Tensor, truth: Tensor, finest_stride: int) -> Tensor:
    """`image`, `label` and `truth` (boxes) have a row for each label in the batch, and none for a good part."""
    with torch.no_grad():
        row, cell, quality = _assign(found, image, label, truth, finest_stride)
        targets = torch.zeros_like(found.logits)
        targets[image[row], cell, label[row]] = quality
    class_loss = functional.binary_cross_entropy_with_logits(found.logits, targets, reduction="sum")
    box_loss = _BOX_WEIGHT * complete_box_iou_loss(found.boxes[image[row], cell], truth[row])
    box_loss += _EDGE_WEIGHT * _edge_loss(found, image[row], cell, truth[row])
    # The floor keeps a batch of good parts from weighing far more than any other.
    return (class_loss + (box_loss * quality).sum()) / quality.sum().clamp(min=len(found.logits))


def _edge_loss(found: Candidates, image: Tensor, cell: Tensor, truth: Tensor) -> Tensor:
    """For each pair, the cross-entropy to the two distances on either side of the true edge."""
    origins, reaches = found.origins[image, cell].detach(), LOG_REACH.to(truth.device)
    distances = torch.cat((origins - truth[:, :2], truth[:, 2:] - origins), 1) / found.strides[cell].detach()
    wanted = distances.clamp(min=1e-3).log().clamp(reaches[0], reaches[-1])
    shares = (1 - (wanted[..., None] - reaches).abs() / (reaches[1] - reaches[0])).clamp(min=0)
    return -(found.edges[image, cell].log_softmax(2) * shares).sum(2).mean(1)


def _assign(
    found: Candidates, image: Tensor, label: Tensor, truth: Tensor, finest_stride: int
) -> tuple[Tensor, Tensor, Tensor]:
    """Pairs of a label's row and a cell that is to predict it, with the score that the cell should give."""
    images, cells, _ = found.logits.shape
    middle, half = (truth[:, :2] + truth[:, 2:]) / 2, (truth[:, 2:] - truth[:, :2]) / 2
    # A label thinner than a cell still reaches the nearest ones.
    inside = ((found.centres - middle[:, None]).abs() <= half.clamp(min=finest_stride / 2)[:, None]).all(-1)
    iou = _iou(found.boxes[image], truth[:, None])
    alignment = found.logits[image, :, label].sigmoid() ** _SCORE_POWER * iou**_IOU_POWER
    alignment, cell = torch.where(inside, alignment + 1e-30, 0).topk(min(_CELLS_PER_LABEL, cells))
    iou = iou.gather(1, cell) * (alignment > 0)
    # A cell that several labels want goes to the one that its box fits best.
    slot = image[:, None] * cells + cell
    best_fit = iou.new_zeros(images * cells).scatter_reduce(0, slot.flatten(), iou.flatten(), "amax")
    kept = (alignment > 0) & (iou >= best_fit[slot])
    alignment, iou = alignment * kept, iou * kept
    # The floor lets a tiny label teach while the boxes around it are still far too large.
    quality = alignment / alignment.amax(1, keepdim=True) * iou.amax(1, keepdim=True).clamp(min=0.1)
    row, place = kept.nonzero(as_tuple=True)
    return row, cell[row, place], quality[row, place]


def _iou(one: Tensor, other: Tensor) -> Tensor:
    corners = torch.maximum(one[..., :2], other[..., :2]), torch.minimum(one[..., 2:], other[..., 2:])
    shared = (corners[1] - corners[0]).clamp(min=0).prod(-1)
    return shared / ((one[..., 2:] - one[..., :2]).prod(-1) + (other[..., 2:] - other[..., :2]).prod(-1) - shared)
