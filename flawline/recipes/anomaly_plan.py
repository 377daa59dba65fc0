"""The `anomaly` recipe's settings, and the size at which it looks at a part."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from flawline.errors import UserError
from flawline.recipes.plan import typical_size
from flawline.recipes.settings import Settings, backbone_setting, setting
from flawline.vision.model_folder import MAX_INPUT_SIDE
from flawline.vision.samples import Sample
from flawline.vision.shapes import Size

DINO = "dinov2_small"
DINO_CELL, CELL = 14, 16  # input pixels along a patch, for it and for other backbones

# In patches along a square image. Larger images get more, by the root of their side.
_FEWEST_ACROSS, _MOST_ACROSS = 16, 32
_MOST_DINO_PATCHES = 4096  # attention takes memory by the square of their number
_BANK_IN_IMAGES, _SMALLEST_BANK, _LARGEST_BANK = 16, 4096, 16_384


class AnomalySettings(Settings):
    false_rejects: float = setting(
        5,
        "False rejects, %",
        "The threshold is set so that about this share of new good parts fail. Fewer means more escapes.",
        advanced=False,
        ge=0.1,
        le=50,
    )
    backbone: str | None = backbone_setting(
        None,
        "Backbone",
        "Auto is DINOv2 small. Or a pretrained timm network with feature maps, such as ResNet-18, which is quicker.",
        DINO,
        "resnet18.a1_in1k",
    )
    image_size: int | None = setting(
        None,
        "Image size",
        "Pixels along the longer side of a typical image as the network sees it. Raise it for tiny defects.",
        ge=32,
        le=MAX_INPUT_SIDE - CELL,
    )
    bank_size: int | None = setting(
        None, "Bank size", "Patches of good parts that the model keeps. More hold more variety.", ge=256, le=131_072
    )


@dataclass(frozen=True)
class AnomalyPlan:
    backbone: str
    size: Size  # to which every image is stretched
    patches: int  # of one image
    bank_size: int


def anomaly_plan_for(train: Sequence[Sample], settings: AnomalySettings) -> AnomalyPlan:
    backbone, image = settings.backbone or DINO, typical_size(train, settings)
    cell, side = DINO_CELL if backbone == DINO else CELL, math.sqrt(math.prod(image))
    across = min(max(math.sqrt(side), _FEWEST_ACROSS), _MOST_ACROSS)
    per_pixel = settings.image_size / cell / max(image) if settings.image_size else across / side
    columns, rows = (min(max(2, round(length * per_pixel)), MAX_INPUT_SIDE // cell) for length in image)
    if backbone == DINO and columns * rows > _MOST_DINO_PATCHES:
        raise UserError(
            f"{DINO} takes at most {_MOST_DINO_PATCHES * cell**2 / 1e6:.1f} megapixels, and this image size gives "
            f"{columns * cell} x {rows * cell}. Lower it (image_size), or choose the backbone resnet18.a1_in1k."
        )
    bank_size = settings.bank_size or min(max(_BANK_IN_IMAGES * columns * rows, _SMALLEST_BANK), _LARGEST_BANK)
    return AnomalyPlan(backbone, (columns * cell, rows * cell), columns * rows, bank_size)
