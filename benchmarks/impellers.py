"""A station's escapes and false rejects on cast impellers, through the `flawline` command.

    python -m benchmarks.impellers CASTING_IMPELLER [--steps N]

A classifier learns from the train folder alone, and a station with that one step then judges the test folder.
The publisher augmented the images before splitting them, so one part may be in both and the score is optimistic.
The roundness step is scored beside it. Many of these parts are photographed at a tilt, so it is no check for them.
"""

import argparse
import json
import os
import tempfile
from pathlib import Path

from benchmarks.classifiers import flawline
from flawline.vision.station.scoring import score_parts

STATIONS = {"classifier": '{ kind = "model", model = "model" }', "roundness": '{ kind = "roundness" }'}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, metavar="CASTING_IMPELLER")
    parser.add_argument("--steps", type=int, help="train for this many steps, and not for the recipe's own time")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["FLAWLINE_HOME"], station = f"{scratch}/home", Path(scratch, "station.toml")
        flawline("import", "impellers", options.data / "train")
        budget = ("--set", f"steps={options.steps}") if options.steps else ()
        flawline("train", "impellers", "--seed", options.seed, "--out", f"{scratch}/model", *budget)
        for name, step in STATIONS.items():
            station.write_text(f'[[views]]\nname = "front"\nsteps = [{step}]\n')
            parts = json.loads(flawline("inspect", station, options.data / "test", "--json"))["parts"]
            score = score_parts((part["views"][0]["file"].startswith("def_front/"), part["verdict"]) for part in parts)
            print(
                f"{name}: {score.escapes} escapes of {score.defective}, "
                f"{score.false_rejects} false rejects of {score.good}, {score.errors} errors; "
                f"accuracy {score.accuracy:.3f}, precision {score.precision or 0:.3f}, "
                f"recall {score.recall:.3f}, F1 {score.f1:.3f}"
            )


if __name__ == "__main__":
    main()
