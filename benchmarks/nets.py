"""Training images a second and prediction latency of `fast-detector`, stock torchvision and YOLO26n.

    python -m benchmarks.nets IMAGES WEIGHTS [--size 640] [--batch 32] [--steps 200] [--ultralytics VENV]

It uses the GPU if there is one, and needs no Django, database or network: copy the repository, a folder of images and
a folder with the backbone's `NAME.safetensors`. Beside torch, torchvision, timm, OpenCV, ONNX and ONNX Runtime, it
imports psutil, pydantic, PyWavelets, Shapely and tensorboardX.

All train on the same squares at the same batch size, each with its own loading and augmentation. The boxes are
random, so this says nothing of accuracy. Validation, saving and the first quarter of the steps are not timed.
"""

import argparse
import json
import os
import tempfile
import time
from contextlib import closing
from itertools import cycle, islice, pairwise
from pathlib import Path

import numpy as np
import torch
from PIL import Image

from benchmarks.detector_tasks import DetectionTask
from benchmarks.peers import stock, yolo
from benchmarks.peers.stopwatch import timed
from flawline.nets import fast_detector
from flawline.nets.weights import FOLDER_VARIABLE
from flawline.recipes import Task, get_recipe
from flawline.vision.images import SUFFIXES, decode
from flawline.vision.predictor import Predictor
from flawline.vision.samples import ClassSpec, Labels, Sample
from flawline.vision.shapes import Shape

CLASS, FLOOR = "defect", 0.25
_MOST_IMAGES, _VAL_IMAGES, _BOXES = 800, 2, 3
_WARM_UP = 5  # predictions


class Squares:
    """The folder's images, stretched to one size and repeated as far as needed, each with a few random boxes."""

    def __init__(self, source: Path, scratch: Path, size: int, count: int) -> None:
        found = sorted(path for path in source.rglob("*") if path.suffix.lower() in SUFFIXES)
        if not found:
            raise SystemExit(f"{source} holds no images.")
        self.scratch, self.size = scratch, size
        self.files = [scratch / f"{number}.jpg" for number in range(count + _VAL_IMAGES)]
        for file, path in zip(self.files, cycle(found), strict=False):
            with Image.open(path) as image:
                image.convert("RGB").resize((size, size)).save(file, quality=95)
        rng = np.random.default_rng(0)
        sides = rng.uniform(size / 16, size / 2, (len(self.files), _BOXES, 2))
        corners = rng.uniform(0, size - sides)
        self.boxes = np.concatenate((corners, corners + sides), axis=2).tolist()

    def samples(self) -> list[Sample]:
        return [
            Sample(file.name, (self.size,) * 2, file.read_bytes, Labels(tuple(Shape.box(CLASS, box) for box in boxes)))
            for file, boxes in zip(self.files, self.boxes, strict=True)
        ]

    def task(self) -> DetectionTask:
        square = {"width": self.size, "height": self.size}
        images = [
            {"id": number, "file_name": file.name, "split": "val" if number < _VAL_IMAGES else "train", **square}
            for number, file in enumerate(self.files)
        ]
        labels = [
            {"image_id": number, "category_id": 1, "bbox": [x0, y0, x1 - x0, y1 - y0]}
            for number, boxes in enumerate(self.boxes)
            for x0, y0, x1, y1 in boxes
        ]
        path = self.scratch / "task.json"
        path.write_text(json.dumps({"images": images, "annotations": labels, "categories": [{"id": 1, "name": CLASS}]}))
        return DetectionTask(path)


class Clock:
    """A monitor that keeps steps with their times. None stands for a pause, such as a validation."""

    def __init__(self) -> None:
        self.points: list[tuple[int, float] | None] = []

    def point(self, step, epoch, seconds, values) -> None:
        now = step, time.perf_counter()
        self.points += [now] if "loss" in values else [None, now]

    def _ignore(self, *_) -> None:
        pass

    progress = log = warn = chose = checkpoint = _ignore


def run_flawline(squares, files, options):
    given = {"steps": options.steps, "batch": options.batch, "image_size": options.size, "crop_size": options.size}
    samples, clock, model = squares.samples(), Clock(), squares.scratch / "model"
    splits = samples[_VAL_IMAGES:], samples[:_VAL_IMAGES]
    settings = get_recipe("fast-detector").parse(given)
    fast_detector.fit(Task([ClassSpec(CLASS)], *splits, settings, model, squares.scratch, clock))
    predictor = Predictor(model)
    times = timed(lambda file: predictor.predict(decode(file.read_bytes(), grey=predictor.takes_grey), FLOOR), files)
    return clock.points, times, f"ONNX Runtime, {predictor.device}"


def run_stock(squares, files, options):
    peer = stock.Stock(options.size, FLOOR)
    ends = peer.time_training(stock.Examples(squares.files, squares.boxes), options.steps, options.batch)
    return list(enumerate(ends, 1)), timed(peer.predict, files), f"PyTorch, {peer.hardware.device}"


def run_yolo(squares, files, options):
    data, gpu = squares.task().write_yolo(squares.scratch / "yolo"), torch.cuda.is_available()
    # Its default mixed precision first downloads a model to check itself.
    settings = {"device": "cuda", "amp": "bf16"} if gpu else {"device": "cpu", "amp": False}
    settings |= {"imgsz": options.size, "batch": options.batch, "cache": "ram"}
    with closing(yolo.Yolo(options.ultralytics, squares.scratch, torch.get_num_threads())) as peer:
        points = peer.call("time_training", data=data, steps=options.steps, **settings)
        return points, peer.call("time_files", files=files), f"PyTorch, {settings['device']}"


def steps_a_second(points: list, steps: int) -> float:
    spans = [np.subtract(end, start) for start, end in pairwise(points) if start and end and start[0] >= steps / 4]
    return np.divide(*np.sum(spans, axis=0))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("images", type=Path)
    parser.add_argument("weights", type=Path)
    parser.add_argument("--size", type=int, default=640, help="a multiple of 32")
    parser.add_argument("--batch", type=int, default=32)
    parser.add_argument("--steps", type=int, default=200)
    parser.add_argument("--predictions", type=int, default=200)
    parser.add_argument("--ultralytics", type=Path, metavar="VENV", help="its virtual environment")
    options = parser.parse_args()
    os.environ[FOLDER_VARIABLE] = str(options.weights)
    tools = {"fast-detector": run_flawline, f"torchvision's {stock.NAME}": run_stock}
    tools |= {yolo.NAME: run_yolo} if options.ultralytics else {}
    device = torch.cuda.get_device_name() if torch.cuda.is_available() else f"{torch.get_num_threads()} CPU threads"
    print(f"{options.size} px, batches of {options.batch}, {device}\n")
    print(f"| Tool | Training images a second | File to boxes, median / 99th percentile ms | Through |\n{'|---' * 4}|")
    with tempfile.TemporaryDirectory() as scratch:
        squares = Squares(options.images, Path(scratch), options.size, min(_MOST_IMAGES, options.steps * options.batch))
        files = list(islice(cycle(squares.files), _WARM_UP + options.predictions))
        for name, run in tools.items():
            points, times, runtime = run(squares, files, options)
            rate = options.batch * steps_a_second(points, options.steps)
            median, slowest = np.quantile([1000 * wall for wall, _ in times[_WARM_UP:]], (0.5, 0.99))
            print(f"| {name} | {rate:.1f} | {median:.1f} / {slowest:.1f} | {runtime} |", flush=True)


if __name__ == "__main__":
    main()
