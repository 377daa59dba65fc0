"""Two workers with data folders of their own finish a sweep through S3, though one is killed in the middle of a run.

    python -m benchmarks.plant_sweep DATA_FOLDER [--weed PATH]

It starts PostgreSQL, Redis and an S3 server itself: SeaweedFS if its program is given, and otherwise moto.
"""

import argparse
import re
import sys
import tempfile
import time
from contextlib import ExitStack, suppress
from pathlib import Path

from botocore.exceptions import BotoCoreError, ClientError

from tests.support.installation import Installation
from tests.support.processes import HOST, free_port, wait_for
from tests.support.services import S3, Postgres, Redis, plant_environment


class Seaweed(S3):
    def __init__(self, program):
        super().__init__()
        self._program = program

    def command(self):
        (keys := self.folder / "keys.json").write_text(
            '{"identities": [{"name": "test", "credentials": [{"accessKey": "test", "secretKey": "test"}],'
            ' "actions": ["Admin", "Read", "Write", "List"]}]}'
        )
        ports = {
            f"{part}.port{kind}": free_port() for part in ("master", "volume", "filer", "s3") for kind in ("", ".grpc")
        }
        options = {"dir": self.folder, "ip": HOST, "ip.bind": HOST, "master.telemetry": "false", "s3.config": keys}
        options |= ports | {
            "s3.port": self.port,
            "s3.port.iceberg": 0,
            "volume.max": 50,
            "master.volumeSizeLimitMB": 256,
        }
        return [self._program, "server", "-s3", *(f"-{name}={value}" for name, value in options.items())]

    def ready(self):
        with suppress(BotoCoreError, ClientError):
            return super().ready() and self.client.list_buckets()


def sweep(server, hosts, bucket_keys, options):
    project = server.import_project("plant", options.folder)
    request = {"settings": {"minutes": options.minutes}, "vary": {"seed": list(range(options.runs))}}
    began, made = time.monotonic(), server.call("POST", f"/api/projects/{project}/sweeps/", request)

    def runs():
        time.sleep(1)
        return server.call("GET", f"/api/sweeps/{made['id']}/")["runs"]

    def on_first_host():
        """Its run, once that has a checkpoint in the bucket."""
        for run in runs():
            if hosts[0].process_of(run["job"]) and any(f"runs/{run['id']}/checkpoint" in key for key in bucket_keys()):
                return run
        return None

    interrupted = wait_for(on_first_host, 900)
    hosts[0].kill()
    print(f"{time.monotonic() - began:.0f} s: killed the first worker and its job, “{interrupted['name']}”.")
    wait_for(lambda: all(run["job"]["finished"] for run in runs()), 3600)
    print(f"{time.monotonic() - began:.0f} s: the sweep has ended.")
    resumed = False
    for run in runs():
        lines = server.log_of(run["job"]).splitlines()
        print(f"{run['name']}: {run['job']['state']} {run['job']['error']}")
        for line in lines:
            if re.search("Started|Resuming|again|Registered", line):
                print(f"    {line}")
        resumed |= run["id"] == interrupted["id"] and any(line.startswith("Resuming") for line in lines)
    print(server.run("compare", *(run["model"]["label"] for run in runs())).stdout)
    for host in hosts:
        print(f"{host.home.name} cached {len(list(host.home.glob('cache/images/*/*'))):,} images.")
    return resumed and all(run["job"]["state"] == "done" for run in runs())


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--weed", type=Path)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--minutes", type=float, default=0.75, help="of each run; its first checkpoint is at 30 s")
    options = parser.parse_args()
    with ExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        services = Postgres(), Redis(), Seaweed(options.weed.absolute()) if options.weed else S3()
        plant = plant_environment(*map(stack.enter_context, services))
        server, *hosts = (Installation(scratch / name, **plant) for name in ("server", "first", "second"))
        server.add_administrator()
        server.start("--no-workers")
        stack.callback(server.kill)
        for host in hosts:
            host.start_worker()
            stack.callback(host.kill)
        sys.exit(not sweep(server, hosts, lambda: services[2].keys(plant), options))


if __name__ == "__main__":
    main()
