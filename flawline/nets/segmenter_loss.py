"""The segmenter's loss. Each class counts alike, be it a few cells of crack or a blotch that fills the crop."""

import torch
from torch import Tensor
from torch.nn import functional

from flawline.nets.segmenter_crops import UNKNOWN
from flawline.vision.model_folder import MAP_STRIDE

COARSE_STRIDE = 16
_COARSE_WEIGHT = 0.5
_FEWEST_CELLS = 0.25  # that a class is taken to cover in a mean crop
_MOST_SURPRISE = 10  # times its usual weight that a class may get in one batch
_ENTROPY_WEIGHT = 0.5
_SPAN_WEIGHT = 0.25
_RULED_OUT = -30.0  # a logit that costs nothing against a target of 0


def covered_cells(maps: Tensor) -> Tensor:
    """How many each class has in each crop: crops x (coarse, fine) x classes."""
    return torch.stack((_coarsened(maps).sum((2, 3)), maps.clamp(min=0).sum((2, 3))), 1)


def segmentation_loss(coarse: Tensor, fine: Tensor, maps: Tensor, boxes: Tensor, usual_cells: Tensor) -> Tensor:
    """Of the two maps of logits. `maps` and `boxes` are from `MapCrops`; `usual_cells` is the mean `covered_cells`."""
    loss = _COARSE_WEIGHT * _map_loss(coarse, _coarsened(maps), usual_cells[0])
    if spans := [_span_loss(fine[place, label], *edges) for place, label, *edges in boxes.tolist()]:
        loss = loss + _SPAN_WEIGHT * torch.stack(spans).sum() / max(len(spans), len(maps) / 4)
        fine = fine.masked_fill(maps == UNKNOWN, _RULED_OUT)
    return loss + _map_loss(fine, maps.clamp(min=0), usual_cells[1])


def _coarsened(maps: Tensor) -> Tensor:
    """Wherever a label touches, be it only a box."""
    return functional.avg_pool2d(maps.abs(), COARSE_STRIDE // MAP_STRIDE).mul(16).clamp(max=1)


def _map_loss(logits: Tensor, maps: Tensor, usual_cells: Tensor) -> Tensor:
    """Cross-entropy and Dice. Dice over the batch counts false alarms; within each crop it lets small defects weigh."""
    entropy = functional.binary_cross_entropy_with_logits(logits, maps, reduction="none").sum((2, 3)).mean(0)
    scores = logits.sigmoid()
    # Divided by the usual count: this batch's own would make scores too low for large defects. That only sets a bound.
    in_play = (scores.detach() + maps).sum((2, 3)).mean(0)
    entropy = entropy / usual_cells.maximum(in_play / _MOST_SURPRISE).clamp(min=_FEWEST_CELLS)
    errors, labelled = (scores - maps).square().sum((2, 3)), maps.square().sum((2, 3))
    sizes, present = scores.square().sum((2, 3)) + labelled, labelled > 0
    over_batch = errors.sum(0) / (sizes.sum(0) + 1) * present.any(0)
    within_crops = (errors / (sizes + 1) * present).sum(0) / present.sum(0).clamp(min=1)
    return (over_batch + within_crops + _ENTROPY_WEIGHT * entropy).mean()


def _span_loss(logits: Tensor, x0: int, y0: int, x1: int, y1: int) -> Tensor:
    """A box says that the defect crosses each of its rows and columns (Tian et al., BoxInst, 2021).

    That is not known of those which the crop's edge cuts short.
    """
    inside, (height, width) = logits[y0:y1, x0:x1], logits.shape
    peaks = [inside.amax(axis) for axis, whole in enumerate((0 < y0 < y1 < height, 0 < x0 < x1 < width)) if whole]
    return functional.softplus(-torch.cat(peaks)).mean() if peaks else logits.new_zeros(())
