"""Two claims of the published methods, tested with the light Faster R-CNN through the `flawline` command.

    python -m benchmarks.claims DEEPPCB [--steps 600] [--no-fpn]

The claims are that RoI Align beats RoI Pooling, and that anchors fitted to the labels beat stock ones. Three models
train for the same steps from the same seed, and `flawline compare` gives paired 95% intervals on the test split. Those
show how much the choice of test images matters, not how much the seed does.
"""

import argparse
import json
import os
import tempfile
from pathlib import Path

from benchmarks.classifiers import flawline

BOTH = "align-fitted"
RUNS = {BOTH: [], "pool-fitted": ["--set", "pooling=pool"], "align-stock": ["--set", "anchors=stock"]}


def interval(figure, sign=""):
    return "{:{s}.1f} ({:{s}.1f} to {:{s}.1f})".format(*(100 * figure[key] for key in ("value", "low", "high")), s=sign)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, metavar="DEEPPCB")
    parser.add_argument("--steps", type=int, default=600)
    parser.add_argument("--image-size", type=int, default=496)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--fpn", action=argparse.BooleanOptionalAction, default=True)
    options = parser.parse_args()
    shared = ["--recipe", "faster-rcnn", "--seed", options.seed, "--set", f"steps={options.steps}"]
    shared += ["--set", f"fpn={options.fpn}", "--set", "heads=light", "--set", f"image_size={options.image_size}"]
    with tempfile.TemporaryDirectory() as os.environ["FLAWLINE_HOME"]:
        flawline("import", "boards", options.data)
        for name, settings in RUNS.items():
            model = json.loads(flawline("train", "boards", "--name", name, *shared, *settings, "--json"))["model"]
            print(f"{name} trained in {model['training_seconds']:.0f} s", flush=True)
        for rival in list(RUNS)[1:]:
            for metric in ("ap50", "ap"):
                comparison = json.loads(flawline("compare", rival, BOTH, "--metric", metric, "--json"))
                base, ours = comparison["models"]
                gain = ours["differences"][-1]
                print(
                    f"{metric:<5} {BOTH} {interval(ours['figures'][metric][-1])}, "
                    f"{rival} {interval(base['figures'][metric][-1])}: {interval(gain, '+')}, {gain['verdict']}"
                )
        print(f"On {comparison['images']} {comparison['split']} images.")


if __name__ == "__main__":
    main()
