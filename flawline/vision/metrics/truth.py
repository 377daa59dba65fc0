"""How labels are read when they stand for a whole image."""

from collections import defaultdict
from collections.abc import Collection

from flawline.vision.samples import Labels, Tag

GOOD_PART = "good_part"  # the attribute by which a classifier says that "no defect" outscored its classes


def image_tags(labels: Labels) -> tuple[Tag, ...]:
    """An image's tags or, without any, the class whose shapes cover most. A good part has none."""
    if labels.tags or not labels.shapes:
        return labels.tags
    area: dict[str, float] = defaultdict(float)
    for shape in labels.shapes:
        area[shape.label] += shape.width * shape.height
    return (Tag(max(area, key=area.__getitem__)),)


def is_defective(labels: Labels, harmless: Collection[str]) -> bool:
    return any(name not in harmless for name in labels.classes)
