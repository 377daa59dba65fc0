"""Writing a trained network as a model folder."""

import warnings

import torch
from safetensors.torch import save_file
from torch import nn

from flawline import __version__
from flawline.nets.checkpoint import copy_of
from flawline.nets.loop import Outcome
from flawline.recipes import Task
from flawline.vision.model_folder import ONNX_FILE, WEIGHTS_FILE, InputSpec, ModelCard, TaskKind
from flawline.vision.predictor import INPUT, OUTPUTS

_OPSET = 17


def export(
    network: nn.Module,
    task: Task,
    kind: TaskKind,
    spec: InputSpec,
    outcome: Outcome,
    backbone: str | None = None,
    features: int = 0,
) -> None:
    """`network.forward` gives the outputs of this kind of model, for one image or for so many features."""
    task.monitor.progress(1, "Writing the model")
    width, height = spec.size or (96, 64)
    example = torch.zeros(1, features) if spec.features else torch.zeros(1, spec.channels, height, width)
    axes = {INPUT: {2: "height", 3: "width"}} | {name: {1: "candidates"} for name in OUTPUTS[kind]}
    task.out.mkdir(parents=True, exist_ok=True)
    save_file(copy_of(network.state_dict()), task.out / WEIGHTS_FILE)
    with warnings.catch_warnings(action="ignore"):  # the tracer's notes on constants, and its own deprecation
        torch.onnx.export(
            network.eval(),
            (example,),
            task.out / ONNX_FILE,
            input_names=[INPUT],
            output_names=OUTPUTS[kind],
            dynamic_axes=None if kind == "classification" else axes,
            opset_version=_OPSET,
            dynamo=False,  # the newer exporter takes several times as long
        )
    origin = {
        "flawline": __version__,
        "torch": str(torch.__version__),
        "settings": task.settings.model_dump(mode="json"),
        "training": outcome.facts,
        **task.origin,
    }
    ModelCard(
        task=kind,
        classes=tuple(task.classes),
        preprocessing=task.settings.preprocessing,
        input=spec,
        thresholds=outcome.thresholds,
        backbone=backbone,
        origin=origin,
    ).write(task.out)
