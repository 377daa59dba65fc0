"""From a file in the watched folder to its verdict at the PLC, on real images.

    python -m benchmarks.line DATA MODEL [--model-640 MODEL] [--parts 50000] [--parts-640 1500] [--seconds 10]

DATA holds neu-det (200 px) and deeppcb (640 px), and MODEL is the folder of a fast-detector. The station is a saved
one, and it stores every record with its image. This process is its camera and its PLC, on the same cores. The clock
of a part runs from before its file is opened until the PLC has read its verdict.
"""

import argparse
import json
import sqlite3
import tempfile
import time
from contextlib import closing
from pathlib import Path

import numpy as np

from flawline.vision.predictor import Predictor
from flawline.vision.station.definition import StationDefinition
from flawline.vision.station.inspector import Inspector
from flawline.vision.station.models import LoadedModel
from tests.support.installation import Installation
from tests.support.line import Plc, Shown, StationProcess, save_station_in
from tests.support.processes import free_port

SETS = {200: ("neu-det/JPEGImages", 150), 640: ("deeppcb/test", 30)}  # the images, and the pace that is asked for
AHEAD = 24  # files in the folder without a verdict, at full speed
PLC_CYCLE = 0.002
SAMPLES = 10


class Line:
    def __init__(self, folder, images, plc, process):
        self.folder, self.images, self.plc, self.process = folder, images, plc, process
        self.written = 0

    def run(self, count, pace=None):
        """Each part's seconds, and the runner's memory at even steps. A paced part's clock starts when it is due."""
        first, began, starts, seconds, memory = self.written, time.perf_counter(), [], [], []
        while len(seconds) < count:
            while len(starts) < count:
                start = began + len(starts) / pace if pace else time.perf_counter()
                if start > time.perf_counter() or (not pace and len(starts) - len(seconds) >= AHEAD):
                    break
                starts.append(start)
                (self.folder / f"{self.written}.jpg").write_bytes(self.images[self.written % len(self.images)])
                self.written += 1
            answer = self.plc.client.readwrite_registers(
                read_address=0, read_count=26, write_address=30, values=[self.plc.last]
            )
            if not (shown := Shown.of(answer.registers)).sequence:
                due = began + len(starts) / pace - time.perf_counter() if pace and len(starts) < count else PLC_CYCLE
                time.sleep(max(0, min(PLC_CYCLE, due)))
                continue
            assert (shown.number, shown.verdict in ("pass", "fail")) == (first + len(seconds), True), shown
            self.plc.last = shown.sequence
            seconds.append(time.perf_counter() - starts[len(seconds)])
            if len(seconds) * SAMPLES >= (len(memory) + 1) * count:
                memory.append(self.process.memory_info().rss / 2**20)
        self.plc.write(30, self.plc.last)
        return np.array(seconds), memory


def inspection_alone(definition, model, images):
    """CPU seconds an image, with no runner around the inspector."""
    inspector = Inspector(StationDefinition.model_validate(definition), lambda _: LoadedModel(Predictor(model, 1), ""))
    inspector.inspect_view("top", images[0])
    before = time.process_time()
    for image in images:
        inspector.inspect_view("top", image)
    return (time.process_time() - before) / len(images)


def measure(side, data, model, count, options, scratch):
    subfolder, pace = SETS[side]
    paths = sorted((data / subfolder).glob("*.jpg"))
    images = [path.read_bytes() for path in paths[:: max(1, len(paths) // 150)]]
    (folder := scratch / "in").mkdir(parents=True)
    for number in range(options.old):
        (folder / f"old{number}.jpg").touch()
    installation, port = Installation(scratch / "home"), free_port()
    steps = [{"kind": "model", "model": "bench"}, *([{"kind": "area"}] if options.areas else [])]
    definition = {"name": "bench", "views": [{"name": "top", "steps": steps}]}
    save_station_in(installation, definition, {"folder": {"path": str(folder)}, "modbus": {"port": port}}, model)
    workers = ["--workers", options.workers] if options.workers else []
    plc = Plc(port)
    with StationProcess(installation, "bench", "--quiet", *workers) as station, plc.client:
        line = Line(folder, images, plc, station.process)
        line.run(min(count, 50))
        latency, _ = line.run(round(pace * options.seconds), pace)
        began, cpu = time.perf_counter(), sum(station.process.cpu_times()[:2])
        _, memory = line.run(count)
        elapsed, cpu = time.perf_counter() - began, sum(station.process.cpu_times()[:2]) - cpu
        station.stop()
    with closing(sqlite3.connect(installation.home / "flawline.sqlite3")) as database:
        (stored,) = database.execute("SELECT count(*) FROM inference_partrecord").fetchone()
    p50, p99, worst = 1000 * np.percentile(latency, (50, 99, 100))
    scale, alone = (
        json.loads((model / "model.json").read_text())["input"]["scale"],
        inspection_alone(definition, model, images),
    )
    print(f"{side} px, which the model scales by {scale:g}, with {options.old:,} old files in the folder")
    print(f"  full speed   {count / elapsed:.0f} images a second over {count:,} parts")
    print(f"  at {pace} a second   p50 {p50:.1f} ms, p99 {p99:.1f} ms, worst {worst:.1f} ms, of {len(latency):,}")
    print(f"  CPU an image   {1000 * cpu / count:.2f} ms; the inspection alone takes {1000 * alone:.2f} ms")
    print(f"  memory after each tenth   {' '.join(f'{each:.0f}' for each in memory)} MB")
    print(f"  records   {stored:,} stored of {line.written:,}")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("model", type=Path)
    parser.add_argument("--model-640", type=Path, help="by default, MODEL")
    parser.add_argument("--parts", type=int, default=50_000, help="at 200 px and full speed; 0 skips that size")
    parser.add_argument("--parts-640", type=int, default=1500)
    parser.add_argument("--seconds", type=float, default=10, help="of the paced run")
    parser.add_argument("--old", type=int, default=100_000, help="files that are in the folder before the start")
    parser.add_argument("--areas", action="store_true", help="also measure each defect by Otsu")
    parser.add_argument("--workers", type=int)
    options = parser.parse_args()
    runs = ((200, options.model, options.parts), (640, options.model_640 or options.model, options.parts_640))
    for side, model, count in runs:
        if count:
            with tempfile.TemporaryDirectory() as scratch:
                measure(side, options.data, model.resolve(), count, options, Path(scratch))


if __name__ == "__main__":
    main()
