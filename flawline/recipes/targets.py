"""What each kind of model learns from an image's labels."""

from collections import Counter
from collections.abc import Collection, Iterable

from flawline.vision.metrics.truth import image_tags, is_defective
from flawline.vision.samples import Labels, Sample
from flawline.vision.shapes import Shape


def labels_of(sample: Sample) -> Labels:
    assert sample.labels is not None, "unlabelled images never train"
    return sample.labels


def is_outlined(shape: Shape) -> bool:
    """Whether it can teach a mask."""
    return shape.kind not in ("box", "point")


def boxed_classes(images: Iterable[Labels]) -> set[str]:
    """Those with too few outlines to learn their shape from: the segmenter takes their boxes for the shape."""
    counts = Counter((shape.label, is_outlined(shape)) for labels in images for shape in labels.shapes)
    return {name for name, _ in counts if counts[name, False] > counts[name, True]}


def teaches_detector(labels: Labels, harmless: Collection[str]) -> bool:
    """False where a tag names a defect that no shape marks: the image would pass for a good part."""
    return bool(labels.shapes) or not is_defective(labels, harmless)


def image_classes(labels: Labels) -> set[str]:
    """What a classifier is to answer; none for a good part."""
    return {tag.label for tag in image_tags(labels)}
