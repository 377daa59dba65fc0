"""Drawing and seeing. Each test has an image of its own."""

import math

import numpy as np
import pytest
from playwright.sync_api import expect

from flawline.vision.images import decode
from flawline.vision.raster import rasterise
from flawline.vision.shapes import Shape
from tests.support.editor import EditorPage, encoded, image_ids, labels_of, save_shapes

NOISE = np.random.default_rng(0).integers(0, 256, (200, 300), np.uint8)
DEEP = NOISE.astype(np.uint16) * 8 + 1000
LONG = np.random.default_rng(1).integers(0, 256, (20_000, 320), np.uint8)
JPEG = encoded(np.dstack([NOISE, NOISE[::-1], NOISE[:, ::-1]]), "JPEG")


@pytest.fixture(scope="module")
def project(site, tmp_path_factory):
    folder = tmp_path_factory.mktemp("editor")
    for i, name in enumerate(["zoom-600", "zoom0", "zoom500", "several", "keys", "walk1", "walk2", "walk3", "dense"]):
        (folder / f"{name}.png").write_bytes(encoded(NOISE + i))
    for name, data in {"deep.tif": encoded(DEEP, "TIFF"), "long.bmp": encoded(LONG, "BMP"), "colour.jpg": JPEG}.items():
        (folder / name).write_bytes(data)
    project = site.import_project("editor", folder)
    for name in ["scratch", "dent", *(f"flaw {i}" for i in range(48))]:
        site.call("POST", f"/api/projects/{project}/classes/", {"name": name, "description": f"About {name}."})
    return project


@pytest.fixture
def editor(site, project, page):
    """An `EditorPage` that opens images by name, and whose `shapes()` are the saved ones."""
    editor, ids = EditorPage(page), image_ids(site, project)

    def start(name, query=""):
        editor.image = ids[name]
        editor.open(project, ids[name], query)

    def shapes():
        editor.saved()
        return labels_of(site, editor.image)["shapes"]

    editor.ids, editor.start, editor.shapes = ids, start, shapes
    return editor


def near(*values):
    return pytest.approx(np.array(values).squeeze(), abs=0.06)


def pixels_of(shape, size=(300, 200)):
    bitmap, (x, y) = rasterise(Shape.from_json(shape), size)
    return {(x + column, y + row) for row, column in np.argwhere(bitmap).tolist()}


