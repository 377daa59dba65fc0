"""Writing a trained network as a model folder."""

import warnings
from collections.abc import Mapping
from typing import Any

import torch
from safetensors.torch import save_file
from torch import nn

from flawline import __version__
from flawline.nets.checkpoint import copy_of
from flawline.recipes import Task
from flawline.vision.model_folder import ONNX_FILE, WEIGHTS_FILE, InputSpec, ModelCard, TaskKind
from flawline.vision.predictor import INPUT, OUTPUTS

_OPSET = 17
_DETECTOR_AXES = {INPUT: {2: "height", 3: "width"}, "boxes": {1: "candidates"}, "scores": {1: "candidates"}}


def export(
    network: nn.Module,
    task: Task,
    kind: TaskKind,
    spec: InputSpec,
    example: tuple[int, ...],
    facts: Mapping[str, Any],
    **card: Any,
) -> None:
    """`network.forward` gives the outputs of this kind of model for one input of the shape `example`."""
    task.monitor.progress(1, "Writing the model")
    task.out.mkdir(parents=True, exist_ok=True)
    save_file(copy_of(network.state_dict()), task.out / WEIGHTS_FILE)
    with warnings.catch_warnings(action="ignore"):  # the tracer's notes on constants, and its own deprecation
        torch.onnx.export(
            network.eval(),
            (torch.zeros(1, *example),),
            task.out / ONNX_FILE,
            input_names=[INPUT],
            output_names=OUTPUTS[kind],
            dynamic_axes=_DETECTOR_AXES if kind == "detection" else None,
            opset_version=_OPSET,
            dynamo=False,  # the newer exporter takes several times as long
        )
    origin = {
        "flawline": __version__,
        "torch": str(torch.__version__),
        "settings": task.settings.model_dump(mode="json"),
        "training": facts,
        **task.origin,
    }
    steps = task.settings.preprocessing
    card.setdefault("thresholds", {one.name: 0 for one in task.classes})
    ModelCard(task=kind, classes=task.classes, preprocessing=steps, input=spec, origin=origin, **card).write(task.out)
