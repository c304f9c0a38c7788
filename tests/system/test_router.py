import asyncio
import os
import re
import signal
from pathlib import Path

import pytest

from bobbin_common.memory import Memory
from bobbin_router.tools import ACTIONS
from bobbin_sim.model import Fail, Reply, Stall
from bobbin_sim.model.scripting import asks, newest_ask, newest_ts, send, slack
from bobbin_worker.prompts import prompt
from tests.router.ambient import IGNORE, Ambient, answer
from tests.support.bobbin import MODEL_KEY, place_of
from tests.support.puppet import quiet_root
from tests.support.scripts import Held
from tests.support.waiting import until

BROKEN = Fail(500, headers={"x-should-retry": "false"})
BUTTON = {"type": "button", "action_id": "yes", "text": {"type": "plain_text", "text": "Yes"}}


@pytest.fixture
async def channel(bobbin):
    channel = Ambient(bobbin)
    yield channel
    for process in bobbin.processes.values():
        process.kill()
    await until(lambda: not channel.clis())


async def start_apart(bobbin, *routers):
    bobbin.save_config()
    for name in routers:
        bobbin.launch(name)
    await bobbin.start(separate=True)


async def restart(channel, name="router"):
    channel.bobbin.kill(name)
    await until(lambda: not channel.clis())
    channel.bobbin.revive(name)


async def test_chatter_is_answered_ignored_or_noted_in_one_request_each(bobbin, channel):
    await bobbin.start()
    [first] = await channel.judged("What port does ssh use?", answer("22"))
    assert {tool["name"] for tool in first.body["tools"]} == {f"mcp__slack__{it}" for it in ACTIONS}
    assert (first.model, first.body["output_config"]["effort"]) == ("claude-haiku-5-5", "low")
    assert len(await channel.judged("Lunch, anyone?", IGNORE)) == 1

    def celebrate(request):
        return Reply(slack("react", ts=newest_ts(request), emoji="tada"))

    assert len(await channel.judged("We shipped", celebrate)) == 1
    assert bobbin.slack.top_level(bobbin.channel)[-1].reactions.keys() == {"tada"}

    note = slack("remember", name="freeze", hook="No Friday deploys", content="Ask Bob first.")
    assert len(await channel.judged("Never deploy on Fridays", Reply(note))) == 1
    assert Memory(bobbin.home).notes(bobbin.channel)[0].asker == bobbin.alice

    two_calls = Reply(*answer("Once").steps, *answer("Twice").steps)
    [last] = await channel.judged("Say it", two_calls)
    assert "Ask Bob first." in last.text
    assert channel.said == ["22", "Once"]

    # The process that started it holds every secret.
    [cli] = channel.clis()
    environment = Path(f"/proc/{cli}/environ").read_text()
    for held in (MODEL_KEY, bobbin.slack.bot_token, bobbin.model.url, "SLACK", "NATS", "BOBBIN"):
        assert held not in environment


async def test_a_turn_ends_with_exactly_one_permitted_action(bobbin, channel):
    await bobbin.start()
    _, nudged = await channel.judged("Hm", Reply("Thinking aloud"), IGNORE)
    assert "call do_nothing" in nudged.text
    assert len(await channel.judged("Hm", Reply("Aloud"), Reply("Still aloud"))) == 2

    unseen = bobbin.slack.say(bobbin.slack.add_channel("other"), bobbin.bob, "Elsewhere")
    requests = await channel.judged(
        "Misbehave",
        Reply(slack("send_message", markdown="In a thread", thread_ts=unseen.ts)),
        Reply(slack("spawn_thread_session", thread_ts=unseen.ts, task="Go")),
        Reply(slack("spawn_channel_session", anchor="A", task="Go", file_ids=["F0UNSEEN"])),
        lambda request: Reply(slack("react", ts=newest_ts(request), emoji="eyes")),
        IGNORE,
    )
    assert [result.is_error for result in requests[-1].results] == [True] * 4
    assert len(await channel.judged("Never stop", *[Reply(slack("no_such_tool"))] * 9)) == 5
    assert channel.said == []
    assert await bobbin.store.live.keys() == []


