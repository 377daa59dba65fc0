"""Takes a detector preset through import, a short training, export, evaluation and prediction.

    python -m benchmarks.presets PRESET [NEU_DET] [--minutes 0.25] [--set KEY=VALUE]

It shows that each run works with its published backbone and heads, not how well it would learn. `gear-teeth` takes
drawn gears. The others take twelve images of each class from NEU_DET, which is in Pascal VOC's layout.
"""

import argparse
import json
import os
import shutil
import tempfile
import time
from pathlib import Path

from benchmarks.classifiers import flawline
from benchmarks.gears import write_gears


def copy_some(source, target):
    target.mkdir()
    for number in range(1, 13):
        for image in source.glob(f"JPEGImages/*_{number}.jpg"):
            shutil.copy(image, target)
            shutil.copy(source / f"Annotations/{image.stem}.xml", target)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("preset")
    parser.add_argument("data", type=Path, nargs="?", metavar="NEU_DET")
    parser.add_argument("--minutes", default=0.25, help="for each run")
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["FLAWLINE_HOME"], images = f"{scratch}/home", Path(scratch, "images")
        if options.preset == "gear-teeth":
            write_gears(images, 60)
        else:
            copy_some(options.data or parser.error("this preset needs NEU_DET"), images)
        flawline("import", "parts", images, "--empty-is-good")
        started, settings = time.monotonic(), [f"--set={setting}" for setting in options.set]
        sweep = flawline(
            "sweep", "parts", "--preset", options.preset, "--minutes", options.minutes, *settings, "--json"
        )
        comparison, some = json.loads(sweep), sorted(images.glob("*.[jp][pn]g"))[:2]
        print(f"The sweep took {time.monotonic() - started:.0f} s, and compared by {comparison['metric']}")
        for model in comparison["models"]:
            found = json.loads(flawline("predict", model["name"], *some, "--min-score", 0, "--json"))["images"]
            kinds = {mark.get("kind", "tag") for image in found.values() for mark in image["shapes"] or image["tags"]}
            print(
                f"{model['name']:<28} {model['settings'].get('backbone') or '':<20}"
                f" {model['settings'].get('steps') or 0:>4} steps {model['byte_count'] / 1e6:>4.0f} MB"
                f" {model['latency_ms']:>5.0f} ms, score {model['figures'][comparison['metric']][-1]['value']:.2f},"
                f" gives {', '.join(kinds)}"
            )
        print(*comparison["notes"], sep="\n")


if __name__ == "__main__":
    main()
