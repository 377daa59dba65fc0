"""A real server and its jobs on a disk that really is full."""

import hashlib
import io
import os
import zipfile

import pytest

from flawline.platform.faults import DISK_FULL
from tests.support.installation import write_plates
from tests.support.processes import wait_for
from tests.support.trouble import OnSmallDisk, refusal, try_saving

MEGABYTES = 100
RESERVE = MEGABYTES * 2**20 // 20
PROJECT = "/api/projects/1"


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("full")
    made = OnSmallDisk(folder, MEGABYTES)
    try:
        made.add_administrator()
        made.run("import", "plates", write_plates(folder / "plates", 40))
        made.start()
        yield made
    finally:
        made.remove()


def stored(site, folder):
    return [path for path in (site.disk / "home" / folder).rglob("*") if path.is_file()]


def test_a_save_is_refused_and_none_that_was_confirmed_is_lost(site):
    with site.full():
        # SQLite's log has some room of its own.
        revision = next(number for number in range(1, 200) if (refused := try_saving(site, 1, number, 2000 + number)))
        assert refused == (507, DISK_FULL)
        assert site.call("GET", "/api/images/2/thumbnail/").startswith(b"\xff\xd8")
        site.kill()
    site.start()
    labels = site.call("GET", "/api/images/1/labels/")
    assert labels["revision"] == revision
    assert revision == 1 or len(labels["shapes"]) == 2000 + revision - 1
    assert not try_saving(site, 1, revision)


def test_an_upload_is_refused_while_there_is_still_room_for_labels(site):
    data = os.urandom(3 * 2**20)
    upload = site.call("POST", f"{PROJECT}/uploads/", {"name": "a.zip", "size": len(data)})
    part = f"/api/uploads/{upload['id']}/parts/0/"
    with site.full():
        assert refusal(site, "PUT", part, data) == (507, DISK_FULL)
    with site.full(but=RESERVE + 2**20):
        assert refusal(site, "PUT", part, data) == (507, DISK_FULL)
        assert not try_saving(site, 2, 1)
    assert not stored(site, "files/projects/1/uploads")
    site.call("PUT", part, data)
    assert site.call("GET", f"/api/uploads/{upload['id']}/")["missing"] == []


def test_an_import_fails_for_that_reason_and_can_be_finished(site, tmp_path):
    project = f"/api/projects/{site.call('POST', '/api/projects/', {'name': 'large'})['id']}"
    plates = write_plates(tmp_path / "plates", 60, 256)
    with site.full(but=RESERVE + 200_000):
        job = site.call("POST", f"{project}/imports/", {"path": str(plates)})
        assert site.finished(job, "failed")["error"] == DISK_FULL
    assert all(hashlib.sha256(path.read_bytes()).hexdigest() == path.name for path in stored(site, "files/images"))
    site.call("POST", f"/api/jobs/{job['id']}/retry/")
    site.finished(job)
    assert len(site.call("GET", f"{project}/image-ids/?state=labelled")["ids"]) == 60


def test_an_export_fails_for_that_reason_and_offers_no_half_zip(site):
    job = site.call("POST", f"{PROJECT}/exports/", {"format": "voc"})
    with site.full():
        wait_for(lambda: has_failed(site, job))
    assert site.finished(job, "failed")["error"] == DISK_FULL
    assert refusal(site, "GET", f"/api/exports/{job['id']}/file/")
    assert not stored(site, "files/projects/1/downloads")
    site.call("POST", f"/api/jobs/{job['id']}/retry/")
    site.finished(job)
    assert zipfile.ZipFile(io.BytesIO(site.call("GET", f"/api/exports/{job['id']}/file/"))).testzip() is None


def test_training_ends_for_that_reason_and_registers_nothing(site):
    run = site.call("POST", f"{PROJECT}/runs/", {"settings": {"minutes": 1}})
    wait_for(lambda: site.call("GET", f"/api/runs/{run['id']}/curves/")["points"])
    with site.full():
        wait_for(lambda: has_failed(site, run["job"]))
    assert site.finished(run["job"], "failed")["error"] == DISK_FULL
    assert site.call("GET", f"{PROJECT}/models/")["results"] == []
    assert not stored(site, "scratch")


def has_failed(site, job):
    """The database may have no room to say so."""
    return site.job(job)["finished"] or f"The {job['kind']} job failed" in site.log.read_text()
