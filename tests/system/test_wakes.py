import json
import re
import subprocess
import sys
import time

import pytest

from bobbin_common.ids import Place
from bobbin_common.wakes import Wakes
from bobbin_gateway.api.wake_plans import MAX_PENDING
from bobbin_sim.model import Reply
from bobbin_sim.model.scripting import asks, newest_ask, newest_ts, send, slack
from tests.router.ambient import IGNORE
from tests.support.bobbin import place_of
from tests.support.puppet import quiet_root
from tests.support.waiting import until

TASK = "Check the queue depth"


async def only_wake(bobbin, condition=lambda wake: True):
    async def found():
        return [wake for wake in await Wakes(bobbin.store.bus).all(ended=True) if condition(wake)]

    (wake,) = await until(found, 60)
    return wake


async def after_runs(bobbin, count):
    return await only_wake(bobbin, lambda wake: len(wake.ledger) == count)


async def make_due(bobbin):
    wake = await only_wake(bobbin)
    wakes = Wakes(bobbin.store.bus)
    await wakes.amend(bobbin.channel, wake.id, lambda it: it.but(next_fire=time.time()))


def monitoring(request):
    if TASK in newest_ask(request):
        if sum(TASK in ask for ask in asks(request)) < 3:
            return Reply(slack("stay_silent", reason="the queue is short"))
        return Reply(send(request, "The queue is 9,000 deep."))
    if not request.results:
        headline = {"markdown": "Queue monitor", "last_seen_ts": newest_ts(request)}
        return Reply(slack("slack_send_channel", **headline))
    if len(request.results) == 1:
        spawn = {"spawn_thread_ts": newest_ts(request), "spawn_task": TASK}
        return Reply(slack("schedule_wake", note="Alice's monitor", every_minutes=15, **spawn))
    return Reply(send(request, request.results[-1].text))


async def test_a_monitor_runs_silently_twice_then_reports_across_a_scheduler_kill(bobbin):
    bobbin.model.script = monitoring
    await bobbin.bring_up("slack-edge", "orchestrator", "gateway", "scheduler")
    root = bobbin.mention("watch the queue")
    confirmation = await bobbin.answer(root, "Scheduled")
    assert re.search(r"runs once right now.*\d\d:\d\d Asia/Kolkata", confirmation.body)
    wake = await after_runs(bobbin, 1)
    anchor = bobbin.slack.thread(bobbin.channel, wake.target.thread)[0]
    assert anchor.body == "Queue monitor"

    bobbin.kill("scheduler")
    await make_due(bobbin)
    await bobbin.bring_up("scheduler:2", "scheduler:3")
    await after_runs(bobbin, 2)
    assert bobbin.said(anchor) == []

    await make_due(bobbin)
    wake = await after_runs(bobbin, 3)
    assert [run.result for run in wake.ledger] == ["clean", "clean", "spoke"]
    assert bobbin.said(anchor) == ["The queue is 9,000 deep."]
    assert len([it async for it in bobbin.store.events.read(wake.target, "errand", after=0)]) == 3

    command = [sys.executable, "-m", "bobbin_cli", "wakes"]
    run = {"env": bobbin.environment, "cwd": bobbin.home, "text": True}
    shown = subprocess.check_output(command, **run)
    (record,) = json.loads(subprocess.check_output([*command, "--json"], **run))
    assert re.findall(r"Kolkata  (\w+)", shown) == [run["result"] for run in record["ledger"]]


async def test_a_near_wake_holds_its_session_and_a_run_with_no_word_is_reported(bobbin):
    def script(request):
        if "remind" not in newest_ask(request):
            return Reply("I will neither post nor say that I stay silent.")
        if not request.results:
            return Reply(slack("schedule_wake", note="Look at the deploy", delay_minutes=30))
        return Reply(send(request, request.results[-1].text))

    await bobbin.start(script)
    root = bobbin.mention("remind yourself")
    await bobbin.answer(root, "comes back to this session")
    wake = await only_wake(bobbin)
    held = await bobbin.thread_where(root, lambda it: it.session.holds and not it.working)
    assert held.session.holds[wake.hold] > wake.next_fire

    await make_due(bobbin)
    await bobbin.answer(root, "did not run")
    thread = await bobbin.thread(root)
    assert (thread.generation, thread.session.holds) == (held.generation, {})
    assert len(bobbin.said(root)) == 2


