"""Runs in Ultralytics' own environment. Each line of input names a function, and a line of output answers it."""

import json
import os
import shutil
import sys
import time
from pathlib import Path
from unittest.mock import patch

answers = os.fdopen(os.dup(1), "w")
os.dup2(2, 1)  # what the libraries print must not pass for an answer

import torch  # noqa: E402
import ultralytics  # noqa: E402
from stopwatch import timed  # noqa: E402

ultralytics.settings.update(sync=False)
ARCHITECTURE = "yolo26n.yaml"  # no weights: from scratch
THREADS = int(os.environ["OMP_NUM_THREADS"])


def load(source):
    model = ultralytics.YOLO(source, task="detect")
    for event in ("on_train_epoch_start", "on_val_start", "on_predict_start"):  # it would leave one core idle
        model.add_callback(event, lambda _: torch.set_num_threads(THREADS))
    return model


def train(**settings):
    model = load(ARCHITECTURE)
    model.train(pretrained=False, plots=False, project=str(Path.cwd() / "runs"), **settings)
    trainer = model.trainer
    return {"weights": str(trainer.best), "epochs": trainer.epoch + 1, "version": ultralytics.__version__}


def predict(weights, folder, **settings):
    return [
        (Path(result.path).name, result.names[int(label)], box, score)
        for result in load(weights).predict(folder, stream=True, **settings)
        for *box, score, label in result.boxes.data.tolist()
    ]


class Timed:
    """The model that `time_files` and `time_network` run."""


def load_onnx(weights, size, file, **settings):
    """Exports at a fixed size, as it does by default. Without weights, the network is untrained."""
    import onnxruntime

    source = shutil.copy(weights, "timed.pt") if weights else ARCHITECTURE
    path = load(source).export(format="onnx", imgsz=size, device="cpu", **settings)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = THREADS
    Timed.session = onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
    Timed.input = {Timed.session.get_inputs()[0].name: torch.rand(1, 3, size, size).numpy()}
    Timed.model, Timed.settings = load(path), {"imgsz": size, "device": "cpu", "verbose": False}
    with patch.object(onnxruntime, "InferenceSession", return_value=Timed.session):  # it has no setting for threads
        Timed.model.predict(file, **Timed.settings)


def time_training(steps, **settings):
    """Steps with their times, and None for each pause between epochs. The model stays, for `time_files`."""
    model, points, done = load(ARCHITECTURE), [], 0

    def note(trainer):
        nonlocal done
        trainer.loss.item()  # waits for the GPU
        done += 1
        points.append((done, time.perf_counter()))
        trainer.stop = done >= steps

    model.add_callback("on_train_epoch_start", lambda _: points.extend((None, (done, time.perf_counter()))))
    model.add_callback("on_train_batch_end", note)
    model.train(pretrained=False, plots=False, val=False, project=str(Path.cwd() / "runs"), **settings)
    Timed.model, Timed.settings = model, {"imgsz": settings["imgsz"], "device": settings["device"], "verbose": False}
    return points


def time_files(files):
    return timed(lambda file: Timed.model.predict(file, **Timed.settings)[0].boxes.data.tolist(), files)


def time_network(files):
    return timed(lambda _: Timed.session.run(None, Timed.input), files)


for line in sys.stdin:
    function, arguments = json.loads(line)
    print(json.dumps(globals()[function](**arguments)), file=answers, flush=True)