@pytest.mark.parametrize("wheel", [-600, 0, 500])
def test_every_kind_of_shape_is_drawn_and_edited_to_the_pixel(editor, wheel):
    editor.start(f"zoom{wheel}.png")
    fitted = editor.view()[0]
    editor.zoom((150, 100), wheel)
    assert editor.view()[0] == pytest.approx(fitted * max(2 ** (wheel / 400), 0.25), rel=0.01)

    def last(key):
        return np.array(editor.shapes()[-1][key]).squeeze()

    editor.drag((110.2, 70.3), (150, 80), (159.8, 110.4))
    assert last("bbox").tolist() == [110, 70, 160, 110]
    editor.drag((160, 110), (170, 120))
    editor.drag((125, 70), (120, 75))
    editor.press("ArrowRight", "Shift+ArrowUp", "2")
    assert last("class") == "scratch"
    editor.press("2")
    assert (last("bbox").tolist(), last("class")) == ([106, 65, 166, 115], "dent")

    editor.press("Escape", "p")
    editor.click((120.5, 70), (180, 70), (180, 130), (120.5, 70))
    editor.drag((180, 70), (190, 75))
    editor.drag((150.25, 100), (125, 125))
    assert last("points") == near((120.5, 70), (190, 75), (180, 130), (125, 125))
    editor.page.keyboard.down("Alt")
    editor.click((190, 75))
    editor.page.keyboard.up("Alt")
    assert last("points") == near((120.5, 70), (180, 130), (125, 125))

    editor.press("Escape", "c")
    editor.drag((150, 100), (162, 116))
    assert last("radius") == near(20)
    editor.drag((170, 100), (180, 100))
    assert (last("center"), last("radius")) == (near(150, 100), near(30))

    editor.press("Escape", "o")
    editor.drag((130, 90), (170, 110))
    editor.drag((150, 110), (150, 115))
    editor.drag((170 + 24 / editor.view()[0], 100), (180, 130))
    assert (last("center"), last("radii")) == (near(150, 100), near(20, 15))
    assert last("angle") == pytest.approx(math.pi / 4, abs=0.01)

    editor.press("Escape", "l")
    editor.click((110, 130), (140, 110), (190, 130))
    editor.press("Backspace")
    editor.click((180, 90))
    editor.press("Enter")
    editor.drag((140, 110), (140, 100))
    assert last("points") == near((110, 130), (140, 100), (180, 90))

    editor.press("Escape", "x")
    editor.click((133.5, 77.5))
    editor.drag((133.5, 77.5), (143.5, 87.5))
    assert last("points") == near(143.5, 87.5)

    editor.press("Escape", "b", *"[" * 5)  # three pixels wide
    editor.drag((120.5, 100.5), (160.5, 100.5))
    editor.drag((180.5, 80.5))
    painted = {(x, y) for x in range(119, 162) for y in (99, 100, 101)}
    painted |= {(x, y) for x in (179, 180, 181) for y in (79, 80, 81)}
    assert pixels_of(editor.shapes()[-1]) == painted
    editor.press("e")
    editor.drag((140.5, 90.5), (140.5, 110.5))
    assert pixels_of(editor.shapes()[-1]) == {(x, y) for x, y in painted if x not in (139, 140, 141)}

    drawn = editor.shapes()
    assert [shape["kind"] for shape in drawn] == ["box", "polygon", "circle", "ellipse", "polyline", "point", "mask"]
    editor.press(*["Control+z"] * 30)
    assert editor.shapes() == []
    editor.press(*["Control+y"] * 30)
    assert editor.shapes() == drawn


def test_several_shapes_are_moved_locked_duplicated_and_restored(editor, site, page):
    boxes = [{"class": "dent", "bbox": [x, 20, x + 30, 60], "attributes": {"difficult": 1}} for x in (20, 70, 200)]
    save_shapes(site, editor.ids["several.png"], boxes)
    editor.start("several.png")
    rows = page.get_by_role("listitem")
    expect(rows).to_have_text(["dent30 × 40"] * 3)
    editor.press("v")
    editor.drag((10, 10), (120, 80))
    editor.drag((30, 40), (35, 140))
    assert [shape["bbox"][:2] for shape in editor.shapes()] == [[25, 120], [75, 120], [200, 20]]

    rows.first.get_by_label("Lock").click()
    rows.last.get_by_label("Hide").click()
    editor.press("Control+a", "Control+d")
    assert [shape["attributes"] for shape in editor.shapes()] == [{"difficult": 1}] * 4
    editor.press("Control+a", "Delete")
    assert [shape["bbox"][0] for shape in editor.shapes()] == [25, 200]

    editor.press("y")
    page.get_by_role("button", name="Save 1: 3 marks").click()
    page.get_by_role("button", name="Restore").click()
    assert [shape["bbox"] for shape in editor.shapes()] == [box["bbox"] for box in boxes]


def test_labelling_needs_no_mouse(editor, site, page):
    editor.start("keys.png")
    editor.press("/", *"w 41", "Enter")
    expect(page.get_by_text("About flaw 41.")).to_be_visible()
    editor.press("k", "Enter", "Shift+ArrowRight", "Shift+ArrowDown", "ArrowDown", "Enter", "Escape", "/")
    editor.press(*"new one", "Enter")
    expect(page.get_by_role("button", name="new one", exact=True)).to_be_visible()
    editor.press("t")
    assert [(shape["class"], shape["bbox"]) for shape in editor.shapes()] == [("flaw 41", [150, 100, 160, 111])]
    assert [tag["class"] for tag in labels_of(site, editor.image)["tags"]] == ["new one"]


