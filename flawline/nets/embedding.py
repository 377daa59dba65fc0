"""What a picture looks like to a pretrained network, as one row of numbers. It needs no labels."""

from collections.abc import Callable, Sequence

import cv2
import numpy as np
import torch
from numpy.typing import NDArray

from flawline.nets.backbone import Backbone
from flawline.nets.weights import describe, find_weights
from flawline.recipes.settings import LIGHT_BACKBONE
from flawline.vision.images import Pixels

_SIDE = 192
_COARSE = slice(-3, None)  # the maps at strides 8, 16 and 32


class Embedder:
    def __init__(self, log: Callable[[str], None]) -> None:
        self._backbone = Backbone(LIGHT_BACKBONE, 3, find_weights(LIGHT_BACKBONE, log))
        self._backbone.shorten()
        self._backbone.eval()
        self.width = 2 * sum(self._backbone.widths[_COARSE])
        record = describe(LIGHT_BACKBONE)
        self._mean, self._std = (255 * torch.tensor(values)[:, None, None] for values in (record.mean, record.std))

    @torch.inference_mode()
    def __call__(self, pictures: Sequence[Pixels]) -> NDArray[np.float16]:
        """For 8-bit pictures. Each map's mean tells of the surface, and its peak of a small defect on it."""
        squares = (cv2.resize(picture, (_SIDE, _SIDE), interpolation=cv2.INTER_AREA) for picture in pictures)
        batch = np.stack([np.broadcast_to(np.atleast_3d(square), (_SIDE, _SIDE, 3)) for square in squares])
        maps = self._backbone((torch.from_numpy(batch).permute(0, 3, 1, 2) - self._mean) / self._std)
        pooled = [part for one in maps[_COARSE] for part in (one.mean((2, 3)), one.amax((2, 3)))]
        return torch.cat(pooled, 1).half().numpy()
