import re

from playwright.sync_api import expect

from flawline.vision.pictures import encode
from tests.support.installation import write_plates
from tests.vision.plates import plate


def test_preview_steps_then_multiply_the_train_split(page, site, tmp_path):
    project = site.import_project("augmented plates", write_plates(tmp_path / "plates", 10))
    page.goto(f"/projects/{project}/augment")
    copy = page.get_by_role("img", name="Copy 1").first
    expect(page.get_by_role("img", name="Copy 3")).to_have_count(3)
    before = copy.get_attribute("src")

    page.get_by_role("button", name="Remove Translation").click()
    page.get_by_role("button", name="Add step").click()
    page.get_by_role("menuitem", name="Salt-and-pepper noise").click()
    page.get_by_label("Amount").fill("0.05")
    page.get_by_label("Multiply by").fill("3")
    expect(copy).not_to_have_attribute("src", before)
    expect(page).to_have_url(re.compile("factor=3"))

    page.reload()
    expect(page.get_by_text("Amount: 0.05")).to_be_visible()
    page.get_by_role("button", name="Create version").click()
    expect(page.get_by_text("Version 2 is ready, with 24 train images.")).to_be_visible(timeout=60_000)
    page.get_by_role("link", name="Browse").click()
    expect(page.get_by_text("_aug2.jpg").first).to_be_visible()


def test_count_spots_and_try_preprocessing(page, site, tmp_path):
    pixels, spots = plate(7, 12)
    (tmp_path / "plate.png").write_bytes(encode(pixels, "png"))
    project = site.import_project("spotted plates", tmp_path)
    page.goto(f"/projects/{project}/spots")
    expect(page.get_by_role("heading", name="12 spots")).to_be_visible()
    page.get_by_role("textbox", name="Spots").click()
    page.get_by_role("option", name="dark").click()
    dark = sum(sign < 0 for *_, sign in spots)
    expect(page.get_by_role("heading", name=f"{dark} spots")).to_be_visible()
    with page.expect_download() as download:
        page.get_by_role("link", name="Download CSV").click()
    assert download.value.path().read_text().count("dark spot,") == dark

    page.get_by_role("link", name="Preprocess").click()
    page.get_by_role("button", name="Add step").click()
    page.get_by_role("menuitem", name="Resize").click()
    page.get_by_label("Width").fill("100")
    expect(page.get_by_text("Result · 100 × 100 px")).to_be_visible()
