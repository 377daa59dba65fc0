"""No connection is opened unasked. Whatever could be called is pointed at a listener of the test's own."""

import os
import socket
import subprocess
import sys

import pytest
from playwright.sync_api import expect

from flawline.recipes.settings import LIGHT_BACKBONE
from tests.support.installation import ROOT, Installation, write_plates

GUARD = """
import sys
from tests.support.guards import refuse_connections

def note(name, text):
    with open({folder!r} + name, "a") as file:
        print(text, file=file)

note("/started", " ".join(sys.orig_argv))
refuse_connections([], lambda what: note("/tried", what))
"""


@pytest.fixture
def guarded(tmp_path):
    """An installation whose every Python process notes that it `started`, and refuses and notes what it `tried`."""
    (tmp_path / "sitecustomize.py").write_text(GUARD.format(folder=str(tmp_path)))
    (tmp_path / "tried").touch()
    with socket.create_server(("127.0.0.1", 0)) as decoy:
        url = f"http://127.0.0.1:{decoy.getsockname()[1]}"
        made = Installation(tmp_path / "home", PYTHONPATH=f"{tmp_path}{os.pathsep}{ROOT}")
        unset = ("AWS_", "HF_", "ORT_", "FLAWLINE_WEIGHTS")  # only Flawline's own defaults count
        made.environment = {
            name: value
            for name, value in made.environment.items()
            if not name.startswith(unset) and not name.lower().endswith("_proxy")
        }
        made.environment |= dict.fromkeys(["HF_ENDPOINT", "AWS_ENDPOINT_URL", "AWS_EC2_METADATA_SERVICE_ENDPOINT"], url)
        made.environment |= {"HOME": str(tmp_path), "HF_HOME": str(tmp_path / "hub")}
        made.tried, made.decoy = lambda: (tmp_path / "tried").read_text().splitlines(), decoy.getsockname()
        yield made
        made.kill()
        decoy.setblocking(False)
        with pytest.raises(BlockingIOError):
            decoy.accept()


def write_weights(folder):
    import timm
    from safetensors.torch import save_file

    folder.mkdir()
    save_file(timm.create_model(LIGHT_BACKBONE).state_dict(), folder / f"{LIGHT_BACKBONE}.safetensors")
    return str(folder)


def test_importing_training_predicting_and_browsing_call_nobody(guarded, open_page, tmp_path):
    site, plates = guarded, write_plates(tmp_path / "plates", 30, 64)
    site.environment["FLAWLINE_WEIGHTS"] = write_weights(tmp_path / "weights")
    site.add_administrator()
    site.start()
    site.call("POST", "/api/projects/", {"name": "plates"})
    site.finished(site.call("POST", "/api/projects/1/imports/", {"path": str(plates)}))
    settings = {"backbone": LIGHT_BACKBONE, "steps": 2, "batch": 4, "image_size": 64, "precision": "full"}
    site.finished(site.call("POST", "/api/projects/1/runs/", {"settings": settings})["job"])
    image = next(plates.rglob("*.jpg")).read_bytes()
    assert site.call("POST", "/api/models/1/predict/", image)["size"] == [64, 64]

    page, requested = open_page(site, "admin"), []
    page.on("request", lambda request: requested.append(request.url))
    for path in ("", "projects/1/images", "projects/1/images/1", "projects/1/train", "api/docs/"):
        page.goto(f"/{path}")
        expect(page.get_by_role("heading").first).to_be_visible()
    expect(page.get_by_text("All accounts")).to_be_visible()

    assert site.tried() == []
    assert {url for url in requested if not url.startswith((f"{site.url}/", "data:", "blob:"))} == set()
    started = (tmp_path / "started").read_text()
    for process in ("flawline serve", "jobs.worker", "child_main"):
        assert process in started


def test_s3_without_keys_asks_no_metadata_service_unless_told_to(guarded):
    script = (
        "from flawline.platform.bootstrap import start_django; start_django();"
        "from django.core.files.storage import default_storage; default_storage.exists('a')"
    )

    def tried(**told):
        environment = guarded.environment | {"FLAWLINE_STORAGE_URL": "s3://bucket", **told}
        assert (
            b"credentials"
            in subprocess.run([sys.executable, "-c", script], env=environment, capture_output=True).stderr
        )
        return set(guarded.tried())

    assert tried() == set()
    assert tried(AWS_EC2_METADATA_DISABLED="false") == {f"socket.connect {guarded.decoy}"}


def test_usage_reports_are_off_before_any_library_loads(guarded):
    script = "import os, flawline; print(os.environ['ORT_DISABLE_TELEMETRY'], os.environ['HF_HUB_DISABLE_TELEMETRY'])"
    assert subprocess.check_output([sys.executable, "-c", script], env=guarded.environment, text=True) == "1 1\n"
