import io
import os
import shutil
import threading
import time

import numpy as np
import pytest
from PIL import Image

from flawline.errors import UserError
from flawline.inference.line import folder, folder_files
from flawline.inference.line.folder_events import Silence
from flawline.inference.line.folder_files import FolderFiles, check_folder
from flawline.inference.line.settings import FolderIntake
from flawline.inference.line.spool import Spool
from tests.support.processes import wait_for

PAUSE = 0.25  # several times the rig's `settle`


def image(format="png", seed=0):
    file = io.BytesIO()
    Image.fromarray(np.random.default_rng(seed).integers(1, 255, (96, 96), np.uint8)).save(file, format)
    return file.getvalue()


@pytest.fixture(params=["reported", "searched"])
def watch(request, rig, inbox, monkeypatch):
    """On a local folder of Linux, and on one that has to be searched, as a share."""
    if request.param == "searched":
        monkeypatch.setattr(folder_files, "folder_events", Silence)
    return lambda **options: rig(path=str(inbox), **options)


def test_no_file_is_read_while_its_writer_pauses(watch, inbox):
    line, whole = watch(), {kind: image(kind) for kind in ("png", "jpeg", "bmp", "tiff", "webp")}
    with (inbox / "reserved.bmp").open("wb", buffering=0) as reserved:
        reserved.truncate(len(whole["bmp"]))
        for piece in (slice(0), slice(3000), slice(3000, None)):
            reserved.write(whole["bmp"][piece])
            for kind, data in whole.items():
                with (inbox / f"{kind}.{kind}").open("ab") as file:
                    file.write(data[piece])
            time.sleep(PAUSE)
    assert sorted(line.verdicts(6)) == sorted((name, "pass") for name in [*whole, "reserved"])
    assert sorted(line.inspector.images) == sorted([*whole.values(), whole["bmp"]])


def test_a_file_that_is_overwritten_in_place_waits_until_it_is_closed(rig, inbox):
    (inbox / "a.bmp").write_bytes(image("bmp", 1))
    line, new = rig(path=str(inbox)), image("bmp", 2)
    with (inbox / "a.bmp").open("r+b", buffering=0) as file:
        file.write(new[:5000])
        time.sleep(PAUSE)
        file.write(new[5000:])
    assert line.verdicts(1) == [("a", "pass")]
    assert line.inspector.images == [new]


def test_a_file_that_never_becomes_whole_is_an_error_and_stays(watch, inbox):
    line = watch(patience=0.1, after="delete")
    (inbox / "cut.png").write_bytes(image()[:3000])
    assert line.verdicts(1) == [("cut", "error")]
    line.stop()
    assert (inbox / "cut.png").exists()
    assert not line.inspector.images


def test_each_image_is_inspected_once_across_restarts(watch, inbox, tmp_path):
    (inbox / "old.png").write_bytes(image())
    line = watch()
    for other in (".hidden.png", "notes.txt", "a.png.part"):
        (inbox / other).write_bytes(image())
    (inbox / "a.png.part").rename(inbox / "a.png")
    assert (line.old, line.verdicts(1)) == (1, [("a", "pass")])
    os.utime(inbox / "a.png", (1000, 1000))  # as the last step of a copy
    line.stop()
    for name in ("c", "b"):
        (inbox / f"{name}.png").write_bytes(image())
        time.sleep(0.02)
    line = watch()
    line.verdicts(3)
    (inbox / "a.png").write_bytes(image(seed=1))
    assert [part for part, _ in line.verdicts(4)] == ["a", "c", "b", "a"]
    line.stop()

    # A share that is not mounted shows an empty folder.
    inbox.rename(tmp_path / "away")
    inbox.mkdir()
    watch().stop()
    inbox.rmdir()
    (tmp_path / "away").rename(inbox)
    (inbox / "b.png").unlink()
    line = watch()
    (inbox / "d.png").write_bytes(image())
    assert [part for part, _ in line.verdicts(5)] == ["a", "c", "b", "a", "d"]
    assert line.spool.count_marks() == 4
    assert watch(existing=True).verdicts(6)[5:] == [("old", "pass")]


def test_a_file_that_is_deleted_and_copied_in_again_is_a_new_part(rig, inbox, tmp_path):
    (tmp_path / "a.png").write_bytes(image())
    line = rig(path=str(inbox))
    for count in (1, 2):
        shutil.copy2(tmp_path / "a.png", inbox)
        assert len(line.verdicts(count)) == count
        (inbox / "a.png").unlink()


