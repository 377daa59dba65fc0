"""A timm network as a source of feature maps, with pretrained weights or those of an earlier model."""

from pathlib import Path
from typing import Any, Self

import timm
import torch
from safetensors import SafetensorError
from safetensors.torch import load_file
from timm.models import adapt_input_conv
from torch import Tensor, nn

from flawline.errors import UserError
from flawline.nets.weights import WeightsError, describe, find_weights, full_name, loading_strictly
from flawline.recipes import Task
from flawline.recipes.settings import LIGHT_BACKBONE, STRONG_BACKBONE
from flawline.vision.model_folder import WEIGHTS_FILE, ModelError, check_folder
from flawline.vision.shapes import Size

CLASS_LAYER = "class_scores"  # the name of every layer that has one row for each class
_LIGHT_LAST_BLOCKS = 4  # of its six at stride 32


class Backbone(nn.Module):
    def __init__(self, name: str, channels: int, weights: Path | None) -> None:
        """Without `weights`, it must be filled from another model."""
        super().__init__()
        self.name, self.weights = name, weights
        source = {"file": str(weights), "custom_load": False}
        try:
            with loading_strictly(name):
                self.body: Any = timm.create_model(
                    name, bool(weights), pretrained_cfg_overlay=source, features_only=True, in_chans=channels
                )
        except (RuntimeError, SafetensorError) as error:
            raise UserError(f"The backbone {name} could not be built from its weights: {error!s:.300}") from error
        maps: Any = self.body.feature_info
        self.widths: list[int] = maps.channels()
        self.strides: list[int] = maps.reduction()
        self._channels = channels

    def forward(self, images: Tensor) -> list[Tensor]:
        maps = self.body(images)
        channels_last = getattr(self.body, "output_fmt", "NCHW") == "NHWC"
        return [features.permute(0, 3, 1, 2) for features in maps] if channels_last else maps

    def try_on(self, size: Size) -> list[Tensor]:
        """The feature maps of a blank image."""
        try:
            return self.eval()(torch.zeros(1, self._channels, size[1], size[0]))
        except (RuntimeError, AssertionError) as error:
            raise UserError(
                f"The backbone {self.name} cannot take images of {size[0]} x {size[1]} pixels. "
                "Change the image size or the backbone."
            ) from error

    @property
    def is_light(self) -> bool:
        return self.name == LIGHT_BACKBONE

    def shorten(self) -> None:
        """Skip the light backbone's last layers, which serve ImageNet's classes and cost a tenth of a prediction.

        They stay in the weights, so that any recipe can start from this model.
        """
        if self.is_light:
            for block in (*self.body.blocks[-2][_LIGHT_LAST_BLOCKS:], self.body.blocks[-1]):
                block.requires_grad_(False).forward = nn.Identity().forward
            self.widths[-1] = self.body.blocks[-1][0].conv.in_channels

    def freeze_depthwise(self) -> None:
        """Such filters hold few weights, and on a CPU their gradients take a third of a step."""
        for layer in self.modules():
            if isinstance(layer, nn.Conv2d) and layer.groups > 1:
                layer.requires_grad_(False)

    def freeze(self, stages: int) -> None:
        """Keep all that feeds the first so many feature maps as it is."""
        if stages >= len(self.strides):
            self.requires_grad_(False)
        elif stages:
            self.try_on(describe(self.name).input_size[1:])[stages - 1].sum().backward()
            for parameter in self.parameters():
                parameter.requires_grad_(parameter.requires_grad and parameter.grad is None)
            self.zero_grad()

    def train(self, mode: bool = True) -> Self:
        """Frozen normalisation layers keep their statistics too."""
        super().train(mode and any(parameter.requires_grad for parameter in self.parameters()))
        for module in self.modules():
            if isinstance(module, nn.BatchNorm2d) and module.affine and not module.weight.requires_grad:
                module.eval()
        return self


def load_backbone(task: Task, channels: int, default: str = LIGHT_BACKBONE) -> Backbone:
    wanted = task.settings.backbone and full_name(task.settings.backbone)
    # An installation without internet access may hold only the light one.
    stand_in = task.settings.stand_in or (LIGHT_BACKBONE if not wanted and default == STRONG_BACKBONE else None)
    if task.start_from:
        earlier = check_folder(task.start_from).backbone
        if not earlier:
            raise UserError("The model to start from has no backbone. Choose a detector or a classifier network.")
        if wanted and full_name(earlier) not in (wanted, stand_in and full_name(stand_in)):
            raise UserError(f"The model to start from is built on {earlier}, not {wanted}. Set the backbone to auto.")
        return Backbone(full_name(earlier), channels, None)
    name = wanted or default
    try:
        weights = find_weights(name, task.monitor.log)
    except WeightsError:
        if not stand_in:
            raise
        weights = find_weights(stand_in, task.monitor.log)
        task.monitor.warn(f"The weights of {name} could not be had, so {stand_in} stands in for it.")
        name = full_name(stand_in)
    return Backbone(name, channels, weights)


def inherit(network: nn.Module, task: Task) -> None:
    """Copy in every layer of the earlier model that fits. Classes are matched by name, and new ones start afresh."""
    if not task.start_from:
        return
    earlier_rows = {name: row for row, name in enumerate(check_folder(task.start_from).names)}
    rows = {row: earlier_rows[spec.name] for row, spec in enumerate(task.classes) if spec.name in earlier_rows}
    saved = load_file(task.start_from / WEIGHTS_FILE)
    for name, tensor in network.state_dict().items():
        old = saved.get(name, torch.empty(0))
        if old.ndim == tensor.ndim == 4 and {old.shape[1], tensor.shape[1]} == {1, 3}:  # between grey and colour
            old = adapt_input_conv(1, old) if tensor.shape[1] == 1 else old.expand(-1, 3, -1, -1) / 3
        if CLASS_LAYER in name.split("."):
            if old.shape[1:] == tensor.shape[1:] and len(old) >= len(earlier_rows):
                tensor[list(rows)] = old[list(rows.values())].to(tensor.dtype)
                if len(old) > len(earlier_rows) and len(tensor) > len(task.classes):  # the row for good parts
                    tensor[-1] = old[-1]
        elif old.shape == tensor.shape:
            tensor.copy_(old)
        elif name.startswith("backbone."):
            raise ModelError(f"{WEIGHTS_FILE} of the model to start from does not fit its backbone: see {name}.")
    task.monitor.log(f"Starting from an earlier model, which knows {len(rows)} of the {len(task.classes)} classes")
