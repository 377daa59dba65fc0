"""The main job on PostgreSQL, Redis and S3, with a worker that shares nothing else with the server."""

import io
import subprocess
import zipfile

import pytest

from tests.support.installation import Installation, write_plates


@pytest.mark.thorough
def test_import_training_evaluation_and_export(plant, tmp_path, request):
    server, host = Installation(tmp_path / "server", **plant), Installation(tmp_path / "host", **plant)
    server.add_administrator()
    server.start("--no-workers")
    request.addfinalizer(server.kill)
    worker = subprocess.Popen(host.command("worker"), env=host.environment)
    request.addfinalizer(lambda: (worker.terminate(), worker.wait()))

    project = f"/api/projects/{server.call('POST', '/api/projects/', {'name': 'plates'})['id']}"
    data = write_plates(tmp_path / "plates.zip", 40).read_bytes()
    upload = server.call("POST", f"{project}/uploads/", {"name": "plates.zip", "size": len(data)})["id"]
    server.call("PUT", f"/api/uploads/{upload}/parts/0/", data)
    assert server.finished(server.call("POST", f"{project}/imports/", {"upload": upload}))["result"]["added"] == 40

    image = f"/api/images/{server.call('GET', f'{project}/images/?class=pit')['results'][0]['id']}"
    box = {"class": "pit", "kind": "box", "bbox": [1, 2, 30, 40]}
    assert server.call("PUT", f"{image}/labels/", {"shapes": [box]}, **{"If-Match": '"1"'})["revision"] == 2
    assert server.call("GET", f"{image}/thumbnail/").startswith(b"\xff\xd8")

    run = server.call("POST", f"{project}/runs/", {"settings": {"steps": 5}})
    server.finished(run["job"])
    assert "scratch" in server.run("compare", "fast-detector:1").stdout

    export = server.finished(server.call("POST", f"{project}/exports/", {"format": "voc", "version": 1}))
    archive = zipfile.ZipFile(io.BytesIO(server.call("GET", f"/api/exports/{export['id']}/file/")))
    assert sum(name.endswith(".xml") for name in archive.namelist()) == 40
    for home in (server.home, host.home):
        assert not {"files", "flawline.sqlite3", "broker.sqlite3"} & {path.name for path in home.iterdir()}
