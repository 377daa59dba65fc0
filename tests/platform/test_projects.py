import pytest
from django.conf import settings

from flawline.annotations.versions import freeze_version
from flawline.platform import storage
from flawline.platform.projects import create_project
from tests.support.in_process import add_plates


def names(client):
    return [row["name"] for row in client.get("/api/projects/").json()["results"]]


def test_people_see_their_own_projects_and_administrators_all(client_for):
    outsider = client_for("outsider")
    assert outsider.post("/api/projects/", {"name": " gears "}).json()["role"] == "owner"
    assert names(outsider) == ["gears"]
    assert names(client_for("labeller")) == ["plates"]
    assert names(client_for("administrator")) == ["plates", "gears"]


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        (b'{"name": "plates"}', 400, "already"),
        (b'{"name": "a\\nb"}', 400, "printable"),
        (b"{}", 400, "name: This field is required"),
        (b"[]", 400, "JSON object"),
        (b'{"name": ', 400, "not valid JSON"),
        (b" " * (settings.DATA_UPLOAD_MAX_MEMORY_SIZE + 1), 413, "32 MB"),
    ],
    ids=["taken", "two lines", "no name", "a list", "cut short", "too large"],
)
def test_a_bad_request_names_its_cause(api, body, status, cause):
    reply = api.post("/api/projects/", body, content_type="application/json")
    assert reply.status_code == status
    assert cause in reply.json()["detail"]


def test_deleting_a_project_frees_its_files_but_not_shared_ones(api, project):
    add_plates(project, 3)
    freeze_version(project)
    storage.save_bytes(f"{storage.project_folder(project.pk)}/a/b", b"x")
    (shared,) = add_plates(create_project("other"), 1)
    assert api.delete(f"/api/projects/{project.pk}/?name=Plates").status_code == 400
    assert api.delete(f"/api/projects/{project.pk}/?name=plates").status_code == 204
    assert list(storage.files_under(".")) == [f"images/{shared.file_id[:2]}/{shared.file_id}"]


def test_the_api_reference_is_served_from_here(api):
    assert "/api/images/{id}/labels/" in api.get("/api/schema/").json()["paths"]
    page = api.get("/api/docs/").content.decode()
    assert "/static/drf_spectacular_sidecar/" in page
    assert "https://" not in page
