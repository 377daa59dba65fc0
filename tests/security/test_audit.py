import getpass

import pytest
from rest_framework.test import APIClient

from flawline.annotations import bin
from flawline.inference.stations import line_stamp
from flawline.inference.watch.retention import DEFAULTS
from flawline.platform import accounts, members
from flawline.platform.audit import AuditEntry, Event
from flawline.platform.projects import create_project
from flawline.training.registry import register_model
from flawline.training.stages import promote
from tests.support.in_process import add_plates
from tests.support.installation import PASSWORD
from tests.support.parts import add_station


@pytest.fixture
def does(client_for):
    """`does(method, path, **body)` as an administrator gives the entries that this adds."""
    client = client_for("administrator")

    def request(method, path, **body):
        last = AuditEntry.objects.latest("pk").pk
        answer = getattr(client, method)(f"/api/{path}", body)
        added = AuditEntry.objects.filter(pk__gt=last).order_by("pk")
        assert answer.status_code < 300 or not added, answer.data
        assert {entry.actor for entry in added} <= {client.user.username}
        return [(entry.event, entry.subject, entry.details) for entry in added]

    return request


def test_accounts_tokens_and_roles(does, project):
    assert does("post", "accounts/", name="new", password=PASSWORD) == [("account.created", "new", {})]
    user = accounts.find_user("new")
    changes = does("patch", f"accounts/{user.pk}/", password="another long one", admin=True, active=True)
    assert [event for event, _, _ in changes] == ["account.password_set", "account.administrator_made"]
    token = accounts.issue_token(user, "script")[0]
    assert does("delete", f"tokens/{token.pk}/") == [("token.revoked", "new", {"name": "script"})]
    added = does("post", f"projects/{project.pk}/members/", name="new", role="labeller")
    assert added == [("member.added", "new", {"after": "labeller"})]
    member = f"members/{user.memberships.get().pk}/"
    assert does("put", member, role="labeller") == []
    assert does("put", member, role="owner") == [
        ("member.role_changed", "new", {"before": "labeller", "after": "owner"})
    ]
    assert does("patch", f"accounts/{user.pk}/", admin=False, active=False) == []  # refused, as the only owner
    assert does("patch", f"accounts/{user.pk}/", active=False, leave_ownerless=True)[0][0] == "account.deactivated"
    assert does("delete", member) == [("member.removed", "new", {"before": "owner"})]


def test_data(does, project, monkeypatch):
    images, at = add_plates(project, 3, 64), f"projects/{project.pk}"
    ids, names = [image.pk for image in images], [image.name for image in images]
    monkeypatch.setattr(bin, "in_batches", lambda ids, size=0: [ids[:2], ids[2:]])
    does("post", f"{at}/versions/")
    assert does("post", f"{at}/bulk/bin/", ids=ids) == [("images.binned", ", ".join(names[:2]), {"count": 3})]
    assert does("post", f"{at}/bulk/delete/", ids=ids) == []  # the version holds them
    assert does("delete", f"versions/{project.versions.get().pk}/") == [("version.deleted", "1", {})]
    assert does("post", f"{at}/bulk/delete/", ids=ids[:1]) == [("images.deleted", names[0], {"count": 1})]
    one, other = (project.classes.create(name=name, colour="#000000") for name in ("one", "other"))
    assert does("post", f"classes/{one.pk}/merge/", into=other.pk) == [("class.merged", "one", {"after": "other"})]
    assert does("delete", f"classes/{other.pk}/") == [("class.deleted", "other", {})]


def test_models_and_stations(does, project):
    first, second = (register_model(project, "net", task="detection", folder=f"models/{n}") for n in (1, 2))
    assert does("post", f"models/{first.pk}/promotion/") == [("model.promoted", "net:1", {})]
    promote(second, first.pk, evidence="")
    assert AuditEntry.objects.latest("pk").details == {"before": "net:1"}
    assert does("post", f"models/{second.pk}/rollback/") == [("model.rolled_back", "net:2", {"after": "net:1"})]
    assert does("delete", f"models/{second.pk}/") == [("model.deleted", "net:2", {})]

    station = add_station(project)
    at, line = f"stations/{station.pk}", {"folder": {"path": "/srv/camera"}}
    changed = does("put", f"{at}/line/", settings=line, stamp=line_stamp(station))
    assert changed == [("station.line_changed", "rollers", {"settings": ["folder"]})]
    limits = {"pass": DEFAULTS["pass"].model_dump(), "fail": DEFAULTS["pass"].model_dump()}
    assert [details["verdict"] for _, _, details in does("put", f"{at}/retention/", limits=limits)] == ["fail"]
    assert does("post", f"{at}/tokens/", name="top") == [("station.token_made", "rollers", {"name": "top"})]
    assert does("delete", f"station-tokens/{station.tokens.get().pk}/")[0][0] == "station.token_revoked"
    assert does("delete", f"{at}/?name=rollers") == [("station.deleted", "rollers", {})]


def test_entries_say_how_and_outlive_the_project_and_the_account(api, project, client_for):
    labeller, administrator = client_for("labeller").user, client_for("administrator")
    create_project("another")
    members.change_role(labeller.memberships.get(), "reviewer")
    own = api.get(f"/api/projects/{project.pk}/audit/").json()["results"]
    assert [(row["event"], row["via"], row["actor"]) for row in own] == [
        (event, "command", getpass.getuser()) for event in (Event.ROLE_CHANGED, Event.PROJECT_CREATED)
    ]
    script = APIClient(HTTP_AUTHORIZATION=f"Bearer {accounts.issue_token(api.user, 'nightly')[1]}")
    assert script.delete(f"/api/projects/{project.pk}/?name=plates").status_code == 204
    api.user.delete()

    def found(query):
        return administrator.get(f"/api/audit/?{query}").json()["results"]

    (entry,) = found("event=project.deleted")
    expected = {"actor": "owner1", "via": "token", "token": "nightly", "address": "127.0.0.1", "project": None}
    assert entry == entry | expected | {"project_name": "plates"}
    assert len(found("search=PLAT")) == 3
