import re

from playwright.sync_api import expect

from tests.support.installation import write_plates


def test_the_train_form_tells_the_time_and_shows_the_anchors(page, site, tmp_path):
    project = site.import_project("forecast", write_plates(tmp_path / "plates", 20, 128))
    page.goto(f"/projects/{project}/train")
    page.get_by_role("radio", name="RetinaNet").click()
    anchors = page.get_by_role("region", name="Label sizes against anchors")
    expect(anchors).to_contain_text(re.compile(r"Fitted anchors\s*In use\s*cover \d+%.*Stock anchors\s*cover \d+%"))
    page.get_by_role("textbox", name="Minutes").fill("20")
    expect(page.get_by_role("status").filter(has_text="About 20 minutes")).to_be_visible()

    page.get_by_text("Preset", exact=True).click()
    page.get_by_role("radio", name="Steel plate").click()
    expect(page.get_by_role("row", name="RoI Align")).to_contain_text("vgg16")
    expect(anchors).to_contain_text(re.compile(r"Stock anchors\s*In use"))
