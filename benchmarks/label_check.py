"""How many planted mistakes `flawline check-labels` puts in the top tenth of its ranking, on a set such as NEU-DET.

    python -m benchmarks.label_check FOLDER [--seed 1] [--steps 400] [--folds 3]

One in twenty images outside the test split gets one mistake, in equal numbers of five kinds: a box is left out, given
another class, loosened until its IoU with the right one is 0.25 to 0.5, or doubled with its edges off by up to a tenth;
or the image is marked good. The folds train on these labels. A mistake counts as found if its image is among the tenth
that is sent to review, and as named if a finding there also has its kind and overlaps its place. The set's own mistakes
count against the check. The ranking was developed with seed 0. Exits with 1 below the goal.
"""

import argparse
import json
import random
import sys
import tempfile
from collections import Counter
from dataclasses import replace
from pathlib import Path

from benchmarks.data import fresh_environment, run
from benchmarks.labelling import iou, read_samples
from flawline.vision.samples import Labels
from flawline.vision.shapes import Shape

GOAL, SHARE = 0.7, 0.05
KINDS = ("missed", "wrong_class", "loose", "doubled", "marked_good")


def moved(shape, size, random_shift):
    """Each edge goes outwards by `random_shift()` times the box's side, within the image."""
    steps = (-shape.width, -shape.height, shape.width, shape.height)
    edges = (edge + step * random_shift() for edge, step in zip(shape.bbox, steps, strict=True))
    return Shape.box(shape.label, [min(max(edge, 0), most) for edge, most in zip(edges, size * 2, strict=True)])


def spoiled(sample, kind, classes, rng):
    """The wrong shapes and the right one that they concern; or None if this kind does not suit the image."""
    shapes = rng.sample(sample.labels.shapes, len(sample.labels.shapes))
    if not shapes:
        return None
    one, others = shapes[0], shapes[1:]
    match kind:
        case "marked_good":
            return [], None
        case "missed" if others:
            return others, one
        case "wrong_class":
            return [replace(one, label=rng.choice([name for name in classes if name != one.label])), *others], one
        case "doubled":
            return [*shapes, moved(one, sample.size, lambda: rng.uniform(-0.1, 0.1))], one
        case "loose":
            tries = (moved(one, sample.size, lambda: rng.uniform(0, 0.8)) for _ in range(20))
            loose = next((box for box in tries if 0.25 <= iou(one, box) <= 0.5), None)
            return loose and ([loose, *others], one)
    return None


def corrupt(samples, seed):
    """All samples, and by name each mistake's kind and right shape."""
    rng, classes = random.Random(seed), sorted({name for sample in samples for name in sample.labels.classes})
    candidates, changed, mistakes = [sample for sample in samples if sample.split != "test"], {}, {}
    for sample in rng.sample(candidates, len(candidates)):
        kind = KINDS[len(mistakes) % len(KINDS)]
        if len(mistakes) < SHARE * len(candidates) and (wrong := spoiled(sample, kind, classes, rng)):
            changed[sample.name], mistakes[sample.name] = Labels(tuple(wrong[0])), (kind, wrong[1])
    return [replace(sample, labels=changed.get(sample.name, sample.labels)) for sample in samples], mistakes


def write(samples, folder):
    for sample in samples:
        (folder / sample.name).parent.mkdir(parents=True, exist_ok=True)
        (folder / sample.name).write_bytes(sample.read())
    images = {
        one.name: {"size": one.size, "labelled": True, "split": one.split} | one.labels.to_json() for one in samples
    }
    (folder / "labels.json").write_text(json.dumps({"images": images}), encoding="utf-8")


def score(mistakes, findings):
    """`findings` are (image's name, kind, bbox). Counts by kind: planted, found, and named."""
    doubted, named = {name for name, _, _ in findings}, set()
    for name, kind, bbox in findings:
        planted, right = mistakes.get(name, ("", None))
        if kind == planted and (not right or iou(right, Shape.box("", bbox)) > 0.1):
            named.add(name)
    return [Counter(mistakes[name][0] for name in mistakes.keys() & names) for names in (mistakes, doubted, named)]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, metavar="FOLDER", help="with boxes")
    parser.add_argument("--seed", type=int, default=1, help="of the mistakes")
    parser.add_argument("--steps", type=int, default=400, help="for each fold")
    parser.add_argument("--folds", type=int, default=3)
    options = parser.parse_args()
    samples, mistakes = corrupt(read_samples(options.data), options.seed)
    with tempfile.TemporaryDirectory() as scratch:
        environment = fresh_environment(Path(scratch, "home"))
        write(samples, Path(scratch, "data"))
        run(environment, "import", "task", Path(scratch, "data"))
        budget = "--folds", options.folds, "--set", f"steps={options.steps}"
        result = json.loads(run(environment, "check-labels", "task", *budget, "--json")[0])
    planted, found, named = score(mistakes, [(f["image"]["name"], f["kind"], f["bbox"]) for f in result["findings"]])
    print(f"{result['doubted']} of {result['checked']} images are sent to review.")
    print(f"{'Mistake':14}{'Planted':>8}{'Found':>8}{'Named':>8}")
    for kind in KINDS:
        print(f"{kind:14}{planted[kind]:8}{found[kind]:8}{named[kind]:8}")
    share = found.total() / planted.total()
    print(f"{'all':14}{planted.total():8}{found.total():8}{named.total():8}   {share:.0%} found (goal: {GOAL:.0%})")
    sys.exit(share < GOAL)


if __name__ == "__main__":
    main()
