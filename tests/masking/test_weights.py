import json

import pytest
from typer.testing import CliRunner

from flawline.cli import app
from flawline.errors import UserError
from flawline.nets import fetching, weights
from flawline.nets.backbone import Backbone
from flawline.nets.sam import load_sam
from flawline.recipes import RECIPES
from flawline.recipes.settings import LIGHT_BACKBONE


def fetch(*arguments):
    return CliRunner().invoke(app, ["weights", "fetch", *map(str, arguments), "--json"])


def unplug(monkeypatch, folder):
    def no_network(*_):
        raise ConnectionError

    monkeypatch.setattr(weights, "try_to_load_from_cache", lambda *_: None)
    monkeypatch.setattr(weights, "hf_hub_download", no_network)
    monkeypatch.setenv("FLAWLINE_WEIGHTS", str(folder))


def test_a_fetched_folder_serves_without_a_network_and_a_second_run_names_what_it_lacks(tmp_path, monkeypatch):
    assert fetch(tmp_path, LIGHT_BACKBONE).exit_code == 0
    unplug(monkeypatch, tmp_path)
    assert Backbone(LIGHT_BACKBONE, 1, weights.find_weights(LIGHT_BACKBONE, pytest.fail)).is_light
    again = fetch("--cpu-only")
    errors = {one["file"]: one["error"] for one in json.loads(again.stdout)["files"]}
    assert errors.pop(f"{LIGHT_BACKBONE}.safetensors") == ""
    assert "sam2.1-hiera-tiny.safetensors" in errors
    assert set(errors.values()) == {"could not be downloaded (ConnectionError)"}
    assert isinstance(again.exception, UserError)
    assert len(list(tmp_path.iterdir())) == 1


def test_the_defaults_hold_each_recipes_backbone_and_the_presets_add_theirs():
    defaults = fetching.default_names(gpu=True, presets=False)
    for recipe in RECIPES.values():
        assert getattr(recipe.settings(), "backbone", None) in (None, *defaults)
    added = set(fetching.default_names(gpu=True, presets=True)) - set(defaults)
    assert added >= {"inception_v3.tv_in1k", "resnet101.a1_in1k", "coco"}


def test_a_wrong_name_or_folder_is_explained(tmp_path):
    assert "no pretrained backbone named 'rsenet'" in str(fetch(tmp_path, "rsenet").exception)
    (tmp_path / "file").touch()
    assert "Cannot write to" in str(fetch(tmp_path / "file", "sam").exception)


def test_missing_or_damaged_sam_weights_are_explained(tmp_path, monkeypatch):
    unplug(monkeypatch, tmp_path)
    with pytest.raises(UserError, match="flawline weights fetch FOLDER sam"):
        load_sam(print)
    (tmp_path / weights.SAM.file_name).write_text("<html>")
    with pytest.raises(UserError, match="is damaged"):
        load_sam(print)
