"""A short form of the simulation in benchmarks/metrics.py."""

import numpy as np

from flawline.vision.metrics.intervals import Resampled
from tests.metrics.simulation import simulate


def test_intervals_cover_and_equal_models_are_seldom_called_different():
    outcome = simulate(trials=60, classes=3, exposures=2, population=4000)
    assert all(0.91 <= share <= 0.995 for share in outcome.coverage.values()), outcome
    assert outcome.called_different <= 0.05


def test_a_much_better_model_is_called_different():
    assert simulate(trials=5, classes=3, skill=-1, other_skill=3, population=1000).called_different == 1


def test_three_images_that_agree_prove_nothing():
    perfect, useless = (Resampled(np.array([v]), np.full((500, 1), v), np.array([3])) for v in (1.0, 0.0))
    assert perfect.minus(useless, 1)[0].verdict == "unclear"


def test_eleven_images_that_agree_do():
    perfect, useless = (Resampled(np.array([v]), np.full((500, 1), v), np.array([11])) for v in (0.9, 0.1))
    (difference,) = perfect.minus(useless, 7)
    assert difference.verdict == "better"
    assert difference.low < 0.4


def test_a_class_seen_on_one_part_cannot_decide_the_mean():
    def model(rare):
        value = np.array([0.8, rare])
        return Resampled(value, np.tile(value, (500, 1)), np.array([100, 1])).with_mean(101)

    assert model(1.0).minus(model(0.0), 1)[-1].verdict == "unclear"
    assert model(1.0).estimates()[-1].low < 0.6
