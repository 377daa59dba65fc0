import re

from playwright.sync_api import expect

from flawline.recipes.settings import LIGHT_BACKBONE
from flawline.vision.generated import plate


def test_a_heat_map_and_a_threshold_from_good_parts_alone(site, page, tmp_path):
    (folder := tmp_path / "plates/good").mkdir(parents=True)
    for seed in range(150):
        data, labels = plate(seed, 96)
        (tmp_path / "bad.jpg" if labels.shapes else folder / f"{seed}.jpg").write_bytes(data)
    project = site.import_project("unusual", folder.parent)
    site.run("train", "unusual", "--set", f"backbone={LIGHT_BACKBONE}")

    page.goto(f"/projects/{project}/predict")
    page.locator("input[type=file]").first.set_input_files(tmp_path / "bad.jpg")
    expect(page.get_by_text(re.compile(r"Anomaly score 0\.[5-9]"))).to_be_visible()
    expect(page.get_by_role("img", name="Heat map")).to_be_visible()
    page.get_by_role("switch", name="Heat map").press("Space")
    expect(page.get_by_role("img", name="Heat map")).to_be_hidden()

    page.goto(f"/projects/{project}/compare")
    page.get_by_role("tab", name="Thresholds").click()
    page.get_by_role("slider", name="Threshold").press("Home")
    page.get_by_role("row", name="False rejects").get_by_role("link", name="100.0%").last.click()
    expect(page.get_by_role("dialog")).to_contain_text("fails with a score of")
    page.keyboard.press("Escape")
    page.get_by_role("button", name="Save with the model").click()
    expect(page.get_by_text("The thresholds are saved with anomaly:1")).to_be_visible()
