from dataclasses import dataclass

import cv2
import numpy as np
import pytest

from flawline.errors import UserError
from flawline.vision.generated import blurred_noise
from flawline.vision.generated_rollers import ROLLER_KINDS, roller, roller_station
from flawline.vision.model_folder import InputSpec, ModelCard
from flawline.vision.pictures import encode
from flawline.vision.predictor import Predictor
from flawline.vision.samples import ClassSpec, Labels, Tag
from flawline.vision.shapes import Shape
from flawline.vision.station.blank import is_blank
from flawline.vision.station.definition import StationDefinition
from flawline.vision.station.inspector import Inspector
from flawline.vision.station.models import LoadedModel
from flawline.vision.station.overlay import draw_overlay
from flawline.vision.station.parts import judge_part
from flawline.vision.station.verdict import MAX_FINDINGS
from tests.support.discs import disc, shot
from tests.support.rollers import write_roller_detector, write_roller_segmenter

MODEL, AREA = {"kind": "model"}, {"kind": "area"}
STEEL = shot(150 + 3 * blurred_noise(np.random.default_rng(1), 200, 0.6, 0.6))  # plain, with a fine texture
CLASSES = ClassSpec("pit"), ClassSpec("scratch"), ClassSpec("logo", defect=False)
PIT, OTHER_PIT = Shape.box("pit", (10, 10, 20, 20)), Shape.box("pit", (15, 10, 25, 20))
SCRATCH, LOGO = Shape.box("scratch", (50, 50, 80, 90)), Shape.box("logo", (0, 0, 99, 99))


@dataclass
class Answering:
    """A predictor that says the same of every image."""

    answer: Labels | Exception
    task: str = "detection"

    @property
    def card(self):
        spec = InputSpec(channels=1, size=(32, 32) if self.task == "classification" else None)
        return ModelCard(task=self.task, classes=CLASSES, input=spec, thresholds={each.name: 0.5 for each in CLASSES})

    def predict(self, pixels, min_score=None):
        if isinstance(self.answer, Exception):
            raise self.answer
        return self.answer


def inspector(steps, rules=(), predictor=None, **model):
    station = StationDefinition(views=[{"name": "v", "mm_per_pixel": 0.1, "steps": steps, "rules": list(rules)}])
    return Inspector(station, lambda _: LoadedModel(predictor or Answering(Labels()), "m:1", **model))


def codes(result):
    return [reason.code for reason in result.reasons]


@pytest.mark.parametrize("model", [None, "detector"])
def test_each_kind_of_roller_gets_its_verdict(model, tmp_path):
    loaded = LoadedModel(Predictor(write_roller_detector(tmp_path), threads=1), "detector")
    station = Inspector(roller_station(model), lambda _: loaded)
    why = {"chipped": "deviation", "scratched": "any", "large-mark": "largest-area"}
    for seed, kind in enumerate(list(ROLLER_KINDS) * 3):
        results = [station.inspect_view(view, data) for view, (data, _) in roller(seed, kind).items()]
        part = judge_part(station.station, "1", results)
        assert (part.verdict, next(iter(codes(part)), None)) == (ROLLER_KINDS[kind], why.get(kind))


@pytest.mark.parametrize(
    ("shapes", "rules", "broken"),
    [
        ([], [], []),
        ([PIT], [], ["any"]),
        ([LOGO], [{"kind": "any"}], []),
        ([LOGO], [{"kind": "any", "classes": ["logo"]}], ["any"]),
        ([PIT], [{"kind": "any"}, {"kind": "ignore", "classes": ["pit"]}], []),
        ([PIT], [{"kind": "count", "limit": 1}], []),
        ([PIT, SCRATCH], [{"kind": "count", "limit": 1}], ["count"]),
        ([PIT, SCRATCH], [{"kind": "count", "limit": 1, "classes": ["pit"]}], ["any"]),
        ([PIT], [{"kind": "largest-area", "limit": 1, "unit": "mm"}], []),
        ([PIT], [{"kind": "largest-area", "limit": 0.99, "unit": "mm"}], ["largest-area"]),
        ([PIT, OTHER_PIT], [{"kind": "total-area", "limit": 150}], []),
        ([PIT, OTHER_PIT], [{"kind": "total-area", "limit": 149}, {"kind": "count", "limit": 2}], ["total-area"]),
        ([SCRATCH], [{"kind": "length", "limit": 5, "unit": "mm"}], []),
        ([SCRATCH], [{"kind": "length", "limit": 49}], ["length"]),
    ],
)
def test_rules(shapes, rules, broken):
    result = inspector([MODEL], rules, Answering(Labels(tuple(shapes)))).inspect_view("v", STEEL)
    assert (result.verdict, codes(result)) == ("fail" if broken else "pass", broken)
    assert any(finding.rejects for finding in result.findings) == bool(broken)


