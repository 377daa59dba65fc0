import errno
import json
import stat
import tarfile
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.conf import settings
from django.db import connection

from flawline.annotations import bin
from flawline.annotations.files import stored_name
from flawline.annotations.models import Image, LabelClass
from flawline.errors import UserError
from flawline.platform.keeping import archive
from flawline.platform.keeping.backup import check_backup, write_backup
from flawline.platform.keeping.restore import restore_backup
from flawline.platform.keeping.verify import verify_installation
from flawline.platform.models import Job, Project
from flawline.platform.projects import delete_project
from flawline.platform.storage import save_bytes
from tests.keeping.conftest import contents, empty
from tests.releases.sample import fill
from tests.support.in_process import add_plates, run_jobs
from tests.support.installation import Installation

JOBS = ("platform_job", "platform_jobline")


def meanwhile(stage, change, times=1):
    """A progress callback that, at the start of a stage's nth pass, has someone else make a change."""
    passes = []

    def elsewhere():
        try:
            change()
        finally:
            connection.close()

    def progress(done, total, now):
        if (now, done) == (stage, 0):
            passes.append(now)
            if len(passes) == times:
                with ThreadPoolExecutor(1) as other:
                    other.submit(elsewhere).result()

    return progress


def delete_image(image):
    bin.move_to_bin(image.project, [image.pk])
    assert bin.delete_for_good(image.project, [image.pk]).changed == 1


def test_all_comes_back_but_exports_and_the_running_job_is_queued_again(database, tmp_path):
    fill(tmp_path, train=False)
    before, unfinished = contents(JOBS), list(Job.objects.filter(state__in=Job.UNFINISHED).order_by("pk"))
    finished = list(Job.objects.exclude(state__in=Job.UNFINISHED).order_by("pk").values())
    written = write_backup(path := tmp_path / "backup.tar")
    assert (written.projects, written.faults, stat.S_IMODE(path.stat().st_mode)) == (2, [], 0o600)
    assert check_backup(path) == written
    empty()
    assert restore_backup(path) == written
    assert contents(JOBS) == {name: value for name, value in before.items() if "/downloads/" not in name}
    assert list(Job.objects.exclude(state__in=Job.UNFINISHED).order_by("pk").values()) == finished
    assert [job.state for job in unfinished] == ["running", "queued"]
    run_jobs()
    assert [Job.objects.get(pk=job.pk).state for job in unfinished] == ["done", "done"]


def test_to_postgresql_and_s3_and_back(filled, postgres, s3, tmp_path):
    project = Project.objects.get(name="plates")
    gone = project.classes.create(name="gone").pk
    LabelClass.objects.filter(pk=gone).delete()
    Job.objects.filter(state__in=Job.UNFINISHED).delete()
    Project.objects.filter(pk=project.pk).update(description="100% \0 \\u0000")
    Job.objects.update(result={"nul": "a\0b", "escaped": "\\u0000"}, progress=1e-300)
    write_backup(tmp_path / "small.tar")
    Project.objects.filter(pk=project.pk).update(description="100% \ufffd \\u0000")
    Job.objects.update(result={"nul": "a\ufffdb", "escaped": "\\u0000"})
    before = contents()

    plant = Installation(tmp_path / "plant", DATABASE_URL=postgres.new_database(), **s3.new_bucket())
    assert "NUL" in plant.run("restore", tmp_path / "small.tar").stderr
    assert s3.keys(plant.environment) == {name for name in before if "/" in name}
    assert json.loads(plant.run("verify", "--json").stdout)["sound"]
    plant.run("backup", tmp_path / "plant.tar")

    empty()
    with connection.cursor() as cursor:
        cursor.execute("DELETE FROM sqlite_sequence WHERE name = 'annotations_labelclass'")
    restore_backup(tmp_path / "plant.tar")
    assert contents() == before
    assert project.classes.create(name="new").pk == gone + 1


def test_saves_go_on_during_the_snapshot_and_are_not_in_it(project, tmp_path):
    add_plates(project, 3, 32)
    before = contents()
    write_backup(tmp_path / "b.tar", progress=meanwhile("Reading the database", lambda: add_plates(project, 5, 32)))
    assert project.images.count() == 5
    empty()
    restore_backup(tmp_path / "b.tar")
    assert contents() == before


def test_files_that_come_and_go_while_others_are_copied(project, tmp_path):
    images = sorted(add_plates(project, 40, 32), key=lambda image: image.file_id)

    def change():
        delete_image(images[0])  # which has been read
        delete_image(images[-1])  # which has not
        add_plates(project, 2, 32, first=50)

    assert write_backup(tmp_path / "b.tar", progress=meanwhile("Reading files", change)).faults == []
    after = contents()
    empty()
    restore_backup(tmp_path / "b.tar")
    assert (contents(), Image.objects.count()) == (after, 40)


def test_a_snapshot_whose_files_are_deleted_is_taken_again(project, tmp_path):
    add_plates(project, 1, 32)
    other = Project.objects.create(name="other")
    steps = [
        meanwhile("Reading files", lambda: add_plates(other, 40, 32, first=1)),
        meanwhile("Reading files", lambda: delete_project(other, confirmation="other"), times=2),
    ]
    written = write_backup(tmp_path / "b.tar", progress=lambda *state: [step(*state) for step in steps])
    assert (written.projects, written.images, written.files, written.faults) == (1, 1, 1, [])


def test_lost_files_are_named_and_the_rest_is_saved(project, tmp_path):
    lost, changed, _ = add_plates(project, 3, 32)
    (settings.HOME / "files" / stored_name(lost.file_id)).unlink()
    save_bytes(stored_name(changed.file_id), b"other bytes")
    faults = write_backup(tmp_path / "b.tar").faults
    assert {fault.fault: fault.holds for fault in faults} == {
        "missing": "the image “plate_0000.jpg” of “plates”",
        "damaged": "the image “plate_0001.jpg” of “plates”",
    }
    empty()
    assert restore_backup(tmp_path / "b.tar").faulty_files == 2
    assert verify_installation().faults == faults


def test_a_backup_that_fails_leaves_nothing_and_keeps_the_earlier_one(project, tmp_path, monkeypatch):
    (path := tmp_path / "b.tar").write_bytes(b"earlier")
    with pytest.raises(UserError, match="--replace"):
        write_backup(path)
    with pytest.raises(UserError, match="not a file"):
        write_backup(tmp_path, replace=True)
    with pytest.raises(UserError, match="No such file"):
        write_backup(tmp_path / "nowhere/b.tar")

    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patched:
        patched.setattr(archive.ArchiveWriter, "end", full)
        with pytest.raises(UserError, match="No space left"):
            write_backup(path, replace=True)
    assert {file.name: file.read_bytes() for file in tmp_path.iterdir()} == {"b.tar": b"earlier"}
    write_backup(path, replace=True)
    assert tarfile.is_tarfile(path)


def test_an_empty_installation_replaces_no_backup(installation, tmp_path):
    (earlier := tmp_path / "monday.tar").write_bytes(b"a good backup")
    assert "the data folder that you meant" in installation.run("backup", "--replace", earlier, status=1).stderr
    assert earlier.read_bytes() == b"a good backup"
