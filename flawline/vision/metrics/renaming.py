"""Reading an older model's predictions after its classes were renamed or merged."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from flawline.vision.metrics.matches import IOUS
from flawline.vision.samples import Labels, Tag
from flawline.vision.shapes import Shape


def renamed(labels: Labels, names: Mapping[str, str]) -> Labels:
    """Classes that `names` lacks are dropped. Merged tags add up, and a defect seen as two merged classes is one."""
    shapes = [shape for shape in labels.shapes if shape.label in names]
    for target, sources in Counter(names.values()).items():
        if sources > 1:
            merged = [shape for shape in shapes if names[shape.label] == target]
            shapes = [shape for shape in shapes if names[shape.label] != target] + _without_echoes(merged)
            shapes.sort(key=lambda shape: -(shape.score or 0))
    scores: dict[str, float] = defaultdict(float)
    for tag in labels.tags:
        if tag.label in names:
            scores[names[tag.label]] += 1.0 if tag.score is None else tag.score
    return Labels(
        tuple(
            shape if names[shape.label] == shape.label else replace(shape, label=names[shape.label]) for shape in shapes
        ),
        tuple(Tag(name, min(score, 1.0)) for name, score in sorted(scores.items(), key=lambda pair: -pair[1])),
        labels.attributes,
        labels.anomaly_score,
    )


def _without_echoes(shapes: Sequence[Shape]) -> list[Shape]:
    """Drop each shape whose box a better one of another class covers."""
    shapes = sorted(shapes, key=lambda shape: -(shape.score or 0))
    box, label = np.array([shape.bbox for shape in shapes]).reshape(-1, 4), np.array([s.label for s in shapes])
    area, kept = np.prod(box[:, 2:] - box[:, :2], axis=1), np.zeros(len(shapes), np.bool_)
    for index, own in enumerate(box):
        shared = np.prod((np.minimum(box[:, 2:], own[2:]) - np.maximum(box[:, :2], own[:2])).clip(0), axis=1)
        kept[index] = not (kept & (label != label[index]) & (shared > IOUS[0] * (area + area[index] - shared))).any()
    return [shape for shape, keep in zip(shapes, kept, strict=True) if keep]
