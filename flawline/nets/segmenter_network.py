"""The fast segmenter: a backbone, a top-down decoder, and a map for each class at half the input's resolution."""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional

from flawline.nets.backbone import Backbone
from flawline.nets.detecting import DetectorNetwork
from flawline.nets.detector_network import PRIOR, convolution
from flawline.nets.segmenter_loss import COARSE_STRIDE
from flawline.recipes.mask_plan import DECODER_WIDTHS
from flawline.vision.model_folder import MAP_STRIDE

_COARSE_LEVEL = list(DECODER_WIDTHS).index(COARSE_STRIDE)
_SPLIT = min(DECODER_WIDTHS) // MAP_STRIDE


def _scorer(inputs: int, classes: int, side: int) -> nn.Conv2d:
    layer = nn.Conv2d(inputs, classes, side)
    layer.weight.data[:] = 0.1 * torch.randn(classes, inputs, 1, 1)
    layer.get_parameter("bias").data.fill_(math.log(PRIOR))
    return layer


class Segmenter(DetectorNetwork):
    def __init__(self, backbone: Backbone, classes: int) -> None:
        backbone.shorten()
        super().__init__(backbone, list(DECODER_WIDTHS))
        widths = list(DECODER_WIDTHS.values())
        self.laterals = nn.ModuleList(convolution(*pair, 1) for pair in zip(self.read_widths, widths, strict=True))
        self.blends = nn.ModuleList(
            convolution(*pair, 3) for pair in zip(widths, [*widths[1:], widths[-1]], strict=True)
        )
        coarse = _scorer(widths[_COARSE_LEVEL + 1], classes, 1)
        self.class_scores = nn.ModuleList((coarse, _scorer(widths[-1], classes, _SPLIT)))

    def logits(self, images: Tensor) -> tuple[Tensor, Tensor]:
        """A coarse map, which only training reads, and the fine one."""
        levels: list[Tensor] = []
        for read, lateral, blend in zip(self.read(images), self.laterals, self.blends, strict=True):
            features = lateral(read)
            levels.append(
                blend(features + functional.interpolate(levels[-1], scale_factor=2.0) if levels else features)
            )
        coarse, fine = self.class_scores
        assert isinstance(fine, nn.Conv2d)
        # Transposed, each cell scores its four quarters, for far less than a finer level would cost.
        quarters = functional.conv_transpose2d(levels[-1], fine.weight.transpose(0, 1), fine.bias, _SPLIT)
        return coarse(levels[_COARSE_LEVEL]).float().contiguous(), quarters.float().contiguous()

    def forward(self, images: Tensor) -> Tensor:
        return self.logits(images)[1].sigmoid()