async def test_a_far_wake_that_the_router_does_nothing_about_still_surfaces(bobbin, seated):
    await bobbin.start(lambda request: IGNORE)
    worker = await seated()
    await worker.call("wake", note="Ask <!channel> about the renewal", delay_minutes=121)
    await make_due(bobbin)
    notice = await bobbin.answer(worker.root, "neither posted it nor handed it")
    assert "<!channel>" not in json.dumps([notice.text, notice.blocks])
    assert [run.result for run in (await after_runs(bobbin, 1)).ledger] == ["failed"]


@pytest.fixture
async def tools_only(bobbin):
    bobbin.config["channels"][bobbin.slack.add_channel("other")] = {"spares": 0}
    await bobbin.bring_up("slack-edge", "gateway")
    return list(bobbin.config["channels"])[-1]


async def test_the_gateway_refuses_what_may_not_be_scheduled(bobbin, seated, tools_only):
    worker = await seated()
    reply = bobbin.reply(worker.root, "a reply")
    here = {"spawn_thread_ts": worker.root.ts, "spawn_task": TASK}
    once = {"delay_minutes": 5, "spawn_task": TASK}
    refusals = [
        ({}, "exactly one"),
        ({"delay_minutes": 5, "cron": "0 9 * * *"}, "exactly one"),
        ({"cron": "0 0 9 * * *"}, "five fields"),
        ({"cron": "0 9 * * *", "tz": "Mars/Base"}, "IANA"),
        ({"every_minutes": 14.9, **here}, "15 minutes"),
        ({"cron": "0,50 * * * *", **here}, "15 minutes"),
        (once, "together"),
        (once | {"spawn_thread_ts": quiet_root(bobbin, tools_only).ts}, "your own channel"),
        (once | {"spawn_thread_ts": reply.ts}, "top-level"),
        (once | {"spawn_thread_ts": "9999999999.999999"}, "top-level"),
    ]
    for arguments, reason in refusals:
        result = await worker.call("wake", note="n", **arguments)
        assert (result["is_error"], reason in result["text"]) == (True, True), result
    assert await Wakes(bobbin.store.bus).all(ended=True) == []

    for _ in range(MAX_PENDING):
        assert not (await worker.call("wake", note="n", delay_minutes=500))["is_error"]
    assert "Cancel one first" in (await worker.call("wake", note="n", delay_minutes=5))["text"]


async def test_wakes_belong_to_the_channel(bobbin, seated, tools_only):
    first, later, stranger = await seated(), await seated(), await seated(tools_only)
    arguments = {"key": "once", "note": "Standup", "cron": "0 9 * * 1-5", "tz": "Europe/Vienna"}
    result = await first.call("wake", **arguments)
    assert await first.call("wake", **arguments) == result
    assert re.search(r"09:00 Europe/Vienna.*router", result["text"])
    wake = await only_wake(bobbin)
    assert (wake.origin, wake.target) == (place_of(first.root), Place(channel=bobbin.channel))

    paused = wake.but(state="paused", next_fire=None)
    await Wakes(bobbin.store.bus).table.put(wake.key, paused)
    assert re.search(f"{wake.id}.*paused", (await later.call("wakes"))["text"])
    assert wake.id not in (await stranger.call("wakes"))["text"]
    for route in ("wakes/cancel", "wakes/resume"):
        assert (await stranger.call(route, wake_id=wake.id))["is_error"]
        assert (await later.call(route, wake_id="*"))["is_error"]
    assert "active" in (await later.call("wakes/resume", wake_id=wake.id))["text"]
    assert (await later.call("wakes/cancel", wake_id=wake.id))["text"] == "Cancelled."

    await first.call("wake", **arguments)
    assert (await later.call("wakes"))["text"] == "This channel has no wakes."
    assert "9999-01-01" in (await first.call("wake", note="n", delay_minutes=1e308))["text"]
