"""Our figures against those of pycocotools and scikit-learn."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from sklearn import metrics as sk

from flawline.vision.metrics.bootstrap import Resampling, resample_precision
from flawline.vision.metrics.decisions import Findings, class_rates, part_rates
from flawline.vision.metrics.intervals import student_t
from flawline.vision.metrics.matches import Matches
from flawline.vision.metrics.matching import match
from flawline.vision.metrics.precision import average_precisions
from flawline.vision.metrics.validation import score_classification
from flawline.vision.samples import Labels, Tag
from flawline.vision.shapes import Shape
from tests.metrics import coco, simulation

CLASSES, SIZE = ["a", "b", "c"], (140, 120)
seeded = settings(derandomize=True, deadline=None, max_examples=60)

# A coarse grid makes ties of score and IoU, and areas on the border between two sizes, common.
corner, side = st.sampled_from([0, 4, 8, 16]), st.sampled_from([16, 24, 32, 40, 80, 96, 112])


@st.composite
def shapes(draw, predicted):
    label, x, y, width, height = draw(st.tuples(st.sampled_from("aab"), corner, corner, side, side))
    extra = {"score": draw(st.sampled_from([0.2, 0.5, 0.7, 0.9]))}
    if not predicted:
        extra = {"attributes": {"iscrowd": 1} if draw(st.integers(0, 9)) == 9 else {}}
    if draw(st.booleans()):
        return Shape.ellipse(label, (x + width / 2, y + height / 2), (width / 2, height / 2), **extra)
    return Shape.box(label, (x, y, x + width, y + height), **extra)


def labels(predicted):
    return st.lists(shapes(predicted), max_size=7).map(lambda some: Labels(tuple(some)))


scenes = st.lists(st.tuples(labels(False), labels(True)), min_size=1, max_size=4)


@pytest.mark.parametrize("task", ["boxes", "masks"])
@seeded
@given(scenes)
def test_ap_equals_pycocotools(task, images):
    truth, predicted = zip(*images, strict=True)
    ours = average_precisions(match(truth, predicted, CLASSES, task, sizes=[SIZE] * len(images)))
    theirs = coco.evaluate(*(coco.dataset(side, CLASSES, SIZE, task) for side in (truth, predicted)), task)
    for kind, expected in theirs.items():
        np.testing.assert_allclose(ours[kind], expected, atol=1e-9, err_msg=kind)


@seeded
@given(scenes, st.sampled_from([0.1, 0.6, 0.8]))
def test_mask_iou_equals_that_of_dense_frames(images, threshold):
    truth, predicted = zip(*images, strict=True)
    matches = match(truth, predicted, CLASSES, "masks", sizes=[SIZE] * len(images))

    def pixels(side):
        frames = np.zeros((len(side), *SIZE[::-1]), bool)
        for frame, some in zip(frames, side, strict=True):
            for shape in some.shapes:
                if shape.label == "a" and (shape.score or 1) >= threshold:
                    frame |= coco.dense(shape, SIZE) > 0
        return frames

    a, b = pixels(truth), pixels(predicted)
    expected = (a & b).sum() / (a | b).sum() if matches.examples()[0] else np.nan
    np.testing.assert_allclose(class_rates(matches, np.full(3, threshold))["iou"].value[0], expected)


@seeded
@given(scenes, st.sampled_from([0.1, 0.6, 0.8]))
def test_the_confusion_matrix_accounts_for_every_label_and_prediction(images, threshold):
    matches, thresholds = match(*zip(*images, strict=True), CLASSES), np.full(3, threshold)
    confusion, rates = Findings.of(matches, thresholds).confusion(), class_rates(matches, thresholds)
    tested = matches.examples() > 0
    assert confusion.sum(axis=1)[:3].tolist() == matches.examples().tolist()
    assert confusion.diagonal()[:3].tolist() == rates["recall"].part.sum(axis=0).tolist()
    assert (confusion.sum(axis=0)[:3] * tested).tolist() == rates["precision"].whole.sum(axis=0).tolist()


@settings(seeded, max_examples=30)
@given(scenes)
def test_matching_in_batches_changes_nothing(images):
    whole = match(*zip(*images, strict=True), CLASSES)
    joined = Matches.joined([match([truth], [predicted], CLASSES) for truth, predicted in images])
    np.testing.assert_equal(vars(joined), vars(whole))


@settings(seeded, max_examples=30)
@given(st.lists(st.tuples(st.sampled_from(CLASSES), st.permutations([0.1, 0.3, 0.6])), min_size=1, max_size=25))
def test_classification_equals_scikit_learn(images):
    actual, answers = [name for name, _ in images], [CLASSES[np.argmax(scores)] for _, scores in images]
    truth = [Labels(tags=(Tag(name),)) for name in actual]
    predicted = [Labels(tags=tuple(map(Tag, CLASSES, scores))) for _, scores in images]
    matches, present = match(truth, predicted, CLASSES, "classification"), sorted(set(actual))
    rates, columns = class_rates(matches, np.zeros(3)), [CLASSES.index(name) for name in present]
    expected = sk.precision_recall_fscore_support(actual, answers, labels=present, zero_division=np.nan)
    for name, values in zip(("precision", "recall", "f1"), expected, strict=False):
        np.testing.assert_allclose(rates[name].value[columns], values, rtol=1e-6)
    assert part_rates(matches, np.zeros(3))["accuracy"].value[0] == pytest.approx(sk.accuracy_score(actual, answers))
    macro = sk.f1_score(actual, answers, labels=present, average="macro")
    assert score_classification(truth, predicted, CLASSES).macro_f1 == pytest.approx(macro)
    confusion = Findings.of(matches, np.zeros(3)).confusion()
    assert confusion[:3, :3].tolist() == sk.confusion_matrix(actual, answers, labels=CLASSES).tolist()


def test_a_weighted_draw_equals_scoring_the_drawn_images():
    random = np.random.default_rng(1)
    truth, hardness = simulation.parts(random, 90, CLASSES)
    predicted, resampling = simulation.detect(random, truth, hardness, CLASSES), Resampling.of([""] * 90)
    draws, _ = resample_precision(match(truth, predicted, CLASSES), resampling)
    for draw in (0, 499):
        chosen = np.repeat(np.arange(90), resampling.weights[draw].astype(int))
        expected = average_precisions(match([truth[i] for i in chosen], [predicted[i] for i in chosen], CLASSES))
        for kind, values in draws.items():
            np.testing.assert_allclose(values[draw], expected[kind], atol=0.01)  # COCO samples the curve at 101 points


@pytest.mark.parametrize("risk", [0.05, 0.007, 1e-4])
def test_student_t_equals_scipy(risk):
    for freedom in (1, 2, 5, 29, 179, 100_000):
        assert student_t(freedom, risk) == pytest.approx(stats.t.isf(risk / 2, freedom), rel=0.01)
