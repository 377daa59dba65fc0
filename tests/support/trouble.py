"""What the tests of faults do to a running installation, and ask of it."""

import json
import subprocess
import urllib.error
import urllib.request
from contextlib import contextmanager, suppress
from pathlib import Path
from shutil import disk_usage

from tests.support.installation import Installation


def refusal(site, method, path, body=None, **headers):
    """The status and the words with which a request is refused, or None if it is not."""
    headers = {"Authorization": f"Bearer {site.token}", "Content-Type": "application/json", **headers}
    data = body if isinstance(body, bytes | None) else json.dumps(body).encode()
    try:
        with urllib.request.urlopen(urllib.request.Request(site.url + path, data, headers, method=method)) as reply:
            reply.read()
    except urllib.error.HTTPError as error:
        return error.code, json.load(error)["detail"]
    return None


def try_saving(site, image, revision, boxes=1):
    """Save so many boxes on top of this revision, and give the refusal, if any."""
    shapes = [{"class": "pit", "kind": "box", "bbox": [1, 2, 20, 20 + number / 1000]} for number in range(boxes)]
    return refusal(site, "PUT", f"/api/images/{image}/labels/", {"shapes": shapes}, **{"If-Match": str(revision)})


class OnSmallDisk(Installation):
    """Its data folder and temporary folder lie on a tmpfs that only its own processes see, which needs no root."""

    def __init__(self, folder, megabytes):
        (mount := folder / "disk").mkdir()
        script = f'mount -t tmpfs -o size={megabytes}m tmpfs "$0" && echo mounted && exec cat'
        command = ["unshare", "--map-root-user", "--mount", "sh", "-c", script, mount]
        self._holder = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        assert self._holder.stdout.readline(), "This system lets no user make a mount namespace."
        self.disk = Path(f"/proc/{self._holder.pid}/root{mount}")
        super().__init__(mount / "home", TMPDIR=str(mount))
        self.log = folder / "server.log"

    def command(self, *args):
        enter = ["nsenter", f"--target={self._holder.pid}", "--user", "--mount", "--preserve-credentials"]
        return [*enter, *super().command(*args)]

    @contextmanager
    def full(self, but=0):
        """All of the disk is taken, but for so many bytes."""
        filler = self.disk / "filler"
        with suppress(OSError):
            filler.write_bytes(bytes(disk_usage(self.disk).free - but))
        try:
            yield
        finally:
            filler.unlink()

    def remove(self):
        self.kill()
        self._holder.communicate()
