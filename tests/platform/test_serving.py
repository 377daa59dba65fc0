"""`flawline serve` and its worker, as real processes."""

import stat
import subprocess
import sys

from tests.support.installation import ROOT, write_plates
from tests.support.processes import all_ended, family, wait_for


def test_a_stopped_server_leaves_no_process_and_its_job_carries_on_after_a_restart(installation, tmp_path):
    installation.add_administrator()
    installation.start()
    project = installation.call("POST", "/api/projects/", {"name": "plates"})["id"]
    path = str(write_plates(tmp_path / "plates", 30))
    job = installation.call("POST", f"/api/projects/{project}/imports/", {"path": path})
    wait_for(lambda: installation.process_of(job)).suspend()
    installation.run("worker", "--check")

    everyone = family(installation.server)
    assert len(everyone) == 3
    installation.server.terminate()
    assert installation.server.wait(30) == 0
    assert all_ended(everyone)
    assert "No worker" in installation.run("worker", "--check", status=1).stderr

    installation.start()
    assert installation.finished(job)["result"]["added"] == 30
    assert "was stopped. It is queued again." in installation.log_of(job)
    assert f"[job={job['id']} user=admin project={project}]: Started import" in installation.log.read_text()
    assert "broker took no message" not in installation.log.read_text()
    assert "Traceback" not in installation.log.read_text()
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