def test_rules_see_more_findings_than_are_listed():
    many = Answering(Labels((PIT,) * 300 + (SCRATCH,)))
    result = inspector([MODEL], [{"kind": "count", "limit": 300, "classes": ["pit"]}], many).inspect_view("v", STEEL)
    assert (result.counts, len(result.findings)) == ({"pit": 300, "scratch": 1}, MAX_FINDINGS)
    assert result.findings[0].label == "scratch"


def test_the_area_is_measured_in_the_region_and_reported_in_the_whole_image():
    pixels = STEEL.copy()
    pixels[80:100, 75:85] = 40
    steps, rule = [{"kind": "roi", "x": 20, "y": 20}, MODEL, AREA], {"kind": "largest-area", "limit": 1.5, "unit": "mm"}
    result = inspector(steps, [rule], Answering(Labels((SCRATCH,)))).inspect_view("v", pixels)
    (finding,), (reason,) = result.findings, result.reasons
    assert (finding.shape["bbox"], finding.region["bbox"]) == ([70, 70, 100, 110], [75, 80, 85, 100])
    assert (finding.area_mm2, finding.length_px) == pytest.approx((2, 22.4), rel=0.05)
    assert (reason.defects, reason.value, reason.limit, reason.unit) == (["scratch"], finding.area_mm2, 1.5, "mm²")
    picture = draw_overlay(pixels, result, side=100)
    red = np.argwhere(picture[..., 0].astype(int) - picture[..., 1] > 60)
    assert [*red.min(axis=0), *red.max(axis=0)] == pytest.approx([35, 35, 55, 50], abs=1)


def test_the_whole_shape_counts_where_a_threshold_finds_nothing_and_a_mask_counts_as_it_is():
    fixed = {"kind": "area", "method": "fixed", "level": 0.1, "polarity": "dark"}
    assert inspector([MODEL, fixed], [], Answering(Labels((PIT,)))).inspect_view("v", STEEL).findings[0].area_px == 100
    segmenter = Answering(Labels((Shape.mask("pit", (0, 0, 4, 3), (0, 5, 6, 1)),)), "segmentation")
    (finding,) = inspector([MODEL, AREA | {"method": "mask"}], [], segmenter).inspect_view("v", STEEL).findings
    assert (finding.area_px, finding.length_px) == (6, 5)


@pytest.mark.parametrize("area", [[], [AREA | {"method": "mask"}], [AREA]])
def test_rules_measure_a_real_segmenters_masks(area, tmp_path):
    pixels = STEEL.copy()
    pixels[80:100, 70:80] = pixels[140:150, 120:130] = 15
    limits = {"largest-area": 1.5, "total-area": 2.5, "length": 2}
    rules = [{"kind": kind, "limit": limit, "unit": "mm"} for kind, limit in limits.items()]
    segmenter = Predictor(write_roller_segmenter(tmp_path), threads=1)
    result = inspector([{"kind": "roi", "x": 20}, MODEL, *area], rules, segmenter).inspect_view("v", pixels)
    assert codes(result) == list(limits)
    assert [reason.value for reason in result.reasons] == pytest.approx([2, 3, 2.24], rel=0.05)
    assert sorted(each.shape["bbox"] for each in result.findings) == [[70, 80, 80, 100], [120, 140, 130, 150]]
    picture = draw_overlay(pixels, result)
    red = np.argwhere(picture[..., 0].astype(int) - picture[..., 1] > 60)
    assert [*red.min(axis=0), *red.max(axis=0)] == pytest.approx([80, 70, 150, 130], abs=2)


