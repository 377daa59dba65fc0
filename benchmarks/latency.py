"""From file to boxes: a Flawline detector beside YOLO26n, which Ultralytics runs from ONNX.

    python -m benchmarks.latency MODEL IMAGES --ultralytics VENV [--weights best.pt] [--sizes 224 640] [--threads 1 2]

MODEL is a model folder, and IMAGES a folder of square images of one size. Each tool reads the same files one at a
time, scales them to the size, and keeps what passes its usual threshold. They take turns in short rounds, on the CPU
and with the same number of threads. Without `--weights`, YOLO is untrained, with 80 classes, and finds nothing.
"""

import argparse
import shutil
import tempfile
import time
from collections import defaultdict
from contextlib import closing
from itertools import cycle, islice
from pathlib import Path

import cv2
import numpy as np

from benchmarks.peers.stopwatch import timed
from benchmarks.peers.yolo import NAME, Yolo
from flawline.cli.image_files import image_files, read_image
from flawline.vision.model_folder import ONNX_FILE, read_card
from flawline.vision.predictor import INPUT, Predictor

WORKS = {"time_files": "File to boxes", "time_network": "Network alone"}
_ROUND, _WARM_UP = 25, 3  # images
_PAUSE = 0.2  # seconds, for the other tool's threads to stop spinning


class Flawline:
    def __init__(self, model: Path, scratch: Path, size: int, side: int, threads: int) -> None:
        """A copy of the model that scales images of this side to the size."""
        card = read_card(model)
        card.model_copy(update={"input": card.input.model_copy(update={"scale": size / side})}).write(scratch)
        shutil.copy(model / ONNX_FILE, scratch)
        cv2.setNumThreads(threads)
        self.predictor = Predictor(scratch, threads, gpu=False)
        self.input = {INPUT: np.random.default_rng(0).random((1, card.input.channels, size, size), np.float32)}

    def call(self, work: str, files: list[Path]) -> list[tuple[float, float]]:
        if work == "time_files":
            return timed(lambda file: self.predictor.predict(read_image(file, self.predictor.takes_grey)), files)
        return timed(lambda _: self.predictor._session.run(None, self.input), files)


def take_turns(tools: dict, files: list[Path], rounds: int) -> dict:
    times, turns = defaultdict(list), cycle(files)
    for number in range(rounds):
        some = list(islice(turns, _WARM_UP + _ROUND))
        for name in sorted(tools, reverse=bool(number % 2)):
            time.sleep(_PAUSE)
            for work in WORKS:
                times[work, name] += tools[name].call(work, files=some)[_WARM_UP:]
    return times


def report(times: dict, size: int, threads: int) -> None:
    for work, title in WORKS.items():
        cells, medians = [f"{size} px", str(threads), title], []
        for name in ("Flawline", NAME):
            wall, cpu = np.transpose(times[work, name]) * 1000
            cells.append(f"{np.median(wall):.2f} / {np.quantile(wall, 0.99):.2f} / {cpu.mean():.2f}")
            medians.append(np.median(wall))
        print(f"| {' | '.join(cells)} | {medians[1] / medians[0]:.2f} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("model", type=Path)
    parser.add_argument("images", type=Path)
    parser.add_argument("--ultralytics", type=Path, metavar="VENV", required=True, help="its virtual environment")
    parser.add_argument("--weights", type=Path, help="YOLO's, as `benchmarks.detectors --keep` leaves them")
    parser.add_argument("--nms-free", action="store_true", help="export YOLO's head that needs no suppression")
    parser.add_argument("--sizes", type=int, nargs="+", default=[224, 640])
    parser.add_argument("--threads", type=int, nargs="+", default=[1, 2])
    parser.add_argument("--rounds", type=int, default=12, help=f"of {_ROUND} images each")
    options = parser.parse_args()
    files = list(image_files([options.images]).values())
    side, head = max(read_image(files[0]).shape[:2]), {"nms": False} if options.nms_free else {}
    print(f"Milliseconds an image (median / 99th percentile / mean CPU), over {options.rounds * _ROUND} images\n")
    print(f"| Size | Threads | Work | Flawline | {NAME} | Ratio of medians |\n{'|---' * 6}|")
    for threads in options.threads:
        with (
            tempfile.TemporaryDirectory() as scratch,
            closing(Yolo(options.ultralytics, Path(scratch), threads)) as yolo,
        ):
            for size in options.sizes:
                yolo.call("load_onnx", weights=options.weights, size=size, file=files[0], **head)
                tools = {"Flawline": Flawline(options.model, Path(scratch), size, side, threads), NAME: yolo}
                report(take_turns(tools, files, options.rounds), size, threads)


if __name__ == "__main__":
    main()
