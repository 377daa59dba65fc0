"""How long a labeller waits for the wand, for click-to-mask and for suggestions, in headless Chromium.

usage: python -m benchmarks.assisted_editor FOLDER [--model MODEL_FOLDER] [--images N]

FOLDER is a labelled data set. Each image is clicked in the middle of its first shape, and the time runs from the
button's release until the mask is drawn. SAM's weights must be at hand (`flawline weights fetch`). With a model that
was trained on such images, going to the next image is timed among its suggestions.
"""

import argparse
import tempfile
import time
from pathlib import Path
from typing import Any

from playwright.sync_api import sync_playwright

from benchmarks.editor import UNTIL_DRAWN, browser_cpu_ms, open_editor, report, walk
from tests.support.browser import launch
from tests.support.editor import EditorPage, save_shapes
from tests.support.installation import Installation

TOOLS = {"Wand": "Shift+W", "Click to mask": "Shift+S"}
SETTLED = "[data-outlining=found], [data-outlining=nothing], [data-outlining=failed]"


def click(editor: EditorPage, at: tuple[float, float]) -> float | None:
    """None if it finds nothing there."""
    editor.page.evaluate(UNTIL_DRAWN, ["pointerup", "[data-outlined=true]"])
    editor.click(at)
    editor.view()
    editor.page.locator(SETTLED).wait_for()
    assert not editor.page.locator("[data-outlining=failed]").count(), editor.page.locator(SETTLED).inner_text()
    return editor.page.evaluate("waited") if editor.page.locator("[data-outlining=found]").count() else None


def time_clicks(editor: EditorPage, tool: str, images: list[dict[str, Any]]) -> None:
    firsts, seconds, waits = [], [], []
    editor.press(TOOLS[tool])
    for image in images:
        editor.showing(image["id"])
        if tool != "Wand":
            start = time.perf_counter()
            editor.page.locator("[data-outlining=ready], [data-outlining=failed]").wait_for()
            waits.append(1000 * (time.perf_counter() - start))
        x0, y0, x1, y1 = image["shapes"][0]["bbox"]
        firsts.append(click(editor, ((x0 + x1) / 2, (y0 + y1) / 2)))
        seconds.append(click(editor, ((x0 + x1) / 2 + 1, (y0 + y1) / 2 + 1)))
        editor.press("Escape", "d")
    if waits:
        print(f"{tool}: ready on the first image after {waits[0] / 1000:.1f} s")
        report(f"{tool}: ready on each next image", waits[1:])
    for what, times in (("first", firsts), ("second", seconds)):
        drawn = [ms for ms in times if ms is not None]
        report(f"{tool}: {what} click to mask drawn ({len(drawn)} of {len(times)})", drawn, "300")


def time_walk(editor: EditorPage, what: str, images: list[int]) -> None:
    editor.page.wait_for_timeout(2000)  # for the neighbouring images to be fetched
    start, times = browser_cpu_ms(), walk(editor, "d", images)
    report(f"{what}: next image drawn", times, f"50   ({(browser_cpu_ms() - start) / len(times):.0f} CPU ms an image)")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--model", type=Path)
    parser.add_argument("--images", type=int, default=20, help="to click on")
    asked = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        site, browser = Installation(Path(scratch) / "home"), launch(playwright)
        site.add_administrator()
        site.start()
        try:
            project = site.import_project("timed", asked.folder)
            images = f"/api/projects/{project}/images/"
            listed = site.call("GET", f"{images}?state=defective&limit=40")["results"]
            ids = [image["id"] for image in listed]
            for tool in TOOLS if asked.images else ():
                editor = open_editor(browser, site, project, ids[0]).open(project, ids[0], "?state=defective")
                time_clicks(editor, tool, listed[: asked.images])
                editor.page.context.close()
            if asked.model:
                for image in ids:
                    save_shapes(site, image, [])
                site.run("model", "upload", "timed", asked.model, "--name", "net")
                print(site.run("suggest", "timed/net", "--filter", "state=good").stdout, end="")
                ids = [row["id"] for row in site.call("GET", f"{images}?suggested=any")["results"]]
                editor = open_editor(browser, site, project, ids[0])
                time_walk(editor.open(project, ids[0], "?suggested=any"), "With suggestions", ids)
                site.call("DELETE", f"/api/projects/{project}/suggestions/")
                ids = [row["id"] for row in site.call("GET", images)["results"]]
                time_walk(editor.open(project, ids[0]), "Without", ids)
        finally:
            site.kill()


if __name__ == "__main__":
    main()
