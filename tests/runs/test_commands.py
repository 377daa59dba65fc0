import json
import shlex

import pytest
from typer.testing import CliRunner

from flawline.annotations.files import read_file
from flawline.cli import app
from flawline.errors import UserError
from flawline.platform.projects import create_project
from flawline.vision.generated import plate
from tests.runs.conftest import refusal
from tests.support.in_process import add_plates

QUICK = ("--recipe", "texture-classifier", "--set", "image_size=32")


@pytest.fixture
def flawline(project):
    """Runs a command in this process, on a project of plates, and gives its standard output."""
    add_plates(project, 30, 64)

    def run(*words, status=0, stdin=""):
        result = CliRunner().invoke(app, list(map(str, words)), input=stdin, catch_exceptions=False)
        assert result.exit_code == status, result.stderr
        return result.stdout

    return run


def test_train_writes_a_folder_that_predicts_without_a_data_folder(flawline, installation, tmp_path):
    model, images = tmp_path / "model", tmp_path / "images"
    detector = ("--epochs", 1, "--seed", 3, "--set", "image_size=64", "--set", "augmentation=flip")
    run = json.loads(flawline("train", "plates", *detector, "--name", "first try", "--out", model, "--json"))
    assert (run["model"]["label"], run["settings"]["seed"]) == ("first try:1", 3)
    with pytest.raises(UserError, match="not empty"):
        flawline("train", "plates", "--out", model)

    (images / "line1").mkdir(parents=True)
    (images / "broken.jpg").write_bytes(b"not an image")
    (images / "line1/a.jpg").write_bytes(plate(1, 80)[0])
    done = installation.run("predict", model, images, "--min-score", 0.001, "--json", status=1)
    predicted = json.loads(done.stdout)
    assert (list(predicted["errors"]), predicted["images"]["line1/a.jpg"]["size"]) == (["broken.jpg"], [80, 80])
    assert {"class", "kind", "bbox", "score"} <= set(predicted["images"]["line1/a.jpg"]["shapes"][0])
    recipes = json.loads(installation.run("recipes", "--json").stdout)["recipes"]
    assert recipes[0]["name"] == "fast-detector"
    assert not installation.home.exists()

    registered = flawline("predict", "first try", images, "--min-score", 0.001, "--json", status=1)
    assert json.loads(registered)["images"] == predicted["images"]
    flawline(*shlex.split(run["command"])[1:], "--out", tmp_path / "again")
    assert (tmp_path / "again/weights.safetensors").read_bytes() == (model / "weights.safetensors").read_bytes()
    compared = json.loads(flawline("compare", model, "first try:2", "--json"))
    assert [one["name"] for one in compared["models"]] == ["first try:1", "first try:2"]


def test_a_sweep_ends_in_a_comparison_and_its_models_are_managed(flawline, tmp_path):
    compared = json.loads(flawline("sweep", "plates", *QUICK, "--name", "t", "--vary", "features=glcm,hog", "--json"))
    glcm, hog = (model["name"] for model in compared["models"])
    assert (glcm, hog) == ("t features=glcm:1", "t features=hog:1")

    flawline("model", "promote", glcm, "--yes")
    assert "scratch" in flawline("model", "promote", hog, stdin="n\n", status=1)
    flawline("model", "promote", hog, "--note", "[bold]faster", stdin="y\n")
    assert flawline("model", "rollback", "plates") == f"{glcm} is in production.\n"
    assert "[bold]faster" in flawline("model", "history", "plates")
    flawline("model", "notes", "production", "For line 2")
    assert "For line 2" in flawline("model", "show", glcm)

    flawline("model", "download", hog, tmp_path / "hog.zip")
    flawline("model", "archive", hog)
    assert "archived" in flawline("model", "list", "plates")
    flawline("model", "delete", hog, "--yes")
    create_project("other")
    flawline("model", "upload", "other", tmp_path / "hog.zip", "--name", "moved")
    listed = [json.loads(flawline("model", "list", name, "--json"))["models"] for name in ("plates", "other")]
    assert [[model["label"] for model in models] for models in listed] == [[glcm], ["moved:1"]]


def test_a_registered_model_predicts_with_todays_names_and_saved_thresholds(flawline, api, project, tmp_path):
    model = json.loads(flawline("train", "plates", *QUICK, "--out", tmp_path / "model", "--json"))["model"]["id"]
    flawline("model", "promote", "texture-classifier", "--yes")
    (tmp_path / "a.jpg").write_bytes(plate(1, 64)[0])

    def scores(typed, *options):
        image = json.loads(flawline("predict", typed, tmp_path / "a.jpg", "--json", *options))["images"]["a.jpg"]
        return {tag["class"]: tag["score"] for tag in image.get("tags", ())}

    trained = scores("production", "--min-score", 0)
    project.classes.filter(name="pit").update(name="dent")
    thresholds = {row.pk: trained["pit"] / 2 if row.name == "dent" else 1 for row in project.classes.all()}
    assert api.put(f"/api/models/{model}/thresholds/", {"thresholds": thresholds}).status_code == 204
    assert scores("production") == {"dent": trained["pit"]}
    assert scores(tmp_path / "model", "--min-score", 0) == trained


def test_spots_are_sought_only_in_spot_like_images_by_command_and_api(flawline, api, project, tmp_path):
    model = json.loads(flawline("train", "plates", *QUICK, "--json"))["model"]["id"]
    project.classes.filter(name="pit").update(name="dent")
    thresholds = {row.pk: 1e-9 if row.name == "dent" else 1 for row in project.classes.all()}
    api.put(f"/api/models/{model}/thresholds/", {"thresholds": thresholds})
    image = project.images.first()
    (tmp_path / "a.jpg").write_bytes(read_file(image.file_id))
    address = f"/api/images/{image.pk}/spots/"
    for name, counts in (("dent", api.post(address, {}).json()["counts"]), ("stain", None)):
        words = ("spots", tmp_path / "a.jpg", "--model", "texture-classifier", "--class", name, "--json")
        by_command = json.loads(flawline(*words))["images"]["a.jpg"]
        by_api = api.post(address, {"model": model, "classes": [name]}).json()
        assert (by_api["counts"], by_api["tags"][0]["class"]) == (counts, "dent")
        assert all(by_api[key] == by_command[key] for key in ("shapes", "tags", "counts"))
    assert "dent" in refusal(api.post(address, {"model": model, "classes": ["pit"]}))
    assert "classifiers" in refusal(api.post(address, {"model": model + 1, "classes": ["dent"]}))


def test_recipes_explains_each_setting(flawline):
    assert "metal-spots" in flawline("recipes")
    assert "adamw" in flawline("recipes", "classifier")
