"""Nothing is lost. The server is this module's own, since a test restarts it."""

import numpy as np
import pytest
from playwright.sync_api import expect

from flawline.platform.faults import DISK_FULL
from tests.support.editor import EditorPage, encoded, image_ids, labels_of
from tests.support.installation import PASSWORD, Installation
from tests.support.processes import wait_for

FIRST, SECOND = [10, 10, 40, 30], [60, 50, 90, 80]


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    made, folder = Installation(tmp_path_factory.mktemp("saving") / "home"), tmp_path_factory.mktemp("parts")
    for i in range(14):
        (folder / f"{i:02}.png").write_bytes(encoded(np.full((100, 150), 100 + i, np.uint8)))
    made.add_administrator()
    made.start("--no-workers")
    made.project = made.import_project("parts", folder)
    made.unused = iter(image_ids(made, made.project).values())
    made.dent = add_class(made, "dent")
    yield made
    made.kill()


@pytest.fixture
def image(site):
    return next(site.unused)


@pytest.fixture
def editor(site, page, image):
    return EditorPage(page).open(site.project, image)


def add_class(site, name):
    return site.call("POST", f"/api/projects/{site.project}/classes/", {"name": name})["id"]


def draw(editor, box):
    editor.drag(box[:2], box[2:])


def boxes(site, image):
    return sorted(shape["bbox"] for shape in labels_of(site, image)["shapes"])


def test_two_tabs_keep_both_boxes(site, page, image, editor):
    other = EditorPage(page.context.new_page()).open(site.project, image)
    draw(editor, FIRST)
    editor.saved()
    draw(other, SECOND)
    other.saved()
    assert boxes(site, image) == [FIRST, SECOND]
    expect(other.page.get_by_text("Someone else changed this image")).to_be_visible()
    expect(other.page.get_by_role("listitem")).to_have_count(2)
    other.press("Control+z")
    other.saved()
    assert boxes(site, image) == [FIRST]


def test_a_tab_closed_straight_after_drawing_is_saved_by_the_next_page(site, page, image, editor):
    page.route("**/labels/*", lambda route: None)  # so that the save cannot win the race with the closing
    draw(editor, FIRST)
    editor.press("p")
    editor.click((60, 50), (90, 50), (90, 80))
    page.close()
    assert boxes(site, image) == []
    later = page.context.new_page()
    later.goto("/")
    expect(later.get_by_text("were recovered")).to_be_visible()
    wait_for(lambda: boxes(site, image) == [FIRST, SECOND], 20)


def test_labelling_goes_on_while_the_server_restarts(site, page, image):
    following = next(site.unused)
    with page.expect_response(f"**/images/{following + 1}/"):  # the one before it has then been fetched
        editor = EditorPage(page).open(site.project, image)
    site.kill()
    try:
        draw(editor, FIRST)
        expect(editor.status).to_have_text("Offline: kept in this browser")
        editor.press("d")
        draw(editor.showing(following), SECOND)
    finally:
        site.start("--no-workers")
    editor.saved()
    assert (boxes(site, image), boxes(site, following)) == ([FIRST], [SECOND])


def test_a_full_disk_and_a_full_browser_are_told_and_outlasted(site, page, image, editor):
    page.route("**/labels/*", lambda route: route.fulfill(status=507, json={"detail": DISK_FULL}))
    draw(editor, FIRST)
    expect(page.get_by_text(DISK_FULL)).to_be_visible()
    expect(editor.status).to_have_text("Not saved: kept in this browser")
    page.evaluate("""() => {
        for (let size = 2 ** 23; size >= 1; size /= 2) try { localStorage[size] = "x".repeat(size) } catch {}
    }""")
    draw(editor, SECOND)
    editor.press("u")  # a preference, for which there is no room either
    expect(editor.status).to_have_text("Not saved: keep this tab open")
    page.unroute("**/labels/*")
    editor.saved()
    assert boxes(site, image) == [FIRST, SECOND]


def test_work_never_lands_on_another_picture_with_the_same_id(site, page, image):
    """As when the data folder is replaced under an open tab."""
    former = site.call("GET", f"/api/images/{image}/") | {"digest": "0" * 64}
    page.route(f"**/api/images/{image}/", lambda route: route.fulfill(json=former), times=1)
    draw(EditorPage(page).open(site.project, image), FIRST)
    expect(page.get_by_text("another picture")).to_be_visible()
    assert labels_of(site, image)["revision"] == 0


def test_work_outlasts_an_expired_login(site, page, image, editor):
    page.context.set_offline(True)
    draw(editor, FIRST)
    page.context.clear_cookies(name="flawline_session")
    page.context.set_offline(False)
    expect(editor.status).to_have_text("Logged out: kept in this browser")
    page.get_by_role("textbox", name="Password").fill(PASSWORD)
    editor.press("Enter")
    editor.saved()
    assert boxes(site, image) == [FIRST]


def test_a_class_merged_meanwhile_is_followed_and_told(site, page, image):
    old = add_class(site, "ding")
    editor = EditorPage(page).open(site.project, image)
    editor.press("2")
    draw(editor, FIRST)
    editor.saved()
    site.call("POST", f"/api/classes/{old}/merge/", {"into": site.dent})
    draw(editor, SECOND)
    expect(page.get_by_text("“ding” is now “dent”.")).to_be_visible()
    editor.saved()
    assert [(shape["class"], shape["bbox"]) for shape in labels_of(site, image)["shapes"]] == [
        ("dent", FIRST),
        ("dent", SECOND),
    ]


def test_a_shape_of_a_deleted_class_is_kept_until_it_gets_another(site, page, image):
    gone = add_class(site, "gone")
    editor = EditorPage(page).open(site.project, image)
    editor.press("2")
    site.call("DELETE", f"/api/classes/{gone}/")
    draw(editor, FIRST)
    expect(page.get_by_text("are not saved")).to_be_visible()
    expect(page.get_by_label("Tag the whole image as gone")).to_have_count(0)
    editor.press("1")
    editor.saved()
    assert boxes(site, image) == [FIRST]


def test_a_manager_only_looks(site, open_page, image):
    site.run("user", "add", "manager", "--password-stdin", stdin=PASSWORD)
    site.call("POST", f"/api/projects/{site.project}/members/", {"name": "manager", "role": "manager"})
    editor = EditorPage(open_page(site, "manager")).open(site.project, image)
    expect(editor.page.get_by_text("Read only")).to_be_visible()
    before = editor.view()
    editor.press("w", "g", "t")
    draw(editor, FIRST)
    assert editor.view()[1] > before[1]
    expect(editor.page.get_by_text("Nothing is marked on this image.")).to_be_visible()
    assert labels_of(site, image)["revision"] == 0
