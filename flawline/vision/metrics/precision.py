"""Average precision, as COCO and VOC2007 define it."""

from collections.abc import Sequence

import numpy as np

from flawline.vision.metrics.matches import AT_50, AT_75, RULES, VOC, Floats, Matches, under

COCO_RECALLS = np.linspace(0, 1, 101)
VOC_RECALLS = np.arange(11) / 10
AP_RULES: dict[str, Sequence[int]] = {"ap50": [AT_50], "ap75": [AT_75], "ap": RULES["all"]}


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
    """Every kind of AP, for each class."""
    rules = AP_RULES | {f"ap_{size}": RULES[size] for size in RULES if size != "all"}
    return {name: average_precision(matches, some) for name, some in rules.items()} | {
        "voc": voc_average_precision(matches)
    }
