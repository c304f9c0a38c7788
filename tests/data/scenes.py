"""A day in an install's life, in which every kind of record and message gets stored."""

import json
import os
import signal

from bobbin_cli.sessions import retire
from bobbin_sim.model import Call, Fail, Reply
from bobbin_sim.model.scripting import echo, newest_ask, slack
from bobbin_sim.stories import ambient
from tests.support.bobbin import free_port, place_of
from tests.support.cards import buttons, open_card
from tests.support.github import settings_for
from tests.support.puppet import puppet, quiet_root
from tests.support.scripts import Held, bash, steps
from tests.support.waiting import until

UNREADABLE = {"kind": "of a later release"}
TASK = {"content": "Fix the shop", "activeForm": "Fixing the shop", "status": "in_progress"}


def script(held, closed_port):
    work = steps(
        slack("remember", name="deploys", hook="When we deploy", content="On Tuesdays."),
        slack("schedule_wake", note="Weekly report", cron="0 9 * * 1"),
        Call("ToolSearch", {"query": "select:TodoWrite"}),
        Call("TodoWrite", {"todos": [TASK]}),
        bash("seq 1600; sleep 4"),
        bash(f"no_proxy= NO_PROXY= curl --silent http://127.0.0.1:{closed_port}"),
        bash("cd shop && git checkout -qb fix && git commit -qm Fix --allow-empty"),
        bash("git push -q origin fix && echo More >> README.md"),
        slack("watch_github", repo="acme/shop", pr_number=1),
        Call("Bash", {"command": "touch ../elsewhere"}, flagged="It leaves the workspace."),
        slack("schedule_wake", note="Look again", delay_minutes=0.05),
        on="fix the shop",
    )

    def play(request):
        if ambient.is_routers(request):
            return ambient.judge(request, is_work=False)
        if request.wants_summary:
            return echo(request)
        if "limited" in newest_ask(request):
            limits = {"anthropic-ratelimit-tokens-remaining": "0", "x-should-retry": "false"}
            return Fail(429, "rate_limit_error", "Slow down", limits)
        if "ponder" in newest_ask(request):
            return Reply("I shall greet.", *echo(request).steps)
        return held(request) if "slowly" in newest_ask(request) else work(request)

    return play


async def play(bobbin, github, stored):
    """`stored` waits until each of the things that it is given has been seen."""
    github.open_pull(shop := github.add_repo("acme/shop", {"README.md": "A shop\n"}), "feature")
    robot, held = bobbin.slack.add_user("alerts", kind="bot"), Held()
    channels = {name: bobbin.slack.add_channel(name) for name in ("inc-1", "thrifty", "unlisted")}
    bobbin.settings |= {"repos": [shop.full_name], "egress": "closed", "blockedUsers": [bobbin.bob]}
    bobbin.config["channels"] |= {
        "inc-*": {"wake": "ambient", "triggers": [{"bot": robot, "task": "Look into it"}]},
        channels["thrifty"]: {"spares": 0, "dailyThreadUsd": 0.0001},
    }
    bobbin.environment |= settings_for(github)
    await bobbin.start(script(held, free_port()), idleMinutes=1)
    bobbin.slack.say(channels["inc-1"], bobbin.alice, "when is the stand-up?")
    bobbin.slack.say(channels["inc-1"], robot, "The disk is full")
    bobbin.mention("hello", channel=channels["unlisted"])
    await stored("routers", "triggers", "outbox.whisper")

    root = await _work(bobbin, stored)
    await _conversation(bobbin, root, stored)
    await _approval(bobbin, channels["thrifty"], stored)
    await _reports(bobbin, root, stored)
    await _troubles(bobbin, root, held, stored)


async def _work(bobbin, stored):
    notes = bobbin.slack.add_file("notes.txt", b"Notes", "text/plain")
    root = bobbin.mention("use sonnet. Please fix the shop", files=[notes])
    await stored("branches", "watches", "unpushed", "audit.run_ended")
    await bobbin.settled(root)
    return root


async def _conversation(bobbin, root, stored):
    bobbin.reply(root, "me too", user=bobbin.bob)
    for text, result in (
        ("ponder this", "transcript.text"),
        ("are you limited?", "rate_limits"),
        ("!link", "audit.link_requested"),
        ("!mode ask", "inbox.configure"),
        ("!compact", "transcript.compaction"),
        ("!fork wave", "outbox.anchor"),
    ):
        said = bobbin.reply(root, text)
        await stored(result)
        await bobbin.settled(root)
    bobbin.slack.edit(said, "!fork wave twice")
    bobbin.slack.delete(said)
    await stored("event.edit", "event.delete")


async def _approval(bobbin, channel, stored):
    await bobbin.settled(root := bobbin.mention("hello", channel=channel))
    bobbin.reply(root, "and again")
    card = await open_card(bobbin, root)
    bobbin.slack.click(card, bobbin.alice, buttons(card)[0])
    await stored("grants", "audit.decided")


async def _reports(bobbin, root, stored):
    """A peer of the thread, and a heartbeat without the wait for one."""
    async with bobbin.door() as door:
        worker = await puppet(bobbin, door, quiet_root(bobbin))
        await worker.request("POST", "heartbeat")
        await worker.call("send_to_session", to=place_of(root).session_id, message="Mind the VAT")
    await stored("event.heartbeat", "event.aside")


async def _troubles(bobbin, root, held, stored):
    await bobbin.store.bus.js.publish(
        f"bobbin.event.{place_of(root).key}.later.0", json.dumps(UNREADABLE).encode()
    )
    bobbin.reply(root, "slowly now")
    await held.reached()
    os.kill(await bobbin.worker_pid(root), signal.SIGKILL)
    await stored("audit.set_aside", "event.worker_exited")
    bobbin.config["thread"]["maxSessions"] = 1
    bobbin.save_config()
    await until(lambda: "config reloaded" in bobbin.log)
    bobbin.mention("is there room?")
    await stored("event.no_room")
    held.let_go()
    await stored("event.room_needed")
    (bobbin.home / "sockets/gateway.sock").unlink()
    await stored("event.cut_off")
    for thread in await bobbin.store.live_threads():
        await retire(bobbin.store, thread, "now")
    await stored("event.retire", "transcript.removed")
