"""Flawline's default detector and Ultralytics' YOLO26n, in turn, on the same splits and budgets.

    python -m benchmarks.detectors TASK.json... --ultralytics VENV [--minutes 5 10] [--seeds 0 1 2] [--tools yolo]

A task is a COCO file whose images carry a `split`. Flawline runs through its command line with no settings. YOLO
starts from scratch with its defaults, its `time` budget, every core, images cached in memory, and an image size of
the images' own, up to 640. Both predict down to a score of 0.001, and pycocotools scores both.

Seconds and memory are those of the whole training command, start-up and its own evaluation included. Each run adds
a line to the results file, which `benchmarks.detector_plot` draws. While tuning, pass `--split val`.
"""

import argparse
import itertools
import json
import math
import resource
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import psutil
import yaml

from benchmarks.data import fresh_environment, run
from benchmarks.detector_tasks import DetectionTask
from benchmarks.peers.yolo import Yolo
from benchmarks.serving import watching
from flawline import __version__
from flawline.vision.model_folder import read_card

LOWEST_SCORE = 0.001
YOLO_SIZE, YOLO_STRIDE = 640, 32
CORES = psutil.cpu_count(logical=False)


@contextmanager
def counting_cpu(record: dict) -> Iterator[None]:
    """Of the processes that end inside the block."""
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    yield
    record["cpu_s"] = round(sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before, 1)


def run_flawline(task, record, scratch, options):
    environment = fresh_environment(scratch / "home")
    model = scratch / "model"
    task.write_voc(scratch / "voc")
    run(environment, "import", "task", scratch / "voc")
    with counting_cpu(record):
        budget = "--minutes", record["minutes"], "--seed", record["seed"]
        _, usage = run(environment, "train", "task", *budget, "--out", model)
    task.copy_images(options.split, scratch / "scored")
    output, _ = run(environment, "predict", model, scratch / "scored", "--min-score", LOWEST_SCORE, "--json")
    record["facts"] = {"version": __version__, **read_card(model).origin["training"]}
    images = json.loads(output)["images"].items()
    return usage, [(name, s["class"], s["bbox"], s["score"]) for name, image in images for s in image["shapes"]]


def run_yolo(task, record, scratch, options):
    size = min(YOLO_SIZE, math.ceil(task.longest_side / YOLO_STRIDE) * YOLO_STRIDE)
    changed = {key: yaml.safe_load(value) for key, value in (setting.split("=", 1) for setting in options.yolo_set)}
    settings = {"imgsz": size, "cache": "ram", "amp": False, "device": "cpu"} | changed
    data = task.write_yolo(scratch / "yolo")
    with counting_cpu(record):
        yolo = Yolo(options.ultralytics, scratch, CORES)
        with watching(yolo.process) as usage, closing(yolo):
            facts = yolo.call("train", data=data, time=record["minutes"] / 60, seed=record["seed"], **settings)
    (scratch / "model").mkdir()
    weights = shutil.copy(facts.pop("weights"), scratch / "model")
    record |= {"variant": " ".join(options.yolo_set), "facts": facts | settings}
    task.copy_images(options.split, scratch / "scored")
    with closing(Yolo(options.ultralytics, scratch, CORES)) as yolo:
        same = {key: settings[key] for key in ("imgsz", "device")}
        return usage, yolo.call("predict", weights=weights, folder=scratch / "scored", conf=LOWEST_SCORE, **same)


TOOLS = {"flawline": run_flawline, "yolo": run_yolo}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("tasks", type=Path, nargs="+", metavar="TASK.json")
    parser.add_argument("--ultralytics", type=Path, metavar="VENV", help="its virtual environment")
    parser.add_argument("--tools", nargs="+", choices=TOOLS, default=list(TOOLS))
    parser.add_argument("--minutes", type=float, nargs="+", default=[10.0])
    parser.add_argument("--seeds", type=int, nargs="+", default=[0])
    parser.add_argument("--split", choices=("val", "test"), default="test")
    parser.add_argument("--yolo-set", action="append", default=[], metavar="KEY=VALUE", help="such as imgsz=448")
    parser.add_argument("--results", type=Path, default=Path(__file__).with_suffix(".jsonl"))
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="keep the models here")
    options = parser.parse_args()
    if "yolo" in options.tools and not options.ultralytics:
        parser.error("give --ultralytics, or --tools flawline")
    tasks = [DetectionTask(path) for path in options.tasks]
    for task, minutes, seed, tool in itertools.product(tasks, options.minutes, options.seeds, options.tools):
        record = {"task": task.name, "split": options.split, "tool": tool, "variant": ""}
        record |= {"minutes": minutes, "seed": seed, "cores": CORES}
        with tempfile.TemporaryDirectory() as scratch:
            usage, findings = TOOLS[tool](task, record, Path(scratch), options)
            if options.keep:
                kept = options.keep / f"{task.name}-{tool}-{minutes:g}-{seed}"
                shutil.copytree(Path(scratch, "model"), kept, dirs_exist_ok=True)
        record |= {"wall_s": round(usage.seconds, 1), "peak_mb": round(usage.peak_mb)}
        record |= task.score(findings, options.split)
        with options.results.open("a", encoding="utf-8") as results:
            print(json.dumps(record), file=results)
        print(
            "{task}, {tool}, {minutes:g} minutes, seed {seed}: {split} mAP50 {map50:.3f}, mAP50-95 {map50_95:.3f},"
            " {wall_s:.0f} s, {cpu_s:.0f} CPU s, {peak_mb} MB".format_map(record),
            flush=True,
        )


if __name__ == "__main__":
    main()
