"""Average precision, as COCO and VOC2007 define it."""

from collections.abc import Sequence
from typing import Literal, get_args

import numpy as np

from flawline.vision.metrics.matches import AT_50, AT_75, RULES, VOC, Floats, Matches, under

COCO_RECALLS = np.linspace(0, 1, 101)
VOC_RECALLS = np.arange(11) / 10
AP_RULES: dict[str, Sequence[int]] = {"ap50": [AT_50], "ap75": [AT_75], "ap": RULES["all"]}
OtherAp = Literal[
    "ap50_small", "ap50_medium", "ap50_large",
    "ap75_small", "ap75_medium", "ap75_large",
    "ap_small", "ap_medium", "ap_large",
    "voc",
]  # fmt: skip
AP_KINDS = (*AP_RULES, *get_args(OtherAp))


def envelope(precision: Floats) -> Floats:
    """The best precision at this recall or a higher one, along the last axis."""
    return np.maximum.accumulate(precision[..., ::-1], axis=-1)[..., ::-1]


def curves(matches: Matches, rule: int = AT_50, recalls: Floats = COCO_RECALLS) -> Floats:
    """Precision at each of the recalls: classes x recalls."""
    result = np.full((matches.classes, len(recalls)), np.nan)
    for index, examples in enumerate(matches.examples(rule)):
        if examples:
            rows = matches.of_class(index)
            rank = np.flatnonzero(under(matches.hit[rows], rule)[under(matches.counts[rows], rule)]) + 1
            found = np.arange(1, len(rank) + 1)
            result[index] = np.append(envelope(found / rank), 0)[np.searchsorted(found / examples, recalls)]
    return result


def average_precision(matches: Matches, rules: Sequence[int]) -> Floats:
    """For each class, averaged over the rules."""
    return np.mean([curves(matches, rule) for rule in rules], axis=(0, 2))


def voc_average_precision(matches: Matches) -> Floats:
    return curves(matches, VOC, VOC_RECALLS).mean(axis=1)


def average_precisions(matches: Matches) -> dict[str, Floats]:
    """Each of AP_KINDS, for each class."""
    figures = {"voc": voc_average_precision(matches)}
    for size, rules in RULES.items():
        by_iou = np.array([average_precision(matches, [rule]) for rule in rules])
        for name, ious in AP_RULES.items():
            figures[name if size == "all" else f"{name}_{size}"] = by_iou[list(ious)].mean(axis=0)
    return figures
