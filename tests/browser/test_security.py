from playwright.sync_api import expect

from tests.support.installation import PASSWORD
from tests.support.processes import wait_for


def test_tokens_are_made_and_revoked_and_the_audit_log_tells_of_it(site, page, open_page):
    project = site.call("POST", "/api/projects/", {"name": "audited"})["id"]
    station = site.call("POST", f"/api/projects/{project}/stations/", {"name": "ends", "template": "roundness"})["id"]
    site.call("POST", "/api/accounts/", {"name": "auditee", "password": PASSWORD})
    site.call("POST", f"/api/projects/{project}/members/", {"name": "auditee", "role": "owner"})
    owner = open_page(site, "auditee")
    for path, name, prefix in (
        (f"/projects/{project}/stations/{station}?tab=tokens", "<b>top", "fls_"),
        ("/account", "nightly", "flw_"),
    ):
        owner.goto(path)
        owner.get_by_label("What the token is for").fill(name)
        owner.get_by_role("button", name="Make token").click()
        expect(owner.get_by_role("alert")).to_contain_text(prefix)
        expect(owner.get_by_role("row", name=name)).to_contain_text("Never")

    page.goto("/accounts")
    page.get_by_role("button", name="Actions for auditee").click()
    page.get_by_role("menuitem", name="API tokens").click()
    page.get_by_role("dialog").get_by_role("button", name="Revoke").click()
    page.get_by_role("button", name="Revoke token").click()
    expect(page.get_by_text("There are no tokens.")).to_be_visible()

    page.goto("/audit")
    page.get_by_label("Find a person or a name").fill("auditee")
    expect(page.get_by_role("row", name="Revoked an API token")).to_contain_text("nightly")
    owner.goto(f"/projects/{project}/audit")
    expect(owner.get_by_role("row", name="Made a station token")).to_contain_text("Name: <b>top")
    expect(owner.get_by_role("row")).to_have_count(4)


def test_markup_that_reaches_a_page_does_not_run_and_fails_the_test(site, open_page):
    page = open_page(site)
    page.goto("/")
    page.evaluate("""() => document.body.insertAdjacentHTML("beforeend", '<img src="data:," onerror="ran = 1">')""")
    wait_for(lambda: page.evaluate("true") and open_page.errors)
    assert "script-src" in open_page.errors.pop().message
    assert page.evaluate("window.ran") is None


def test_the_api_reference_can_send_a_change(site, page):
    page.goto("/api/docs/#/projects/projects_create")
    page.get_by_role("button", name="Try it out").click()
    with page.expect_response("**/api/projects/") as answer:
        page.get_by_role("button", name="Execute").click()
    assert answer.value.status == 201
    expect(page.get_by_text("Response body")).to_be_visible()
