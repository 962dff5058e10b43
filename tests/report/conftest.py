import shutil

import pytest
from playwright.sync_api import sync_playwright


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    chromium = chromium or shutil.which("google-chrome")
    if chromium is None:
        pytest.skip("no Chromium is installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def visit(browser):
    """Open a page with no network. Any complaint or request fails the test."""
    context, problems = browser.new_context(offline=True), []

    def open_page(path, width=1280, *, unfold=True):
        page = context.new_page()
        page.set_viewport_size({"width": width, "height": 800})
        page.on("console", lambda message: problems.append(message.text))
        page.on("pageerror", lambda error: problems.append(str(error)))
        page.on("dialog", lambda dialog: problems.append(dialog.message))
        page.on("request", lambda sent: sent.url == path.as_uri() or problems.append(sent.url))
        page.goto(path.as_uri())
        page.wait_for_function(
            "[...document.querySelectorAll('.chart')].every(c => c.querySelector('svg .role-mark'))"
        )
        if unfold:
            page.evaluate(
                "document.querySelectorAll('.part > details').forEach(d => d.open = true)"
            )
        return page

    yield open_page
    context.close()
    assert problems == []
