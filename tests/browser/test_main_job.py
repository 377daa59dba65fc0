"""From the first start to a comparison of two models, as a new user goes."""

import base64
import re

import numpy as np
from PIL import Image
from playwright.sync_api import expect

from tests.support.editor import EditorPage, image_ids, labels_of
from tests.support.installation import PASSWORD, write_plates
from tests.support.processes import wait_for

TRAINING_MS = 240_000


def drop(page, file):
    build = """([name, encoded]) => {
        const transfer = new DataTransfer();
        transfer.items.add(new File([Uint8Array.from(atob(encoded), (letter) => letter.charCodeAt(0))], name));
        return transfer;
    }"""
    event = {"dataTransfer": page.evaluate_handle(build, [file.name, base64.b64encode(file.read_bytes()).decode()])}
    page.get_by_role("button", name="Choose files").and_(page.locator("button")).dispatch_event("dragenter", event)
    page.get_by_text("Release to upload").dispatch_event("drop", event)


def train(page, minutes):
    page.get_by_label("Minutes").fill(str(minutes))
    page.get_by_role("button", name="Start training").click()
    expect(page.get_by_role("heading", name=re.compile("Registered as"))).to_be_visible(timeout=TRAINING_MS)


def test_first_start_upload_draw_train_and_compare(installation, open_page, tmp_path):
    installation.start()
    page = open_page(installation)
    page.goto(wait_for(lambda: re.search(r"http\S+/setup#\w+", installation.log.read_text()))[0])
    page.get_by_label("Name").fill("engineer")
    page.get_by_label("Password", exact=True).fill(PASSWORD)
    page.get_by_role("button", name="Create administrator").click()
    page.get_by_role("button", name="New project").click()
    page.get_by_label("Name").fill("Plates")
    page.get_by_role("button", name="Create project").click()

    drop(page, write_plates(tmp_path / "plates.zip", 50))
    page.get_by_role("textbox", name="Import stain as").fill("rust")
    page.get_by_role("button", name="Import 50 images").click()
    page.get_by_role("link", name="Browse the images").click()

    installation.token = installation.run("user", "token", "engineer").stdout.strip()
    image = image_ids(installation, 1)["JPEGImages/plate_0001.jpg"]
    before = labels_of(installation, image)["shapes"]
    page.locator(f"a[href*='/images/{image}']").first.click()
    editor = EditorPage(page).showing(image)
    editor.drag((2, 3), (12, 11))
    wait_for(lambda: labels_of(installation, image)["revision"] == 2)
    editor.saved()
    assert [shape["bbox"] for shape in labels_of(installation, image)["shapes"][len(before) :]] == [[2, 3, 12, 11]]

    page.get_by_role("link", name="Back to the images").click()
    page.get_by_role("link", name="Train", exact=True).click()
    train(page, 0.02)
    page.get_by_role("link", name="Train another").click()
    train(page, 0.04)
    page.get_by_role("link", name="Compare with fast-detector:1").click()
    table = page.get_by_role("table").first
    for words in ("fast-detector:1", "fast-detector:2", "scratch", "pit", "rust"):
        expect(table).to_contain_text(words)


def test_a_folder_upload_outlasts_a_lost_connection_and_a_closed_tab(site, page, tmp_path):
    folder = write_plates(tmp_path / "plates", 3)
    noise = np.random.default_rng(0).integers(0, 256, (3000, 3000), np.uint8)
    Image.fromarray(noise).save(folder / "JPEGImages/large.bmp")  # makes a second part
    project = site.call("POST", "/api/projects/", {"name": "interrupted"})["id"]
    sent, online = [], False

    def network(route):
        sent.append(route.request.url.split("/")[-2])
        return route.continue_() if online or sent[-1] == "0" else route.abort()

    def choose_folder():
        page.goto(f"/projects/{project}/import")
        page.locator("input[webkitdirectory]").set_input_files(folder)
        expect(page.get_by_text("The connection is lost")).to_be_visible()

    page.route("**/parts/*/", network)
    page.on("dialog", lambda dialog: dialog.accept())
    choose_folder()
    choose_folder()
    online = True
    page.get_by_role("button", name="Import 4 images").click()
    expect(page.get_by_text("Added 4 images")).to_be_visible()
    assert sent.count("0") == 1
    assert "JPEGImages/large.bmp" in image_ids(site, project)
