"""Click to mask against true masks, through the real server: python -m benchmarks.masks MAGNETIC_TILE [--split test]

Each connected region of a true mask gives three prompts: its box, a box 20% wider and higher, and one click at its
deepest point. The view is the whole image. As in the editor, it is prepared first, and a pending answer is asked again.
"""

import argparse
import secrets
import tempfile
import time
from collections import defaultdict
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from benchmarks.areas import read_defects
from benchmarks.data import COMMAND, fresh_environment, run
from benchmarks.serving import Server, megabytes
from flawline.vision.raster import rasterise
from flawline.vision.shapes import Shape
from flawline.vision.warp import size_of
from tests.support.processes import free_port

LOOSENESS = 0.2
POLL_SECONDS = 0.05


def loosened(shape):
    return tuple(
        (shape.bbox + np.array((-shape.width, -shape.height, shape.width, shape.height)) * LOOSENESS / 2).tolist()
    )


def centre(defect):
    truth, (left, top) = rasterise(defect.shape, size_of(defect.pixels))
    depth = cv2.distanceTransform(np.pad(truth, 1).view(np.uint8), cv2.DIST_L2, 5)
    x, y = cv2.minMaxLoc(depth)[3]
    return {"x": left + x - 0.5, "y": top + y - 0.5}


def iou(mask, defect):
    found, truth = (np.zeros(defect.pixels.shape[:2], bool) for _ in range(2))
    for canvas, shape in ((found, mask), (truth, defect.shape)):
        if shape:
            bitmap, (x, y) = rasterise(shape, size_of(canvas))
            canvas[y : y + bitmap.shape[0], x : x + bitmap.shape[1]] = bitmap
    return (found & truth).sum() / (found | truth).sum()


def prompts(defect):
    return {
        "box": {"box": defect.shape.bbox},
        "loose box": {"box": loosened(defect.shape)},
        "click": {"points": [centre(defect)]},
    }


def ask(server, path, body):
    """The last answer, with the milliseconds until the first and until the last."""
    start = time.perf_counter()
    answer = server.call("POST", path, body)
    first = time.perf_counter()
    while answer["pending"]:
        time.sleep(POLL_SECONDS)
        answer = server.call("POST", path, body)
    return answer, 1000 * (first - start), 1000 * (time.perf_counter() - start)


def measure(server, defects, ids):
    ious, times = defaultdict(list), defaultdict(list)
    times["First use, with the export to ONNX"].append(ask(server, f"/api/images/{ids[0]}/sam/prepare/", {})[2])
    for number, (defect, image) in enumerate(zip(defects, ids, strict=True)):
        if number and image != ids[number - 1]:
            times["Embedding a view"].append(ask(server, f"/api/images/{image}/sam/prepare/", {})[2])
        for name, prompt in prompts(defect).items():
            if "box" in prompt:
                ious[f"The whole {name}"].append(iou(Shape.box("", prompt["box"]), defect))
            for method, title in (("sam", "SAM"), ("wand", "Wand")):
                answer, first, last = ask(server, f"/api/images/{image}/{method}/", prompt)
                ious[f"{title}, {name}"].append(iou(answer["mask"] and Shape.mask("", **answer["mask"]), defect))
                times[f"{title}, {name.removeprefix('loose ')}"].append(first)
                if last - first > 1000 * POLL_SECONDS:
                    times["SAM, until a closer look is answered"].append(last)
    return ious, times


def report(defects, ious, times):
    labels = np.array([defect.shape.label for defect in defects])
    groups = {"All": labels != ""} | {label: labels == label for label in np.unique(labels)}
    print("| Mean IoU |", *(f"{name} ({kept.sum()}) |" for name, kept in groups.items()))
    print("|---" * (len(groups) + 1) + "|")
    for name, values in sorted(ious.items()):
        print(f"| {name} |", *(f"{np.mean(values, where=kept):.2f} |" for kept in groups.values()))
    print("\n| Milliseconds | Count | Median | 95th percentile |\n|---|---|---|---|")
    for name, values in times.items():
        print(f"| {name} | {len(values)} | {np.median(values):,.0f} | {np.percentile(values, 95):,.0f} |")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--split", default="test", choices=("train", "val", "test"))
    parser.add_argument("--most", type=int, help="defects to use")
    arguments = parser.parse_args()
    defects = read_defects(arguments.data, [arguments.split])[: arguments.most]
    with tempfile.TemporaryDirectory() as temporary:
        scratch, port, names = Path(temporary), free_port(), {}
        (scratch / "images").mkdir()
        for defect in defects:
            name = names.setdefault(id(defect.pixels), f"{len(names)}.png")
            Image.fromarray(defect.pixels).save(scratch / "images" / name)
        environment = fresh_environment(scratch / "flawline")
        run(environment, "import", "tiles", scratch / "images")
        run(environment, "user", "add", "benchmark", "--admin", "--password-stdin", stdin=secrets.token_hex(12))
        server = Server([*COMMAND, "serve", "--port", port], environment, port, scratch / "flawline.log", "/healthz")
        server.authorization = f"Bearer {run(environment, 'user', 'token', 'benchmark')[0].strip()}"
        server.start()
        try:
            project = server.call("GET", "/api/projects/")["results"][0]["id"]
            rows = server.call("GET", f"/api/projects/{project}/images/?limit=1000")["results"]
            ids = {row["name"]: row["id"] for row in rows}
            report(defects, *measure(server, defects, [ids[names[id(defect.pixels)]] for defect in defects]))
            print(f"\nThe web process holds {megabytes([server.process]):,.0f} MB.")
        finally:
            server.stop()


if __name__ == "__main__":
    main()
