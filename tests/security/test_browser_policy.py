import io
import re

from PIL import Image
from rest_framework.test import APIClient

from flawline.annotations.importing.importer import Importer
from flawline.vision.formats.reading import Found
from flawline.vision.images import probe
from tests.platform.test_permissions import OPERATIONS

MARKUP = b"<html><script>alert(1)</script>"


def test_every_change_with_a_cookie_needs_the_csrf_token(client_for):
    browser = APIClient(enforce_csrf_checks=True)
    browser.force_login(client_for("administrator").user)
    changes = [operation for operation in OPERATIONS if operation.method != "GET"]
    answers = {one.name: browser.generic(one.method, re.sub(r"<[^>]+>", "1", one.route)) for one in changes}
    assert len(answers) > 80
    assert {name for name, answer in answers.items() if b"CSRF Failed" not in answer.content} == set()


def test_an_uploaded_file_never_comes_back_as_a_page(api, project):
    Image.new("L", (64, 64)).save(out := io.BytesIO(), "PNG")
    data = out.getvalue() + MARKUP
    Importer(project).run([Found("page.html", probe(data), data, None)])
    at = f"/api/images/{project.images.get().pk}"
    for path in ("file", "thumbnail", "picture", "tiles/0/0/0"):
        answer = api.get(f"{at}/{path}/", HTTP_ACCEPT="text/html")
        assert answer.status_code == 200
        assert answer["Content-Type"] in ("application/octet-stream", "image/jpeg")
        assert answer["X-Content-Type-Options"] == "nosniff"
        assert re.fullmatch("default-src 'none';.* sandbox", answer["Content-Security-Policy"])
    assert api.get(f"{at}/file/")["Content-Disposition"].startswith("attachment")


def test_pages_get_a_new_nonce_each_time_and_allow_nothing_unsafe(api):
    policies = []
    for path in ("/", "/", "/api/docs/"):
        answer = api.get(path)
        policies.append(answer["Content-Security-Policy"])
        assert set(re.findall(r'nonce="(.*?)"', answer.text)) == set(re.findall(r"'nonce-(.*?)'", policies[-1]))
    assert len(set(policies)) == 3
    assert not re.search(r"unsafe|\*|http", "".join(policies))