@pytest.mark.parametrize(
    ("answer", "spots", "broken"),
    [(None, 3, []), ("pit", 2, []), ("pit", 3, ["count"]), ("pit", 0, ["any"]), ("scratch", 2, ["any"])],
)
def test_spots_decide_where_the_classifier_asks_for_them(answer, spots, broken):
    pixels = STEEL.copy()
    for spot in range(spots):
        cv2.circle(pixels, (50 + 50 * spot, 100), 5, 60, -1)
    classifier = Answering(Labels(tags=(Tag(answer, 0.9),) if answer else ()), "classification")
    station = inspector([MODEL, {"kind": "spots", "only_if": ["pit"]}], [{"kind": "count", "limit": 2}], classifier)
    assert codes(station.inspect_view("v", pixels)) == broken


def test_classes_go_by_todays_names():
    today = {"names": {"pit": "pore", "scratch": "scratch", "logo": "logo"}, "harmless": {"scratch"}}
    station = inspector([MODEL], [{"kind": "any", "classes": ["pore"]}], Answering(Labels((PIT, SCRATCH))), **today)
    assert [reason.defects for reason in station.inspect_view("v", STEEL).reasons] == [["pore"]]


@pytest.mark.parametrize(
    ("steps", "rule", "task", "cause"),
    [
        ([MODEL], {"kind": "any", "classes": ["dent"]}, "detection", "names dent, which no step finds"),
        ([MODEL], {"kind": "length", "limit": 1}, "classification", "cannot apply to a classifier"),
        ([MODEL], {"kind": "ignore", "classes": ["pit", "scratch"]}, "detection", "pass every part"),
        ([MODEL, AREA], {"kind": "any"}, "classification", "needs a detector"),
        ([MODEL, AREA | {"method": "mask"}], {"kind": "any"}, "detection", "needs a segmenter"),
        ([MODEL, {"kind": "spots", "only_if": ["dent"]}], {"kind": "any"}, "classification", "names dent"),
        ([{"kind": "spots", "polarity": "dark"}], {"kind": "any", "classes": ["bright spot"]}, "detection", "names"),
    ],
)
def test_what_could_never_reject_is_refused(steps, rule, task, cause):
    with pytest.raises(UserError, match=cause):
        inspector(steps, [rule], Answering(Labels(), task))


@pytest.mark.parametrize(
    ("image", "code"),
    [
        (b"", "unreadable"),
        (b"not an image", "unreadable"),
        (encode(STEEL, "png")[:9000], "unreadable"),
        (encode(STEEL, "jpeg")[:3000] + bytes(9000), "unreadable"),
        (np.full((200, 200, 3), (200, 90, 10), np.uint8), "blank"),
        (np.full((200, 200), 30_000, np.uint16), "blank"),
        (shot(np.full((200, 200), 8), noise=4), "blank"),
        (shot(np.full((200, 200), 254), noise=3), "blank"),
        (shot(np.full((200, 200), 25), noise=2), "blank"),
        (shot(np.full((200, 200), 60), noise=25), "blank"),
        (np.random.default_rng(0).integers(0, 65_536, (200, 200, 3), np.uint16), "blank"),
        (STEEL[:100], "roi"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_image_is_an_error(image, code):
    result = inspector([{"kind": "roi", "height": 150}, MODEL]).inspect_view("v", image, "caf\udce9.png")
    assert (result.verdict, codes(result)) == ("error", [code])
    assert "caf?.png" in result.model_dump_json()


@pytest.mark.parametrize("error", [UserError("It gives no numbers."), MemoryError(), ZeroDivisionError()])
def test_any_exception_is_an_error(error):
    assert codes(inspector([MODEL], [], Answering(error)).inspect_view("v", STEEL)) == ["exception"]


@pytest.mark.parametrize(
    ("limits", "broken"),
    [
        ({}, ["deviation"]),
        ({"max_deviation": 0.4}, []),
        ({"max_deviation": 0.4, "max_std": 0.01}, ["std"]),
        ({"max_deviation": 0.4, "min_diameter": 15.9, "max_diameter": 16.1}, []),
        ({"max_deviation": 0.4, "min_diameter": 17}, ["diameter"]),
    ],
)
def test_roundness_limits_in_mm(limits, broken):
    station = inspector([{"kind": "roundness", "unit": "mm", **limits}])
    assert codes(station.inspect_view("v", disc(80, chip=3, width=10))) == broken
    assert codes(station.inspect_view("v", STEEL)) == ["no-part"]


def test_a_lit_and_flawless_surface_is_not_blank():
    assert not is_blank(shot(np.full((200, 200), 180), noise=2), 255)
