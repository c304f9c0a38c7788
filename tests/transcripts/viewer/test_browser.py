"""The viewer in Chromium. One browser serves every test, so they share an event loop too."""

import time

import pytest
import pytest_asyncio
from playwright.async_api import expect

from bobbin_common.audit import Released, Spent, WorkerRemoved
from tests.support.browser import launched, watched_page
from tests.transcripts.jsonl import asked, prompt, returned, said, thought, used
from tests.transcripts.rig import PLACE, TOKEN, path_of, rigged

pytestmark = pytest.mark.asyncio(loop_scope="module")

MARKUP = "\"'></pre></li><img src=x onerror=alert(1)><script>alert(1)</script>\n\ndata: <i>x</i>"


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def browser(tmp_path_factory):
    async with launched(tmp_path_factory.mktemp("chromium")) as browser:
        yield browser


@pytest_asyncio.fixture(loop_scope="module")
async def rig(tmp_path):
    async with rigged(tmp_path) as rig:
        yield await rig.start()


@pytest_asyncio.fixture(loop_scope="module")
async def page(browser, rig):
    async with watched_page(browser, base_url=rig.origin) as page:
        yield page


async def sign_in(page, token=TOKEN):
    await page.get_by_label("Viewer token").fill(token)
    await page.keyboard.press("Enter")


async def following(page):
    await page.goto(path_of(PLACE))
    await sign_in(page)
    await expect(page.get_by_role("status")).to_have_text("Following live")


async def test_signing_in_and_out(page, rig):
    (await rig.worker()).write(asked("Count the spools"))
    await rig.recorded("Count the spools")
    await page.goto("/")
    await sign_in(page, "wrong")
    await expect(page.get_by_role("alert")).to_contain_text("not the viewer's token")
    await sign_in(page)
    await page.get_by_role("link", name="Count the spools").click()
    await expect(page.get_by_role("heading", level=1)).to_have_text("Count the spools")
    assert await page.evaluate("document.cookie") == ""
    await page.get_by_role("button", name="Sign out").click()
    await expect(page.get_by_label("Viewer token")).to_be_visible()
    assert (await page.goto("/overview")).status == 401


async def test_a_turn_unfolds_live(page, rig):
    worker = await rig.worker()
    await following(page)
    worker.write(asked("Fix it"))
    await worker.audit(Spent(model="opus", usd=0.5, input_tokens=250, cache_read_tokens=750))
    began = time.time()
    edit = {"file_path": "a.py", "old_string": "same\nold", "new_string": "same\nnew"}
    worker.write(used("c1", "Edit", edit, at=began - 2))
    call = page.locator(".call")
    await expect(call).to_contain_text("no result")
    await expect(call.locator("del")).to_be_hidden()
    await call.locator("summary").press("Enter")

    worker.write(returned("c1", "Edited", at=began))
    await expect(call.locator(".took")).to_have_text("2.0 s")
    await expect(call.locator("del, ins")).to_have_text(["- old", "+ new"])
    await expect(call.locator("summary")).to_be_focused()
    await expect(call.get_by_text("Edited")).to_be_visible()
    await expect(page.locator(".row").last).to_contain_text("75% cached")
    await expect(page.locator("#heading")).to_contain_text("$0.50")


async def test_denials_and_a_crashed_workers_log_need_no_unfolding(page, rig):
    worker = await rig.worker()
    await following(page)
    worker.write(used("c", "Bash", {}), returned("c", "Not that", error=True, toolDenialKind="x"))
    await worker.audit(Released(generation=1, reason="the worker exited"))
    await worker.audit(WorkerRemoved(worker=worker.id, log_tail="ready\n" * 2000 + "MemoryError"))
    for words in ("Denied", "Not that", "Container 1 ended: the worker exited", "MemoryError"):
        await expect(page.get_by_text(words)).to_be_visible()


async def test_after_a_drop_it_resumes_where_it_was(page, rig):
    worker = await rig.worker()
    await following(page)
    worker.write(said("one"), used("c", "Bash", {"command": "sleep 9"}))
    await expect(page.locator(".call")).to_be_visible()
    await rig.stop()
    await expect(page.get_by_role("status")).to_have_text("Reconnecting…")
    worker.write(returned("c", "slept"), said("two"))
    await rig.start()
    await expect(page.locator(".is-text .prose")).to_have_text(["one", "two"])
    await expect(page.locator(".call")).to_contain_text(["slept"])
    await expect(page.locator(".call")).to_have_count(1)


async def test_it_also_outlasts_a_proxys_refusal(page, rig):
    worker = await rig.worker()
    await page.route("**/events?*", lambda route: route.fulfill(status=502), times=1)
    await following(page)
    worker.write(said("one"))
    await expect(page.locator(".is-text .prose")).to_have_text(["one"])


async def test_markup_stays_text_both_live_and_after_a_reload(page, rig):
    worker = await rig.worker()
    await following(page)
    worker.write(
        asked(MARKUP),
        prompt(MARKUP),
        thought(MARKUP, agentId=MARKUP),
        used(MARKUP, MARKUP, {MARKUP: MARKUP}),
        used("w", "Write", {"content": MARKUP}),
        returned(MARKUP, MARKUP),
    )
    for _ in range(2):
        await expect(page.locator(".output")).to_have_text(MARKUP)
        await expect(page.locator("main :is(img, script, i)")).to_have_count(0)
        await page.reload()
    await page.goto("/")
    await expect(page.locator(".title")).to_contain_text("<img src=x")


async def test_no_page_is_wider_than_a_phone(page, rig):
    long = "w" * 400
    (await rig.worker()).write(
        asked(long), used("c", long, {long: long}), returned("c", long, error=True)
    )
    await rig.recorded(long)
    await page.set_viewport_size({"width": 360, "height": 700})
    await following(page)
    for path in (path_of(PLACE), "/", "/overview"):
        await page.goto(path)
        assert await page.evaluate("document.documentElement.scrollWidth") <= 360
