"""SAM 2.1 tiny (Ravi et al. 2024, arXiv:2408.00714) as two ONNX files, so that using it needs no PyTorch."""

import warnings
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file
from torch import Tensor, nn

from flawline.errors import UserError
from flawline.nets.weights import SAM, WeightsError, find_file
from flawline.vision.masking.sam import DECODER_FILE, ENCODER_FILE, FEATURES, SIDE

_MEAN, _DEVIATION = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)


class _Encoder(nn.Module):
    def __init__(self, sam: Any) -> None:
        super().__init__()
        self.sam = sam

    def forward(self, picture: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """From rows x columns x RGB, 0 to 1."""
        values = ((picture - torch.tensor(_MEAN)) / torch.tensor(_DEVIATION)).permute(2, 0, 1)[None]
        fine, medium, coarse = self.sam.vision_encoder(values).fpn_hidden_states
        decoder = self.sam.mask_decoder
        return decoder.conv_s0(fine), decoder.conv_s1(medium), coarse + self.sam.no_memory_embedding.view(1, -1, 1, 1)


class _Decoder(nn.Module):
    def __init__(self, sam: Any) -> None:
        super().__init__()
        self.sam, self.places = sam, sam.get_image_wide_positional_embeddings()

    def forward(self, fine: Tensor, medium: Tensor, coarse: Tensor, points: Tensor, kinds: Tensor) -> Any:
        """Gives SAM's single mask and its three alternatives, with the IoU that it expects of each."""
        sparse, dense = self.sam.prompt_encoder(points[None, None], kinds[None, None], None, None)
        masks, scores, *_ = self.sam.mask_decoder(coarse, self.places, sparse, dense, False, [fine, medium])
        return masks[0, 0], scores[0, 0]


def load_sam(log: Callable[[str], None], side: int = SIDE) -> Any:
    if not find_spec("transformers"):
        raise UserError("SAM is not installed. Where the workers run, use: pip install 'transformers>=5'")
    from transformers import Sam2Config, Sam2Model  # an optional extra

    path = find_file(SAM, log)
    sizes = [[side // stride] * 2 for stride in (4, 8, 16)]
    # The configuration's defaults are the tiny model's.
    config = Sam2Config(vision_config={"backbone_feature_sizes": sizes}, prompt_encoder_config={"image_size": side})
    sam = Sam2Model(config)
    try:
        missing = sam.load_state_dict(load_file(path), strict=False).missing_keys  # it also has layers for video
    except (SafetensorError, RuntimeError):
        missing = True
    if missing:
        raise WeightsError(f"{path} is damaged, or does not hold the weights of {SAM.name}.")
    return sam.eval().requires_grad_(False)


def export_sam(folder: Path, log: Callable[[str], None], side: int = SIDE) -> None:
    sam = load_sam(log, side)
    sam.mask_decoder._dynamic_multimask_via_stability = lambda masks, scores: (masks, scores)  # keeps all four
    encoder, picture = _Encoder(sam).eval(), torch.zeros(side, side, 3)
    features = [torch.zeros(1, width, side // stride, side // stride) for width, stride in FEATURES.values()]
    options: dict[str, Any] = {"opset_version": 17, "dynamo": False}
    with warnings.catch_warnings(action="ignore"):  # the tracer's notes on constants
        torch.onnx.export(
            encoder, (picture,), folder / ENCODER_FILE, input_names=["picture"], output_names=list(FEATURES), **options
        )
        torch.onnx.export(
            _Decoder(sam).eval(),
            (*features, torch.zeros(2, 2), torch.ones(2, dtype=torch.int64)),
            folder / DECODER_FILE,
            input_names=[*FEATURES, "points", "kinds"],
            output_names=["masks", "scores"],
            dynamic_axes={"points": {0: "count"}, "kinds": {0: "count"}},
            **options,
        )
