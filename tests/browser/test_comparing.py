import json
import re
from dataclasses import replace

from playwright.sync_api import expect

from flawline.vision.formats.native import image_json
from flawline.vision.samples import Labels
from tests.support.installation import write_plates


def predictions(labels_file, rename):
    """Finds every label, but gives some classes the name of another."""
    images = {}
    for name, entry in json.loads(labels_file.read_text())["images"].items():
        shapes = Labels.from_json(entry).shapes
        found = (
            replace(s, label=rename.get(s.label, s.label), score=0.95 if s.label in rename else 0.9) for s in shapes
        )
        images[name] = image_json(entry["size"], Labels(tuple(found)))
    return json.dumps({"images": images})


def test_from_imported_predictions_to_a_verdict_a_label_and_a_threshold(site, page, tmp_path):
    labels = write_plates(tmp_path / "plates", 80, 64, format="flawline") / "labels.json"
    document = json.loads(labels.read_text())
    for index, entry in enumerate(document["images"].values()):
        entry["split"] = "train" if index < 10 else "val" if index < 30 else "test"
    labels.write_text(json.dumps(document))
    project = site.import_project("compared", labels.parent)
    (tmp_path / "muddled.json").write_text(predictions(labels, {"pit": "stain"}))
    (tmp_path / "sharp.json").write_text(predictions(labels, {}))
    site.run("import-predictions", "compared", tmp_path / "muddled.json", "--name", "muddled")

    page.goto(f"/projects/{project}/compare")
    expect(page.get_by_text(re.compile("muddled:1 scores .* on 50 test images"))).to_be_visible()
    page.get_by_role("button", name="Import predictions").click()
    page.locator("input[type=file]").set_input_files(tmp_path / "sharp.json")
    page.get_by_label("Name of the model").fill("sharp")
    page.get_by_role("button", name="Import", exact=True).click()
    page.get_by_role("button", name="Add to the comparison").click()
    expect(page.get_by_text("sharp:1 is the best overall")).to_be_visible()

    page.get_by_role("tab", name="Errors").click()
    page.get_by_role("link", name="pit taken for stain").click()
    page.reload()  # the link keeps its state
    views = page.get_by_role("dialog").locator("figure canvas")
    expect(views).to_have_count(3)
    fitted = views.first.get_attribute("data-scale")
    views.first.hover()
    page.mouse.wheel(0, -400)
    expect(views.last).not_to_have_attribute("data-scale", fitted)
    page.get_by_role("link", name="Correct the labels").click()
    expect(page).to_have_url(re.compile(r"/images/\d+"))

    page.goto(f"/projects/{project}/compare?tab=thresholds")
    page.get_by_role("button", name="Solve on val").click()
    expect(page.get_by_text("pit: out of reach")).to_be_visible()
    page.get_by_role("slider", name="scratch").press("End")
    expect(page.get_by_role("row", name="scratch")).to_contain_text("1.0000.0%")  # the threshold, then recall on val
    page.get_by_role("button", name="Save with the model").click()
    expect(page.get_by_text("The thresholds are saved")).to_be_visible()
    with page.expect_download() as download:
        page.get_by_role("link", name="Report").click()
    download.value.save_as(tmp_path / "report.html")
    page.goto((tmp_path / "report.html").as_uri())
    expect(page.get_by_text("sharp:1 is the best overall")).to_have_css("font-weight", "600")  # its policy allows that

    models = json.loads(site.run("compare", "compared/muddled", "sharp", "--json").stdout)["models"]
    figures = [(model["name"], model["ap50"]["pit"], model["recall"]["scratch"]) for model in models]
    assert figures == [("muddled:1", 0, 0), ("sharp:1", 1, 1)]
