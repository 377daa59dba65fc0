"""Runs in Ultralytics' own environment. Each line of input names a function, and a line of output answers it."""

import json
import os
import sys
from pathlib import Path

answers = os.fdopen(os.dup(1), "w")
os.dup2(2, 1)  # what the libraries print must not pass for an answer

import torch  # noqa: E402
import ultralytics  # noqa: E402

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


for line in sys.stdin:
    function, arguments = json.loads(line)
    print(json.dumps(globals()[function](**arguments)), file=answers, flush=True)
