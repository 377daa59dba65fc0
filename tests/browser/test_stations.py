import tomllib

import pytest
from playwright.sync_api import expect

from flawline.vision.generated_rollers import roller
from tests.support.rollers import write_roller_detector

_CLASS_FOLDERS = {"good": "good", "scratched": "scratch", "large-mark": "mark"}


@pytest.fixture(scope="module")
def project(site, tmp_path_factory):
    """Three rollers, and a detector in production."""
    folder = tmp_path_factory.mktemp("rollers")
    for seed, (kind, name) in enumerate(_CLASS_FOLDERS.items()):
        (folder / "parts" / name).mkdir(parents=True)
        for view, (data, _) in roller(seed, kind).items():
            (folder / "parts" / name / f"R{seed}_{view}.png").write_bytes(data)
    project = site.import_project("station pages", folder / "parts")
    site.run("model", "upload", "station pages", write_roller_detector(folder / "net"), "--name", "net")
    (model,) = site.call("GET", f"/api/projects/{project}/models/")["results"]
    site.call("POST", f"/api/models/{model['id']}/promotion/", {})
    return project


def choose(page, button, name, data):
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name=button).click()
    chooser.value.set_files({"name": name, "mimeType": "application/octet-stream", "buffer": data})


def test_a_station_is_made_tried_saved_from_two_tabs_and_scored(page, project):
    page.goto(f"/projects/{project}/stations?template=bearing-roller")
    dialog, preview = page.get_by_role("dialog"), page.get_by_role("region", name="Preview")
    dialog.get_by_role("textbox", name="Name").fill("Gate")
    dialog.get_by_role("button", name="Create").click()
    expect(preview).to_contain_text("Diameter 1")
    other = page.context.new_page()
    other.goto(page.url)
    other.get_by_role("textbox", name="Part timeout").fill("3")

    page.get_by_text("side", exact=True).click()
    choose(page, "Own image", "own.png", roller(1, "scratched")["side"][0])
    expect(preview.get_by_role("row", name="scratch")).to_contain_text("Rejects")
    box = preview.get_by_role("img", name="own.png").bounding_box()
    left = box["x"] + (box["width"] - box["height"]) / 2
    page.mouse.move(left + 1, box["y"] + 1)
    page.mouse.down()
    page.mouse.move(left + box["height"] / 10, box["y"] + box["height"] + 30)
    page.mouse.up()
    expect(page.get_by_role("region", name="Steps")).to_contain_text("Width: 20 · Height: 200")
    expect(preview.get_by_role("status")).to_contain_text("Pass")
    page.get_by_role("button", name="Save", exact=True).click()
    dialog.get_by_label("What changed").fill("<b>edge only</b>")
    dialog.get_by_role("button", name="Save").click()
    expect(page.get_by_text("Revision 2 · admin")).to_be_visible()
    with page.expect_download() as download:
        page.get_by_role("link", name="Download TOML").click()
    saved = download.value.path().read_bytes()
    assert tomllib.loads(saved.decode())["views"][2]["steps"][0] == {"kind": "roi", "width": 20, "height": 200}

    other.get_by_role("button", name="Save", exact=True).click()
    other.get_by_role("dialog").get_by_role("button", name="Save").click()
    expect(other.get_by_role("dialog")).to_contain_text("admin has saved revision 2 meanwhile.")
    other.get_by_role("button", name="Save mine anyway").click()
    other.get_by_role("tab", name="History").click()
    expect(other.get_by_role("row", name="Revision 2")).to_contain_text("<b>edge only</b>")
    expect(other.get_by_role("row", name="Revision 3")).to_contain_text("Latest")
    other.close()

    page.reload()
    choose(page, "Load TOML", "Gate.toml", saved)
    expect(page.get_by_text("Unsaved changes")).to_be_visible()
    page.get_by_role("button", name="Save", exact=True).click()
    dialog.get_by_role("button", name="Save").click()
    expect(page.get_by_text("Revision 4 · admin")).to_be_visible()

    page.get_by_role("tab", name="Line").click()
    page.get_by_role("switch", name="Use Modbus TCP").press("Space")
    page.get_by_role("textbox", name="Port").fill("5502")
    page.get_by_role("button", name="Save the line settings").click()
    expect(page.get_by_text("Saved.")).to_be_visible()
    page.reload()
    expect(page.get_by_role("textbox", name="Port")).to_have_value("5502")

    page.get_by_role("tab", name="Score").click()
    page.get_by_role("button", name="Score", exact=True).click()
    expect(page.get_by_role("figure", name="Recall")).to_contain_text("50%", timeout=120_000)
    page.get_by_role("region", name="Escapes").get_by_role("link", name="R1_side.png").click()
    expect(preview).to_contain_text("scratch/R1_side.png")
    expect(preview.get_by_role("status")).to_contain_text("Pass")


def test_a_model_is_tried_on_an_image_and_on_the_project(page, project):
    page.goto(f"/projects/{project}/predict")
    choose(page, "Choose an image", "notes.png", b"no image")
    expect(page.get_by_role("alert")).to_contain_text("not a readable")
    choose(page, "Another image", "own.png", roller(1, "scratched")["side"][0])
    expect(page.get_by_role("row", name="scratch")).to_contain_text("1.00")
    drawn = "() => document.querySelector('canvas').getContext('2d').getImageData(0, 0, 999, 999).data.some(Boolean)"
    page.wait_for_function(drawn)
    page.get_by_role("switch", name="Boxes").press("Space")
    page.wait_for_function(f"() => !({drawn})()")
    with page.expect_response("**/predict/?*min_score=0.05*"):
        page.get_by_role("slider", name="Least score").press("ArrowRight")
    expect(page.get_by_role("switch", name="own thresholds")).not_to_be_checked()

    page.get_by_role("button", name="Predict on the project").click()
    page.get_by_role("dialog").get_by_role("button", name="Start").click()
    page.get_by_text("Found (2)", exact=True).click(timeout=120_000)
    expect(page.get_by_role("button", name=".png")).to_have_count(2)
    with page.expect_download() as download:
        page.get_by_role("link", name="CSV").click()
    assert "scratch/R1_side.png,scratch,1.0000" in download.value.path().read_text("utf-8")
    page.get_by_role("button", name="R1_side.png").click()
    expect(page.get_by_role("dialog").get_by_role("status")).to_have_text("1 found")
