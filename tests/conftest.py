import atexit
import os
import shutil
import sys
import tempfile
from contextlib import ExitStack

import django
import pytest
from django.conf import settings as django_settings
from hypothesis import settings as hypothesis_settings

# No test may reach the data of whoever runs it.
for name in [
    name for name in os.environ if name.startswith(("FLAWLINE_", "DATABASE_URL")) and name != "FLAWLINE_WEIGHTS"
]:
    del os.environ[name]
os.environ["FLAWLINE_HOME"] = tempfile.mkdtemp(prefix="flawline-tests-")
os.environ["DJANGO_SETTINGS_MODULE"] = "flawline.platform.settings"
atexit.register(shutil.rmtree, os.environ["FLAWLINE_HOME"], ignore_errors=True)

pytest.register_assert_rewrite("tests.support")
if "--plant" in sys.argv:
    from tests.support import services

    running = ExitStack()
    atexit.register(running.close)
    started = [running.enter_context(service()) for service in (services.Postgres, services.Redis, services.S3)]
    os.environ.update(services.plant_environment(*started, migrated=False))
    assert "postgresql" in django_settings.DATABASES["default"]["ENGINE"]
    # That has read the settings. Each process that a test starts has an installation of its own.
    for name in ("DATABASE_URL", "FLAWLINE_BROKER_URL", "FLAWLINE_STORAGE_URL"):
        del os.environ[name]
else:
    # A file, since a job's heartbeat thread has a connection of its own.
    django_settings.DATABASES["default"]["TEST"] = {"NAME": django_settings.HOME / "test.sqlite3"}
django_settings.PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
django.setup()
# Left set, it would start Django in xdist's workers before this file gives each a data folder of its own.
del os.environ["DJANGO_SETTINGS_MODULE"]
# Tests run side by side, and OpenMP's threads spin while they wait for a core.
os.environ.setdefault("OMP_NUM_THREADS", "1")

hypothesis_settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis_settings.load_profile("seeded")

pytest_plugins = [
    "tests.support.in_process",
    "tests.support.installation",
    "tests.support.browser",
    "tests.support.services",
]


def pytest_addoption(parser):
    parser.addoption("--plant", action="store_true", help="Tests in this process use PostgreSQL, Redis and S3.")
