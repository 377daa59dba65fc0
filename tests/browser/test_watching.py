import re

import pytest
from playwright.sync_api import expect

from flawline.vision.generated_rollers import roller, roller_station
from tests.support.line import StationProcess, webhook
from tests.support.processes import wait_for


class Line:
    """A project whose station `rollers` watches a folder and has a second product."""

    def __init__(self, site, name, folder, url):
        self.site, self.folder, self.parts = site, folder, 0
        self.project = site.call("POST", "/api/projects/", {"name": name})["id"]
        definition = roller_station().model_dump(mode="json") | {"pattern": "{lot}_{id}_{view}"}
        for product in ("pins", "rollers"):
            made = site.call(
                "POST", f"/api/projects/{self.project}/stations/", {"name": product, "definition": definition}
            )
        self.id, self.path = made["id"], f"/api/stations/{made['id']}"
        settings = {
            "folder": {"path": str(folder)},
            "webhook": {"url": url},
            "products": [{"number": 2, "station": "pins"}],
        }
        site.call("PUT", f"{self.path}/line/", site.call("GET", f"{self.path}/line/") | {"settings": settings})

    def photograph(self, part, lot, kind):
        for view, (data, _) in roller(self.parts, kind).items():
            (self.folder / f"{lot}_{part}_{view}.png").write_bytes(data)
        self.parts += 1
        wait_for(lambda: len(self.site.call("GET", f"{self.path}/parts/")["results"]) == self.parts)


@pytest.fixture
def line(site, request, tmp_path):
    with webhook() as receiver:
        receiver.status = 503
        made = Line(site, request.node.name, tmp_path, receiver.url)
        with StationProcess(site, f"{request.node.name}/rollers") as made.station:
            yield made


def test_the_live_page_shows_a_verdict_only_while_it_is_current(page, line):
    page.goto(f"/projects/{line.project}/watch")
    page.get_by_role("link", name="rollers").click()
    signal = page.get_by_role("region", name="Verdict")
    expect(signal).to_contain_text("Waiting for parts")

    line.photograph("R-1", "A", "chipped")
    expect(signal).to_contain_text(re.compile("Fail.*R-1.*Lot A.*(top|bottom): "))
    expect(page.get_by_role("img", name="View side of part R-1")).to_have_js_property("naturalWidth", 200)
    expect(page.get_by_role("alert")).to_contain_text("Verdicts are not reaching: Webhook")
    product = page.get_by_role("region", name="Product")
    product.get_by_label("Change the product to").select_option("pins")
    product.get_by_role("button", name="Change").click()
    expect(product).to_contain_text("pins, revision 1")

    line.photograph("R-2", "A", "good")
    expect(signal).to_contain_text("Pass")
    expect(page.get_by_role("region", name="Lot A")).to_contain_text("Yield50%")
    expect(page.get_by_role("region", name="Recent parts").get_by_role("link")).to_have_text(["R-2", "R-1"])

    held = []
    page.route("**/live/?*", lambda route: held.append(route))  # no answer at all, as when a cable is pulled
    expect(signal).to_contain_text("No connection")
    page.route("**/live/?*", lambda route: route.continue_())
    for route in held:
        route.abort()
    line.photograph("R-3", "A", "good")
    expect(signal).to_contain_text("Pass")
    line.station.kill()
    expect(signal).to_contain_text("Not running")


def test_a_part_is_found_in_the_log_and_disputed(page, line):
    for order in ("R-1 1.10 good", "<b>R-2 1.10 chipped", "R-3 B chipped"):
        line.photograph(*order.split())
    page.goto(f"/projects/{line.project}/watch")
    page.get_by_role("link", name="rollers").click()
    page.get_by_role("tab", name="Yield").click()
    expect(page.get_by_role("img", name="out of round 2")).to_be_visible()
    page.get_by_role("row", name="1.10").get_by_role("link", name="Show parts").click()
    parts = page.get_by_role("table").get_by_role("link")
    expect(parts).to_have_text(["<b>R-2", "R-1"])
    page.get_by_role("button", name="Dispute part R-1").click()
    expect(page.get_by_role("row", name="R-1")).to_contain_text("Disputed")

    page.get_by_label("Verdict").select_option("fail")
    page.get_by_role("button", name="Search").click()
    expect(parts).to_have_text(["<b>R-2"])
    page.reload()
    expect(parts).to_have_text(["<b>R-2"])
    with page.expect_download() as download:
        page.get_by_role("link", name="Download CSV").click()
    assert [row.split(",")[1] for row in download.value.path().read_text("utf-8").splitlines()] == ["part", "<b>R-2"]

    parts.click()
    expect(page.get_by_role("region", name="Record")).to_contain_text("rollers, revision 1")
    page.get_by_label("Note for the labeller").fill("Only a burr")
    page.get_by_role("button", name="Dispute", exact=True).click()
    page.get_by_role("region", name="Disputed").get_by_role("link", name="top").click()
    expect(page.get_by_text("Disputed: “Only a burr” rollers gave part <b>R-2")).to_be_visible()

    page.goto(f"/projects/{line.project}/watch/{line.id}/retention")
    passed = page.get_by_role("region", name="Passed parts").get_by_role("group", name="Pictures")
    expect(passed).to_contain_text("back to")
    passed.get_by_label("Days").fill("0")
    page.get_by_role("button", name="Save").click()
    page.get_by_role("button", name="Save and delete").click()
    expect(passed).to_contain_text("None kept")
