"""What each kind of model learns from an image's labels."""

from collections import defaultdict
from collections.abc import Collection

from flawline.vision.samples import Labels


def teaches_detector(labels: Labels, harmless: Collection[str]) -> bool:
    """False where a tag names a defect that no shape marks: the image would pass for a good part."""
    return bool(labels.shapes) or all(tag.label in harmless for tag in labels.tags)


def class_shares(labels: Labels) -> dict[str, float]:
    """A classifier's target: the tags in equal shares, else the shapes' classes by area. Empty for a good part."""
    weights: dict[str, float] = defaultdict(float, {tag.label: 1.0 for tag in labels.tags})
    if not weights:
        for shape in labels.shapes:
            weights[shape.label] += max(shape.width, 1) * max(shape.height, 1)
    total = sum(weights.values())
    return {name: weight / total for name, weight in weights.items()}
