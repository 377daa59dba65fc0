from playwright.sync_api import expect

from tests.support.installation import write_plates


def test_a_job_says_that_it_has_no_worker_until_one_appears(open_page, installation, tmp_path):
    installation.add_administrator()
    installation.start("--no-workers")
    project = installation.call("POST", "/api/projects/", {"name": "plates"})["id"]
    installation.call("POST", f"/api/projects/{project}/imports/", {"path": str(write_plates(tmp_path / "lot7", 2))})
    page = open_page(installation, "admin")
    page.goto("/workers")
    expect(page.get_by_text("No worker is running")).to_be_visible()
    page.get_by_role("row", name="Imports and exports").get_by_role("link", name="lot7").click()
    expect(page.get_by_role("article")).to_contain_text("No running worker takes the io queue")

    page.get_by_role("link", name="Workers").click()
    installation.start_worker("--queues", "io")
    queues = page.get_by_role("region", name="Queues")
    expect(queues.get_by_role("row", name="Imports and exports")).to_contain_text("2 CPU slots")
    expect(queues.get_by_role("row", name="Training")).to_contain_text("No worker")
    expect(queues.get_by_role("link")).to_have_count(0)
