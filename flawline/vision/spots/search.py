"""Classify, then circle the spots, as Sun et al. do."""

from flawline.vision.images import Pixels
from flawline.vision.samples import Labels
from flawline.vision.spots.classifier import SpotClassifier
from flawline.vision.spots.detect import find_spots
from flawline.vision.spots.settings import BRIGHT, DARK, SpotSettings


def search_spots(
    pixels: Pixels, settings: SpotSettings, classifier: SpotClassifier | None
) -> tuple[Labels, dict[str, int] | None]:
    """The spots with the classifier's answer, and their counts: None if the image is of no spot-like class."""
    tags = classifier.tags(pixels) if classifier else ()
    if classifier and not any(tag.label in classifier.spot_like for tag in tags):
        return Labels(tags=tags), None
    shapes = tuple(find_spots(pixels, settings))
    return Labels(shapes, tags), {kind: sum(shape.label == kind for shape in shapes) for kind in (DARK, BRIGHT)}
