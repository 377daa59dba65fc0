"""PostgreSQL stores no NUL in text, and SQLite does. These matter most with --plant."""

import json

from tests.support.in_process import run_jobs
from tests.support.installation import write_plates


def test_nul_in_a_label_file_does_not_stop_an_import(client_for, project, tmp_path):
    path = write_plates(tmp_path / "plates", 3, 32, format="flawline") / "labels.json"
    labels = json.loads(path.read_text())
    first, second, _ = labels["images"].values()
    first |= {"group": "a\0b", "attributes": {"a\0": "\0"}}
    second["shapes"] = [{"class": "a\0b", "kind": "box", "bbox": [1, 1, 5, 5]}]
    labels["classes"][0]["description"] = "a\0b"
    path.write_text(json.dumps(labels))
    client_for("administrator").post(f"/api/projects/{project.pk}/imports/", {"path": str(path.parent)})
    job = run_jobs()
    assert (job.error, project.images.count()) == ("", 3)


def test_nul_in_a_request_is_no_server_error(client_for, project, tmp_path):
    admin, base = client_for("administrator"), f"/api/projects/{project.pk}"
    replies = [
        admin.post(f"{base}/imports/", {"path": str(tmp_path), "options": {"rename": {"a\0": "b"}}}),
        admin.post(f"{base}/classes/", {"name": "pit", "description": "\0"}),
        admin.get(f"{base}/images/", {"name": "\0"}),
    ]
    assert {reply.status_code for reply in replies} <= {202, 400}
