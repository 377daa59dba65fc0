import pytest

from flawline.errors import UserError
from flawline.vision.generated_rollers import roller_station
from flawline.vision.station.definition import StationDefinition
from flawline.vision.station.parts import identify, join_files, judge_part
from flawline.vision.station.scoring import score_parts
from flawline.vision.station.toml_file import from_toml, to_toml
from flawline.vision.station.verdict import Reason, ViewResult

VIEW = '[[views]]\nname = "end"\n'
MODEL = VIEW + 'steps = [{ kind = "model" }]\n'


def station(*views, pattern=""):
    return StationDefinition(
        pattern=pattern, views=[{"name": name, "steps": [{"kind": "roundness"}]} for name in views]
    )


@pytest.mark.parametrize("definition", [roller_station(), roller_station('a "b"\\c'), station("端面", pattern="x{id}")])
def test_toml_keeps_everything(definition):
    assert from_toml(b"\xef\xbb\xbf" + to_toml(definition).encode(), "s.toml") == definition


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "views: this is required"),
        ("views = [", "not valid TOML"),
        pytest.param("a = " + "[" * 5000, "nested too deeply|not valid TOML", id="deep"),
        pytest.param("#" * 1_000_001, "above the limit", id="long"),
        (VIEW + 'steps = [{ kind = "roundnes" }]', "view 1, step 1: the kind 'roundnes' is not one of"),
        (VIEW + 'steps = [{ kind = "roundness", max_sd = 1 }]', "max_sd: there is no such setting"),
        (VIEW + 'steps = [{ kind = "roundness", max_std = nan }]', "max_std"),
        (VIEW + "steps = []", "would pass every part"),
        (VIEW + 'steps = [{ kind = "roi" }]', "would pass every part"),
        (VIEW + 'steps = [{ kind = "roundness" }, { kind = "roi" }]', "must be the first"),
        (VIEW + 'steps = [{ kind = "area" }, { kind = "model" }]', "needs a model step before"),
        (VIEW + 'steps = [{ kind = "model" }, { kind = "area", method = "fixed" }]', "needs a level"),
        (VIEW + 'steps = [{ kind = "spots", only_if = ["pit"] }]', "needs a model step before"),
        (VIEW + 'steps = [{ kind = "roundness", unit = "mm" }]', "needs the view's mm_per_pixel"),
        (VIEW + 'steps = [{ kind = "roundness" }]\nrules = [{ kind = "any" }]', "rules need a model"),
        (MODEL + 'rules = [{ kind = "length", limit = 2, unit = "mm" }]', "needs the view's mm_per_pixel"),
        (MODEL + 'rules = [{ kind = "ignore", classes = ["a"] }, { kind = "any", classes = ["a"] }]', "is ignored"),
        (MODEL + MODEL.replace("end", "End"), "a name of its own"),
        ('pattern = "{id}"\n' + MODEL + MODEL.replace("end", "side"), "needs {view}"),
        ('pattern = "{lot}{id}"\n' + MODEL, "needs a separator"),
        ('pattern = "{serial}"\n' + MODEL, "knows only"),
    ],
)
def test_a_faulty_file_is_refused_with_its_name_and_the_cause(text, cause):
    with pytest.raises(UserError, match=f"^s.toml .*({cause})"):
        from_toml(text.encode(), "s.toml")


@pytest.mark.parametrize(
    ("pattern", "file", "key"),
    [
        ("", "in/a_1.5_END.png", ("a_1.5", "end", "")),
        ("", "7_far_end.png", ("7", "far_end", "")),
        ("", "部品\u30001_end.png", ("部品\u30001", "end", "")),
        ("{lot}/{view}/{id}", "/data/L 4/end/7.jpg", ("7", "end", "L 4")),
        ("({lot})-{id}-{view}-*", "(4)-7-b-end-12-30.jpg", ("7-b", "end", "4")),
    ],
)
def test_names_give_id_view_and_lot(pattern, file, key):
    assert identify(station("end", "far_end", pattern=pattern), file) == key


def test_a_request_wins_over_the_name_and_what_fits_nothing_is_refused():
    two = station("top", "side")
    assert identify(two, "1_top.png", id="9", lot="L") == ("9", "top", "L")
    for given in ({"file": "1_back.png"}, {"id": "1", "view": "back"}, {"id": "1"}, {"id": "\n", "view": "top"}):
        with pytest.raises(UserError):
            identify(two, **given)
    with pytest.raises(UserError, match="does not fit"):
        identify(station("top", pattern="*_" * 40 + "{id}!"), "_" * 5000)


def test_files_join_across_folders_unless_their_id_repeats():
    files = ["a/1_top.png", "good/2_top.png", "b/1_side.png", "good/2_side.png", "bad/2_top.png", "notes.png"]
    parts = join_files(station("top", "side"), files)
    assert [(part.id, len(part.files), bool(part.misnamed)) for part in parts] == [
        ("1", 2, False),
        ("2", 2, False),
        ("2", 1, False),
        ("notes.png", 1, True),
    ]
    assert [part.id for part in join_files(station("top"), ["a/1.png", "b/1.png"])] == ["1", "1"]


def test_a_part_passes_only_with_each_view_once():
    two = station("top", "side")
    top, side = (ViewResult(view=name, verdict="pass") for name in two.view_names)
    assert judge_part(two, "1", [side, top]).verdict == "pass"
    for results, faults, code in (
        ([top], [], "missing-view"),
        ([top, top, side], [], "repeated-view"),
        ([top, side], [Reason.error("timeout", "Late.")], "timeout"),
    ):
        part = judge_part(two, "1", results, faults=faults)
        assert (part.verdict, [reason.code for reason in part.reasons]) == ("error", [code])


def test_scoring_counts_an_error_as_a_rejection():
    defective = [(True, "fail")] * 6 + [(True, "error"), (True, "pass")]
    score = score_parts(defective + [(False, "pass")] * 9 + [(False, "fail"), (False, "error"), (False, "error")])
    assert (score.escapes, score.false_rejects, score.errors) == (1, 3, 3)
    assert (score.accuracy, score.precision, score.recall, score.f1) == (16 / 20, 7 / 10, 7 / 8, 14 / 18)
    assert score_parts([]).accuracy is None
