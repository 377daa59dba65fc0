import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from flawline.vision.metrics.bootstrap import Resampling
from flawline.vision.metrics.pass_fail import PartScores, Verdicts
from flawline.vision.metrics.truth import GOOD_PART
from flawline.vision.samples import Labels, Tag
from flawline.vision.shapes import Shape


def verdicts(good, defective, threshold=0.5):
    score = np.array([*good, *defective], float)
    shows = np.arange(len(score))[:, None] >= len(good)
    return Verdicts(Resampling.of([""] * len(score)), shows, score, score >= threshold)


@pytest.mark.parametrize("seed", range(5))
def test_auroc_is_that_of_scikit_learn_with_ties_groups_and_mixed_classes(seed):
    rng = np.random.default_rng(seed)
    shows, resampling = rng.random((80, 2)) < 0.3, Resampling.of(list(map(str, rng.integers(30, size=80))))
    score, good = rng.normal(shows @ (1, 2)).round(), ~shows.any(axis=1)
    auroc = Verdicts(resampling, shows, score, score > 1).scorecard().classes["auroc"]
    for column, kind in enumerate([*shows.T, ~good]):
        rows, weights = kind | good, resampling.weights[0]
        assert auroc.value[column] == pytest.approx(roc_auc_score(kind[rows], score[rows]))
        drawn = roc_auc_score(kind[rows], score[rows], sample_weight=weights[rows])
        assert auroc.draws[0, column] == pytest.approx(drawn, abs=1e-5)


def test_the_interval_of_auroc_holds_the_truth():
    rng, truth = np.random.default_rng(0), 0.9214  # of normal scores two deviations apart
    trials = (verdicts(rng.normal(size=20), rng.normal(2, size=30)) for _ in range(100))
    estimates = [trial.scorecard().classes["auroc"].estimates()[-1] for trial in trials]
    assert sum(estimate.low <= truth <= estimate.high for estimate in estimates) >= 92
    assert np.mean([estimate.high - estimate.low for estimate in estimates]) < 0.25


def test_one_kind_of_part_alone_gives_its_rate_and_no_auroc():
    for some, rate in ((verdicts([0.1, 0.6], []), "false_rejects"), (verdicts([], [0.1, 0.6]), "escapes")):
        card = some.scorecard()
        assert card.classes["auroc"].estimates()[-1].value is None
        assert card.part_estimates()[rate].value == 0.5
        assert np.isnan(some.curves()).all()


def test_goals_are_met_halfway_between_two_scores():
    some = verdicts([0.1, 0.2, 0.3, 0.7], [0.4, 0.6, 0.8, 0.9])
    assert some.solve("recall", 1) == some.solve("f1", 0) == pytest.approx(0.35)
    assert some.solve("recall", 0.75) == pytest.approx(0.5)
    assert some.solve("specificity", 1) == pytest.approx(0.75)
    assert 0.3 < verdicts([0.1, 0.3], []).solve("specificity", 1) < 0.31
    assert verdicts([0.1], []).solve("recall", 1) is None
    assert some.curves()[0, [0, 12, 13, 50]].tolist() == [0.5, 0.5, 1, 1]


def test_other_models_fail_parts_as_they_do_at_a_station():
    def failed(found, thresholds, classifier):
        resampling = Resampling.of([""] * len(found))
        scores = PartScores.of([(Labels(), one) for one in found], resampling, [], ["crack", "logo"], classifier)
        stored = PartScores.from_bytes(scores.to_bytes())
        return stored.verdicts(np.array(thresholds), np.array([True, False])).failed.tolist()

    boxes = [Labels((Shape.box(name, (0, 0, 4, 4), score=score),)) for name, score in (("crack", 0.3), ("logo", 0.9))]
    assert failed([*boxes, Labels()], [0.0, 0.0], False) == [True, False, False]
    assert failed(boxes, [0.4, 0.0], False) == [False, False]
    tags = [Labels(tags=(Tag("crack", crack), Tag("logo", 0.3))) for crack in (0.6, 0.2)]
    tags.append(Labels(tags=(Tag("crack", 0.3), Tag("logo", 0.1)), attributes={GOOD_PART: True}))
    assert failed(tags, [0.0, 0.0], True) == [True, False, False]
    assert failed(tags, [0.25, 0.0], True) == [True, False, True]
