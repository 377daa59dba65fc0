"""PostgreSQL, Redis and an S3 server (moto), started on loopback for the tests."""

import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
from contextlib import ExitStack, contextmanager
from pathlib import Path

import boto3
import psycopg2
import pytest

from tests.support.processes import free_port, wait_for

S3_ACCESS = {"AWS_ACCESS_KEY_ID": "test", "AWS_SECRET_ACCESS_KEY": "test", "AWS_DEFAULT_REGION": "us-east-1"}


def program(name):
    debian = sorted(Path("/usr/lib/postgresql").glob(f"*/bin/{name}"))
    if found := str(debian[-1]) if debian else shutil.which(name):
        return found
    return (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{name} is not installed.")


@contextmanager
def running(command, port, **options):
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, **options)
    try:
        wait_for(lambda: not socket.create_connection(("127.0.0.1", port)).close())
        yield process
    finally:
        process.send_signal(signal.SIGINT)  # PostgreSQL would wait for its clients on SIGTERM
        process.wait()


@contextmanager
def postgres():
    """Yields a DATABASE_URL."""
    port = free_port()
    with tempfile.TemporaryDirectory() as folder:
        as_user = {"cwd": folder}
        if os.geteuid() == 0:  # PostgreSQL refuses to run as root
            shutil.chown(folder, "nobody")
            as_user["user"] = "nobody"
        data = ["-D", f"{folder}/data"]
        initdb = [program("initdb"), *data, "--no-sync", "--auth=trust", "--username=flawline", "--encoding=UTF8"]
        subprocess.run(initdb, check=True, stdout=subprocess.DEVNULL, **as_user)
        with running([program("postgres"), *data, "-p", str(port), "-h", "127.0.0.1", "-k", folder], port, **as_user):
            url = f"postgres://flawline@127.0.0.1:{port}/postgres"
            wait_for(lambda: _accepts(url))
            yield url


def _accepts(url):
    try:
        psycopg2.connect(url).close()
    except psycopg2.OperationalError:
        return False
    return True


@pytest.fixture(scope="module")
def plant():
    """The environment variables of an installation on all three services."""
    redis, s3 = free_port(), free_port()
    with ExitStack() as stack:
        database = stack.enter_context(postgres())
        stack.enter_context(
            running([program("redis-server"), "--port", str(redis), "--bind", "127.0.0.1", "--save", ""], redis)
        )
        stack.enter_context(running([sys.executable, "-m", "moto.server", "-H", "127.0.0.1", "-p", str(s3)], s3))
        endpoint = f"http://127.0.0.1:{s3}"
        keys = {"aws_access_key_id": "test", "aws_secret_access_key": "test", "region_name": "us-east-1"}
        boto3.client("s3", endpoint_url=endpoint, **keys).create_bucket(Bucket="flawline")
        yield {
            "DATABASE_URL": database,
            "FLAWLINE_BROKER_URL": f"redis://127.0.0.1:{redis}",
            "FLAWLINE_STORAGE_URL": "s3://flawline/plant",
            "AWS_ENDPOINT_URL": endpoint,
            **S3_ACCESS,
        }
