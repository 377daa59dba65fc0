"""Every release opens what each earlier one left. `make.py` writes a release's folder."""

import json
import tarfile
from pathlib import Path

import pytest
from django.contrib.auth import authenticate

from flawline import __version__
from flawline.platform.keeping.restore import restore_backup
from flawline.platform.keeping.verify import verify_installation
from flawline.platform.models import Job
from flawline.vision.model_folder import check_folder
from tests.releases import facts
from tests.support.in_process import run_jobs
from tests.support.installation import PASSWORD

RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("*/expected.json"))


@pytest.fixture(params=RELEASES, ids=lambda folder: folder.name)
def release(request):
    return request.param


@pytest.fixture
def expected(release):
    return json.loads((release / "expected.json").read_bytes())


def test_this_release_has_fixtures():
    assert __version__ in [folder.name for folder in RELEASES], "Run: python -m tests.releases.make"


def test_its_model_predicts_the_same(release, expected):
    assert check_folder(release / "model").names
    assert facts.scores(release / "model") == pytest.approx(expected["scores"], abs=0.02)


def test_its_backup_restores_and_all_of_it_opens(release, expected, database, settings):
    settings.PASSWORD_HASHERS = ["django.contrib.auth.hashers.PBKDF2PasswordHasher"]
    restore_backup(release / "backup.tar")
    findings, client = verify_installation(), facts.client_with(expected["token"])
    assert (findings.sound, findings.orphans) == (True, [])
    assert authenticate(username="admin", password=PASSWORD)
    assert facts.images(expected["token"]) == expected["images"]
    assert [page for page in expected["pages"] if facts.read(client, page)[0] != 200] == []
    waiting = list(Job.objects.filter(state__in=Job.UNFINISHED).values_list("pk", flat=True))
    run_jobs()
    assert [job.state for job in Job.objects.filter(pk__in=waiting)] == ["done", "done"]


def test_its_data_folder_opens(release, expected, installation, database, tmp_path):
    with tarfile.open(release / "data.tar.xz") as packed:
        packed.extractall(installation.home, filter="data")
    installation.run("backup", tmp_path / "upgraded.tar")
    restore_backup(tmp_path / "upgraded.tar")  # into this process, where it is quick to look at
    assert facts.images(expected["token"]) == expected["images"]
