"""`flawline augment`, `preprocess` and `spots`, as a user runs them."""

import json

import numpy as np

from flawline.vision.images import decode
from flawline.vision.pictures import encode
from tests.support.installation import write_plates
from tests.vision.plates import plate


def test_augment_then_export_the_moved_labels(installation, tmp_path):
    installation.run("import", "plates", write_plates(tmp_path / "plates", 10))
    installation.run("augment", "plates", "--preview", tmp_path / "preview")
    assert len(list((tmp_path / "preview").iterdir())) == 16
    made = installation.run("augment", "plates", "--steps", "rotate:degrees=30,log-grey", "--factor", 3, "--json")
    assert json.loads(made.stdout)["images"]["train"] == 24
    installation.run("export", "plates", tmp_path / "voc", "--format", "voc", "--version", 2)
    lists = {path.stem: path.read_text() for path in (tmp_path / "voc").rglob("*.txt")}
    assert (lists["train"].count("_aug"), "_aug" in lists["val"] + lists.get("test", "")) == (16, False)
    assert len(list((tmp_path / "voc").rglob("*.xml"))) == 26


def test_spots_and_preprocess_work_on_files(installation, tmp_path):
    images = tmp_path / "in" / "line"
    images.mkdir(parents=True)
    pixels, spots = plate(7, 12)
    (images / "a.png").write_bytes(encode(pixels.astype(np.uint16) * 16, "png"))

    found = installation.run("spots", images.parent, "--set", "polarity=dark", "--out", tmp_path / "circled", "--json")
    image = json.loads(found.stdout)["images"]["line/a.png"]
    assert image["counts"] == {"dark spot": sum(sign < 0 for *_, sign in spots), "bright spot": 0}
    assert (decode((tmp_path / "circled/line/a.png").read_bytes()).std(axis=2) > 30).any()

    installation.run("preprocess", images, "--steps", "haar-denoise,resize:width=64", "--out", tmp_path / "small")
    small = decode((tmp_path / "small/a.png").read_bytes())
    assert (small.shape, small.dtype) == ((64, 64), np.uint16)
    assert (
        "new or empty" in installation.run("preprocess", images, "--steps", "clahe", "--out", images, status=1).stderr
    )
    (images / "0.png").write_bytes(b"spoilt")
    partly = installation.run("spots", images, status=1)
    assert ("0.png: not a" in partly.stderr, partly.stdout.startswith("a.png: ")) == (True, True)
    assert not installation.home.exists()
