"""`flawline inspect`, as a user runs it."""

import json

from flawline.vision.generated_rollers import ROLLER_KINDS, roller, roller_station
from flawline.vision.images import decode
from flawline.vision.pictures import encode
from flawline.vision.station.toml_file import to_toml
from tests.support.discs import disc
from tests.support.rollers import write_roller_detector


def test_the_smallest_station_needs_no_data_folder(installation, tmp_path):
    station, images = tmp_path / "end.toml", tmp_path / "in"
    station.write_text('[[views]]\nname = "end"\nsteps = [{ kind = "roundness" }]\n')
    images.mkdir()
    for name, data in {"a": encode(disc(), "png"), "b": encode(disc(chip=3), "png"), "c": b""}.items():
        (images / f"{name}.png").write_bytes(data)
    parts = json.loads(installation.run("inspect", station, images, "--json").stdout)["parts"]
    assert [(part["id"], part["verdict"], len(part["reasons"])) for part in parts] == [
        ("a", "pass", 0),
        ("b", "fail", 1),
        ("c", "error", 1),
    ]
    assert not installation.home.exists()
    assert "missing.toml cannot be read" in installation.run("inspect", "missing.toml", images, status=1).stderr


def test_rollers_with_a_model_folder_and_lots_from_folders(installation, tmp_path):
    write_roller_detector(tmp_path / "detector")
    station, lot = tmp_path / "rollers.toml", tmp_path / "L7"
    station.write_text('pattern = "{lot}/{id}_{view}"\n' + to_toml(roller_station("detector")))
    lot.mkdir()
    for seed, kind in enumerate(ROLLER_KINDS):
        for view, (data, _) in roller(seed, kind).items():
            (lot / f"{kind}_{view}.png").write_bytes(data)
    for name in ("lone_top.png", "stray.png"):
        (lot / name).write_bytes((lot / "good_top.png").read_bytes())
    lines = installation.run("inspect", station, lot, "--overlays", tmp_path / "drawn").stdout.splitlines()
    expected = [f"L7/{kind}: {verdict}" for kind, verdict in ROLLER_KINDS.items()] + ["L7/lone: error", "stray: error"]
    assert sorted(line.partition(".")[0] for line in lines) == sorted(expected)
    assert decode((tmp_path / "drawn/L7/chipped_top.png").read_bytes()).shape == (200, 200, 3)
