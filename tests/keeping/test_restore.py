import gzip
import io
import json
import tarfile

import msgspec
import pytest

from flawline.errors import UserError
from flawline.platform.keeping import restore
from flawline.platform.keeping.archive import End, Head, writing_archive
from flawline.platform.keeping.backup import check_backup
from flawline.platform.keeping.restore import restore_backup
from flawline.platform.keeping.schema import applied_migrations
from flawline.platform.keeping.verify import verify_installation
from flawline.platform.models import Project
from flawline.platform.storage import save_bytes
from tests.keeping.conftest import contents


def members_of(path):
    with tarfile.open(path) as tar:
        return {info.name: tar.extractfile(info).read() for info in tar}


def rewritten(source, path, change):
    """With other members, and hashes that suit them."""
    members = members_of(source)
    head = msgspec.json.decode(members.pop("backup.json"), type=Head)
    end = msgspec.json.decode(members.pop("end.json"), type=End)
    with writing_archive(path, head.migrations) as archive:
        for name, data in change(members).items():
            archive.add_bytes(name, data)
        archive.end(end)
    return path


def refused(path, message):
    before = contents(), applied_migrations()
    with pytest.raises(UserError, match=message):
        restore_backup(path)
    assert (contents(), applied_migrations()) == before


def test_damaged_cut_and_foreign_files_are_refused_and_leave_nothing(backup, tmp_path):
    whole, path = backup.read_bytes(), tmp_path / "b.tar"
    with tarfile.open(backup) as tar:
        infos = tar.getmembers()
    image, after, rows = infos[3], infos[4], infos[-2]
    with tarfile.open(fileobj=(foreign := io.BytesIO()), mode="w") as tar:
        tar.add(__file__, "notes.txt")

    def flipped(place):
        return whole[:place] + bytes([whole[place] ^ 1]) + whole[place + 1 :]

    for data, message in [
        (b"", "not a file that"),
        (b"PK\3\4" + bytes(5000), "not a file that"),
        (foreign.getvalue(), "not a file that"),
        (gzip.compress(whole), "not a file that"),
        (whole[: image.offset_data + 600], "cut short"),
        (whole[: rows.offset], "cut short"),
        (whole[: rows.offset] + bytes(20_000), "cannot be read past"),
        (flipped(image.offset_data + 9), f"{image.name} in it does not match"),
        (flipped(image.offset + 3), "cannot be read past"),
        (flipped(rows.offset_data + 20), "does not match its hash"),
        (whole[: image.offset] + whole[after.offset :], "parts are missing"),
    ]:
        path.write_bytes(data)
        refused(path, message)
        with pytest.raises(UserError, match=message):
            check_backup(path)
    refused(tmp_path / "none.tar", "No such file")
    refused(tmp_path, "Is a directory")
    assert restore_backup(backup).projects == 2


def test_unsafe_names_and_links_are_refused(backup, tmp_path):
    for name in ["files/../outside", "files//top", f"{tmp_path}/outside", "files/a\\..\\b", "files/C:x", "other/a"]:
        refused(rewritten(backup, tmp_path / "b.tar", lambda _, name=name: {name: b"x"}), "has no place")
    link = tarfile.TarInfo("files/link")
    link.type, link.linkname = tarfile.SYMTYPE, str(tmp_path)
    with tarfile.open(backup) as tar:
        whole, place = backup.read_bytes(), tar.getmembers()[1].offset
    (tmp_path / "b.tar").write_bytes(whole[:place] + link.tobuf() + whole[place:])
    refused(tmp_path / "b.tar", "has no place")


def test_rows_that_do_not_fit_are_refused(backup, tmp_path):
    name = "rows/platform_project/0.msgpack.gz"
    chunk = msgspec.msgpack.decode(gzip.decompress(members_of(backup)[name]))
    for changes, message in [
        ({"table": "django_migrations"}, "no table that its release had"),
        ({"columns": ["id) --", *chunk["columns"][1:]]}, "columns"),
        ({"rows": [[[1]] * len(chunk["columns"])]}, "cannot be read"),
        ({"rows": chunk["rows"] * 2}, "refuses rows/platform_project"),
        ({"rows": chunk["rows"][:1]}, "refuses its rows"),
    ]:
        data = gzip.compress(msgspec.msgpack.encode(chunk | changes))
        refused(rewritten(backup, tmp_path / "b.tar", lambda members, data=data: members | {name: data}), message)


def test_a_newer_releases_backup_is_refused(database, tmp_path):
    with writing_archive(path := tmp_path / "b.tar", [("platform", "0999_later")]):
        pass
    refused(path, "newer Flawline.*platform.0999_later")
    head = json.dumps({"format": "flawline-backup", "version": 2, "release": "9.0"}).encode()
    (info := tarfile.TarInfo("backup.json")).size = len(head)
    with tarfile.open(path, "w") as tar:
        tar.addfile(info, io.BytesIO(head))
    refused(path, r"newer Flawline \('9.0'\).*format version 2")


def test_only_an_empty_installation_is_filled(backup):
    Project.objects.create(name="mine")
    refused(backup, "already has accounts or projects")
    Project.objects.all().delete()
    save_bytes("projects/1/models/a/model.onnx", b"of another database")
    refused(backup, "already holds files")


def test_a_restore_that_was_killed_runs_again_with_the_same_backup_only(backup, tmp_path, monkeypatch):
    def die(*_):
        raise SystemExit

    with monkeypatch.context() as killed:
        killed.setattr(restore, "_release_jobs", die)
        killed.setattr(restore, "_delete", lambda names: 1 / 0)  # nor does it get to tidy up
        with pytest.raises(SystemExit):
            restore_backup(backup)
    assert not Project.objects.exists()
    refused(rewritten(backup, tmp_path / "other.tar", lambda members: members), "already holds files")
    restore_backup(backup)
    findings = verify_installation()
    assert (findings.sound, findings.orphans) == (True, [])
