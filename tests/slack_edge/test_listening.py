"""Everything that people say reaches the bus once."""

import asyncio
import contextlib
import os

import aiohttp
import pytest

from bobbin_common.bus.tables import Table
from bobbin_common.errors import Misconfigured
from bobbin_common.service import run_services
from bobbin_common.settings import HostSettings
from bobbin_sim.slack import SlackSim
from bobbin_slack_edge import service
from bobbin_slack_edge.listening import intake
from bobbin_slack_edge.listening.catch_up import MARGIN_SECONDS, WINDOW_SECONDS, CatchUp, Watermark
from bobbin_slack_edge.slack.api import Slack
from bobbin_slack_edge.slack.socket_mode import SocketMode
from tests.support.bobbin import installed, place_of
from tests.support.puppet import puppet, quiet_root
from tests.support.running import running
from tests.support.waiting import until


@contextlib.asynccontextmanager
async def socket_on(slack, heard, token=None, **options):
    async def store(_, payload):
        heard.append(payload["event"]["text"])

    async def greeted(*_):
        pass

    async with aiohttp.ClientSession() as http:
        app = Slack(http, slack.api_url, token or slack.app_token, "SLACK_APP_TOKEN")
        socket = SocketMode(app, store, greeted, **options)
        async with running(socket.run()) as (task,):
            await until(lambda: socket.connected or task.done())
            yield socket


@pytest.mark.parametrize("trouble", ["refresh", "drop_sockets", "silence"])
async def test_the_socket_comes_back_through_refused_handshakes(trouble):
    heard = []
    async with (
        SlackSim(rate_limits=False, time_scale=0.05) as slack,
        socket_on(slack, heard, quiet_seconds=0.5),
    ):
        slack.faults.refuse_handshakes(2)
        getattr(slack.faults, trouble)()
        await slack.until(lambda: len(slack.calls_to("apps.connections.open")) >= 4)
        slack.say(slack.add_channel("general"), slack.add_user("alice"), "still here")
        assert "still here" in await until(lambda: heard)


async def test_slow_pongs_do_not_make_it_reconnect():
    async with (
        SlackSim(rate_limits=False) as slack,
        socket_on(slack, [], quiet_seconds=2) as socket,
    ):
        slack.faults.pong_delay = 0.1
        await asyncio.sleep(4)
        assert socket.connected
        assert len(slack.calls_to("apps.connections.open")) == 1


async def test_a_wrong_app_token_stops_the_service_and_is_named():
    with pytest.raises(ExceptionGroup) as caught:
        async with SlackSim(rate_limits=False) as slack, socket_on(slack, [], token="xapp-wrong"):
            pass
    assert caught.group_contains(Misconfigured, match="SLACK_APP_TOKEN")


async def owed_texts(bobbin, worker):
    entries = bobbin.store.inbox.read(worker.place, "entry", after=0)
    return [entry.message.item.text async for entry in entries]


async def test_three_replicas_with_one_killed_under_traffic_lose_and_repeat_nothing():
    async with installed(time_scale=0.2) as bobbin, bobbin.door() as door:
        bobbin.slack.faults.repeat_events = 1
        await bobbin.start(separate=True)
        for name in ("slack-edge:2", "slack-edge:3"):
            await bobbin.bring_up(name)
        workers = [await puppet(bobbin, door, quiet_root(bobbin)) for _ in range(6)]
        numbers = [str(number) for number in range(20)]

        async def converse(worker):
            for number in numbers:
                bobbin.reply(worker.root, number)
                if worker is workers[0] and number == "7":
                    bobbin.kill("slack-edge:2")
                assert not (await worker.send(number))["is_error"]

            async def all_heard():
                return len(await owed_texts(bobbin, worker)) >= len(numbers)

            await until(all_heard, 60)

        await asyncio.gather(*map(converse, workers))
        for worker in workers:
            assert sorted(await owed_texts(bobbin, worker), key=int) == numbers
            assert bobbin.said(worker.root) == numbers
        assert "Another program" not in bobbin.log


