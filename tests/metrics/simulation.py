"""Simulated parts and detectors whose true quality is known, to check the statistics and to measure speed."""

from dataclasses import dataclass

import numpy as np

from flawline.vision.metrics.bootstrap import Resampling
from flawline.vision.metrics.matching import match
from flawline.vision.metrics.scorecard import Ranking, Scorecard, comparisons
from flawline.vision.samples import Labels
from flawline.vision.shapes import Shape

SIDE = 640


def _box(label, x, y, width, height, score=None):
    return Shape(label, "box", (x, y, x + width, y + height), score=score)


def parts(random, count, classes, boxes=2.3):
    """Images with one class each, and how hard each is for any model."""
    images = []
    for index in range(count):
        places = random.uniform((0, 0, 16, 16), (SIDE - 160, SIDE - 160, 160, 160), (1 + random.poisson(boxes - 1), 4))
        images.append(Labels(tuple(_box(classes[index % len(classes)], *place) for place in places.tolist())))
    return images, random.normal(size=count)


def detect(random, images, hardness, classes, skill=1.0, per_image=6):
    """A detector that is unsure on hard images, repeats itself at times, and fills up with false alarms."""
    results = []
    for labels, hard in zip(images, hardness, strict=True):
        shapes, mood = [], skill - hard + random.normal(0, 0.5)
        for shape in labels.shapes:
            for repeat in range(random.choice((0, 1, 2), p=(0.1, 0.7, 0.2))):
                dx, dy, dw, dh, luck = random.normal(size=5).tolist()
                x, y = shape.bbox[0] + 0.07 * dx * shape.width, shape.bbox[1] + 0.07 * dy * shape.height
                score = 1 / (1 + np.exp(2 * repeat - mood - luck))
                shapes.append(_box(shape.label, x, y, shape.width * 1.1**dw, shape.height * 1.1**dh, float(score)))
        alarms = max(0, per_image - len(shapes))
        places = random.uniform((0, 0, 16, 16), (SIDE - 160, SIDE - 160, 160, 160), (alarms, 4)).tolist()
        scores = (1 / (1 + np.exp(random.normal(1.5, 1, alarms)))).tolist()
        shapes += [_box(classes[random.integers(len(classes))], *p, s) for p, s in zip(places, scores, strict=True)]
        results.append(Labels(tuple(shapes)))
    return results


def scorecard(truth, predicted, classes, resampling):
    matches = match(truth, predicted, classes)
    return Scorecard.of(matches, Ranking.of(matches, resampling), resampling, np.full(len(classes), 0.5))


@dataclass
class Outcome:
    coverage: dict  # for each metric, the share of intervals that hold the true figure
    called_different: float  # the share of comparisons in which any difference was called clear


def simulate(trials, classes=6, per_class=30, exposures=1, skill=1.0, other_skill=None, population=20_000):
    """Draw test sets, each part shown `exposures` times as one group, and compare two detectors on each."""
    random, names = np.random.default_rng(5), [f"class {index}" for index in range(classes)]
    everything, hardness = parts(random, population, names)
    first, second = (detect(random, everything, hardness, names, s) for s in (skill, other_skill or skill))
    true = scorecard(everything, first, names, Resampling.of(["all"] * population)).classes
    resampling = Resampling.of([str(index // exposures) for index in range(classes * per_class * exposures)])
    covered, different = {metric: [] for metric in true}, []
    for _ in range(trials):
        chosen = np.repeat(random.integers(population, size=classes * per_class), exposures)
        a, b = (
            scorecard([everything[i] for i in chosen], [model[i] for i in chosen], names, resampling).classes
            for model in (first, second)
        )
        for metric, figures in a.items():
            pairs = zip(figures.estimates(), true[metric].value, strict=True)
            covered[metric] += [got.low <= value <= got.high for got, value in pairs if got.value is not None]
        different.append(any(gap.verdict != "unclear" for gap in a["ap50"].minus(b["ap50"], comparisons(2, classes))))
    return Outcome({metric: float(np.mean(hits)) for metric, hits in covered.items()}, float(np.mean(different)))
