from playwright.sync_api import expect

from flawline.training.model_files import Seen
from flawline.vision.formats.writing import write_dataset
from tests.support.editor import EditorPage, image_ids
from tests.support.rollers import write_roller_detector
from tests.support.squares import CLASSES, square, squares_with_mistakes


def start(page, panel, button):
    region = page.get_by_role("region", name=panel)
    region.get_by_role("button", name=button).click()
    return region, page.get_by_role("dialog")


def test_a_label_check_leads_to_a_review_and_suggestions_are_counted(page, site, tmp_path):
    write_dataset("flawline", [*squares_with_mistakes(), square("waiting", None)], CLASSES, tmp_path / "squares")
    project = site.import_project("assist page", tmp_path / "squares")
    Seen(frozenset({"0" * 64})).write(write_roller_detector(tmp_path / "net"))
    site.run("model", "upload", "assist page", tmp_path / "net", "--name", "net")
    page.goto(f"/projects/{project}/assist")

    suggestions, dialog = start(page, "Suggestions", "Suggest labels")
    dialog.get_by_role("button", name="Start").click()
    expect(suggestions).to_contain_text("1 suggestion waiting on 1 image.")

    check, dialog = start(page, "Label check", "Check the labels")
    dialog.get_by_label("Check with").click()
    page.get_by_role("option", name="net:1").click()
    dialog.get_by_label("Images to review").fill("10")
    dialog.get_by_role("button", name="Start").click()
    expect(check).to_contain_text("Checked 16 images, and doubted 4.")
    findings = page.get_by_role("region", name="Likely mistakes")
    for kind in ("Marked good", "Loose box", "Doubled box"):
        findings.get_by_role("listitem").filter(has_text=kind).get_by_role("button", name="The label is right").click()
    expect(findings).to_contain_text("Rejected (3)")

    findings.get_by_role("button", name="Review them").click()
    editor = EditorPage(page).showing(image_ids(site, project)["wrong_class.png"])
    expect(page.get_by_role("list", name="Likely mistakes")).to_contain_text(
        "Labelled scratch, but the model sees mark."
    )
    expect(page.get_by_role("button", name="Show finding 1")).to_be_visible()
    editor.press("Space")
    page.wait_for_url("**/work")
    assert site.call("GET", f"/api/projects/{project}/findings/counts/") == {"open": 0, "changed": 0, "rejected": 4}
