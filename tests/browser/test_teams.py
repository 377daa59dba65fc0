import re

from playwright.sync_api import expect

from tests.support.editor import EditorPage, image_ids, labels_of
from tests.support.installation import PASSWORD, write_plates


def press(place, name):
    place.get_by_role("button", name=name, exact=True).click()


def add_person(page, project, name, role):
    page.goto("/accounts")
    press(page, "New account")
    page.get_by_label("Name", exact=True).fill(name)
    page.get_by_label("Password", exact=True).fill(PASSWORD)
    press(page, "Create account")
    expect(page.get_by_role("cell", name=name, exact=True)).to_be_visible()
    page.goto(f"/projects/{project}/members")
    page.get_by_label("Role", exact=True).select_option(role)
    page.get_by_role("textbox", name="Account name").fill(name)
    page.keyboard.press("Enter")
    expect(page.get_by_label(f"Role of {name}")).to_have_value(role)


def unlabelled_project(site, folder, name):
    for labels in write_plates(folder, 2).rglob("*.xml"):
        labels.unlink()
    project = site.import_project(name, folder)
    site.call("POST", f"/api/projects/{project}/classes/", {"name": "burr"})
    return project, sorted(image_ids(site, project).values())


def test_a_review_round_between_two_people(site, page, open_page, tmp_path):
    project, (first, second) = unlabelled_project(site, tmp_path / "plates", "review round")
    add_person(page, project, "labeller-1", "labeller")
    add_person(page, project, "reviewer-1", "reviewer")
    labeller, reviewer = (EditorPage(open_page(site, name)) for name in ("labeller-1", "reviewer-1"))
    at_work = re.compile(f"/projects/{project}/work$")

    labeller.page.goto(f"/projects/{project}")
    press(labeller.page, "Next image")
    labeller.showing(first).press("w")
    labeller.drag((10, 10), (30, 30))
    labeller.press("Space")
    labeller.showing(second).press("g")
    expect(labeller.page).to_have_url(at_work)
    expect(labeller.page.get_by_role("group", name="Waiting for review")).to_contain_text("2")

    reviewer.page.goto(f"/projects/{project}")
    press(reviewer.page, "Review next")
    press(reviewer.showing(first).page, "Send back")
    press(reviewer.page, "Pin to a place")
    reviewer.click((70, 60))
    expect(reviewer.page.get_by_label("What needs changing?")).to_be_focused()
    reviewer.page.keyboard.type("A <b>second</b> burr goes here\n")
    press(reviewer.showing(second).page, "Approve")
    expect(reviewer.page).to_have_url(at_work)
    [thread] = site.call("GET", f"/api/images/{first}/review/")["threads"]
    assert [round(value) for value in thread["at"]] == [70, 60]

    labeller.page.reload()
    press(labeller.page, "Next image")
    expect(labeller.showing(first).page.get_by_role("article")).to_contain_text("A <b>second</b> burr goes here")
    labeller.press("w")
    labeller.drag((62, 52), (78, 68))
    press(labeller.page, "Answer")
    labeller.page.keyboard.type("Added\n")
    expect(labeller.page.get_by_role("article").get_by_text("labeller-1")).to_be_visible()
    press(labeller.page, "Submit")
    expect(labeller.page).to_have_url(at_work)

    reviewer.page.reload()
    press(reviewer.page, "Review next")
    expect(reviewer.showing(first).page.get_by_role("article")).to_contain_text("Added")
    reviewer.press("Space")
    expect(reviewer.page).to_have_url(at_work)
    assert site.call("GET", f"/api/images/{first}/review/")["review"] == "approved"
    assert len(labels_of(site, first)["shapes"]) == 2

    reviewer.page.get_by_role("link", name="Progress").click()
    row = reviewer.page.get_by_role("region", name="By person").get_by_role("row", name="labeller-1")
    expect(row.get_by_role("cell")).to_have_text(["labeller-1", "2", "2", "0", "3", "2", "1", "0"])


def test_a_taken_image_is_kept_and_handed_in_after_ten_minutes_offline(site, open_page, tmp_path):
    project, (first, _) = unlabelled_project(site, tmp_path / "plates", "offline")
    site.run("user", "add", "labeller-2", "--password-stdin", stdin=PASSWORD)
    site.call("POST", f"/api/projects/{project}/members/", {"name": "labeller-2", "role": "labeller"})
    labeller = EditorPage(page := open_page(site, "labeller-2"))
    page.clock.install()
    page.goto(f"/projects/{project}")
    press(page, "Next image")
    expect(labeller.showing(first).page.get_by_role("button", name="Skip")).to_be_visible()
    with page.expect_response(f"**/images/{first}/keep/"):
        page.clock.fast_forward("04:01")

    page.context.set_offline(True)
    labeller.drag((10, 10), (30, 30))
    labeller.press("Space")
    expect(page.get_by_text("will be handed in")).to_be_visible()
    for _ in range(11):
        page.clock.fast_forward("01:00")
    expect(labeller.status).to_have_text("Offline: kept in this browser")
    page.context.set_offline(False)
    labeller.saved()
    assert [shape["bbox"] for shape in labels_of(site, first)["shapes"]] == [[10, 10, 30, 30]]
    assert site.call("GET", f"/api/images/{first}/review/")["review"] == "submitted"
