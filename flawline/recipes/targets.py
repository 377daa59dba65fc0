"""What each kind of model learns from an image's labels."""

from collections.abc import Collection

from flawline.vision.metrics.truth import image_tags, is_defective
from flawline.vision.samples import Labels, Sample
from flawline.vision.shapes import Shape


def labels_of(sample: Sample) -> Labels:
    assert sample.labels is not None, "unlabelled images never train"
    return sample.labels


def is_outlined(shape: Shape) -> bool:
    """Whether it can teach a mask."""
    return shape.kind not in ("box", "point")


def teaches_detector(labels: Labels, harmless: Collection[str]) -> bool:
    """False where a tag names a defect that no shape marks: the image would pass for a good part."""
    return bool(labels.shapes) or not is_defective(labels, harmless)


def image_classes(labels: Labels) -> set[str]:
    """What a classifier is to answer; none for a good part."""
    return {tag.label for tag in image_tags(labels)}
