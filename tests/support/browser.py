"""Real Chromium, on the built pages (`make frontend`)."""

import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.installation import PASSWORD

BROWSERS = (
    "chromium-headless-shell",
    "chromium",
    "chromium-browser",
    "google-chrome",
    "google-chrome-stable",
    "microsoft-edge",
)
# No name or address but this computer's resolves, so neither a page nor the browser itself reaches another.
ON_THIS_COMPUTER = ["--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
RAISE_VIOLATIONS = """addEventListener("securitypolicyviolation", (event) => {
    throw new Error(`The policy's ${event.violatedDirective} refused ${event.blockedURI} in ${event.sourceFile}`);
})"""
expect.set_options(timeout=20_000)


def launch(playwright):
    found = os.environ.get("CHROMIUM") or next(filter(None, map(shutil.which, BROWSERS)), None)
    path = found or playwright.chromium.executable_path
    if not os.access(path, os.X_OK):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Install Chromium, or name it in CHROMIUM.")
    return playwright.chromium.launch(executable_path=path, args=["--disable-background-networking", *ON_THIS_COMPUTER])


def new_context(browser, installation, name=None, **options):
    """A browser profile of its own, logged in if a name is given."""
    usual = {"viewport": {"width": 1440, "height": 900}, "locale": "en-GB"}
    context = browser.new_context(base_url=installation.url, **(usual | options))
    if name:
        context.request.get("/api/session/")
        headers = {"X-CSRFToken": context.cookies()[0]["value"]}
        assert context.request.post("/api/session/", data={"name": name, "password": PASSWORD}, headers=headers).ok
    return context


@pytest.fixture(scope="module")
def browser():
    # For one module only: while Playwright's event loop runs, Django refuses database calls in this process.
    with sync_playwright() as playwright:
        yield launch(playwright)


@pytest.fixture
def open_page(browser):
    """`open_page(installation, name)` is a page in a new profile.

    An uncaught error on it fails the test, and so does a violation of the content security policy.
    """
    contexts, errors = [], []

    def make(installation, name=None, **options):
        contexts.append(new_context(browser, installation, name, **options))
        contexts[-1].add_init_script(RAISE_VIOLATIONS)
        contexts[-1].on("weberror", lambda error: errors.append(error.error))
        return contexts[-1].new_page()

    make.errors = errors
    yield make
    for context in contexts:
        context.close()
    assert not errors


@pytest.fixture
def page(open_page, site):
    """Logged in to `site` as its administrator."""
    return open_page(site, "admin")
