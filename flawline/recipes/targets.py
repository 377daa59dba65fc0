"""What each kind of model learns from an image's labels."""

from collections.abc import Collection

from flawline.vision.metrics.truth import image_tags, is_defective
from flawline.vision.samples import Labels


def teaches_detector(labels: Labels, harmless: Collection[str]) -> bool:
    """False where a tag names a defect that no shape marks: the image would pass for a good part."""
    return bool(labels.shapes) or not is_defective(labels, harmless)


def image_classes(labels: Labels) -> set[str]:
    """What a classifier is to answer; none for a good part."""
    return {tag.label for tag in image_tags(labels)}