def test_moved_files_keep_their_subfolder_and_overwrite_nothing(watch, inbox):
    (inbox / "old.png").write_bytes(image())
    line = watch(after="move", move_to=str(inbox / "done"), subfolders=True)
    (inbox / "lot").mkdir()
    for seed in range(3):
        (inbox / "lot/a.png").write_bytes(image(seed=seed))
        wait_for(lambda: not (inbox / "lot/a.png").exists(), 30)
    assert line.verdicts(3) == [("a", "pass")] * 3
    assert {path.read_bytes() for path in (inbox / "done/lot").iterdir()} == {image(seed=seed) for seed in range(3)}
    assert (inbox / "old.png").exists()


def test_a_backlog_that_is_sorted_by_view_times_no_part_out(rig, inbox):
    line = rig(path=str(inbox), views=("top", "side"), timeout=2)
    line.send("first", image=b"hang")
    line.send("second", image=b"hang")
    for view in ("top", "side"):
        for part in range(10):
            (inbox / f"{part}_{view}.png").write_bytes(image())
    time.sleep(2.1)
    line.inspector.release.set()
    assert [each for each in line.verdicts(12) if each[0].isdigit()] == [(str(part), "pass") for part in range(10)]


def test_a_folder_that_goes_is_reported_and_watched_again_when_it_is_back(watch, inbox):
    line = watch()
    inbox.rmdir()
    wait_for(lambda: "cannot be searched" in line.folder.problem, 30)
    inbox.mkdir()
    (inbox / os.fsdecode(b"\xff.png")).write_bytes(image())
    assert line.verdicts(1) == [("\ufffd", "pass")]
    assert line.folder.readable


def test_a_glance_finds_new_names_only(inbox, tmp_path):
    (inbox / "old.png").touch()
    files = FolderFiles(FolderIntake(path=str(inbox), subfolders=True), Spool(tmp_path / "spool", [], 1))
    files.search()
    (inbox / "lot").mkdir()
    for names in (["a.png", "lot/b.png"], ["lot/c.png"], []):
        for name in names:
            (inbox / name).touch()
        assert sorted(name.decode() for name, _ in files.glance()) == names
    files.events.close()


def test_files_are_not_moved_onto_themselves(inbox):
    with pytest.raises(UserError, match="the watched folder itself"):
        check_folder(FolderIntake(path=str(inbox), after="move", move_to=f"{inbox}/."))


def test_a_dead_camera_does_not_make_the_folder_fill_up(rig, inbox):
    line = rig(path=str(inbox), views=("top", "side"), timeout=0.2, after="delete")
    for name in ("holiday.png", "a_top.png"):
        (inbox / name).write_bytes(image())
    assert line.verdicts(2) == [("holiday", "error"), ("a", "error")]
    line.stop()
    assert [path.name for path in inbox.iterdir()] == ["holiday.png"]


def test_images_of_a_share_that_was_away_are_old_but_a_slow_clock_makes_none_so(rig, inbox, tmp_path, monkeypatch):
    monkeypatch.setattr(folder_files, "folder_events", Silence)
    monkeypatch.setattr(folder, "_age", lambda status: 3600)
    line = rig(path=str(inbox))
    (inbox / "fresh.png").write_bytes(image())
    line.verdicts(1)
    (share := tmp_path / "share").mkdir()
    (share / "stale.png").write_bytes(image())
    inbox.rename(tmp_path / "mount point")
    share.rename(inbox)
    assert line.verdicts(2) == [("fresh", "pass"), ("stale", "pass")]
    assert [each.record.milliseconds > 3_600_000 for each in line.spool.after("modbus", 2)] == [False, True]


def test_a_folder_that_hangs_or_is_nearly_full_is_reported(rig, inbox, monkeypatch):
    monkeypatch.setattr(folder_files, "folder_events", Silence)
    monkeypatch.setattr(shutil, "disk_usage", lambda path: (2**40, 2**40, 2**20))
    line, back = rig(path=str(inbox)), threading.Event()
    assert line.folder.problem == "The watched folder's disk is nearly full."
    monkeypatch.setattr(folder, "_LONGEST_LOOK", 0.5)
    monkeypatch.setattr(FolderFiles, "identity", lambda self: back.wait())
    wait_for(lambda: not line.folder.readable, 30)
    back.set()
    wait_for(lambda: line.folder.readable, 30)
