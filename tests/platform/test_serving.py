"""`flawline serve` and its workers, as real processes."""

import stat
import subprocess
import sys

import psutil

from tests.support.installation import ROOT, write_plates
from tests.support.processes import wait_for


def job_processes(installation):
    children = installation.server.children(recursive=True)
    return [child for child in children if child.ppid() != installation.server.pid]


def test_jobs_survive_a_killed_process_and_a_restart_and_no_process_is_left(installation, tmp_path):
    installation.add_administrator()
    installation.start()
    project = installation.call("POST", "/api/projects/", {"name": "plates"})["id"]
    path = str(write_plates(tmp_path / "plates", 30))
    job = installation.call("POST", f"/api/projects/{project}/imports/", {"path": path})

    def caught():
        (process,) = wait_for(lambda: job_processes(installation))
        process.suspend()
        return process

    first = caught()
    first.kill()
    wait_for(lambda: not first.is_running())
    second, everyone = caught(), installation.server.children(recursive=True)
    installation.server.terminate()
    assert installation.server.wait(30) == 0
    second.resume()
    wait_for(lambda: all(not one.is_running() or one.status() == psutil.STATUS_ZOMBIE for one in everyone))

    installation.start()
    assert installation.finished(job)["result"]["found"]["images"] == 30
    assert len(installation.call("GET", f"/api/projects/{project}/images/")["results"]) == 30
    log = [line["text"] for line in installation.call("GET", f"/api/jobs/{job['id']}/log/")["results"]]
    assert "ended unexpectedly" in log[-1]
    assert "WARNING" not in installation.log.read_text()
    assert stat.S_IMODE((installation.home / "secret.key").stat().st_mode) == 0o600
    assert "Choose another --port" in installation.run("serve", "--port", installation.port, status=1).stderr


def test_the_web_process_loads_no_heavy_library(installation):
    script = (
        "import sys; from flawline.platform.bootstrap import start_django; start_django();"
        "import flawline.platform.urls, flawline.cli.serving; print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", script], env=installation.environment, text=True).split()
    assert not {"torch", "onnxruntime", "sklearn", "scipy", "cv2", "celery"} & set(loaded)


def test_manage_py_and_help_work(installation):
    subprocess.run([sys.executable, ROOT / "manage.py", "check"], env=installation.environment, check=True)
    assert "Import images" in installation.run("--help").stdout
