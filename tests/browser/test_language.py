from playwright.sync_api import expect

from tests.support.installation import write_plates


def test_a_chinese_browser_gets_chinese_pages_and_forms(site, open_page, tmp_path):
    site.run("import", "钢板", write_plates(tmp_path / "plates.zip", 20))
    page = open_page(site, "admin", locale="zh-CN")
    page.goto("/")
    expect(page.locator("html")).to_have_attribute("lang", "zh-Hans")
    page.get_by_role("button", name="admin").click()
    expect(page.get_by_text("中文界面由模型翻译")).to_be_visible()
    page.get_by_role("link", name="钢板").click()
    page.get_by_role("link", name="训练", exact=True).first.click()
    expect(page.get_by_role("button", name="开始训练")).to_be_enabled()
    expect(page.get_by_label("分钟", exact=True)).to_be_visible()  # the server names the settings
