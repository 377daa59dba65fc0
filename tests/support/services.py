"""PostgreSQL, Redis and an S3 server on 127.0.0.1, which tests and benchmarks can stop and start again."""

import itertools
import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
from contextlib import closing, contextmanager, suppress
from functools import cached_property
from pathlib import Path

import boto3
import psycopg2
import pytest
from redis import Redis as RedisClient

from tests.support.processes import HOST, free_port, kill_family, start_server
from tests.support.relay import Relay

ROOT = Path(__file__).parents[2]
S3_ACCESS = {
    "AWS_ACCESS_KEY_ID": "test",
    "AWS_SECRET_ACCESS_KEY": "test",
    "AWS_DEFAULT_REGION": "us-east-1",
    "AWS_EC2_METADATA_DISABLED": "true",
}


def program(name):
    debian = sorted(Path("/usr/lib/postgresql").glob(f"*/bin/{name}"))
    if found := str(debian[-1]) if debian else shutil.which(name):
        return found
    if os.environ.get("CI"):
        pytest.fail(f"{name} is not installed.")
    pytest.skip(f"{name} is not installed.", allow_module_level=True)


class Service:
    """Runs within its `with` block, and keeps its port and folder when it is started again."""

    def __init__(self):
        self.port, self.process, self._numbers = free_port(), None, itertools.count(1)

    def __enter__(self):
        self.folder = Path(tempfile.mkdtemp(prefix="flawline-service-"))
        try:
            self.prepare()
            self.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *error):
        self.stop()
        kill_family(self.process)
        shutil.rmtree(self.folder, ignore_errors=True)

    def prepare(self):
        pass

    def ready(self):
        return not socket.create_connection((HOST, self.port)).close()

    def start(self):
        if not self.process or self.process.poll() is not None:
            log = self.folder / "log"
            self.process = start_server(self.command(), os.environ, log, self.ready, cwd=self.folder)

    def stop(self):
        if self.process and self.process.poll() is None:
            self.process.send_signal(signal.SIGINT)  # on SIGTERM, PostgreSQL would wait for its clients
            self.process.wait()

    def kill(self):
        kill_family(self.process)

    def restart(self):
        self.stop()
        self.start()

    @contextmanager
    def down(self):
        self.stop()
        try:
            yield
        finally:
            self.start()


class Postgres(Service):
    # It refuses to run as root.
    _UNPRIVILEGED = ["setpriv", "--reuid=nobody", "--regid=nogroup", "--clear-groups"] if os.geteuid() == 0 else []

    def __init__(self, fsync=False):
        """Without fsync it is much quicker to stop, and only a power cut could lose anything."""
        super().__init__()
        self._fsync = fsync

    def prepare(self):
        if self._UNPRIVILEGED:
            shutil.chown(self.folder, "nobody")
        options = ["-D", "data", "--no-sync", "--auth=trust", "--username=flawline", "--encoding=UTF8"]
        # Sorted by language, as most servers are, and unlike SQLite.
        options += ["--locale=C.UTF-8", "--locale-provider=icu", "--icu-locale=en-US"]
        command = [*self._UNPRIVILEGED, program("initdb"), *options]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL, cwd=self.folder)

    def command(self):
        # Shared memory of this kind goes with a killed server.
        options = ["-D", "data", "-p", self.port, "-h", HOST, "-k", "", "-c", "dynamic_shared_memory_type=mmap"]
        return [*self._UNPRIVILEGED, program("postgres"), *options, "-c", f"fsync={self._fsync}"]

    def ready(self):
        with suppress(psycopg2.OperationalError):
            return self.query("SELECT 1")

    def url_of(self, database):
        return f"postgres://flawline@{HOST}:{self.port}/{database}"

    def query(self, sql, url=None):
        with closing(psycopg2.connect(url or self.url_of("postgres"))) as connection:
            connection.autocommit = True
            cursor = connection.cursor()
            cursor.execute(sql)
            return cursor.description and cursor.fetchall()

    def new_database(self, migrated=True):
        """Gives its DATABASE_URL."""
        name = f"database{next(self._numbers)}"
        self.query(f"CREATE DATABASE {name} TEMPLATE {self._migrated if migrated else 'template0'}")
        return self.url_of(name)

    @cached_property
    def _migrated(self):
        url = self.new_database(migrated=False)
        environment = {**os.environ, "FLAWLINE_HOME": str(self.folder / "home"), "DATABASE_URL": url}
        migrate = "from flawline.cli import open_data_folder; open_data_folder()"
        subprocess.run([sys.executable, "-c", migrate], env=environment, cwd=ROOT, check=True)
        return url.rpartition("/")[2]


class Redis(Service):
    """It saves nothing, so it comes back empty."""

    @property
    def url(self):
        return f"redis://{HOST}:{self.port}"

    def command(self):
        return [program("redis-server"), "--port", self.port, "--bind", HOST, "--save", ""]

    def flush(self):
        with RedisClient.from_url(self.url) as client:
            client.flushall()


class S3(Service):
    """moto. It keeps files in memory, so what stops and fails is a relay in front of it."""

    def prepare(self):
        self.relay = Relay(self.port)
        self.failing, self.hanging = self.relay.failing, self.relay.hanging

    def command(self):
        return [sys.executable, "-m", "moto.server", "-H", HOST, "-p", self.port]

    def start(self):
        super().start()
        self.relay.start()

    def stop(self):
        self.relay.stop()

    kill = stop

    @cached_property
    def client(self):
        """It goes past the relay."""
        keys = {"aws_access_key_id": "test", "aws_secret_access_key": "test", "region_name": "us-east-1"}
        return boto3.client("s3", endpoint_url=f"http://{HOST}:{self.port}", **keys)

    def new_bucket(self):
        """Gives the environment variables that lead to it."""
        self.client.create_bucket(Bucket=(name := f"bucket{next(self._numbers)}"))
        endpoint = f"http://{HOST}:{self.relay.port}"
        return {"FLAWLINE_STORAGE_URL": f"s3://{name}/plant", "AWS_ENDPOINT_URL": endpoint, **S3_ACCESS}

    def keys(self, environment):
        """The names of all stored files, as Flawline knows them."""
        bucket = environment["FLAWLINE_STORAGE_URL"].split("/")[2]
        pages = self.client.get_paginator("list_objects_v2").paginate(Bucket=bucket)
        return {entry["Key"].removeprefix("plant/") for page in pages for entry in page.get("Contents", ())}


def plant_environment(postgres, redis, s3, migrated=True):
    """The environment variables of a new, empty installation on all three services."""
    redis.flush()
    return {"DATABASE_URL": postgres.new_database(migrated), "FLAWLINE_BROKER_URL": redis.url, **s3.new_bucket()}


@pytest.fixture(scope="session")
def postgres():
    with Postgres() as service:
        yield service


@pytest.fixture(scope="session")
def redis():
    with Redis() as service:
        yield service


@pytest.fixture(scope="session")
def s3():
    with S3() as service:
        yield service


@pytest.fixture
def plant(postgres, redis, s3):
    yield plant_environment(postgres, redis, s3)
    for service in (postgres, redis, s3):
        service.start()
