"""Class folders, splits, groups and zips."""

import os
import sys
import zipfile

import pytest
from PIL import Image
from pydantic import ValidationError

from flawline.errors import UserError
from flawline.vision.formats import files
from flawline.vision.formats.options import ReadOptions
from tests.vision.support import PHOTO, Read, mask, photo, put, voc, zipped


def read_folders(root, folders, **options):
    found = Read(put(root, {f"{folder}/a.jpg": PHOTO for folder in folders}), **options)
    return {name.removesuffix("/a.jpg"): classes for name, classes in found.labels.items()}


@pytest.mark.parametrize(
    "expected",
    [
        {"OK": [], "not_ok": ["not_ok"], "no good": ["no good"], "NOK": ["NOK"], "abnormal": ["abnormal"]},
        {"train/ok_front": [], "test/def_front": ["def_front"]},
        {"normal_crack": ["normal_crack"], "deep_crack": ["deep_crack"]},
        {"defect-free": [], "defect": ["defect"], "良品": [], "不良品": ["不良品"]},
        {"set 7/good/cam1": [], "set 7/NG/pit/images": ["pit"], "set 7/unlabelled": None},
        {"castings": None, "castings/good": [], "castings/pit": ["pit"]},
        {"good": []},
        {"castings": None},
        {"cam1": None, "cam2": None, "2024-03-04": None, "line_a": None, "kos01": None, "kos02": None},
        {"class1": ["class1"], "class2": ["class2"]},
        {"OK/flange": [], "OK/gear": [], "NG/flange": ["NG"], "NG/gear/pit": ["pit"]},
        {"normal/pit": ["pit"], "normal/ok": [], "dark/pit": ["pit"]},
        {"part_ok": [], "part_ng": ["part_ng"], "run_out": ["run_out"], "unsorted": None},
        {"good/pit": ["pit"], "good/dent": ["dent"]},
    ],
)
def test_class_folders(tmp_path, expected):
    assert read_folders(tmp_path, expected) == expected


def test_the_user_says_which_folders_are_good_or_classes(tmp_path):
    assert read_folders(tmp_path, ["ok", "A"], good_folders=["a"]) == {"ok": ["ok"], "A": []}
    assert read_folders(tmp_path, [], folders_are_classes=False) == {"ok": None, "A": None}
    assert [(folder.name, folder.good) for folder in Read(tmp_path).report.class_folders] == [
        ("A", False),
        ("ok", True),
    ]
    assert read_folders(tmp_path / "x", ["cam1"], folders_are_classes=True) == {"cam1": ["cam1"]}


def test_beside_label_files_only_good_folders_count(tmp_path):
    found = Read(put(tmp_path, {"ok/a.jpg": PHOTO, "ng/b.jpg": PHOTO, "ng/c.jpg": PHOTO, "ng/c.xml": voc()}))
    assert found.labels == {"ok/a.jpg": [], "ng/b.jpg": None, "ng/c.jpg": []}
    assert found.problems == "ng/c.jpg: it is filed as ng, but its label file makes it a good part"


def test_pages_and_files_that_are_not_read_are_reported(tmp_path):
    pages = photo("TIFF", save_all=True, append_images=[Image.new("L", (9, 9))])
    unread = {"c.gif": b"", "d.HEIC": b"", "more.rar": b"", "README.md": b""}
    found = Read(put(tmp_path, {"a.tif": pages, "b.jfif": PHOTO, "one.tif": photo("TIFF"), **unread}))
    assert list(found) == ["a.tif", "b.jfif", "one.tif"]
    assert found.problems.splitlines() == [
        "c.gif: not read, like 1 more: convert such pictures to PNG or TIFF",
        "more.rar: not read: of archives, only zips are opened",
        "a.tif: it has several pages or frames, and only the first is used",
    ]


def test_image_sets(tmp_path):
    lists = {"trainval": "a\nb\nc.1", "train": "a", "val": "\ufeffb\r\n", "test": "d\ne\n", "pit_train": "d -1"}
    put(tmp_path, {f"VOC2007/ImageSets/Main/{name}.txt": content for name, content in lists.items()})
    found = Read(put(tmp_path, {f"VOC2007/JPEGImages/{stem}.jpg": PHOTO for stem in ("a", "b", "c.1", "d", "f")}))
    assert [image.split for image in found.values()] == ["train", "val", "train", "test", None]
    assert found.problems.endswith("test.txt: 1 listed image(s) were not found, such as e")


