"""From a classifier's scores to tags."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from flawline.vision.predictor_input import Floats
from flawline.vision.samples import Tag


def find_tags(scores: Floats, names: Sequence[str], floors: NDArray[np.float64] | None = None) -> tuple[Tag, ...]:
    """The classes that reach their floor, best first. A class without a floor (NaN) must be the answer.

    One more score than classes is that of a good part, which is the answer if it outscores all classes together.
    """
    count = len(names)
    ranked = np.argsort(-scores[:count], kind="stable")
    kept = (np.arange(count) == ranked[0]) & (scores[count:].sum() <= 0.5)
    if floors is not None:
        kept = np.where(np.isnan(floors), kept, scores[:count] >= floors)
    return tuple(Tag(names[index], float(scores[index])) for index in ranked if kept[index])
