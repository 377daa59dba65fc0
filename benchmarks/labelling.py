"""What assistance saves on a labelled set such as NEU-DET: the queue's order, and suggestions.

    python -m benchmarks.labelling FOLDER [--sizes 60 150 300] [--steps 250] [--seeds 0 1] [--keep FOLDER]
    python -m benchmarks.labelling FOLDER --model MODEL_FOLDER

Order. The train split is the pool. At each size, `fast-detector` is trained anew for the same steps on the images
labelled so far, a tenth of which serves as val. Flawline orders the pool by variety at first, and then again with each
model. The other order is random. Both are scored on the set's val and test splits together, which neither has seen.

Suggestions. A simulated labeller works through those same images with each model's shapes at its own thresholds, best
first. A suggestion is accepted if it has the class of a label that is still missing and overlaps it by the IoU. Of the
rest, one that overlaps a missing label by 0.1 is fixed, and the others are dismissed. What is then missing is drawn.
Without suggestions every box is drawn. With --model, only this part runs, on the test split alone.
"""

import argparse
import json
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np

from flawline.vision.formats.reading import read_dataset
from flawline.vision.images import decode
from flawline.vision.metrics.validation import score_detections
from flawline.vision.ordering import labelling_order, uncertainty
from flawline.vision.predictor import Predictor
from flawline.vision.predictor_boxes import LOWEST_SCORE
from flawline.vision.samples import ClassSpec, Sample
from tests.nets.parts import Run

STRICTNESS = (0.5, 0.75)
WORTH_FIXING = 0.1


def read_samples(folder):
    with read_dataset(folder) as dataset:
        return [Sample(one.name, one.info.size, lambda data=one.data: data, one.labels, one.split) for one in dataset]


def iou(one, other):
    width, height = (min(one.bbox[at + 2], other.bbox[at + 2]) - max(one.bbox[at], other.bbox[at]) for at in (0, 1))
    shared = max(width, 0) * max(height, 0)
    return shared / (one.width * one.height + other.width * other.height - shared)


def labelling_work(labels, suggestions, strictness):
    missing, work = list(labels), Counter(boxes=len(labels))
    for action, least in (("accepted", strictness), ("fixed", WORTH_FIXING)):
        unused = []
        for shape in suggestions:
            fitting = [label for label in missing if action == "fixed" or label.label == shape.label]
            nearest = max(fitting, key=lambda label: iou(label, shape), default=None)
            if nearest and iou(nearest, shape) >= least:
                missing.remove(nearest)
                work[action] += 1
            else:
                unused.append(shape)
        suggestions = unused
    return work + Counter(drawn=len(missing), dismissed=len(suggestions))


def judge(predictor, samples):
    truth = [sample.labels for sample in samples]
    found = [predictor.predict(decode(sample.read()), LOWEST_SCORE) for sample in samples]
    scores = score_detections(truth, found, predictor.card.names)
    record = {"map50": round(scores.map50, 3), "map50_95": round(scores.map, 3)}
    thresholds = predictor.card.thresholds
    shown = [[shape for shape in labels.shapes if shape.score >= thresholds[shape.label]] for labels in found]
    for strictness in STRICTNESS:
        pairs = zip(truth, shown, strict=True)
        work = sum((labelling_work(labels.shapes, shapes, strictness) for labels, shapes in pairs), Counter())
        by_hand = work["drawn"] + work["fixed"]
        record[f"iou_{strictness}"] = dict(work) | {
            "drawn_or_fixed": round(by_hand / work["boxes"], 3),
            "with_dismissals": round((by_hand + work["dismissed"]) / work["boxes"], 3),
        }
    return record


def trained(labelled, classes, folder, **settings):
    """A model that an earlier run left in the folder is used again."""
    run = Run(folder)
    if not (run.model / "model.json").exists():
        val, train = labelled[9::10], [sample for place, sample in enumerate(labelled) if place % 10 != 9]
        run.fit("fast-detector", train, val, classes, **settings)
    return Predictor(run.model, threads=1)


def compare_orders(samples, options, scratch):
    from flawline.nets.embedding import Embedder  # torch, which --model does without

    pool, exam = ([sample for sample in samples if (sample.split == "train") == side] for side in (True, False))
    classes = [ClassSpec(name) for name in sorted({name for sample in pool for name in sample.labels.classes})]
    pictures, embed = [decode(sample.read()) for sample in pool], Embedder(print)
    points = np.concatenate([embed(pictures[start : start + 32]) for start in range(0, len(pool), 32)])
    for seed in options.seeds:
        for order in ("flawline", "random"):
            waiting, known, predictor = np.random.default_rng(seed).permutation(len(pool)).tolist(), [], None
            for size in options.sizes:
                if order == "flawline":
                    unsure = predictor and np.array([uncertainty(predictor, pictures[row]) for row in waiting])
                    waiting = [waiting[row] for row in labelling_order(points[waiting], points[known], unsure)]
                known, waiting = known + waiting[: size - len(known)], waiting[size - len(known) :]
                labelled = [pool[row] for row in known]
                folder = scratch / f"{order}-{seed}-{size}-{options.steps}"
                predictor = trained(labelled, classes, folder, steps=options.steps, seed=seed)
                boxes = sum(len(sample.labels.shapes) for sample in labelled)
                record = {"seed": seed, "order": order, "images": size, "boxes": boxes}
                print(json.dumps(record | judge(predictor, exam)), flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, metavar="FOLDER", help="with boxes, and train, val and test splits")
    parser.add_argument("--sizes", type=int, nargs="+", default=[60, 150, 300])
    parser.add_argument("--steps", type=int, default=250)
    parser.add_argument("--seeds", type=int, nargs="+", default=[0, 1])
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="keep the models here, and go on from those")
    parser.add_argument("--model", type=Path, metavar="MODEL_FOLDER", help="one that was trained on the train split")
    options = parser.parse_args()
    samples = read_samples(options.data)
    if options.model:
        print(json.dumps(judge(Predictor(options.model), [sample for sample in samples if sample.split == "test"])))
        return
    with tempfile.TemporaryDirectory() as scratch:
        (folder := options.keep or Path(scratch)).mkdir(parents=True, exist_ok=True)
        compare_orders(samples, options, folder)


if __name__ == "__main__":
    main()