def test_keys_walk_the_filtered_list(editor, site, page):
    first, second, third = (editor.ids[f"walk{i}.png"] for i in (1, 2, 3))
    editor.start("walk1.png", "?name=walk&state=unlabelled")
    expect(page.get_by_text("1 of 3")).to_be_visible()
    editor.press("Space")
    expect(page.get_by_role("alert")).to_contain_text("Nothing is marked")
    editor.drag((10, 10), (50, 50))
    editor.press("g")
    expect(page.get_by_role("alert")).to_contain_text("has defects")
    editor.press("Space")
    editor.showing(second).press("Control+v")
    expect(page.get_by_role("listitem")).to_have_count(1)
    editor.press("Delete")
    editor.saved()
    assert labels_of(site, second) | {"attributes": 0} == {
        "labelled": False,
        "shapes": [],
        "tags": [],
        "suggestions": [],
        "answers": {},
        "revision": 2,
        "attributes": 0,
    }
    editor.press("g")
    editor.showing(third).press("a", "a")
    editor.showing(first).saved()
    page.wait_for_url(f"**/images/{first}?*")
    assert labels_of(site, second)["labelled"]

    for preset, key, arrival in [("VIA", "ArrowRight", second), ("CVAT", "f", third)]:
        editor.press("?")
        page.get_by_role("dialog").get_by_text(preset).click()
        editor.press("Escape", key)
        editor.showing(arrival)


def test_true_pixel_values_are_read_and_windowed(editor, page):
    editor.start("colour.jpg")
    editor.hover((17.5, 93.5))
    expect(page.get_by_title("Pixel value")).to_have_text(" ".join(map(str, decode(JPEG)[93, 17])))

    editor.start("deep.tif")
    place, value = (17.5, 93.5), int(DEEP[93, 17])
    editor.zoom(place, 800)
    expect(page.get_by_title("Pixel value")).to_have_text(str(value))
    assert [editor.colour_at((x, 93.5))[0] for x in (17.1, 17.9, 18.1)] == NOISE[93, [17, 17, 18]].tolist()
    page.get_by_label("View").click()
    page.get_by_role("textbox", name="Black").fill(str(value - 1))
    page.get_by_role("textbox", name="White").fill(str(value + 2))
    assert editor.colour_at(place) == [85] * 3
    page.get_by_label("Invert").click()
    assert editor.colour_at(place) == [170] * 3


def test_the_brush_works_far_down_a_tiled_image(editor, page):
    editor.start("long.bmp")
    place = (200.5, 19_000.5)
    for _ in range(6):
        editor.zoom(place, 500)
    editor.hover(place)
    expect(page.get_by_title("Pixel value")).to_have_text(str(LONG[19_000, 200]))
    assert editor.showing().colour_at(place)[0] == LONG[19_000, 200]
    editor.press("b", *"[" * 7)
    editor.drag(place, (200.5, 18_940.5))
    assert pixels_of(editor.shapes()[0], (320, 20_000)) == {(200, y) for y in range(18_940, 19_001)}

    editor.press("Escape")
    edge = (200.05, 18_970.5)
    outlined = editor.colour_at(edge)
    page.keyboard.down("h")
    assert editor.colour_at(edge) != outlined
    assert len(set(editor.colour_at(edge))) == 1
    page.keyboard.up("h")
    assert editor.colour_at(edge) == outlined


def test_a_dense_screen_shows_and_saves_the_same_pixels(site, project, open_page):
    image = image_ids(site, project)["dense.png"]
    editor = EditorPage(open_page(site, "admin", device_scale_factor=2)).open(project, image)
    assert editor.canvas.locator("canvas").first.evaluate("(canvas) => canvas.width / canvas.clientWidth") == 2
    for x, y in [(0, 0), (150, 71), (299, 199)]:
        assert editor.colour_at((x + 0.5, y + 0.5)) == [(NOISE + 8)[y, x]] * 3
    editor.drag((110.2, 70.3), (159.8, 110.4))
    editor.saved()
    assert labels_of(site, image)["shapes"][0]["bbox"] == [110, 70, 160, 110]
