"""A page in the system's Chromium. Import the `page` fixture into a test module or a conftest."""

import contextlib
import os
import shutil

import pytest
from playwright.async_api import async_playwright, expect

from tests.support.missing import give_up

# Chromium calls home unless told not to, and no name but the machine's own may resolve.
QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
]
LOOPBACK = ("http://127.0.0.1:", "http://localhost:")


def find_chromium():
    if not (path := shutil.which("chromium")):
        give_up("chromium is not installed")
    return path


@contextlib.asynccontextmanager
async def launched(home):
    options = {"args": QUIET, "env": {"PATH": os.defpath, "HOME": str(home)}}
    chromium = find_chromium()
    expect.set_options(timeout=30_000)
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=chromium, **options)
        yield browser
        await browser.close()


@contextlib.asynccontextmanager
async def watched_page(browser, **options):
    """Fails the test if a script throws, breaks the page's policy, or asks another site."""
    page = await browser.new_page(**options)
    errors, logged, requests = [], [], []
    page.on("pageerror", lambda error: errors.append(error.stack))
    page.on("console", lambda message: logged.append(message.text))
    page.on("request", lambda request: requests.append(request.url))
    yield page
    await page.close()
    assert errors + [line for line in logged if "Content Security Policy" in line] == []
    assert [url for url in requests if not url.startswith(LOOPBACK)] == []


@pytest.fixture
async def page(tmp_path_factory):
    async with (
        launched(tmp_path_factory.mktemp("chromium")) as browser,
        watched_page(browser, viewport={"width": 1280, "height": 800}, locale="en-GB") as page,
    ):
        yield page
