"""The `anomaly` recipe on the magnetic tiles, beside anomalib's PatchCore.

    python -m benchmarks.anomaly MAGNETIC_TILE [--anomalib VENV] [--coreset 0.1] [--backbone NAME]

MAGNETIC_TILE has the published folders and a `split.csv`. Only the good tiles of train are imported, and AUROC is that
of all val and test images together. Both programs get ResNet-18, and Flawline also its default backbone.

A fit is timed from the weights' file to a model that can predict, without Python's start-up. Flawline's also sets the
threshold and writes ONNX. A prediction is one image from its file, on all cores. anomalib runs offline.
"""

import argparse
import csv
import json
import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

from benchmarks.classifiers import flawline
from benchmarks.peers.stopwatch import timed
from benchmarks.segmenter import stage
from flawline.vision.images import decode
from flawline.vision.metrics.bootstrap import Resampling
from flawline.vision.metrics.pass_fail import Verdicts
from flawline.vision.predictor import Predictor

GOAL, SHARED_BACKBONE, GOOD = 0.95, "resnet18.a1_in1k", "Free"
_PEER_SETTINGS = {
    "HF_HUB_OFFLINE": "1",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "DO_NOT_TRACK": "1",
    "TQDM_DISABLE": "1",
    # Flawline tunes glibc's allocator for training, so its peer gets the same.
    "MALLOC_MMAP_THRESHOLD_": str(2**29),
    "MALLOC_TRIM_THRESHOLD_": str(2**29),
}


def ours(backbone, folder, images):
    flawline("train", "tiles", "--set", f"backbone={backbone}", "--minutes", 30, "--out", folder)
    predictor, found = Predictor(folder), []
    times = timed(lambda path: found.append(predictor.predict(decode(path.read_bytes(), grey=True))), images)
    origin = predictor.card.origin
    return {
        "fit": origin["seconds"],
        "scores": [labels.anomaly_score for labels in found],
        "failed": [bool(labels.shapes) for labels in found],
        "times": times,
        "bank": origin["training"]["bank"],
    }


def patchcore(venv, coreset, good, images, scratch):
    from flawline.nets.weights import find_weights  # loads torch

    request = {"backbone": SHARED_BACKBONE, "layers": ["layer2", "layer3"], "coreset": coreset}
    request |= {"weights": find_weights(SHARED_BACKBONE, print), "good": good, "images": images}
    done = subprocess.run(
        [venv.absolute() / "bin/python", Path(__file__).parent.absolute() / "peers/patchcore_worker.py"],
        input=json.dumps(request, default=os.path.abspath),
        env=os.environ | _PEER_SETTINGS,
        cwd=scratch,
        stdout=subprocess.PIPE,
        text=True,
        check=True,
    )
    return json.loads(done.stdout.splitlines()[-1])


def report(name, result, rows):
    """Print and return AUROC."""
    shows = np.array([[row["class"] != GOOD] for row in rows])
    failed = np.array(result.get("failed", [False] * len(rows)))
    card = Verdicts(
        Resampling.of([row["group"] for row in rows]), shows, np.array(result["scores"]), failed
    ).scorecard()
    auroc, rates = card.classes["auroc"].estimates()[-1], card.part_estimates()
    wall, cpu = (1000 * statistics.median(column) for column in zip(*result["times"], strict=True))
    line = f"{name}: AUROC {auroc.value:.3f} ({auroc.low:.3f} to {auroc.high:.3f}), fit {result['fit']:.1f} s, "
    line += f"predict {wall:.1f} ms ({cpu:.1f} ms of CPU), bank of {result['bank']:,}"
    if "failed" in result:
        line += f", escapes {rates['escapes'].value:.1%}, false rejects {rates['false_rejects'].value:.1%}"
    print(line, flush=True)
    return auroc.value


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, metavar="MAGNETIC_TILE")
    parser.add_argument("--anomalib", type=Path, metavar="VENV", help="its virtual environment")
    parser.add_argument("--coreset", type=float, nargs="+", default=[0.1], help="anomalib's shares of all patches")
    parser.add_argument("--backbone", nargs="*", default=["auto", SHARED_BACKBONE], help="Flawline's")
    options = parser.parse_args()
    with (options.data / "split.csv").open() as file:
        rows = list(csv.DictReader(file))
    good = [row for row in rows if (row["split"], row["class"]) == ("train", GOOD)]
    scored = [row for row in rows if row["split"] != "train"]
    train, images = ([options.data / row["file"] for row in some] for some in (good, scored))
    with tempfile.TemporaryDirectory() as temporary:
        scratch = Path(temporary)
        os.environ["FLAWLINE_HOME"] = str(scratch / "home")
        stage(options.data, good, scratch / "tiles", (".jpg",))
        with (scratch / "tiles/split.csv").open("w", newline="") as file:
            csv.writer(file).writerows([rows[0].keys(), *(row.values() for row in good)])
        flawline("import", "tiles", scratch / "tiles")
        print(f"{len(good)} good tiles to learn from, and {len(scored)} to score")
        aurocs = [report(f"Flawline, {name}", ours(name, scratch / name, images), scored) for name in options.backbone]
        for share in options.coreset if options.anomalib else ():
            result = patchcore(options.anomalib, share, train, images, scratch)
            report(f"anomalib, {SHARED_BACKBONE}, coreset {share:g}", result, scored)
    return int(any(auroc < GOAL for auroc in aurocs[:1]))


if __name__ == "__main__":
    sys.exit(main())
