from dataclasses import replace

import numpy as np
import pytest
import timm
import torch
from safetensors.torch import load_file, save_file

from flawline.errors import UserError
from flawline.nets import classifier, weights
from flawline.nets.backbone import Backbone
from flawline.recipes.settings import LIGHT_BACKBONE
from flawline.vision.metrics.truth import GOOD_PART
from flawline.vision.model_folder import check_folder
from flawline.vision.samples import ClassSpec, Labels, Sample, Tag
from tests.nets.parts import Run, encoded, plates, tagged

WEAVES = tuple(map(ClassSpec, ("unseen", "warp", "weft")))


def accuracy(run, samples):
    return np.mean(
        [found.classes == one.labels.classes for found, one in zip(run.predict(samples), samples, strict=True)]
    )


def weaves(count, kinds, first=0):
    samples = []
    for seed in range(first, first + count):
        rng, kind = np.random.default_rng(seed), kinds[seed % len(kinds)]
        stripes = rng.normal(0.5, 0.1, {"warp": (1, 48), "weft": (48, 1), None: (48, 48)}[kind])
        labels = Labels(tags=(Tag(kind),) if kind else ())
        samples.append(Sample(f"{seed}.png", (48, 48), encoded(stripes + rng.normal(0, 0.02, (48, 48))), labels))
    return samples


@pytest.fixture(scope="module")
def pretrained():
    return weights.find_weights(LIGHT_BACKBONE, print)


@pytest.fixture
def offline(monkeypatch, tmp_path):
    """No cache and no network; gives the weights folder."""

    def no_network(*_):
        raise ConnectionError

    monkeypatch.setattr(weights, "try_to_load_from_cache", lambda *_: None)
    monkeypatch.setattr(weights, "hf_hub_download", no_network)
    monkeypatch.setenv("FLAWLINE_WEIGHTS", str(tmp_path))
    return tmp_path


def test_fine_tuning_learns_from_shapes_and_passes_good_parts(tmp_path):
    run = Run(tmp_path).fit("classifier", steps=80, batch=8, image_size=96, rate=0.002)
    samples = plates(30, first=300)
    assert accuracy(run, samples) >= 0.9
    spot, _, good = run.predict(samples[:3], 0)
    assert [tag.label for tag in spot.tags] == ["spot", "pit"]
    assert (spot.attributes, good.attributes) == ({}, {GOOD_PART: True})


def test_a_frozen_backbone_sees_each_image_once_and_stays_as_it_was(tmp_path, monkeypatch, pretrained):
    seen, features = [], classifier.Classifier.features
    monkeypatch.setattr(classifier.Classifier, "features", lambda self, x: seen.append(len(x)) or features(self, x))
    run = Run(tmp_path).fit("classifier", tagged(plates(36)), tagged(plates(9, first=100)), frozen=True)
    assert (run.chosen["epochs"], run.chosen["augmentation"]) == (50, [])
    assert sum(seen[:-1]) == 36 + 9  # the last is the export's
    assert accuracy(run, plates(30, first=300)) >= 0.9
    saved = load_file(run.model / "weights.safetensors")
    for name, value in Backbone(LIGHT_BACKBONE, 1, pretrained).state_dict().items():
        assert torch.equal(saved[f"backbone.{name}"], value)


def test_frozen_layers_count_from_the_input():
    network = Backbone("resnet18", 3, None)
    network.freeze(2)
    learning = {name.split(".")[1] for name, parameter in network.named_parameters() if parameter.requires_grad}
    assert learning == {"layer2", "layer3", "layer4"}
    assert (network.train().body.bn1.training, network.body.layer2[0].bn1.training) == (False, True)


def test_seeds_differ_and_a_grey_model_can_start_a_colour_one(tmp_path):
    one, other = (Run(tmp_path / str(seed)).fit("classifier", steps=1, seed=seed, batch=2) for seed in (0, 1))
    assert one.weights != other.weights
    colour = Run(tmp_path / "colour").fit("fast-detector", plates(9, colour=True), start_from=one.model, steps=1)
    assert check_folder(colour.model).input.channels == 3


@pytest.mark.parametrize("kinds", [("warp", "weft"), ("warp", "weft", None)], ids=["two classes", "and good parts"])
@pytest.mark.parametrize(("features", "learner"), [("glcm", "svm"), ("glcm", "mlp"), ("hog", "svm"), ("hog", "mlp")])
def test_texture_classifiers_learn(tmp_path, features, learner, kinds):
    train, val = weaves(24, kinds), weaves(6, kinds, first=100)
    run = Run(tmp_path).fit("texture-classifier", train, val, WEAVES, features=features, learner=learner)
    assert accuracy(run, weaves(18, kinds, first=200)) == 1
    assert max(run.curves["accuracy"].values()) == 1
    assert run.predict([replace(train[0], read=encoded(np.zeros((9, 300))))], 0)[0].tags[-1].label == "unseen"


def test_cached_weights_need_no_network(pretrained, monkeypatch):
    monkeypatch.setattr(weights, "hf_hub_download", pytest.fail)
    assert weights.find_weights(LIGHT_BACKBONE, pytest.fail) == pretrained


def test_missing_weights_stop_the_run_and_say_how_to_supply_them(offline):
    with pytest.raises(UserError, match=rf"flawline weights fetch FOLDER {LIGHT_BACKBONE}.*FLAWLINE_WEIGHTS"):
        Run(offline).fit("fast-detector")


def test_a_stand_in_from_the_weights_folder_is_announced(pretrained, offline):
    (offline / f"{LIGHT_BACKBONE}.safetensors").write_bytes(pretrained.read_bytes())
    run = Run(offline).fit("classifier", backbone="vgg19", stand_in=LIGHT_BACKBONE, steps=1, batch=2)
    assert run.warnings == [f"The weights of vgg19.tv_in1k could not be had, so {LIGHT_BACKBONE} stands in for it."]
    assert run.chosen["backbone"] == check_folder(run.model).backbone == LIGHT_BACKBONE


@pytest.mark.parametrize("name", [LIGHT_BACKBONE, "resnet18.a1_in1k"])
def test_a_wrong_weights_file_never_means_random_weights(tmp_path, name):
    path = tmp_path / "weights.safetensors"
    save_file(timm.create_model(name).state_dict(), path)
    assert Backbone(name, 1, path).strides[-1] == 32
    save_file({"conv_stem.weight": torch.zeros(32, 3, 3, 3)}, path)
    with pytest.raises(UserError, match="weights"):
        Backbone(name, 1, path)
    path.write_text("<html>Log in to the guest network</html>")
    with pytest.raises(UserError, match="weights"):
        Backbone(name, 1, path)


@pytest.mark.parametrize("name", ["nothing", "resnet18.nothing"])
def test_an_unknown_backbone_is_refused(name):
    with pytest.raises(UserError, match="timm has no pretrained backbone"):
        weights.describe(name)
