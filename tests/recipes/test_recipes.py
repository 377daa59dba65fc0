import subprocess
import sys

import pytest

from flawline.errors import UserError
from flawline.recipes import PRESETS, RECIPES, check_data, default_recipe, get_preset, get_recipe
from flawline.vision.augmentation.steps import Flip, Rotate
from flawline.vision.samples import ClassSpec, Labels, Tag
from flawline.vision.shapes import Shape

CLASSES = (ClassSpec("crack"), ClassSpec("dent"), ClassSpec("label", defect=False))
SEGMENTER = RECIPES["fast-segmenter"]
OUTLINED = Labels((Shape.through("crack", "polygon", [(0, 0), (9, 0), (0, 9)]),))
DETECTOR, CLASSIFIER = RECIPES["fast-detector"], RECIPES["classifier"]
GOOD = Labels()


def boxed(*names):
    return Labels(tuple(Shape.box(name, (0, 0, 9, 9)) for name in names))


def tagged(*names):
    return Labels(tags=tuple(map(Tag, names)))


def test_the_table_loads_nothing_heavy():
    code = "import sys, flawline.recipes; print({'torch', 'cv2', 'onnxruntime', 'sklearn'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


@pytest.mark.parametrize("recipe", RECIPES.values(), ids=RECIPES)
def test_every_setting_can_be_shown_in_a_form(recipe):
    for field in recipe.settings.model_json_schema()["properties"].values():
        assert {"title", "description", "default", "advanced"} <= field.keys()
    assert recipe.parse(recipe.parse({}).model_dump(mode="json")) == recipe.settings()


def test_settings_come_from_a_command_line():
    settings = DETECTOR.parse({"rate": "1e-4", "batch": "auto", "augmentation": "flip, rotate"})
    assert (settings.rate, settings.batch, settings.augmentation) == (1e-4, None, [Flip(), Rotate()])
    assert DETECTOR.parse({"augmentation": '[{"kind": "rotate", "degrees": 5}]'}).augmentation == [Rotate(degrees=5)]
    assert DETECTOR.parse({"augmentation": "none"}).augmentation == []


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"speed": 1}, "no setting 'speed'. Its settings are minutes, seed"),
        ({"minutes": "nan"}, "minutes: "),
        ({"batch": 0}, "batch: Input should be greater than or equal to 2"),
        ({"backbone": "local-dir:/tmp"}, "backbone: "),
        ({"augmentation": "[oops"}, "augmentation: "),
        ({"preprocessing": "sharpen"}, "'sharpen'.*'haar-denoise'"),
    ],
)
def test_bad_settings_are_named(values, message):
    with pytest.raises(UserError, match=message):
        DETECTOR.parse(values)


def test_unknown_names_list_the_known():
    with pytest.raises(UserError, match="fast-detector, fast-segmenter"):
        get_recipe("yolo")
    with pytest.raises(UserError, match="metal-spots"):
        get_preset("wood")


def test_presets_hold_valid_settings():
    for preset in PRESETS.values():
        assert all(get_recipe(run.recipe).parse(run.settings) for run in preset.runs)


def test_the_default_recipe_follows_the_labels():
    assert default_recipe([None, GOOD]) is RECIPES["anomaly"]
    assert default_recipe([None, GOOD, tagged("crack")]) is CLASSIFIER
    assert default_recipe([tagged("crack"), boxed("dent")]) is DETECTOR
    assert default_recipe([GOOD, OUTLINED, boxed("dent")]) is SEGMENTER
    assert default_recipe([OUTLINED, boxed("dent", "dent")]) is DETECTOR


def test_the_segmenter_says_which_classes_it_learns_as_boxes():
    train = [OUTLINED] * 8 + [boxed("crack", "dent")]
    (warning,) = check_data(SEGMENTER, CLASSES[:2], train, train)
    assert 'Most shapes of "dent" are boxes' in warning


@pytest.mark.parametrize(
    ("recipe", "train", "val", "message"),
    [
        (DETECTOR, [boxed("crack")] * 7, [GOOD], "needs at least 8 labelled images and has 7"),
        (DETECTOR, [boxed("crack")] * 8, [], "val split has no labelled image"),
        (DETECTOR, [tagged("crack")] * 8, [GOOD], "learns from shapes"),
        (DETECTOR, [boxed("crack")] + [tagged("crack")] * 8, [GOOD], "there are 1 and 1"),
        (CLASSIFIER, [tagged("crack")] * 8, [GOOD], "two kinds of image"),
    ],
)
def test_hopeless_data_is_refused(recipe, train, val, message):
    with pytest.raises(UserError, match=message):
        check_data(recipe, CLASSES, train, val)


def test_gaps_in_the_data_are_warned_of():
    train = [boxed("crack", "dent")] * 8 + [tagged("crack"), tagged("label")]
    left_out, not_in_train, not_in_val = check_data(DETECTOR, CLASSES, train, [boxed("crack")])
    assert "left out (1)" in left_out
    assert 'train split has no example of "label"' in not_in_train
    assert 'val split has no example of "dent"' in not_in_val
    assert "8 of the train images show several" in check_data(CLASSIFIER, CLASSES, train, train)[0]
    assert check_data(CLASSIFIER, CLASSES[:1], [tagged("crack"), GOOD] * 4, [tagged("crack")]) == []
