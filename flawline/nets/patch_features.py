"""Pretrained networks that describe each patch of an image: images x rows x columns x features, of length 1.

Without that common length, corners and edges, whose features are large, would outweigh every defect.
"""

import math
from collections.abc import Callable
from pathlib import Path

import timm
import torch
from safetensors import SafetensorError
from safetensors.torch import load_file
from timm.layers.pos_embed import resample_abs_pos_embed
from torch import Tensor, nn
from torch.nn import functional

from flawline.errors import UserError
from flawline.nets.backbone import Backbone
from flawline.nets.weights import Source, find_file, find_weights, full_name
from flawline.recipes.anomaly_plan import CELL, DINO, AnomalyPlan
from flawline.vision.shapes import Size

DINOV2 = Source(DINO, "facebook/dinov2-small")
_DINO_BLOCKS = 9  # of twelve
_DINO_LAYERS = {  # from timm's names to those of the published file
    "norm1": "norm1",
    "norm2": "norm2",
    "attn.proj": "attention.output.dense",
    "mlp.fc1": "mlp.fc1",
    "mlp.fc2": "mlp.fc2",
}


def load_features(plan: AnomalyPlan, channels: int, log: Callable[[str], None]) -> "DinoFeatures | MapFeatures":
    if plan.backbone == DINO:
        return DinoFeatures(find_file(DINOV2, log), plan.size)
    return MapFeatures(Backbone(full_name(plan.backbone), channels, find_weights(plan.backbone, log)), plan.size)


class DinoFeatures(nn.Module):
    """The tokens of DINOv2 (Oquab et al., 2023), which AnomalyDINO (Damm et al., 2024) showed to suit a patch bank."""

    name = DINO

    def __init__(self, weights: Path, size: Size) -> None:
        super().__init__()
        self.body = timm.create_model(
            "vit_small_patch14_dinov2", img_size=size[::-1], depth=_DINO_BLOCKS, weight_init="skip"
        )
        self.grid: tuple[int, int] = self.body.patch_embed.grid_size  # type: ignore[assignment, union-attr]
        try:
            self.body.load_state_dict(_as_timm(load_file(weights), self.grid))
        except (KeyError, RuntimeError, SafetensorError) as error:
            raise UserError(f"{weights} does not hold the weights of {DINO}: {error!s:.300}") from error

    def forward(self, images: Tensor) -> Tensor:
        tokens = self.body.forward_features(images.expand(-1, 3, -1, -1))[:, 1:]  # type: ignore[operator]
        return functional.normalize(tokens.float(), dim=2).reshape(len(images), *self.grid, -1)


def _as_timm(saved: dict[str, Tensor], grid: tuple[int, int]) -> dict[str, Tensor]:
    state = {
        "cls_token": saved["embeddings.cls_token"],
        "pos_embed": resample_abs_pos_embed(saved["embeddings.position_embeddings"], list(grid)),
    }
    layers = {"patch_embed.proj": ["embeddings.patch_embeddings.projection"], "norm": ["layernorm"]}
    for block in range(_DINO_BLOCKS):
        ours, theirs = f"blocks.{block}", f"encoder.layer.{block}"
        state |= {f"{ours}.ls{number}.gamma": saved[f"{theirs}.layer_scale{number}.lambda1"] for number in (1, 2)}
        layers |= {f"{ours}.{name}": [f"{theirs}.{other}"] for name, other in _DINO_LAYERS.items()}
        layers[f"{ours}.attn.qkv"] = [f"{theirs}.attention.attention.{name}" for name in ("query", "key", "value")]
    return state | {
        f"{layer}.{kind}": torch.cat([saved[f"{part}.{kind}"] for part in parts])
        for layer, parts in layers.items()
        for kind in ("weight", "bias")
    }


class MapFeatures(nn.Module):
    """A convolutional network's two middle maps, as in PatchCore."""

    def __init__(self, backbone: Backbone, size: Size) -> None:
        super().__init__()
        self.backbone, self.name, self._grid = backbone, backbone.name, (size[1] // CELL, size[0] // CELL)
        if not {CELL // 2, CELL} <= set(backbone.strides):
            raise UserError(f"{self.name} has no feature maps at strides of 8 and 16. Choose another backbone.")
        backbone.try_on(size)

    def forward(self, images: Tensor) -> Tensor:
        maps = dict(zip(self.backbone.strides, self.backbone(images), strict=True))
        parts = (functional.avg_pool2d(maps[CELL // 2], 2, ceil_mode=True), maps[CELL])
        # Networks without padding give slightly smaller maps.
        alike = (functional.normalize(functional.interpolate(part.float(), self._grid)) for part in parts)
        return torch.cat(list(alike), 1).permute(0, 2, 3, 1) / math.sqrt(len(parts))
