"""Driving the editor with real pointer and key events, in image pixels."""

import io

from PIL import Image
from playwright.sync_api import expect


def encoded(pixels, format="PNG", **options):
    out = io.BytesIO()
    Image.fromarray(pixels).save(out, format, **options)
    return out.getvalue()


def labels_of(site, image):
    return site.call("GET", f"/api/images/{image}/labels/")


def save_shapes(site, image, shapes):
    """As a script would."""
    tag = {"If-Match": str(labels_of(site, image)["revision"])}
    return site.call("PUT", f"/api/images/{image}/labels/", {"shapes": shapes}, **tag)


def image_ids(site, project):
    """By name."""
    return {row["name"]: row["id"] for row in site.call("GET", f"/api/projects/{project}/images/")["results"]}


class EditorPage:
    def __init__(self, page):
        self.page, self.canvas = page, page.get_by_role("application")
        self.status = page.locator("[data-save-state]")

    def open(self, project, image, query=""):
        self.page.goto(f"/projects/{project}/images/{image}{query}")
        return self.showing(image)

    def showing(self, image=None):
        self.page.locator("[data-sharp=true]" + (f"[data-image='{image}']" if image else "")).wait_for()
        return self

    def view(self):
        """The scale, and the page position of the image's corner, once the next frame is drawn."""
        return self.canvas.evaluate("""async (element) => {
            await new Promise(requestAnimationFrame);
            const [scale, x, y] = element.dataset.camera.split(",").map(Number);
            const { left, top } = element.getBoundingClientRect();
            return [scale, left + x, top + y];
        }""")

    def places(self, *points):
        scale, left, top = self.view()
        return [(left + x * scale, top + y * scale) for x, y in points]

    def hover(self, point):
        self.page.mouse.move(*self.places(point)[0])

    def click(self, *points):
        for place in self.places(*points):
            self.page.mouse.click(*place)

    def drag(self, *points, button="left"):
        first, *others = self.places(*points)
        self.page.mouse.move(*first)
        self.page.mouse.down(button=button)
        for place in others:
            self.page.mouse.move(*place)
        self.page.mouse.up(button=button)

    def zoom(self, point, wheel):
        self.hover(point)
        self.page.mouse.wheel(0, -wheel)

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)

    def saved(self):
        expect(self.status).to_have_attribute("data-save-state", "saved")

    def colour_at(self, point):
        """On the layer that holds the image and the shapes that are not selected."""
        read = """(canvas, [x, y]) => {
            const { left, top } = canvas.getBoundingClientRect();
            const place = [x - left, y - top].map((along) => along * devicePixelRatio);
            return [...canvas.getContext("2d").getImageData(...place, 1, 1).data.slice(0, 3)];
        }"""
        return self.canvas.locator("canvas").first.evaluate(read, self.places(point)[0])
