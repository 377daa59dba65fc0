from base64 import b64encode
from contextlib import ExitStack

from flawline.annotations import previews
from tests.support.parts import picture


def test_images_that_wait_cannot_take_all_of_the_servers_threads(api, project, monkeypatch):
    monkeypatch.setattr(previews, "_PLACE_SECONDS", 0)
    body = {"view": {"name": "top", "steps": [{"kind": "spots"}]}, "file": b64encode(picture(9)).decode()}
    url = f"/api/projects/{project.pk}/station-preview/"
    with ExitStack() as others:
        for _ in range(5):
            others.enter_context(previews._holding(previews._places, 0))
        refused = api.post(url, body)
    assert (refused.status_code, refused["Retry-After"]) == (503, "1")
    assert api.post(url, body).status_code == 200
