"""Suggestions and the wand in the editor."""

import json

import numpy as np
import pytest
from playwright.sync_api import expect

from tests.browser.test_editor import pixels_of
from tests.support.editor import EditorPage, encoded, image_ids, labels_of
from tests.support.rollers import write_roller_detector

DARK, BRIGHT, SPOT = np.s_[40:60, 50:80], np.s_[120:130, 150:250], np.s_[150:170, 30:45]


def plate(seed, *areas):
    pixels = np.random.default_rng(seed).integers(124, 132, (200, 300), np.uint8)
    for area in areas:
        pixels[area] = 250 if area is BRIGHT else 10
    return encoded(pixels)


@pytest.fixture(scope="module")
def project(site, tmp_path_factory):
    folder = tmp_path_factory.mktemp("assisted")
    for seed, name in enumerate("abcd"):
        (folder / f"{name}.png").write_bytes(plate(seed, DARK, BRIGHT))
    (folder / "wand.png").write_bytes(plate(9, DARK, SPOT))
    project = site.import_project("assisted", folder)
    site.run("model", "upload", "assisted", write_roller_detector(tmp_path_factory.mktemp("net")), "--name", "net")
    result = json.loads(site.run("suggest", "assisted/net", "--json").stdout)
    assert result == {"images": 5, "suggested": 5, "suggestions": 9, "errors": 0}
    return project


@pytest.fixture
def editor(site, project, page):
    editor, ids = EditorPage(page), image_ids(site, project)

    def labels(name):
        editor.saved()
        return labels_of(site, ids[f"{name}.png"])

    editor.start = lambda name: editor.open(project, ids[f"{name}.png"])
    editor.reaches = lambda name: editor.showing(ids[f"{name}.png"])
    editor.labels, editor.listed = labels, page.get_by_role("region", name="Suggestions").get_by_role("listitem")
    return editor


def test_suggestions_are_accepted_corrected_and_dismissed_by_key(editor, page, site, project, tmp_path):
    editor.start("a")
    expect(editor.listed).to_have_text(["mark? 100%", "scratch? 100%"])
    editor.press("g")
    expect(page.get_by_role("alert")).to_contain_text("Suggestions are waiting")
    editor.press("Shift+R", "Control+z")
    expect(editor.listed).to_have_count(2)
    assert (editor.labels("a")["labelled"], editor.labels("a")["answers"]) == (False, {})

    editor.press("r", "Space")
    expect(page.get_by_role("alert")).to_contain_text("Suggestions are waiting")
    editor.press("Shift+C", "ArrowRight", "Space")
    editor.reaches("b")
    origins = {"mark": False, "scratch": True}
    origins = {name: {"by": "net:1", "score": 1, "corrected": corrected} for name, corrected in origins.items()}
    assert {shape["class"]: shape["origin"] for shape in editor.labels("a")["shapes"]} == origins
    assert [shape["bbox"] for shape in editor.labels("a")["shapes"]] == [[47, 37, 83, 63], [148, 117, 254, 133]]

    editor.drag((50, 40), (80, 60))  # the same defect, drawn over its suggestion
    expect(editor.listed).to_have_text(["scratch? 100%"])
    editor.press("q")
    assert list(editor.labels("b")["answers"].values()) == ["dismissed"] * 2
    page.reload()
    editor.reaches("b").press("Space")
    editor.reaches("c")

    site.run("export", "assisted", tmp_path / "out", "--format", "flawline")
    images = json.loads((tmp_path / "out" / "labels.json").read_text())["images"]
    assert {shape["class"]: shape["origin"] for shape in images["a.png"]["shapes"]} == origins
    assert ("origin" in images["b.png"]["shapes"][0], images["c.png"]["shapes"]) == (False, [])

    site.run("boxes-to-masks", "assisted", "--method", "wand")
    editor.start("a")
    expect(editor.listed).to_contain_text(["replaces its box"] * 2)
    editor.press("Shift+R")
    assert [(shape["kind"], shape["origin"]["by"]) for shape in editor.labels("a")["shapes"]] == [("mask", "wand")] * 2


def test_answers_given_offline_are_sent_by_the_next_page(editor, page):
    editor.start("d")
    page.route("**/labels/*", lambda route: route.abort())
    editor.press("q", "r")
    expect(editor.status).to_have_attribute("data-save-state", "unreachable")
    page.goto("about:blank")
    page.unroute("**/labels/*")
    editor.start("d")
    expect(editor.listed).to_have_count(0)
    assert sorted(editor.labels("d")["answers"].values()) == ["accepted", "dismissed"]
    assert [shape["class"] for shape in editor.labels("d")["shapes"]] == ["scratch"]


def test_the_wand_shows_a_mask_that_only_enter_keeps(editor, page):
    def pixels(*areas):
        return {(x, y) for rows, columns in areas for y in range(200)[rows] for x in range(300)[columns]}

    found = page.locator("[data-outlined=true]")
    editor.start("wand").press("Shift+W")
    editor.click((60, 50))
    found.wait_for()
    editor.press("g")
    expect(page.get_by_role("alert")).to_contain_text("Keep the mask")
    editor.press("w", "Shift+W")
    assert editor.labels("wand")["shapes"] == []

    editor.click((60, 50), (35, 160), (200, 20))
    editor.press("Backspace")
    editor.view()
    found.wait_for()
    editor.press("Enter")
    editor.drag((20, 140), (60, 180))
    editor.view()
    found.wait_for()
    editor.press("Enter")
    both, boxed = editor.labels("wand")["shapes"]
    for shape, wanted in ((both, pixels(DARK, SPOT)), (boxed, pixels(SPOT))):
        assert len(pixels_of(shape) ^ wanted) < 0.1 * len(wanted)
        assert (shape["class"], shape["origin"]) == ("mark", {"by": "wand", "corrected": False})
