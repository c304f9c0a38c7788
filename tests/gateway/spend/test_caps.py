"""Metering and caps at the model proxy, with the test as the worker."""

import asyncio
import json
from datetime import date

import pytest

from bobbin_common.config import Config
from bobbin_common.ids import Place
from bobbin_common.records import Claim
from bobbin_common.spend import REMEMBERED_CHARGES, Ledger, Scope, today
from bobbin_sim.model import Fail, Reply, Stall
from tests.support.cards import cards, press
from tests.support.puppet import puppet
from tests.support.spending import PRICES, costing, spent
from tests.support.waiting import until

ROUTE = "/model/v1/messages"


def message(text="hello", **more):
    said = [{"role": "user", "content": text}]
    return {"model": "claude-opus-5-6", "max_tokens": 10, "messages": said, **more}


def script(request):
    """The message is the price of its answer."""
    return Reply("ok", usage=costing(float(request.text)))


async def ask(worker, text, route=ROUTE, **more):
    worker.headers["anthropic-version"] = "2023-06-01"
    return await worker.request("POST", route, json=message(text, **more))


@pytest.fixture(autouse=True)
def _priced(bobbin):
    bobbin.config["spend"] = {"prices": PRICES}


async def test_replicas_that_charge_at_once_lose_nothing_and_days_are_apart(store):
    ledgers, scope, day = [Ledger(store), Ledger(store)], Scope(kind="total"), date(2030, 1, 1)
    await asyncio.gather(*(ledgers[n % 2].charge(day, scope, str(n), 0.25) for n in range(20)))

    (that_day,) = await ledgers[1].standings(day, [scope], Config())
    (the_next,) = await ledgers[1].standings(date(2030, 1, 2), [scope], Config())
    assert (that_day.usd, the_next.usd) == (5, 0)


async def test_a_charge_whose_receipt_is_lost_counts_once_however_many_wait(store, monkeypatch):
    publish, losses = store.bus.js.publish, [TimeoutError()]

    async def lossy(*arguments, **options):
        receipt = await publish(*arguments, **options)
        if losses:
            raise losses.pop()
        return receipt

    monkeypatch.setattr(store.bus.js, "publish", lossy)
    ledger, scope, count = Ledger(store), Scope(kind="total"), 2 * REMEMBERED_CHARGES
    await asyncio.gather(*(ledger.charge(today(), scope, str(n), 1) for n in range(count)))
    (standing,) = await ledger.standings(today(), [scope], Config())
    assert standing.usd == count


async def test_every_response_is_charged_to_all_that_it_counts_towards(bobbin, seated):
    await bobbin.start(script)
    worker, woken = await seated(), await seated()
    thread = await bobbin.thread(woken.root)
    await bobbin.store.threads.put(woken.place.key, thread.but(wake="wake-1", asker=bobbin.bob))
    await ask(worker, "0.5", stream=True)
    await ask(worker, "0.25")
    await ask(woken, "2")
    assert (await ask(worker, "9", f"{ROUTE}/count_tokens")).json()["input_tokens"]

    (record,) = await until(lambda: bobbin.audit(woken.root, "spent"))
    assert (record.usd, record.asker, record.wake) == (2, bobbin.bob, "wake-1")
    assert await spent(bobbin) == {
        ("total", None): 2.75,
        ("channel", None): 2.75,
        ("person", bobbin.alice): 0.75,
        ("person", bobbin.bob): 2,
        ("wake", "wake-1"): 2,
        ("thread", worker.root.ts): 0.75,
        ("thread", woken.root.ts): 2,
    }


async def test_a_stream_is_charged_when_its_worker_leaves_or_the_gateway_stops(
    bobbin, door, seated
):
    await bobbin.start(lambda _: Stall())
    worker = await seated()
    headers = worker.headers | {"anthropic-version": "2023-06-01"}
    async with door.stream("POST", ROUTE, headers=headers, json=message(stream=True)) as response:
        await anext(response.aiter_bytes())
    (record,) = await until(lambda: bobbin.audit(worker.root, "spent"))
    assert (record.input_tokens, record.output_tokens) == (bobbin.model.requests[0].tokens, 2)

    async with door.stream("POST", ROUTE, headers=headers, json=message(stream=True)) as response:
        chunks = response.aiter_bytes()
        await anext(chunks)
        bobbin.processes["all"].terminate()
        await until(lambda: bobbin.processes["all"].poll() is not None)
    assert (await spent(bobbin))["total", None] == pytest.approx(2 * record.usd)


