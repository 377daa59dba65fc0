"""Whether a recipe can learn from the data, asked before a job starts."""

from collections.abc import Sequence

from flawline.errors import UserError
from flawline.recipes.table import Recipe
from flawline.vision.samples import ClassSpec, Labels

FEWEST_TRAIN_IMAGES = 8


def check_data(
    recipe: Recipe, classes: Sequence[ClassSpec], train: Sequence[Labels], val: Sequence[Labels]
) -> list[str]:
    """Warnings about the labelled images of the two splits. Raises UserError if training cannot work."""
    if len(train) < FEWEST_TRAIN_IMAGES:
        raise UserError(
            f"Too few images to train: the train split has {len(train)} labelled and needs at least "
            f"{FEWEST_TRAIN_IMAGES}. Label or import more."
        )
    if not val:
        raise UserError("The val split has no labelled image, so no model can be chosen. Label or import more.")
    return []
