"""Cases worked out by hand."""

import numpy as np
import pytest

from flawline.vision.metrics.bootstrap import Resampling
from flawline.vision.metrics.decisions import Findings, class_rates, part_rates
from flawline.vision.metrics.matches import Matches
from flawline.vision.metrics.matching import match
from flawline.vision.metrics.precision import voc_average_precision
from flawline.vision.metrics.renaming import renamed
from flawline.vision.metrics.scorecard import Ranking, Scorecard
from flawline.vision.metrics.thresholds import solve
from flawline.vision.metrics.truth import GOOD_PART
from flawline.vision.samples import Labels, Tag
from flawline.vision.shapes import Shape

CLASSES, HALF = ["crack", "dent", "stamp"], np.full(3, 0.5)


def box(label, x, score=None, **attributes):
    return Shape.box(label, (x, 0, x + 10, 10), score=score, attributes=attributes)


def image(*shapes):
    return Labels(shapes)


def test_errors_are_sorted_by_kind():
    truth = image(box("crack", 0), box("crack", 20), box("crack", 40))
    guesses = image(
        box("crack", 0, 0.9), box("crack", 1, 0.8), box("dent", 20, 0.8), box("crack", 46, 0.7), box("dent", 90, 0.6)
    )
    findings = Findings.of(match([truth], [guesses], CLASSES), HALF)
    assert set(findings.outcomes().values()) == {1}
    assert findings.confusion().tolist() == [[1, 1, 0, 1], [0, 0, 0, 0], [0, 0, 0, 0], [2, 1, 0, 0]]


def test_a_class_that_is_no_defect_fails_no_part():
    truth = [image(box("crack", 0)), image(box("crack", 0)), image(box("stamp", 0)), image(), image()]
    guesses = [image(box("dent", 50, 0.9)), *[image(box("stamp", 0, 0.9))] * 3, image(box("crack", 0, 0.9))]
    rates = part_rates(match(truth, guesses, CLASSES, harmless={"stamp"}), HALF)
    assert [rates[name].value[0] for name in ("escapes", "false_rejects")] == [1 / 2, 1 / 3]


def test_an_image_that_is_only_tagged_counts_as_a_part_but_not_against_boxes():
    truth = [image(box("crack", 0)), Labels(tags=(Tag("crack"),)), Labels(tags=(Tag("crack"),))]
    matches = match(truth, [image(box("crack", 0, 0.6)), image(box("crack", 0, 0.9)), image()], CLASSES)
    assert class_rates(matches, HALF)["precision"].value[0] == 1
    assert part_rates(matches, HALF)["escapes"].value[0] == 1 / 3


def test_voc_ap_has_eleven_points_and_excuses_difficult_labels():
    truth = image(box("crack", 0), box("crack", 20), box("crack", 40, difficult=True))
    guesses = [box("crack", x, 0.9 - i / 10) for i, x in enumerate((40, 41, 0, 90, 20))]
    assert voc_average_precision(match([truth], [image(*guesses)], CLASSES))[0] == pytest.approx((6 + 5 * 2 / 3) / 11)


def test_thresholds_meet_their_goal_or_say_that_none_does():
    truth = image(*(box("crack", x) for x in (0, 20, 40, 60)))
    guesses = image(
        *(box("crack", x, s) for x, s in ((0, 0.9), (20, 0.8), (90, 0.6), (110, 0.5), (40, 0.3), (130, 0.1)))
    )
    matches = match([truth], [guesses], CLASSES)
    assert solve(matches, 0) == pytest.approx(0.7)
    assert solve(matches, 0, "recall", 0.75) == pytest.approx(0.2)
    assert solve(matches, 0, "precision", 0.9) == pytest.approx(0.7)
    assert solve(matches, 0, "recall", 0.99) is None
    assert solve(matches, 1) is None


def test_a_classifier_reports_its_answer_and_whatever_reaches_a_threshold():
    guess = Labels(tags=(Tag("dent", 0.2), Tag("crack", 0.1)), attributes={GOOD_PART: True})
    matches = match([Labels(tags=(Tag("crack"),))], [guess], CLASSES, "classification")
    assert part_rates(matches, np.zeros(3))["escapes"].value[0] == 1
    assert part_rates(matches, np.array([0.05, 0, 0]))["escapes"].value[0] == 0


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("task", ["boxes", "masks", "classification"])
def test_no_predictions_score_zero_and_no_examples_are_no_data(task):
    matches = match([image(box("crack", 0))] * 4, [image()] * 4, CLASSES, task, sizes=[(30, 30)] * 4)
    matches, resampling = Matches.from_bytes(matches.to_bytes()), Resampling.of([""] * 4)
    card = Scorecard.of(matches, Ranking.from_bytes(Ranking.of(matches, resampling).to_bytes()), resampling, HALF)
    for metric in ("ap50", "f1"):
        crack, dent, _, mean = card.classes[metric].estimates()
        assert (crack.value, dent.value, dent.high, mean.value) == (0, None, None, 0)
        assert crack.high > 0.5  # four images prove little
    assert card.parts["false_rejects"].estimates()[0].value is None


def test_merged_classes_do_not_count_one_defect_twice():
    guess = Labels((box("dent", 1, 0.6), box("pit", 0, 0.9), box("dent", 50, 0.5), box("gone", 0, 0.9)))
    merged = renamed(guess, {"pit": "dent", "dent": "dent"})
    assert merged.shapes == (box("dent", 0, 0.9), box("dent", 50, 0.5))
    tags = (Tag("crack", 0.375), Tag("pit", 0.375), Tag("dent", 0.25))
    assert renamed(Labels(tags=tags), {"crack": "crack", "pit": "dent", "dent": "dent"}).tags[0] == Tag("dent", 0.625)


def test_masks_on_a_huge_frame_stay_cropped():
    spots = image(*(Shape.circle("dent", (x, x), 5, score=0.9) for x in range(10, 14_000, 50)))
    matches = match([spots], [spots], CLASSES, "masks", sizes=[(14_000, 14_000)])
    assert class_rates(matches, HALF)["iou"].value[1] == 1