async def test_a_burst_is_one_turn_and_a_post_that_is_overtaken_is_reconsidered(bobbin, channel):
    await bobbin.start()
    slow = Held(lambda _: Reply(*answer("Try a restart").steps, *answer("Unread").steps))
    channel.planned += [slow, answer("Glad it works")]
    channel.say("The build is stuck")
    await slow.reached()
    burst = [channel.say(text, bobbin.bob) for text in ("Wait", "Fixed it", "All good")]
    # A mention does not wait for the router.
    mention = bobbin.mention("Still there?")
    await bobbin.answer(mention, "Still there?")
    await asyncio.gather(*map(channel.position_of, [*burst, mention]))
    slow.let_go()
    await asyncio.gather(*map(channel.dealt_with, burst))

    _, reconsidered, together = channel.requests
    assert "NOTHING WAS POSTED" in reconsidered.text
    assert "Fixed it" in reconsidered.text
    assert sorted(asks(together)[1:]) == ["All good", "Fixed it", "Wait"]
    assert re.search(r"<bobbin_handled>\n.*\n.*Still there", together.text)
    assert channel.said == ["Glad it works"]


async def test_context_costs_nothing_until_there_is_an_ask(bobbin, channel):
    bobbin.settings |= {"wake": "mentions", "blockedUsers": ["U0BARRED"]}
    await bobbin.start(idleMinutes=0.02)
    for remark in [channel.say(f"Remark {number}.") for number in range(40)]:
        await channel.position_of(remark)
    await channel.dealt_with(channel.say("An alert", bobbin.slack.add_user("pager", kind="bot")))
    await channel.wake("barred", asker="U0BARRED")
    assert (await channel.run_ended("barred")).outcome == "failed"
    assert (channel.requests, channel.clis(), await bobbin.workers()) == ([], [], [])

    await channel.wake(
        "reminder", answer("Now?", blocks=[{"type": "actions", "elements": [BUTTON]}])
    )
    assert (await channel.run_ended("reminder")).outcome == "spoke"
    [request] = channel.requests
    assert "An alert" in request.text
    assert request.text.count("Remark ") == 29
    assert "Wake barred" not in request.text

    channel.planned += [answer("Thanks"), IGNORE, BROKEN, BROKEN]
    bobbin.slack.click(channel.posts[0], bobbin.bob, "yes")
    await bobbin.slack.until(lambda: "Thanks" in channel.said)
    assert 'action_id="yes"' in channel.requests[-1].text
    for name in ("ignored", "broken"):
        await channel.wake(name)
        assert (await channel.run_ended(name)).outcome == "failed"
    bobbin.slack.click(channel.posts[0], bobbin.bob, "yes")
    await bobbin.slack.until(lambda: bobbin.slack.ephemerals)
    assert len(channel.posts) == 2
    await until(lambda: not channel.clis())


async def test_a_thread_session_gets_the_task_the_context_and_the_files(bobbin, channel):
    log = bobbin.slack.add_file("build.log", b"out of disk", "text/plain")

    def fetch(request):
        if request.results:
            return Reply(send(request, request.results[0].text))
        return Reply(slack("slack_fetch_file", file_id=log.id))

    def spawn(request):
        work = {"task": "Find the cause", "context": "CI posted a log", "file_ids": [log.id]}
        return Reply(slack("spawn_thread_session", thread_ts=newest_ts(request), **work))

    channel.workers = fetch
    await bobbin.start()
    await channel.dealt_with(
        channel.say("Red", bobbin.slack.add_user("ci", kind="bot"), files=[log])
    )
    channel.planned.append(spawn)
    question = channel.say("Why did that fail?", bobbin.bob)
    await bobbin.answer(question, "build.log")
    assert len(channel.requests) == 1
    assert (await bobbin.thread(question)).asker == bobbin.bob
    assert all(it in bobbin.model.requests[-1].text for it in ("the cause", "CI posted", log.id))


async def test_an_anchor_is_its_sessions_headline_also_after_a_rebuild(bobbin, channel):
    def keep_headline(request):
        if request.results:
            return Reply(slack("finish_session"))
        headline = "Disks: full" if "again" in newest_ask(request) else "Disks: fine"
        return Reply(slack("slack_update", ts=channel.posts[0].ts, markdown=headline))

    channel.workers = keep_headline
    await bobbin.start()
    await channel.wake("disks", Reply(slack("spawn_channel_session", anchor="Disks", task="Look")))
    await bobbin.slack.until(lambda: channel.said == ["Disks: fine"], 60)
    [anchor] = channel.posts
    assert (await channel.run_ended("disks", place_of(anchor))).outcome == "clean"
    await bobbin.released(anchor)

    bobbin.reply(anchor, "Look again")
    await bobbin.slack.until(lambda: channel.said == ["Disks: full"], 60)
    assert (await bobbin.thread(anchor)).generation == 2
    assert (len(channel.requests), await channel.audit("run_ended")) == (1, [])
    assert (await bobbin.thread(anchor)).anchored
    assert prompt("kickoff_anchor") in bobbin.model.requests[-1].text


