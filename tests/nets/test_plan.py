import numpy as np
import pytest

from flawline.nets.data import balanced_pool
from flawline.recipes import means
from flawline.recipes.means import Means, means_for
from flawline.recipes.plan import make_plan
from flawline.recipes.settings import LIGHT_BACKBONE, STRONG_BACKBONE, DetectorSettings


def plan(image, *defects, **options):
    return make_plan(image, np.array(defects * 10, float), Means(**options))


@pytest.mark.parametrize(
    ("image", "defect", "scale", "strides", "crop"),
    [
        ((200, 200), (90, 120), 0.96, (16, 32), (160, 192)),
        ((800, 800), (360, 480), 0.32, (16, 32), (192, 256)),
        ((640, 640), (24, 24), 1, (8, 16, 32), (160, 160)),
        ((8192, 2048), (6, 6), 2, (8, 16, 32), (160, 160)),
        ((2048, 2048), (120, 120), 0.39, (16, 32), (160, 160)),
    ],
)
def test_the_plan_follows_the_labels(image, defect, scale, strides, crop):
    made = plan(image, defect)
    assert (made.scale, made.strides, made.crop) == (pytest.approx(scale, abs=0.01), strides, crop)
    assert made.wide_crop is made.overview is None


@pytest.mark.parametrize("large", [(1900, 900), (1800, 12)], ids=["the whole frame", "a long scratch"])
def test_specks_and_huge_defects_are_both_learnt_at_a_size_that_suits(large):
    made = plan((2048, 1000), (12, 12), (14, 12), large)
    speck, whole = made.as_seen(np.array([(12, 12), large], float))
    assert speck.min() >= 12
    assert (whole < np.array(made.wide_crop)).all()
    assert np.prod(made.crop) < 300**2


def test_a_longer_budget_or_a_gpu_buys_finer_crops(monkeypatch):
    monkeypatch.setattr(means, "effective_cores", lambda: 2)
    details = [means_for(DetectorSettings(minutes=minutes), False).detail for minutes in (0.5, 2.5, 10, 6000)]
    assert details == [1, 1.2, 1.7, 2]
    assert means_for(DetectorSettings(minutes=1), True).detail == 1.5
    assert means_for(DetectorSettings(minutes=600, detail=1.2), True).detail == 1.2
    backbones = [
        means_for(DetectorSettings(minutes=minutes), gpu).backbone for minutes, gpu in ((60, False), (1, True))
    ]
    assert backbones == [LIGHT_BACKBONE, STRONG_BACKBONE]
    assert plan((200, 200), (90, 120), detail=1.5).image_size == 288


def test_defects_are_not_drowned_by_good_parts():
    pool = balanced_pool([{"crack"}] * 5 + [set()] * 995)
    assert np.mean(pool >= 5) == pytest.approx(0.35, abs=0.01)
    assert set(pool) == set(range(1000))


def test_rare_classes_are_favoured_among_many_good_parts_too():
    times = np.bincount(balanced_pool([{"common"}] * 64 + [{"rare"}] * 4 + [set()] * 5000))
    assert times[64] == 4 * times[0]


def test_defects_of_the_larger_images_get_a_wide_crop():
    assert min(plan((200, 200), (40, 40), (40, 40), (600, 600)).wide_crop) > 400
