"""How long a labeller waits, in headless Chromium at 1440 x 900, on the built pages (`make frontend`).

usage: python -m benchmarks.editor FOLDER...

Each folder is a data set that Flawline can import, with at least 40 images. Saving and going to the next image
are timed on those. The crowded and the huge images are generated.
"""

import argparse
import gzip
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import cv2
import numpy as np
import psutil
from playwright.sync_api import Browser, sync_playwright

import tests.conftest  # noqa: F401 (sets Django up on a throwaway data folder, which the helpers need)
from flawline.vision.raster import mask_from_bitmap
from tests.support.browser import launch, new_context
from tests.support.editor import EditorPage, encoded, image_ids, save_shapes
from tests.support.installation import Installation

STEPS = 30
LOOK_MS = 400  # a very quick labeller's time on each image

# From an event until the browser has drawn a frame in which `selector` is present.
UNTIL_DRAWN = """([type, selector]) => { window.waited = new Promise((resolve) => addEventListener(type, (event) => {
    const watcher = new MutationObserver(() => {
        if (!document.querySelector(selector)) return;
        watcher.disconnect();
        const { port1, port2 } = new MessageChannel();
        port1.onmessage = () => resolve(performance.now() - event.timeStamp);
        port2.postMessage(0);
    });
    watcher.observe(document.body, { attributes: true, subtree: true });
}, { once: true, capture: true })) }"""

RECORD_FRAMES = """() => {
    window.frameTimes = [];
    const tick = (time) => { frameTimes.push(time); requestAnimationFrame(tick) };
    requestAnimationFrame(tick);
}"""

# One event in each frame. Playwright's own would wait for a round trip each.
EACH_FRAME = """async (canvas, [type, events]) => {
    for (const init of events) {
        await new Promise(requestAnimationFrame);
        canvas.dispatchEvent(new (type === "wheel" ? WheelEvent : PointerEvent)(type, { isPrimary: true, ...init }));
    }
}"""


def report(what: str, values: Sequence[float], goal: str = "") -> None:
    median, high = np.percentile(values, [50, 95])
    print(f"{what:<58} p50 {median:6.1f} ms   p95 {high:6.1f} ms   {goal and f'goal {goal}'}", flush=True)


def open_editor(browser: Browser, site: Installation, project: int, image: int) -> EditorPage:
    page = new_context(browser, site, "admin").new_page()
    page.set_default_timeout(120_000)
    return EditorPage(page).open(project, image)


def script_size(editor: EditorPage) -> None:
    entries = editor.page.evaluate("performance.getEntriesByType('resource').map((e) => [e.name, e.encodedBodySize])")
    scripts = {url: size for url, size in entries if url.endswith(".js")}
    packed = sum(len(gzip.compress(editor.page.request.get(url).body())) for url in scripts)
    print(
        f"JavaScript on first load: {sum(scripts.values()) / 1e6:.2f} MB sent, {packed / 1e6:.2f} MB gzipped (goal 0.4)"
    )


def walk(editor: EditorPage, key: str, images: list[int]) -> list[float]:
    page, walks = editor.page, []
    for image in images[1 : STEPS + 1]:
        page.wait_for_timeout(LOOK_MS)
        page.evaluate(UNTIL_DRAWN, ["keydown", f"[data-image='{image}'][data-sharp=true]"])
        editor.press(key)
        walks.append(page.evaluate("waited"))
    return walks


def work_a_queue(editor: EditorPage, site: Installation, project: int, name: str) -> None:
    base, labelled = f"/api/projects/{project}", {"state": "labelled"}
    site.call("POST", f"{base}/assignments/", {"people": [1], "filters": labelled})
    images = [row["id"] for row in site.call("GET", f"{base}/images/?state=labelled")["results"]]
    editor.page.goto(f"/projects/{project}/work")
    editor.page.get_by_role("button", name="Next image").click()
    report(f"{name}: submit, and next of a queue drawn", walk(editor.showing(images[0]), "Space", images), "50")


def walk_and_save(editor: EditorPage, name: str, images: list[int]) -> None:
    page, saves = editor.page, []
    report(f"{name}: next image drawn", walk(editor, "d", images), "50")

    page.wait_for_timeout(1000)
    page.evaluate("performance.clearResourceTimings()")
    for step in range(STEPS):
        editor.press("Escape")
        page.evaluate(UNTIL_DRAWN, ["pointerup", "[data-save-state=saved]"])
        editor.drag((5 + step, 5), (100 + step, 100))
        saves.append(page.evaluate("waited"))
    requests = page.evaluate(
        "performance.getEntriesByType('resource').map((e) => [e.name, e.responseEnd - e.requestStart])"
    )
    report(f"{name}: save, the request", [ms for url, ms in requests if "/labels/" in url], "12")
    report(f"{name}: save, from release to “Saved”", saves)


def browser_cpu_ms() -> float:
    processes = [child for child in psutil.Process().children(recursive=True) if "python" not in child.name()]
    return 1000 * sum(sum(process.cpu_times()[:2]) for process in processes)


