"""Pairing predictions with labels by COCO's rules and by VOC's, all in one pass."""

from collections.abc import Collection, Sequence

import numpy as np

from flawline.vision.metrics.matches import (
    AT_50,
    IOUS,
    RULES,
    SIZES,
    VOC,
    Flags,
    Floats,
    Integers,
    Matches,
    Task,
    firsts,
    under,
)
from flawline.vision.metrics.regions import Regions, count_pixels, touching
from flawline.vision.metrics.truth import GOOD_PART, is_defective
from flawline.vision.samples import Labels
from flawline.vision.shapes import Size

_EACH_SIZE = sum(1 << rules.start for rules in RULES.values())


def match(
    truth: Sequence[Labels],
    predicted: Sequence[Labels],
    classes: Sequence[str],
    task: Task = "boxes",
    *,
    sizes: Sequence[Size] = (),
    harmless: Collection[str] = (),
) -> Matches:
    """Match image by image. Masks need the images' `sizes`; `harmless` names the classes that are not defects.

    A prediction without a score counts as certain. Of equal scores, the one given first ranks first.
    """
    labels, guesses = Regions.of(truth, classes, task), Regions.of(predicted, classes, task)
    score = np.array([1.0 if mark.score is None else mark.score for mark in guesses.marks])
    mine, theirs, shared = touching(guesses, labels)
    truth_pixels: Integers = np.zeros(len(labels.marks), np.int32)
    right: Integers = np.zeros(len(score), np.int32)
    wrong = right.copy()
    if task == "masks":
        pixels = count_pixels(guesses, labels, score, (mine, theirs), sizes)
        shared, guesses.area, labels.area = pixels.shared, pixels.predicted_area, pixels.truth_area
        truth_pixels, right, wrong = pixels.truth, pixels.right, pixels.wrong
    crowd = labels.flagged("iscrowd")
    union = np.where(crowd[theirs], guesses.area[mine], guesses.area[mine] + labels.area[theirs] - shared)
    iou = shared / np.where(union > 0, union, 1)

    same = guesses.label[mine] == labels.label[theirs]
    overlap = np.zeros(len(score))
    np.maximum.at(overlap, mine[same], iou[same])
    close = np.flatnonzero(iou >= IOUS[0])
    close = close[np.lexsort((-theirs[close], -iou[close], mine[close], -score[mine[close]]))]
    own, other = close[same[close]], close[~same[close] & ~crowd[theirs[close]]]

    truth_counts = np.where(crowd, 0, _rules_for(labels.area) | ~labels.flagged("difficult") * (1 << VOC))
    hit, excused, found = _assign(mine[own], theirs[own], iou[own], truth_counts, crowd, len(score))
    confused = np.full(len(score), -1, np.int32)
    best = other[firsts(mine[other])]
    confused[mine[best]] = theirs[best]

    by_score = np.argsort(-score, kind="stable")
    top = np.zeros(len(score), np.bool_)
    top[by_score[firsts(guesses.image[by_score])]] = True
    top &= np.array([not some.attributes.get(GOOD_PART) for some in predicted], np.bool_)[guesses.image]
    defective = np.array([is_defective(some, harmless) for some in truth], np.bool_)
    if task != "classification":
        # An image that is only tagged as defective does not say where, so it cannot show a shape to be wrong.
        undrawn = defective & np.array([not some.shapes for some in truth], np.bool_)
        excused[undrawn[guesses.image]], wrong[undrawn[guesses.image]] = -1, 0
    order = by_score[np.argsort(guesses.label[by_score].astype(np.int16), kind="stable")]
    columns = {
        "image": guesses.image,
        "label": guesses.label,
        "position": guesses.position,
        "score": score,
        "hit": hit,
        "counts": hit | (_rules_for(guesses.area) | 1 << VOC) & ~excused,
        "found": found,
        "confused": confused,
        "overlap": overlap.astype(np.float32),
        "top": top,
        "pixels_right": right,
        "pixels_wrong": wrong,
    }
    return Matches(
        task=task,
        defective=defective,
        defect=np.array([name not in harmless for name in classes], np.bool_),
        truth_image=labels.image,
        truth_class=labels.label,
        truth_position=labels.position,
        truth_counts=truth_counts,
        truth_pixels=truth_pixels,
        **{name: column[order] for name, column in columns.items()},
    )


def _rules_for(area: Floats) -> Integers:
    """COCO's rules whose range of sizes holds each area."""
    masks = np.zeros(len(area), np.int64)
    for size, (least, most) in SIZES.items():
        masks |= ((least <= area) & (area <= most)) * sum(1 << rule for rule in RULES[size])
    return masks


def _assign(
    mine: Integers, theirs: Integers, iou: Floats, truth_counts: Integers, crowd: Flags, predictions: int
) -> tuple[Integers, Integers, Integers]:
    """Greedy matching of pairs that come best score first, and within one prediction best IoU first.

    Gives each prediction's hits, the rules under which it fell on a label that does not count, and the label found.
    """
    reach = ((1 << np.searchsorted(IOUS, iou, "right")) - 1) * _EACH_SIZE
    reach[firsts(mine)] |= 1 << VOC  # VOC gives a prediction no second choice
    # Each pair bids twice: a label that does not count is taken only if none that counts is left.
    counted = truth_counts[theirs]
    bids = np.concatenate((reach & counted, reach & ~counted))
    turn = np.cumsum(np.diff(mine, prepend=-1) != 0)
    order = np.argsort(np.concatenate((turn, turn)), kind="stable")
    order = order[bids[order] != 0]
    pair, counting = order % max(len(mine), 1), order < len(mine)
    mine, theirs = mine[pair], theirs[pair]
    # Any number of predictions may fall on a crowd, and by VOC's rule on a difficult label.
    exclusive = np.where(crowd, 0, truth_counts | (1 << VOC) - 1).tolist()

    taken, settled, wins = [0] * len(crowd), [0] * predictions, []
    for guess, label, bid in zip(mine.tolist(), theirs.tolist(), bids[order].tolist(), strict=True):
        if win := bid & ~(taken[label] | settled[guess]):
            taken[label] |= win & exclusive[label]
            settled[guess] |= win
        wins.append(win)

    won = np.array(wins, np.int64)
    hit, excused = np.zeros((2, predictions), np.int64)
    np.bitwise_or.at(hit, mine[counting], won[counting])
    np.bitwise_or.at(excused, mine[~counting], won[~counting])
    found = np.full(predictions, -1, np.int32)
    finds = counting & under(won, AT_50)
    found[mine[finds]] = theirs[finds]
    return hit, excused, found
