import pytest
from rest_framework.test import APIClient

from flawline.platform import accounts
from flawline.platform.models import ApiToken, User

PASSWORD = "a long test password"


@pytest.fixture
def visitor(database):
    client = APIClient(enforce_csrf_checks=True)
    client.get("/api/session/")
    return client


def post(client, path, **body):
    return client.post(path, body, HTTP_X_CSRFTOKEN=client.cookies["flawline_csrf"].value)


def test_the_printed_link_creates_one_administrator(visitor):
    key = accounts.setup_key()
    assert visitor.get("/api/session/").json()["needs_setup"]
    assert post(visitor, "/api/setup/", key="0" * 32, name="first", password=PASSWORD).status_code == 400
    assert "too short" in post(visitor, "/api/setup/", key=key, name="first", password="abc").json()["detail"]
    assert post(visitor, "/api/setup/", key=key, name="first", password=PASSWORD).json()["user"]["admin"]
    assert "has been used" in post(visitor, "/api/setup/", key=key, name="second", password=PASSWORD).json()["detail"]
    assert [user.username for user in User.objects.all()] == ["first"]


def test_logging_in_and_out(visitor):
    accounts.create_user("Line1", PASSWORD)
    assert visitor.get("/api/projects/").status_code == 401
    assert visitor.post("/api/session/", {"name": "Line1", "password": PASSWORD}).status_code == 403  # no CSRF token
    assert post(visitor, "/api/session/", name="line1", password=PASSWORD).json()["user"]["name"] == "Line1"
    assert visitor.get("/api/projects/").status_code == 200
    assert visitor.post("/api/projects/", {"name": "forged"}).status_code == 403
    visitor.delete("/api/session/", HTTP_X_CSRFTOKEN=visitor.cookies["flawline_csrf"].value)
    assert visitor.get("/api/projects/").status_code == 401


def test_changing_the_password_needs_the_old_one(visitor):
    user = accounts.create_user("one", PASSWORD)
    post(visitor, "/api/session/", name="one", password=PASSWORD)
    assert post(visitor, "/api/password/", current="wrong", new="another long one").status_code == 400
    assert post(visitor, "/api/password/", current=PASSWORD, new="another long one").status_code == 204
    user.refresh_from_db()
    assert user.check_password("another long one")
    assert visitor.get("/api/projects/").status_code == 200


def test_a_token_is_stored_hashed_and_can_be_revoked(api, client_for):
    made = api.post("/api/tokens/", {"name": "script"}).json()
    script = APIClient(HTTP_AUTHORIZATION=f"Bearer {made['token']}")
    assert [row["name"] for row in script.get("/api/projects/").json()["results"]] == ["plates"]
    assert made["token"] not in str(list(ApiToken.objects.values()))
    assert client_for("owner").delete(f"/api/tokens/{made['id']}/").status_code == 404
    assert api.delete(f"/api/tokens/{made['id']}/").status_code == 204
    assert script.get("/api/projects/").status_code == 401