@contextmanager
def frames(editor: EditorPage, what: str) -> Iterator[None]:
    editor.page.wait_for_timeout(2000)  # for the neighbouring images to be fetched
    editor.page.evaluate(RECORD_FRAMES)
    start = browser_cpu_ms()
    yield
    times = np.diff(editor.page.evaluate("frameTimes")).tolist()
    report(what, times, f"17 / 33   ({(browser_cpu_ms() - start) / len(times):.0f} CPU ms a frame)")


def zoom(editor: EditorPage, what: str) -> None:
    turns = [{"deltaY": way * 25, "clientX": 600, "clientY": 450} for way in [-1, 1] * 4 for _ in range(30)]
    with frames(editor, f"Zoom frame, {what}"):
        editor.canvas.evaluate(EACH_FRAME, ["wheel", turns])


def brush(editor: EditorPage, what: str) -> None:
    """Five strokes down most of the window, which make one mask."""
    editor.press("b", *"]" * 5)
    with frames(editor, f"Brush frame, {what}"):
        for x in range(500, 750, 50):
            editor.page.mouse.move(x, 150)
            editor.page.mouse.down()
            path = [{"clientX": x + 20 * np.sin(step / 5), "clientY": 150 + 8 * step} for step in range(75)]
            editor.canvas.evaluate(EACH_FRAME, ["pointermove", path])
            editor.page.mouse.up()
        editor.saved()


def texture(rng: np.random.Generator, width: int, height: int) -> bytes:
    return encoded(cv2.resize(rng.integers(90, 160, (height // 4, width // 4), np.uint8), (width, height)), "JPEG")


def scattered(rng: np.random.Generator, kinds: Sequence[str]) -> list[dict[str, object]]:
    shapes = []
    for i in range(2000):
        (x, y), (rx, ry) = rng.uniform(40, (2000, 960)), rng.uniform(5, 30, 2)
        rim = [(x + rx * np.cos(turn), y + ry * np.sin(turn)) for turn in np.arange(12) * np.pi / 6]
        geometry = {"bbox": (x - rx, y - ry, x + rx, y + ry), "points": rim, "center": (x, y), "radius": rx}
        shapes.append({"class": f"class {i % 6}", "kind": kinds[i % len(kinds)], "radii": (rx, ry), **geometry})
    return shapes


def blobs(rng: np.random.Generator) -> list[dict[str, object]]:
    shapes = []
    for i in range(50):
        canvas = np.zeros((700, 700), np.uint8)
        cv2.polylines(canvas, [rng.integers(100, 600, (5, 2), np.int32)], False, 1, 90)
        mask = mask_from_bitmap(f"class {i % 6}", canvas, tuple(rng.integers(0, 4300, 2).tolist()))
        shapes.append(mask.to_json())
    return shapes


def generated(browser: Browser, site: Installation, folder: Path) -> None:
    rng = np.random.default_rng(0)
    sizes = {"boxes": (2048, 1000), "mixed": (2048, 1000), "masks": (5000, 5000), "line-scan": (8192, 20_000)}
    for name, size in sizes.items():
        (folder / f"{name}.jpg").write_bytes(texture(rng, *size))
    project = site.import_project("generated", folder)
    for i in range(6):
        site.call("POST", f"/api/projects/{project}/classes/", {"name": f"class {i}"})
    ids = {Path(name).stem: image for name, image in image_ids(site, project).items()}
    save_shapes(site, ids["boxes"], scattered(rng, ["box"]))
    save_shapes(site, ids["mixed"], scattered(rng, ["box", "polygon", "circle", "ellipse", "polyline"]))
    save_shapes(site, ids["masks"], blobs(rng))

    start = time.perf_counter()
    site.call("GET", f"/api/images/{ids['line-scan']}/tiles/0/0/0/")
    print(f"Building the pyramid of 8,192 x 20,000 pixels: {time.perf_counter() - start:.1f} s")
    loads = []
    for _ in range(5):
        editor = open_editor(browser, site, project, ids["line-scan"])
        loads.append(editor.page.evaluate("performance.now()"))
        editor.page.context.close()
    report("8,192 x 20,000: page load to sharp, empty browser cache", loads, "1000")

    for name, measure, what in [
        ("boxes", zoom, "2,000 boxes"),
        ("mixed", zoom, "2,000 shapes of five kinds"),
        ("masks", zoom, "50 masks on 25 megapixels"),
        ("masks", brush, "50 masks on 25 megapixels"),
        ("line-scan", brush, "8,192 x 20,000"),
    ]:
        editor = open_editor(browser, site, project, ids[name])
        measure(editor, what)
        editor.page.context.close()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folders", nargs="*", type=Path)
    folders = parser.parse_args().folders
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        site, browser = Installation(Path(scratch) / "home"), launch(playwright)
        site.add_administrator()
        site.start("--no-workers")
        try:
            for folder in folders:
                project = site.import_project(folder.name, folder)
                images = list(image_ids(site, project).values())
                editor = open_editor(browser, site, project, images[0])
                if folder is folders[0]:
                    script_size(editor)
                walk_and_save(editor, folder.name, images)
                work_a_queue(editor, site, project, folder.name)
                editor.page.context.close()
            (Path(scratch) / "generated").mkdir()
            generated(browser, site, Path(scratch) / "generated")
        finally:
            site.kill()


if __name__ == "__main__":
    main()