async def test_what_slack_never_delivered_is_caught_up_on_once(bobbin):
    await bobbin.start()
    joined = bobbin.mention("before")
    await bobbin.settled(joined)
    unjoined = bobbin.slack.say(bobbin.channel, bobbin.bob, "chatter")
    bobbin.kill("all")
    mention = bobbin.mention("missed mention", deliver=False)
    bobbin.reply(joined, "missed reply", deliver=False)
    bobbin.reply(unjoined, "none of our business", deliver=False)
    bobbin.revive("all")
    await bobbin.answer(joined, "missed reply")
    await bobbin.settled(mention)

    bobbin.slack.faults.drop_sockets()
    await until(lambda: bobbin.log.count("caught up") == 2)
    bobbin.reply(joined, "after")
    await bobbin.answer(joined, "after")
    assert bobbin.said(mention) == ["You said: missed mention"]
    assert (len(bobbin.said(joined)), bobbin.said(unjoined)) == (3, [])


def test_a_gap_reaches_back_a_margin_but_not_past_the_window_or_the_install():
    mark = Watermark(first_heard=0, heard_until=1000)
    assert mark.advanced(1005, after_gap=False).gap_from is None
    assert mark.advanced(1005, after_gap=True).gap_from == 1000 - MARGIN_SECONDS
    assert mark.advanced(10**6, after_gap=False).gap_from == 10**6 - WINDOW_SECONDS
    assert mark.but(first_heard=990).advanced(1005, after_gap=True).gap_from == 990


async def test_rate_limited_look_ups_delay_neither_the_ack_nor_a_known_person(bobbin):
    await bobbin.start()
    await bobbin.settled(bobbin.mention("so that alice is known"))
    slack = bobbin.slack
    old = slack.say(bobbin.channel, bobbin.bob, "an old thread", deliver=False)
    for method in ("users.info", "conversations.replies"):
        slack.faults.rate_limit(method, 60, times=10)
    bobbin.mention(f"what did <@{bobbin.bob}> mean?", within=old)

    await bobbin.answer(old, "mean?")
    assert "missing" in bobbin.model.requests[-1].text
    await until(lambda: not slack.unacked)


async def test_a_stranger_on_the_app_token_is_reported_and_shutdown_closes_the_socket(bobbin):
    async with socket_on(bobbin.slack, []):
        await bobbin.start()
        await until(lambda: "Another program is using SLACK_APP_TOKEN" in bobbin.log)
    bobbin.processes["all"].terminate()
    await bobbin.slack.until(lambda: not bobbin.slack.connections)
    await until(lambda: bobbin.processes["all"].poll() == 0)


async def test_a_mention_edited_in_during_an_outage_is_asked_once(bobbin):
    await bobbin.start()
    stored = bobbin.slack.say(bobbin.channel, bobbin.alice, "anyone?")
    await until(lambda: bobbin.store.events.next(place_of(stored), "message", after=0))
    bobbin.kill("all")
    missed = bobbin.slack.say(bobbin.channel, bobbin.alice, "hello?", deliver=False)
    for message in (stored, missed):
        bobbin.slack.edit(message, f"<@{bobbin.slack.bot_user_id}> now you", deliver=False)
    bobbin.revive("all")

    await bobbin.settled(stored)
    await bobbin.thread_where(missed, lambda thread: thread.entries == 2 and not thread.owed)
    assert [len(bobbin.said(message)) for message in (stored, missed)] == [1, 1]


async def test_an_event_that_one_stream_would_not_take_is_caught_up_on(bobbin, monkeypatch):
    """Slack's own retries are minutes away, and the watermark never stands still."""
    monkeypatch.setattr(intake, "OUTAGE_SECONDS", 0.2)
    monkeypatch.setattr(service, "PULSE_SECONDS", 0.1)
    monkeypatch.setattr(os, "environ", bobbin.environment)
    monkeypatch.chdir(bobbin.home)
    bobbin.save_config()
    js, watermark = bobbin.store.bus.js, Table(bobbin.store.bus, "watermark", Watermark)
    async with running(run_services(HostSettings.load(), [service.start])):
        await until(lambda: watermark.get(CatchUp.KEY))
        working = (await js.stream_info("INTAKE")).config
        await js.update_stream(working.evolve(max_msg_size=1))
        root = bobbin.mention("hello")

        async def knows_of_a_gap():
            return (await watermark.get(CatchUp.KEY)).gaps

        await until(knows_of_a_gap)
        await js.update_stream(working)
        said = await until(lambda: bobbin.store.events.next(place_of(root), "*", after=0))
    assert said.message.text.endswith("hello")
