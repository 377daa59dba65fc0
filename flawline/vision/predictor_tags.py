"""From a classifier's scores to tags."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from flawline.vision.metrics.truth import GOOD_PART
from flawline.vision.predictor_input import Floats
from flawline.vision.samples import Labels, Tag


def find_tags(
    scores: Floats, names: Sequence[str], thresholds: NDArray[np.float64], min_score: float | None = None
) -> Labels:
    """The classes that reach their threshold, or else `min_score`, best first. At 0, a class must be the answer.

    A score beyond the classes is that of a good part, which is the answer if it outscores all classes together.
    """
    own, good = scores[: len(names)], scores[len(names) :].sum() > 0.5
    ranked = np.argsort(-own, kind="stable")
    if min_score is None:
        kept = np.where(thresholds > 0, own >= thresholds, (np.arange(len(names)) == ranked[0]) & ~good)
    else:
        kept = own.astype(np.float64) >= min_score
    tags = tuple(Tag(names[index], float(own[index])) for index in ranked if kept[index])
    return Labels(tags=tags, attributes={GOOD_PART: True} if good and min_score is not None else {})