async def test_a_post_of_the_bots_is_no_headline_because_someone_replies_to_it(bobbin):
    await bobbin.start()
    changelog = quiet_root(bobbin)
    bobbin.reply(changelog, "Does that include the fix?")
    await bobbin.answer(changelog, "the fix")
    assert prompt("kickoff_anchor") not in bobbin.model.requests[-1].text


async def test_it_resumes_after_a_restart_and_is_replaced_when_it_cannot(bobbin, channel):
    await start_apart(bobbin, "router")
    [before] = await channel.judged("First", answer("One"))
    session = (await channel.record()).session
    await restart(channel)
    (Memory(bobbin.home).folder(None) / "rota.md").write_text("Bob is on call")
    [after] = await channel.judged("Second")
    assert asks(after) == ["First", "Second"]
    assert all(after.body[part] == before.body[part] for part in ("tools", "system"))
    assert after.text.startswith(before.text)
    assert "Bob is on call" in after.text
    assert [worker.id for worker in await bobbin.workers()] == [session.worker]

    await restart(channel)
    [transcript] = (bobbin.home / "transcripts" / session.worker).glob("*/*.jsonl")
    transcript.unlink()
    [fresh] = await channel.judged("Third", answer("Three"))
    assert asks(fresh) == ["Third"]
    assert all(known in fresh.text for known in ("First", "One", "Bob is on call"))
    assert [it.reason for it in await channel.audit("released")] == ["its transcript is gone"]
    assert [worker.id for worker in await bobbin.workers()] == [
        (await channel.record()).session.worker
    ]
    assert (channel.said, len(channel.clis())) == (["One", "Three"], 1)


async def test_it_outlives_a_dead_cli_a_ruined_transcript_and_a_stall(bobbin, channel):
    await bobbin.start()
    await channel.judged("First")
    transcript = await until(lambda: next(bobbin.home.glob("transcripts/*/*/*.jsonl"), None))
    os.kill(*channel.clis(), signal.SIGKILL)
    await until(lambda: not channel.clis())
    transcript.write_text("not a transcript\n")
    await channel.judged("Second", answer("Two"))
    assert channel.said == ["Two"]

    bobbin.config["thread"]["stallMinutes"] = 0.005
    bobbin.save_config()
    await until(lambda: "config reloaded" in bobbin.log)
    await channel.judged("Third", Stall())
    assert "could not judge" in bobbin.log
    assert (channel.said, channel.clis()) == (["Two"], [])


async def test_it_compacts_early_and_an_overflow_is_replaced_once(bobbin, channel):
    (Memory(bobbin.home).folder(None) / "rota.md").write_text("Bob is on call")
    await bobbin.start()
    await channel.judged("First")
    await channel.judged("Second", Reply(*IGNORE.steps, usage={"input_tokens": 70_000}))
    *_, compacted = await channel.judged("Third", answer("Without my notes"), IGNORE)
    assert "Small talk" in compacted.text
    assert (newest_ask(compacted), "Bob is on call" in compacted.text) == ("Third", True)

    for _ in range(3):
        [last] = await channel.judged("word " * 800)
    bobbin.model.max_prompt_tokens = last.tokens
    channel.summary = Fail(400, "invalid_request_error", "prompt is too long")
    await channel.judged("Too much", answer("Fresh"))
    await channel.judged("And more", answer("Still fresh"))
    assert channel.said == ["Fresh", "Still fresh"]
    assert [it.reason for it in await channel.audit("released")] == [
        "its conversation grew too long"
    ]
    assert len(channel.clis()) == 1


async def test_two_replicas_act_once_even_if_one_dies_in_mid_action(bobbin, channel):
    await start_apart(bobbin, "router:1", "router:2")
    assert len(await channel.judged("First", answer("One"))) == 1
    [cli] = channel.clis()
    parent = int(re.search(r"PPid:\s*(\d+)", Path(f"/proc/{cli}/status").read_text())[1])
    [holder] = (name for name, process in bobbin.processes.items() if process.pid == parent)

    slow = Held(lambda _: answer("Two"))
    channel.planned.append(slow)
    second = channel.say("Second")
    await slow.reached()
    bobbin.processes["slack-edge"].send_signal(signal.SIGSTOP)
    slow.let_go()

    async def chosen():
        return (await channel.record()).intent

    await until(chosen)
    bobbin.kill(holder)
    bobbin.processes["slack-edge"].send_signal(signal.SIGCONT)
    await channel.dealt_with(second)
    [third] = await channel.judged("Third", answer("Three"))
    assert (channel.said, len(channel.requests)) == (["One", "Two", "Three"], 3)
    assert asks(third)[0] == "First"
    await until(lambda: len(channel.clis()) == 1)
