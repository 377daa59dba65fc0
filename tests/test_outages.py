"""A real server and its jobs while S3 or the database is away."""

import io
import zipfile
from concurrent.futures import ThreadPoolExecutor

import pytest

from flawline.platform.faults import DATABASE_DOWN
from flawline.platform.s3 import STORAGE_DOWN
from flawline.platform.serving import THREADS
from tests.support.installation import Installation, write_plates
from tests.support.processes import wait_for
from tests.support.services import plant_environment
from tests.support.trouble import refusal, try_saving

PROJECT = "/api/projects/1"


@pytest.fixture(scope="module")
def site(postgres, redis, s3, tmp_path_factory):
    folder = tmp_path_factory.mktemp("outages")
    made = Installation(folder / "home", **plant_environment(postgres, redis, s3))
    made.add_administrator()
    made.run("import", "plates", write_plates(folder / "plates", 40))
    made.start()
    yield made
    made.kill()


def test_without_s3_labels_are_saved_uploads_refused_and_jobs_wait(site, s3, tmp_path):
    data = write_plates(tmp_path / "more.zip", 10, 64).read_bytes()
    first, second = (site.call("POST", f"{PROJECT}/uploads/", {"name": "more.zip", "size": len(data)}) for _ in "12")
    site.call("PUT", f"/api/uploads/{first['id']}/parts/0/", data)
    seen = site.call("GET", "/api/images/1/tiles/0/0/0/")
    jobs = [site.call("POST", f"{PROJECT}/imports/", {"upload": first["id"]})]
    with s3.failing():
        jobs.append(site.call("POST", f"{PROJECT}/exports/", {"format": "voc", "filters": {"ids": [1, 2, 3]}}))
        jobs.append(site.call("POST", f"{PROJECT}/runs/", {"settings": {"steps": 5}})["job"])
        assert refusal(site, "PUT", f"/api/uploads/{second['id']}/parts/0/", data) == (503, STORAGE_DOWN)
        assert not try_saving(site, 1, 1)
        assert site.call("GET", "/api/images/1/tiles/0/0/0/") == seen
        for job in jobs:
            wait_for(lambda job=job: STORAGE_DOWN in site.log_of(job))
    imported, export, _ = map(site.finished, jobs)
    assert imported["result"]["added"] == 10
    archive = zipfile.ZipFile(io.BytesIO(site.call("GET", f"/api/exports/{export['id']}/file/")))
    assert sum(name.endswith(".xml") for name in archive.namelist()) == 3
    assert site.call("GET", f"/api/uploads/{second['id']}/")["missing"] == [0]


def test_labels_are_saved_while_every_other_request_waits_for_s3(site, s3):
    with ThreadPoolExecutor(2 * THREADS) as people, s3.hanging():
        downloads = [people.submit(site.call, "GET", "/api/images/2/file/") for _ in range(2 * THREADS)]
        wait_for(lambda: len(s3.relay.waiting) >= THREADS)
        assert not try_saving(site, 2, 1)
        assert not any(download.done() for download in downloads)
    assert len({download.result() for download in downloads}) == 1


def test_without_the_database_everyone_is_told_so(site, postgres):
    assert not try_saving(site, 3, 1, boxes=2)
    with postgres.down():
        assert try_saving(site, 3, 2) == (503, DATABASE_DOWN)
        assert refusal(site, "GET", "/healthz") == (503, DATABASE_DOWN)
        said = site.run("export", "plates", site.home / "out", "--format", "voc", status=1).stderr
        assert DATABASE_DOWN in said
        assert "Traceback" not in said
    assert len(site.call("GET", "/api/images/3/labels/")["shapes"]) == 2
    assert not try_saving(site, 3, 2)
