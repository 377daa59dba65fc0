"""Fixtures for tests that call the code and the API inside the test's own process."""

import itertools
import shutil

import pytest
from django.conf import settings
from django.core.cache import cache
from rest_framework.test import APIClient

from flawline.annotations.demo import generated_plates
from flawline.annotations.importing.importer import Importer
from flawline.platform.jobs import lifecycle
from flawline.platform.jobs.running import run_claimed
from flawline.platform.models import Job, User
from flawline.platform.projects import create_project
from flawline.platform.storage import delete_folder
from flawline.vision import generated


@pytest.fixture
def database(transactional_db):
    """An empty database and an empty store of files."""
    yield
    cache.clear()
    delete_folder("")
    shutil.rmtree(settings.HOME / "cache", ignore_errors=True)


@pytest.fixture
def project(database):
    return create_project("plates")


@pytest.fixture
def client_for(project):
    """`client_for("labeller")` is an API client, whose `user` has that role in `project`.

    The role may also be "outsider" or "administrator".
    """
    numbers = itertools.count(1)

    def make(role):
        client = APIClient()
        client.user = User.objects.create(username=f"{role}{next(numbers)}", is_superuser=role == "administrator")
        if role not in ("outsider", "administrator"):
            project.memberships.create(user=client.user, role=role)
        client.force_authenticate(client.user)
        return client

    return make


@pytest.fixture
def api(client_for):
    return client_for("owner")


def add_plates(project, count, side=96, *, masks=False, first=0):
    """Import generated plates with scratches, pits and stains, and return all of the project's images."""
    plates = generated_plates(range(first, first + count), side, masks=masks)
    Importer(project, declared=generated.CLASSES).run(plates)
    return list(project.images.order_by("id"))


def run_jobs():
    """Run all queued jobs in this process, and return the last one's row."""
    job = None
    while queued := Job.objects.filter(state=Job.State.QUEUED).order_by("id").first():
        run_claimed(job := lifecycle.claim(queued.pk))
        job.refresh_from_db()
    return job
