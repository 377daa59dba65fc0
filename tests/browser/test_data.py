import re

from playwright.sync_api import expect

from tests.support.installation import write_plates


def test_the_grid_keeps_its_place_and_the_bin_gives_back(site, page, tmp_path):
    project = site.import_project("grid", write_plates(tmp_path / "plates", 300, 48))
    ids = site.call("GET", f"/api/projects/{project}/image-ids/?state=labelled")["ids"]
    page.goto(f"/projects/{project}/images?state=labelled")
    count, grid = page.get_by_role("status"), page.get_by_test_id("grid")
    first, last = (grid.locator(f"a[href*='/images/{key}?']") for key in (ids[0], ids[-1]))
    expect(count).to_have_text("300 images")
    expect(first).to_be_visible()
    grid.evaluate("grid => grid.scrollTop = grid.scrollHeight")
    expect(last).to_be_in_viewport()
    assert grid.locator(".tile").count() < 80

    last.click()
    expect(page).to_have_url(re.compile(rf"/images/{ids[-1]}\?state=labelled"))
    expect(grid).to_be_hidden()
    page.go_back()
    expect(last).to_be_in_viewport()

    # The range runs over images that are not loaded.
    last.click(modifiers=["Shift"])
    grid.evaluate("grid => grid.scrollTop = 0")
    first.click(modifiers=["Shift"])
    expect(count).to_have_text("300 of 300 selected")
    first.click()
    page.get_by_role("button", name="Move to bin").click()
    expect(count).to_have_text("1 image")
    page.get_by_role("button", name="Undo").click()
    expect(count).to_have_text("300 images")


def test_from_a_wrong_class_to_a_frozen_version(site, page, tmp_path):
    project = site.import_project("crops", write_plates(tmp_path / "plates", 24))

    def defects(name):
        return len(site.call("GET", f"/api/projects/{project}/defect-ids/?class={name}")["ids"])

    pits, stains = defects("pit"), defects("stain")
    page.goto(f"/projects/{project}/defects")
    page.get_by_placeholder("Class").click()
    page.get_by_role("option", name="pit").click()
    expect(page.get_by_role("status")).to_have_text(f"{pits} defects")
    page.locator(".tile-check").first.check()
    page.keyboard.press("Control+a")
    page.get_by_role("button", name="Change class").click()
    page.get_by_role("menuitem", name="stain").click()
    expect(page.get_by_text("Nothing matches")).to_be_visible()
    assert defects("stain") == pits + stains

    page.get_by_role("link", name="Versions").click()
    page.get_by_role("button", name="Freeze a version").click()
    page.get_by_label("Note").fill("No more pits")
    page.get_by_role("button", name="Freeze", exact=True).click()
    page.get_by_role("link", name="Version 1").click()
    expect(page.get_by_role("status")).to_have_text("24 images")
    page.locator(".tile a").first.click()
    expect(page.get_by_role("dialog").locator("img")).to_have_js_property("naturalWidth", 96)
