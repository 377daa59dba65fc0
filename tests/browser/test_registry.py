import pytest
from playwright.sync_api import expect

from tests.support.installation import write_plates


@pytest.mark.thorough
def test_a_sweep_ends_in_a_comparison_then_promotion_and_rollback(page, site, tmp_path):
    project = site.import_project("registry", write_plates(tmp_path / "plates", 30, 64))
    page.goto(f"/projects/{project}/overview")
    page.get_by_role("region", name="Next: train a model").get_by_role("link", name="Train").click()
    page.get_by_text("Sweep", exact=True).click()
    page.get_by_role("radio", name="Texture classifier").click()
    page.get_by_role("textbox", name="Model name").fill("net")
    page.get_by_role("textbox", name="Seeds").press("Backspace")
    page.get_by_role("button", name="Start sweep").click()
    expect(page.get_by_role("heading", name="Sweep net")).to_be_visible()
    page.wait_for_url("**/compare?*", timeout=180_000)

    page.get_by_role("link", name="Models", exact=True).click()
    first, second = "net seed=0:1", "net seed=1:1"
    production, dialog = page.get_by_role("region", name="In production"), page.get_by_role("dialog")
    page.get_by_role("row", name=first).get_by_role("button", name="Promote").click()
    dialog.get_by_role("button", name="Put in production").click()
    expect(production.get_by_role("link")).to_have_text(first)

    page.get_by_role("row", name=second).get_by_role("button", name="Promote").click()
    expect(dialog).to_contain_text(f"It replaces {first}")
    expect(dialog.get_by_role("row", name="scratch")).to_be_visible()
    dialog.get_by_label("Why, for the record").fill("<b>newer</b>")
    dialog.get_by_role("button", name="Put in production").click()
    expect(production.get_by_role("link")).to_have_text(second)

    page.get_by_role("button", name=f"Roll back to {first}").click()
    expect(production.get_by_role("link")).to_have_text(first)
    history = page.get_by_role("region", name="History")
    expect(history).to_contain_text(f"{second} was promoted in place of {first}. “<b>newer</b>”")
    expect(history).to_contain_text(f"{second} was rolled back to {first}.")
    page.get_by_role("link", name="Overview").click()
    expect(production).to_contain_text(first)
    production.get_by_role("row", name="Mean").get_by_role("link").click()
    expect(dialog.get_by_role("img").first).to_be_visible()