async def test_a_cap_warns_once_stops_everyone_and_can_be_raised_again(bobbin, seated):
    bobbin.settings |= {"dailyChannelUsd": 1, "dailyThreadUsd": None}
    await bobbin.start(script)
    worker, other = await seated(), await seated()
    for usd in ("0.5", "0.3", "0.1", "0.2"):
        assert (await ask(worker, usd)).status_code == 200

    for refused in await asyncio.gather(*(ask(worker, "1") for _ in range(4))):
        assert (refused.status_code, refused.headers["x-should-retry"]) == (402, "false")
    await press(bobbin, worker.root, "everywhere")
    nearly, stopped = bobbin.said(worker.root)
    assert "$0.80 of the $1.00 for this channel" in nearly
    assert "$1.10 of the $1.00 for this channel" in stopped

    assert (await ask(other, "5")).status_code == 200
    assert (await ask(other, "1")).status_code == 402
    await press(bobbin, other.root, "everywhere")
    assert (await ask(other, "0.5")).status_code == 200
    assert len(bobbin.model.requests) == 6

    async def report():
        text = (await other.call("usage"))["text"]
        return "this channel: $6.60 of $7.10 (raised" in text and "thread: $5.50, with no" in text

    assert await until(report)


async def test_one_raise_of_a_shared_cap_resumes_every_thread_that_it_stopped(bobbin, seated):
    bobbin.settings |= {"dailyChannelUsd": 3, "dailyThreadUsd": 2}
    await bobbin.start(script)
    spender, first, second = await seated(), await seated(), await seated()
    assert [(await ask(spender, "2")).status_code for _ in range(2)] == [200, 402]
    assert (await ask(first, "1")).status_code == 200
    assert [(await ask(it, "1")).status_code for it in (first, second)] == [402, 402]

    await press(bobbin, first.root, "everywhere")

    resumed = await bobbin.thread_where(second.root, lambda thread: thread.owed)
    assert [(it.outcome, it.by) for it in resumed.approvals] == [("approved", bobbin.alice)]
    await bobbin.slack.until(lambda: not cards(bobbin, second.root))
    assert (await ask(second, "0.1")).status_code == 200
    assert len((await bobbin.thread(first.root)).owed) == 1
    assert (await bobbin.thread(spender.root)).open_approvals, "its own cap was not raised"


async def test_a_session_with_no_thread_is_metered_and_stopped_without_a_card(bobbin, door):
    bobbin.config["spend"]["dailyTotalUsd"] = 1
    await bobbin.start(script)
    router, top, store = await puppet(bobbin, door), Place(channel=bobbin.channel), bobbin.store
    claim = Claim(place=top, generation=0, at=0)
    await store.workers.change(router.token.rpartition(".")[0], lambda it: it.but(claim=claim))

    assert [(await ask(router, "1")).status_code for _ in range(2)] == [200, 402]
    assert await spent(bobbin) == {("total", None): 1, ("channel", None): 1}
    (notice,) = await bobbin.slack.until(lambda: bobbin.slack.top_level(bobbin.channel))
    assert "stopped following chatter" in notice.body
    assert not any(block["type"] == "actions" for block in notice.blocks or ())


async def test_rate_limit_windows_are_kept_and_a_refusal_costs_nothing(bobbin, seated):
    headers = {
        "anthropic-ratelimit-input-tokens-remaining": "0",
        "anthropic-ratelimit-unified-5h-utilization": "0.97",
        "anthropic-ratelimit-unified-5h-reset": "1893456000",
    }
    await bobbin.start(lambda _: Fail(429, headers=headers))
    worker = await seated()
    assert headers.items() <= dict((await ask(worker, "1")).headers).items()

    async def report():
        text = (await worker.call("usage"))["text"]
        return "input-tokens: remaining 0" in text and text

    text = await until(report)
    assert "unified-5h: utilization 0.97, reset 2030-01-01T00:00:00Z" in text
    assert f"Spend on {today()}" in text
    assert "this thread: $0.00 of $50.00" in text


async def test_the_proxy_passes_only_what_the_channel_allows(bobbin, seated):
    await bobbin.start(lambda _: Reply("ok"))
    worker = await seated()
    image = [{"type": "image", "source": {"type": "url", "url": "https://example.com/a.png"}}]
    for route in (ROUTE, f"{ROUTE}/count_tokens"):
        refused = await ask(worker, image, route)
        assert (refused.status_code, refused.headers["x-should-retry"]) == (400, "false")
        assert "example.com" in refused.json()["error"]["message"]
    for route in (f"{ROUTE}/batches", "/model/v1/files", "/model/v1/complete"):
        assert (await ask(worker, "hello", route)).status_code == 404
    assert (bobbin.model.requests, bobbin.model.refusals) == ([], [])

    thread = await bobbin.thread(worker.root)
    await bobbin.store.threads.put(worker.place.key, thread.but(grants=("host:example.com",)))
    body = json.dumps(message(image), indent=1).encode()
    assert (await worker.request("POST", ROUTE, content=body)).status_code == 200
    assert bobbin.model.requests[0].raw == body
