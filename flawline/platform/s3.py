"""Files in an S3 bucket. Only an installation that uses one loads boto3."""

import io
import logging
import posixpath
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from botocore import exceptions as boto
from botocore.config import Config
from django.core.files import File
from storages.backends.s3 import S3Storage
from storages.utils import clean_name

from flawline.platform.faults import Fault
from flawline.platform.parallel import in_parallel

logger = logging.getLogger(__name__)

STORAGE_DOWN = "The file storage (S3) cannot be reached at the moment."
STORAGE_FULL = "The file storage (S3) is full. Free some space, then try again."
_ONE_REQUEST_BYTES = 16 * 2**20  # larger files go in parts, side by side
_BROKEN = (boto.ConnectionError, boto.HTTPClientError, boto.IncompleteReadError, boto.FlexibleChecksumError)
_CONFIG = Config(
    connect_timeout=3,
    read_timeout=20,
    retries={"mode": "standard", "total_max_attempts": 3},
    max_pool_connections=64,
    tcp_keepalive=True,
)


class BucketStorage(S3Storage):
    """One request for each file, read as a stream, and errors that name their cause."""

    def __init__(self, **options: Any) -> None:
        super().__init__(client_config=_CONFIG, **options)
        self._connecting, self._trying = threading.Lock(), threading.Lock()
        self._shared: Any = None
        self._down = False

    @property
    def connection(self) -> Any:
        """One for all threads, as making one costs as much as fifty requests."""
        with self._connecting:
            self._shared = self._shared or super().connection
        return self._shared

    @contextmanager
    def _client(self, name: str) -> Iterator[Any]:
        # While S3 is down, one thread at a time finds out whether it still is. The others stay free for other work.
        trying = self._down
        if trying and not self._trying.acquire(blocking=False):
            raise Fault(STORAGE_DOWN, passing=True)
        down = False
        try:
            with _explained(name):
                yield self.connection.meta.client
        except Fault as fault:
            down = fault.passing
            raise
        finally:
            self._down = down
            if trying:
                self._trying.release()

    def _place(self, name: str) -> dict[str, str]:
        return {"Bucket": self.bucket_name, "Key": self._normalize_name(clean_name(name))}

    def _open(self, name: str, mode: str = "rb") -> File:
        with self._client(name) as client:
            answer = client.get_object(**self._place(name))
        file: File = File(_Download(name, answer["Body"]))  # type: ignore[arg-type]
        file.size = answer["ContentLength"]
        return file

    def read_range(self, name: str, offset: int, length: int) -> bytes:
        if not length:
            return b""  # HTTP has no empty range
        with self._client(name) as client:
            return client.get_object(**self._place(name), Range=f"bytes={offset}-{offset + length - 1}")["Body"].read()

    def _save(self, name: str, content: File) -> str:
        with self._client(name) as client:
            if content.size > _ONE_REQUEST_BYTES:
                return super()._save(name, content)
            client.put_object(**self._place(name), Body=b"".join(content.chunks(_ONE_REQUEST_BYTES)))
        return name

    def exists(self, name: str) -> bool:
        with self._client(name):
            return super().exists(name)

    def delete(self, name: str) -> None:
        with self._client(name) as client:
            client.delete_object(**self._place(name))

    def sizes_under(self, name: str) -> Iterator[tuple[str, int]]:
        prefix = f"{self._place(name)['Key'].rstrip('/')}/".lstrip("/")
        onward: dict[str, str] | None = {}
        while onward is not None:
            with self._client(name) as client:
                page = client.list_objects_v2(Bucket=self.bucket_name, Prefix=prefix, **onward)
            files = (entry for entry in page.get("Contents", ()) if not entry["Key"].endswith("/"))
            yield from ((entry["Key"].removeprefix(prefix), entry["Size"]) for entry in files)
            onward = {"ContinuationToken": page["NextContinuationToken"]} if page["IsTruncated"] else None

    def delete_folder(self, name: str) -> None:
        list(in_parallel(self.delete, [posixpath.join(name, file) for file, _ in self.sizes_under(name)]))


class _Download(io.BufferedIOBase):
    """It cannot seek. One that is cut short raises a Fault."""

    def __init__(self, name: str, body: Any) -> None:
        self._name, self._body = name, body

    def readable(self) -> bool:
        return True

    def read(self, size: int | None = -1) -> bytes:
        with _explained(self._name):
            return self._body.read(None if size == -1 else size)

    def close(self) -> None:
        self._body.close()
        super().close()


@contextmanager
def _explained(name: str) -> Iterator[None]:
    try:
        yield
    except (boto.BotoCoreError, boto.ClientError) as error:
        answer = getattr(error, "response", None) or {}
        code, status = answer.get("Error", {}).get("Code"), answer.get("ResponseMetadata", {}).get("HTTPStatusCode", 0)
        if code == "NoSuchKey":
            raise FileNotFoundError(f"{name} is not in the file storage") from None
        logger.warning("S3 failed on %s: %s", name, error)
        if status == 507 or code == "QuotaExceeded":
            raise Fault(STORAGE_FULL) from error
        broken = isinstance(error, _BROKEN) and not isinstance(error, boto.SSLError)
        if broken or status >= 500 or status == 429 or code == "RequestTimeout":
            raise Fault(STORAGE_DOWN, passing=True) from error
        cause = f"{code or type(error).__name__}"
        advice = "An administrator should check FLAWLINE_STORAGE_URL and the AWS_ settings."
        raise Fault(f"The file storage (S3) cannot be used: {cause}. {advice}") from error
