"""Stored files in a folder and in S3, and each host's cache of them."""

import io
import os
import subprocess
import sys
import time
import zipfile
from pathlib import Path

import pytest
from django.core.files.storage import default_storage

from flawline.annotations.files import read_file, stored_name
from flawline.annotations.samples import fetch_version
from flawline.annotations.versions import freeze_version
from flawline.errors import UserError
from flawline.platform import storage
from flawline.platform.faults import Fault, fault_of
from flawline.platform.jobs.lifecycle import claim, create_job
from flawline.platform.jobs.running import RunningJob
from flawline.platform.s3 import STORAGE_DOWN
from tests.support.in_process import add_plates, run_jobs


@pytest.fixture
def bucket(database, s3, settings, monkeypatch):
    """Files go to S3. Gives the relay in front of it."""
    environment = s3.new_bucket()
    for name, value in environment.items():
        monkeypatch.setenv(name, value)
    options = {"bucket_name": environment["FLAWLINE_STORAGE_URL"].split("/")[2], "location": "plant"}
    backend = {"BACKEND": "flawline.platform.s3.BucketStorage", "OPTIONS": options}
    settings.STORAGES = settings.STORAGES | {"default": backend}
    yield s3.relay
    s3.relay.delay, s3.relay.cut_after = 0, None


@pytest.fixture(params=["database", "bucket"])
def either(request):
    request.getfixturevalue(request.param)


def cache_bytes():
    return sum(size for _, size in storage.local_cache().sizes_under(""))


def test_a_folder_and_a_bucket_behave_alike(either):
    large = os.urandom(17 * 2**20)
    for name, data in {"a/x": b"old", "a/b/é #1": b"0123456789", "ab/large": large, "a/empty": b""}.items():
        storage.save_bytes(name, data)
    storage.save_bytes("a/x", b"newer")
    assert dict(storage.sizes_under("a")) == {"x": 5, "b/é #1": 10, "empty": 0}
    assert (storage.read_bytes("a/x"), storage.read_range("a/b/é #1", 2, 3)) == (b"newer", b"234")
    assert storage.read_range("a/x", 5, 0) == b""
    assert storage.read_bytes("ab/large") == large
    storage.delete_folder("a")
    storage.delete_folder("never")
    default_storage.delete("never")
    assert list(storage.files_under("")) == ["ab/large"]
    with pytest.raises(FileNotFoundError) as missing:
        storage.read_bytes("a/x")
    assert "a/x is missing" in fault_of(missing.value).message


def test_an_image_is_fetched_once_and_no_damaged_copy_is_used(bucket, project):
    digest = add_plates(project, 1)[0].file_id
    before, data = bucket.requests, read_file(digest)
    assert (read_file(digest), bucket.requests) == (data, before + 1)
    copy = Path(storage.local_cache().path(stored_name(digest)))
    copy.write_bytes(data[:-1])
    assert read_file(digest) == copy.read_bytes() == data

    copy.unlink()
    storage.save_bytes(stored_name(digest), data[:-1])
    with pytest.raises(UserError, match=f"{digest} is damaged"):
        read_file(digest)
    assert not copy.exists()


def test_a_download_that_breaks_off_is_not_taken_for_whole(bucket):
    storage.save_bytes("file", bytes(100_000))
    bucket.cut_after = 10_000
    for read in (storage.read_bytes, storage.copy_to_cache):
        with pytest.raises(Fault, match="cannot be reached"):
            read("file")
    assert not storage.local_cache().exists("file")


def test_a_wrong_bucket_is_named_and_not_waited_for(bucket):
    default_storage.bucket_name = "misspelt"
    with pytest.raises(Fault, match="NoSuchBucket") as raised:
        storage.read_bytes("file")
    assert not raised.value.passing
    assert raised.value.message != STORAGE_DOWN


def test_import_export_and_training_ask_for_many_files_at_once(bucket, api, project, settings, tmp_path):
    def most_at_once(work):
        storage.local_cache().delete_folder("")
        bucket.most_waiting = 0
        work()
        return bucket.most_waiting

    bucket.delay = 0.1
    assert most_at_once(lambda: add_plates(project, 20, 32)) > 3
    export = api.post(f"/api/projects/{project.pk}/exports/", {"format": "voc"}).json()
    assert most_at_once(run_jobs) > 3
    reply = api.get(f"/api/exports/{export['id']}/file/")
    data = reply.getvalue()
    assert int(reply["Content-Length"]) == len(data)
    assert sum(name.endswith(".xml") for name in zipfile.ZipFile(io.BytesIO(data)).namelist()) == 20

    version, job = freeze_version(project), RunningJob(claim(create_job("train", project, {}).pk), tmp_path)
    assert most_at_once(lambda: fetch_version(job, version)) > 3
    before = bucket.requests
    assert all(read_file(item.file_id) for item in version.items.exclude(split="test"))
    assert bucket.requests == before
    settings.CACHE_BYTES = 1000
    fetch_version(job, version)
    assert "do not all fit" in job.row.lines.last().text


def test_the_cache_drops_what_was_used_longest_ago(database, settings):
    settings.CACHE_BYTES, made = 1_000_000, []

    def use(name):
        storage.cached(name, lambda: made.append(name) or bytes(40_000))
        time.sleep(0.005)  # the grain of files' times

    use("projects/1/models/just-handed-out")
    for number in range(60):
        use(f"once/{number}")
        use("often")
        assert cache_bytes() <= settings.CACHE_BYTES
    for name in ("once/59", "projects/1/models/just-handed-out", "once/0"):
        use(name)
    assert (made.count("often"), made[-2:]) == (1, ["once/59", "once/0"])


USE_CACHE = """
import random
from flawline.platform.bootstrap import start_django
start_django()
from flawline.platform.storage import cached
for number in random.choices(range(200), k=1500):
    data = bytes([number]) * 30_000
    assert cached(f"shared/{number}", lambda: data) == data
"""


def test_processes_share_the_cache(database):
    environment = {**os.environ, "FLAWLINE_CACHE_GB": "0.002"}
    processes = [subprocess.Popen([sys.executable, "-c", USE_CACHE], env=environment) for _ in range(3)]
    assert [process.wait() for process in processes] == [0, 0, 0]
    assert 2**20 < cache_bytes() <= 0.002 * 2**30 * 1.5
