import pytest
from rest_framework.test import APIClient
from typer.testing import CliRunner

from flawline.annotations.models import Image
from flawline.cli.users import app
from flawline.errors import UserError
from flawline.platform import accounts
from tests.support.installation import PASSWORD
from tests.support.teams import ok, refusal


def membership(person):
    return f"/api/members/{person.user.memberships.get().pk}/"


def account(person):
    return f"/api/accounts/{person.id}/"


def test_owners_add_people_by_name(person):
    owner, new = person("owner"), person("outsider")

    def add(name):
        return owner.client.post(f"{owner.base}/members/", {"name": name, "role": "reviewer"})

    assert ok(add(new.name.upper()))["name"] == new.name
    assert ok(new.client.get(f"{new.base}/"))["role"] == "reviewer"
    assert "already" in refusal(add(new.name))
    assert "no account" in refusal(add("nobody"))


def test_a_project_keeps_an_owner_who_can_log_in(person):
    owner, away, admin = person("owner"), person("owner"), person("administrator")
    ok(admin.client.patch(account(away), {"active": False}))
    assert "only owner" in refusal(owner.client.delete(membership(owner)))
    assert "only owner" in refusal(admin.client.put(membership(owner), {"role": "engineer"}))
    assert "“plates”" in refusal(admin.client.patch(account(owner), {"active": False}))
    assert ok(admin.client.patch(account(owner), {}))["sole_owner_of"] == ["plates"]
    ok(admin.client.patch(account(away), {"active": True}))
    ok(owner.client.delete(membership(owner)))
    assert not ok(admin.client.patch(account(away), {"active": False, "leave_ownerless": True}))["active"]


@pytest.mark.parametrize("how", ["removed", "demoted", "deactivated"])
def test_the_work_of_someone_who_may_no_longer_label_is_freed(person, blanks, how):
    leaver, other, admin = person("labeller"), person("labeller"), person("administrator")
    ok(admin.assign(leaver, count=6))
    leaver.hand_in(leaver.take())
    leaver.draw(leaver.take())
    if how == "removed":
        ok(admin.client.delete(membership(leaver)))
    elif how == "demoted":
        ok(admin.client.put(membership(leaver), {"role": "manager"}))
    else:
        ok(admin.client.patch(account(leaver), {"active": False}))
    ok(admin.do("send-back", blanks[0], text="Too wide"))
    for image in blanks:
        assert other.take() == image
        other.hand_in(image)


def test_a_reviewer_who_becomes_a_labeller_keeps_only_the_labelling(person, blanks):
    reviewer, owner = person("reviewer"), person("owner")
    owner.hand_in(blanks[0])
    ok(owner.assign(reviewer, count=2))
    reviewer.take("review")
    ok(owner.client.put(membership(reviewer), {"role": "labeller"}))
    assert owner.take("review") == blanks[0]
    assert Image.objects.filter(assignee=reviewer.user).count() == 2


def test_the_last_administrator_stays(person):
    admin, other = person("administrator"), person("outsider")
    for change in ({"admin": False}, {"active": False}):
        assert "only administrator" in refusal(admin.client.patch(account(admin), change))
    ok(admin.client.patch(account(other), {"admin": True, "active": False}))
    refusal(admin.client.patch(account(admin), {"admin": False}))
    ok(admin.client.patch(account(other), {"active": True}))
    assert not ok(admin.client.patch(account(admin), {"admin": False}))["admin"]


def logged_in(name, password=PASSWORD):
    client = APIClient()
    ok(client.post("/api/session/", {"name": name, "password": password}))
    return client


def test_deactivation_ends_logins_and_tokens_for_good(person):
    admin = person("administrator")
    path = f"/api/accounts/{ok(admin.client.post('/api/accounts/', {'name': 'new', 'password': PASSWORD}))['id']}/"
    browser, script = logged_in("new"), APIClient()
    script.credentials(HTTP_AUTHORIZATION=f"Bearer {accounts.issue_token(accounts.find_user('new'), 'script')[1]}")
    ok(script.get("/api/projects/"))
    ok(admin.client.patch(path, {"active": False}))
    refusal(APIClient().post("/api/session/", {"name": "new", "password": PASSWORD}))
    ok(admin.client.patch(path, {"active": True}))
    assert [client.get("/api/projects/").status_code for client in (browser, script)] == [401, 401]
    logged_in("new")


def test_a_new_password_ends_all_logins_but_the_one_that_set_it(database):
    path = f"/api/accounts/{accounts.create_user('admin', PASSWORD, admin=True).pk}/"
    here, elsewhere = logged_in("admin"), logged_in("admin")
    assert "too short" in refusal(here.patch(path, {"password": "short"}))
    ok(here.patch(path, {"password": "another long password"}))
    assert [client.get("/api/projects/").status_code for client in (here, elsewhere)] == [200, 401]
    logged_in("admin", "another long password")


def test_the_commands(person, project):
    name = person("outsider").name

    def run(*arguments):
        return CliRunner().invoke(app, arguments, catch_exceptions=False).stdout

    run("role", name, "plates", "owner")
    with pytest.raises(UserError, match="only owner"):
        run("role", name, "plates", "labeller")
    run("role", person("labeller").name, "plates", "owner")
    assert f'{{"name":"{name}","admin":false,"active":true,"roles":{{"plates":"owner"}}}}' in run("list", "--json")
    run("leave", name, "plates")
    run("deactivate", name)
    assert "deactivated" in run("list")
    run("activate", name)
    run("admin", name)
    assert f'{{"name":"{name}","admin":true,"active":true,"roles":{{}}}}' in run("list", "--json")