def test_a_table_goes_before_folders(tmp_path):
    table = "Parts of May\n\nSplit; File Name ;Group\nValidation;train\\a.jpg;pie\u0300ce\n;;\nlater;b.jpg;pièce\n"
    found = Read(put(tmp_path, {"train/a.jpg": PHOTO, "valid/b.jpg": PHOTO, "split.csv": table}))
    assert [(image.split, image.group) for image in found.values()] == [("val", "pièce"), ("val", "pièce")]
    assert "b.jpg: the split later is not train, val or test" in found.problems


@pytest.mark.parametrize(
    ("options", "group"),
    [
        ({"group_by_folder": True}, "lot/7"),
        ({"group_pattern": "{group}_*"}, "p17"),
        ({"group_pattern": "*_{group}_*.jpg"}, "top"),
        ({"group_pattern": "*_*_{group}"}, "2"),
        ({"group_pattern": "{group}/*"}, "lot"),
        ({"group_pattern": "{group}-*"}, ""),
    ],
)
def test_groups(tmp_path, options, group):
    assert Read(put(tmp_path, {"lot/7/p17_top_2.jpg": PHOTO}), **options)["lot/7/p17_top_2.jpg"].group == group


@pytest.mark.parametrize("options", [{"group_pattern": "*"}, {"encoding": "rot13"}, {"rename": {"a": " "}}])
def test_bad_options_are_refused(options):
    with pytest.raises(ValidationError):
        ReadOptions(**options)


def test_names_that_leave_a_zip_are_left_out(tmp_path):
    names = ["../a.jpg", "/b.jpg", "C:\\c.jpg", "x\\..\\..\\d.jpg", "./x\\e.jpg"]
    found = Read(put(tmp_path, {"parts.zip": zipped(dict.fromkeys(names, PHOTO))}) / "parts.zip")
    assert (list(found), found.problems.count("leads outside")) == (["x/e.jpg"], 4)
    assert [path.name for path in tmp_path.iterdir()] == ["parts.zip"]


def test_zips_are_read_where_they_lie_and_two_deep(tmp_path):
    content = {
        "x/a.jpg": PHOTO,
        "masks.zip": zipped({"x/a_label.png": mask((255, (1, 1, 9, 9))), "deeper.zip": zipped({"z.jpg": PHOTO})}),
        "again.zip": zipped({"x/a.jpg": PHOTO}),
        "other.zip": zipped({"x/a.jpg": PHOTO + b"\0"}),
        "broken.zip": zipped({"b.jpg": PHOTO})[:-30],
    }
    for path in (put(tmp_path / "folder", content), put(tmp_path, {"all.zip": zipped(content)}) / "all.zip"):
        found = Read(path, folders_are_classes=False)
        assert found.labels == {"x/a.jpg": ["defect"], "other/x/a.jpg": None}
        assert [problem.file for problem in found.report.problems] == ["broken.zip", "masks.zip/deeper.zip"]


def test_one_damaged_entry_does_not_stop_a_zip(tmp_path):
    data = bytearray(zipped({"a.jpg": PHOTO, "b.jpg": PHOTO}))
    data[500] ^= 0xFF
    found = Read(put(tmp_path, {"parts.zip": bytes(data)}) / "parts.zip")
    assert (list(found), found.report.problems[0].file) == (["b.jpg"], "a.jpg")


def test_limits_of_a_zip(tmp_path, monkeypatch):
    path = put(tmp_path, {"big.zip": zipped({"a.bmp": bytes(2**20), "b.jpg": PHOTO[:99]})}) / "big.zip"
    monkeypatch.setattr(files, "MAX_FILES", 1)
    with pytest.raises(UserError, match="at most 1 files"):
        Read(path)
    monkeypatch.setattr(files, "FREE_ZIP_BYTES", 2**19)
    with pytest.raises(UserError, match=r"big\.zip: .* 200 times its own size"):
        Read(path)


def test_a_link_in_a_zip_is_not_followed(tmp_path):
    link = zipfile.ZipInfo("a.jpg")
    link.external_attr = 0o120777 << 16
    assert "links in a zip" in Read(put(tmp_path, {"a.zip": zipped({link: "b.jpg"})}) / "a.zip").problems


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has file names that are not Unicode")
def test_a_folder_with_gbk_names_and_a_loop(tmp_path):
    put(tmp_path, {os.fsdecode("缺陷/划痕.jpg".encode("gbk")): PHOTO})
    (tmp_path / "again").symlink_to(tmp_path)
    assert list(Read(tmp_path)) == ["缺陷/划痕.jpg"]
