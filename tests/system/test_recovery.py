"""Whatever dies, the thread is answered or told why not, and nothing is said twice."""

import asyncio
import os
import signal

import pytest

from bobbin_sim.model import Fail, Reply, Stall
from bobbin_sim.model.scripting import echo, newest_ask, send
from tests.support.bobbin import SERVICES
from tests.support.scripts import Held, bash
from tests.support.waiting import until


@pytest.mark.parametrize("victim", [*SERVICES, "nats"])
async def test_killing_a_service_mid_turn_costs_nothing(bobbin, victim):
    held = Held(on="first")
    await bobbin.start(held, separate=True)
    root = bobbin.mention("first")
    await held.reached()
    pid = await bobbin.worker_pid(root)

    bobbin.kill(victim)
    meanwhile = bobbin.mention("sent during the outage")
    held.let_go()
    bobbin.revive(victim)
    await bobbin.answer(root)
    await bobbin.answer(meanwhile)
    await bobbin.settled(root)
    await bobbin.settled(meanwhile)

    assert bobbin.said(root) == ["You said: first"]
    assert bobbin.said(meanwhile) == ["You said: sent during the outage"]
    assert await bobbin.worker_pid(root) == pid


async def test_a_redelivery_after_a_restart_is_not_answered_again(bobbin):
    await bobbin.start()
    root = bobbin.mention("hello")
    await bobbin.settled(root)
    bobbin.kill("all")
    bobbin.revive("all")
    await bobbin.ready("all")
    again = {"channel": root.channel, "user": root.user, "text": root.text, "ts": root.ts}
    bobbin.slack.deliver({"type": "app_mention", **again}, retry_attempt=2)
    bobbin.reply(root, "still there?")
    await bobbin.answer(root, "still there?")

    assert bobbin.said(root) == ["You said: hello", "You said: still there?"]
    assert len(await bobbin.audit(root, "spawned")) == 1


async def test_a_killed_worker_resumes_then_is_replaced_then_is_given_up_on(bobbin):
    thinking = asyncio.Queue()

    async def script(request):
        if "next" in newest_ask(request):
            return echo(request)
        if not bobbin.said(root):
            return Reply(bash("echo kept > notes.txt"), send(request, "Working on it", False))
        thinking.put_nowait(request)
        return await asyncio.Future()

    async def kill_while_thinking():
        request = await asyncio.wait_for(thinking.get(), 60)
        thread = await bobbin.thread(root)
        has_files = (bobbin.home / "processes" / thread.session.worker / "work/notes.txt").exists()
        os.killpg(await bobbin.worker_pid(root), signal.SIGKILL)
        return request, thread.generation, has_files

    await bobbin.start(script)
    root = bobbin.mention("do the job")
    await until(lambda: any("Posted." in f.read_text() for f in bobbin.home.glob("tr*/*/*/*l")), 60)
    await kill_while_thinking()

    resumed, generation, has_files = await kill_while_thinking()
    assert (generation, has_files) == (1, True)
    assert b"echo kept" in resumed.raw
    assert "interrupted" in resumed.text

    fresh, generation, has_files = await kill_while_thinking()
    assert (generation, has_files) == (2, False)
    assert "Working on it" in fresh.text
    assert "interrupted" in fresh.text

    await bobbin.answer(root, "kept failing")
    await bobbin.settled(root)
    bobbin.reply(root, "next")
    await bobbin.answer(root, "next")
    assert len(bobbin.said(root)) == 3


async def test_start_up_adopts_the_living_and_prunes_the_dead(bobbin):
    await bobbin.start()
    living, dead = bobbin.mention("one"), bobbin.mention("two")
    await bobbin.settled(living)
    await bobbin.settled(dead)
    pid = await bobbin.worker_pid(living)
    bobbin.kill("all")
    os.killpg(await bobbin.worker_pid(dead), signal.SIGKILL)
    bobbin.revive("all")

    await until(lambda: bobbin.audit(dead, "worker_removed"))
    bobbin.reply(living, "three")
    await bobbin.answer(living, "three")
    assert await bobbin.worker_pid(living) == pid


TOO_LONG = "prompt is too long: 1200000 tokens > 1000000 maximum"


@pytest.mark.parametrize(
    ("failure", "notice"),
    [
        (Fail(401, "authentication_error", "invalid x-api-key"), "rejected my credential"),
        (Fail(429, "rate_limit_error", "Limit", {"retry-after": "3600"}), "usage limit"),
        (Fail(529, "overloaded_error", "Overloaded"), "overloaded"),
        (Fail(400, "invalid_request_error", TOO_LONG), "too long for the model"),
        (Fail(400, "invalid_request_error", "Could not process image"), "refused something"),
        (Stall(), "stopped responding"),
    ],
    ids=["key", "limit", "overload", "overflow", "poison", "stall"],
)
async def test_a_model_failure_is_one_notice_and_the_next_message_works(bobbin, failure, notice):
    await bobbin.start(lambda _: failure, stallMinutes=0.05 if isinstance(failure, Stall) else 3)
    root = bobbin.mention("hello")
    await bobbin.settled(root)
    await bobbin.slack.until(
        lambda: len(said := bobbin.said(root)) == 1 and "starting again" not in said[0]
    )
    assert notice in bobbin.said(root)[0]

    bobbin.model.script = echo
    bobbin.config["thread"]["stallMinutes"] = 3
    bobbin.save_config()
    bobbin.reply(root, "now?")
    await bobbin.answer(root, "You said: now?")


async def test_a_session_that_overflows_is_replaced_and_the_ask_answered(bobbin):
    def script(request):
        return (
            Fail(400, "invalid_request_error", TOO_LONG)
            if b"tool_use" in turns(request)
            else echo(request)
        )

    def turns(request):
        return str(request.body["messages"]).encode().replace(b"dangerous_tool_use", b"")

    await bobbin.start(script)
    root = bobbin.mention("one")
    await bobbin.settled(root)
    bobbin.reply(root, "two")
    await bobbin.answer(root, "You said: two")

    assert "too long for the model" in bobbin.said(root)[1]
    assert len(bobbin.said(root)) == 3


async def test_a_daemon_that_does_not_answer_is_said_at_once_and_the_ask_is_kept(bobbin):
    working = dict(bobbin.environment)
    bobbin.environment |= {"BOBBIN_RUNTIME": "docker", "DOCKER_HOST": f"unix://{bobbin.home}/none"}
    bobbin.save_config()
    bobbin.launch("all")
    bobbin.environment = working
    await bobbin.slack.until(lambda: bobbin.slack.connections)
    root = bobbin.mention("hello")
    await bobbin.answer(root, "Part of me is down")

    bobbin.kill("all")
    bobbin.revive("all")
    await bobbin.answer(root, "You said: hello")
