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
from flawline.vision.predictor import INPUT

_OPSET = 17


def export(
    network: nn.Module,
    task: Task,
    kind: TaskKind,
    spec: InputSpec,
    outcome: Outcome,
    backbone: str | None = None,
    features: int = 0,
    maps: bool = False,
) -> None:
    """`network.forward` gives the outputs of this kind of model, for one image or for so many features."""
    task.monitor.progress(1, "Writing the model")
    origin = {
        "flawline": __version__,
        "torch": str(torch.__version__),
        "settings": task.settings.model_dump(mode="json"),
        "training": outcome.facts,
        **task.origin,
    }
    card = ModelCard(
        task=kind,
        maps=maps,
        classes=tuple(task.classes),
        preprocessing=task.settings.preprocessing,
        input=spec,
        thresholds=outcome.thresholds,
        backbone=backbone,
        origin=origin,
    )
    width, height = spec.size or (96, 64)
    example = torch.zeros(1, features) if spec.features else torch.zeros(1, spec.channels, height, width)
    varying = {2: "rows", 3: "columns"} if maps else {1: "candidates"}
    axes = {INPUT: {2: "height", 3: "width"}} | dict.fromkeys(card.outputs, varying)
    task.out.mkdir(parents=True, exist_ok=True)
    save_file(copy_of(network.state_dict()), task.out / WEIGHTS_FILE)
    with warnings.catch_warnings(action="ignore"):  # the tracer's notes on constants, and its own deprecation
        torch.onnx.export(
            network.eval(),
            (example,),
            task.out / ONNX_FILE,
            input_names=[INPUT],
            output_names=card.outputs,
            dynamic_axes=None if spec.size else axes,
            opset_version=_OPSET,
            dynamo=False,  # the newer exporter takes several times as long
        )
    card.write(task.out)
