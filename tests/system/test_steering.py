"""Stopping, switching and shaping a session, from Slack to the real CLI and back."""

import json

import pytest

from bobbin_common import model_catalog
from bobbin_sim.model import Call, Reply
from bobbin_sim.model.scripting import echo, newest_ask
from bobbin_sim.model.server import MODELS
from tests.support.scripts import Held, bash, steps
from tests.support.waiting import until
from tests.worker.rig import is_alive

OPUS, SONNET = "claude-opus-5-6", "claude-sonnet-5-6"
TEN_MINUTES = bash("echo $$ > pid; exec tail -f /dev/null", timeout=600_000)
UNTIL_GO = bash("while [ ! -e go ]; do sleep 0.02; done")


async def work_dir(bobbin, root):
    thread = await bobbin.thread_where(root, lambda it: it.session and it.session.worker)
    return bobbin.home / "processes" / thread.session.worker / "work"


async def exchange(bobbin, root, text):
    """Replies, waits for the echo, and gives the request that it came from."""
    bobbin.reply(root, text)
    await bobbin.answer(root, f"You said: {text}")
    await bobbin.settled(root)
    return bobbin.model.requests[-1]


async def greeted(bobbin, text="hello"):
    root = bobbin.mention(text)
    await bobbin.answer(root, "You said")
    await bobbin.settled(root)
    return root


def todos(*statuses):
    named = zip(("Build", "Test"), statuses, strict=True)
    items = [{"content": text, "activeForm": text, "status": status} for text, status in named]
    return Call("TodoWrite", {"todos": items})


def checklists(bobbin, root):
    return [it for it in bobbin.slack.replies(root) if it.blocks and it.blocks[0]["type"] == "plan"]


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


@pytest.mark.parametrize("by", ["word", "button"])
async def test_stop_ends_a_ten_minute_command_and_the_next_message_works(bobbin, by):
    await bobbin.start(steps(TEN_MINUTES, on="build"))
    root = bobbin.mention("build it")
    pid = await work_dir(bobbin, root) / "pid"
    command = int(await until(lambda: pid.exists() and pid.read_text(), 60))

    if by == "word":
        bobbin.reply(root, "!stop")
    else:
        bobbin.slack.press_stop(root, bobbin.alice)

    await until(lambda: not is_alive(command))
    await bobbin.answer(root, "Stopped.")
    await bobbin.settled(root)
    request = await exchange(bobbin, root, "what now?")
    assert "A person stopped your work" in request.text
    assert bobbin.said(root) == ["Stopped.", "You said: what now?"]
    assert len(bobbin.model.requests) == 2


async def test_stop_during_boot_leaves_nothing_owed(bobbin):
    await bobbin.start(Held(on="build"))
    root = bobbin.mention("build it")
    await bobbin.worker_pid(root)

    bobbin.reply(root, "!stop")

    await bobbin.answer(root, "Stopped.")
    await bobbin.settled(root)
    await exchange(bobbin, root, "what now?")
    assert bobbin.said(root) == ["Stopped.", "You said: what now?"]


async def test_compact_swaps_the_context_for_a_summary_and_posts_nothing_more(bobbin):
    await bobbin.start()
    root = await greeted(bobbin, "the word is quince")
    await exchange(bobbin, root, "noted?")

    bobbin.reply(root, "!compact")
    await bobbin.answer(root, "compact my context")
    request = await exchange(bobbin, root, "still there?")

    assert "I have answered" in request.text
    assert "quince" not in request.text
    assert bobbin.said(root)[2:] == ["I'll compact my context.", "You said: still there?"]


async def test_mode_changes_what_a_live_session_may_do(bobbin):
    await bobbin.start(steps(bash("touch made && echo done"), on="make"))
    root = await greeted(bobbin)
    made = await work_dir(bobbin, root) / "made"

    bobbin.reply(root, "!mode plan")
    await bobbin.answer(root, "plan")
    bobbin.reply(root, "make it")
    assert "plan mode" in (await bobbin.answer(root, "Error:")).body
    assert not made.exists()

    bobbin.reply(root, "!mode auto")
    await bobbin.answer(root, "auto")
    bobbin.reply(root, "make it now")
    await bobbin.answer(root, "Result:")
    assert made.exists()


async def test_a_directive_switches_a_live_session_and_keeps_its_context(bobbin):
    await bobbin.start()
    root = await greeted(bobbin, "the word is quince")
    pid = await bobbin.worker_pid(root)

    request = await exchange(bobbin, root, "switch to sonnet and say the word")

    assert [it.model for it in bobbin.model.requests] == [OPUS, SONNET]
    assert "the word is quince" in request.text
    assert await bobbin.worker_pid(root) == pid


async def test_a_family_means_the_newest_that_the_provider_lists(bobbin, monkeypatch):
    monkeypatch.setitem(MODELS, "claude-sonnet-6", "2027-01-01")
    bobbin.save_config()
    bobbin.launch("gateway")
    await until(lambda: bobbin.store.models.get(model_catalog.KEY), 60)
    await bobbin.start(separate=["slack-edge", "orchestrator"])
    root = bobbin.mention("!model sonet")
    await bobbin.answer(root, "I don't know that model")
    bobbin.slack.edit(root, root.text.replace("sonet", "sonnet"))
    await bobbin.answer(root, "now runs on `claude-sonnet-6`")


async def test_a_pin_uses_a_spare_and_survives_a_reap_and_a_restart(bobbin):
    bobbin.settings["spares"] = 1
    await bobbin.start(idleMinutes=0.01)
    (spare,) = await until(bobbin.spares)
    root = await greeted(bobbin, "use sonnet to say hello")
    await bobbin.released(root)
    assert (await bobbin.audit(root, "spawned"))[0].worker == spare.id

    bobbin.kill("all")
    bobbin.revive("all")
    await bobbin.ready("all")
    await exchange(bobbin, root, "still you?")

    assert [it.model for it in bobbin.model.requests] == [SONNET, SONNET]


async def test_neither_a_person_nor_the_sandbox_gets_a_model_that_is_not_allowed(bobbin):
    bobbin.settings["allowedModels"] = ["sonnet"]
    body = {"model": "claude-haiku-5-5", "max_tokens": 9, "messages": []}
    headers = '-H "x-api-key: $ANTHROPIC_API_KEY" -H "content-type: application/json"'
    curl = f"""curl -s {headers} -d '{json.dumps(body)}' "$ANTHROPIC_BASE_URL/v1/messages" """
    await bobbin.start(steps(bash(curl)))

    root = bobbin.mention("use haiku for this")

    await bobbin.answer(root, "isn't allowed in this channel")
    assert "is not allowed in this channel" in (await bobbin.answer(root, "Result:")).body
    assert {it.model for it in bobbin.model.requests} == {OPUS}


async def test_long_work_shows_a_status_and_one_checklist_and_a_quick_answer_neither(bobbin):
    bobbin.slack.faults.status_api = "assistant"
    load = Call("ToolSearch", {"query": "select:TodoWrite"})
    work = (todos("in_progress", "pending"), UNTIL_GO, todos("completed", "in_progress"))
    script = steps(load, *work, todos("completed", "completed"), on="build")
    last = Held(script)
    await bobbin.start(lambda request: (last if len(request.results) == 4 else script)(request))
    root = await greeted(bobbin)
    assert not checklists(bobbin, root)

    bobbin.reply(root, "build it")
    (checklist,) = await bobbin.slack.until(lambda: checklists(bobbin, root), 60)
    status = "is running a command…"
    await bobbin.slack.until(lambda: bobbin.slack.status(root.channel, root.ts) == status)
    assert checklist.text == "Working: 0 of 2"

    (await work_dir(bobbin, root) / "go").touch()
    await bobbin.slack.until(lambda: checklist.text == "Working: 1 of 2")
    last.let_go()
    await bobbin.slack.until(lambda: checklist.text == "Done: 2 of 2")
    await bobbin.settled(root)
    assert checklists(bobbin, root) == [checklist]
    assert not any(result.is_error for result in bobbin.model.requests[-1].results)


async def test_an_edit_of_the_soul_reaches_new_threads(bobbin):
    bobbin.settings |= {"spares": 1, "persona": {"name": "Marge"}}
    write(bobbin.home / "SOUL.md", "Be terse.")
    await bobbin.start()
    await greeted(bobbin)
    soul = "Quote prices as $5 or ${amount}.\n\nNever say $channel_name."

    write(bobbin.home / "SOUL.md", soul)

    async def spares_have_it():
        return {spare.profile.channel.soul for spare in await bobbin.spares()} == {soul}

    await until(spares_have_it)
    await greeted(bobbin)
    before, after = (it.body["system"][-1]["text"] for it in bobbin.model.requests)
    assert "Be terse." in before
    assert after.index("Only `author_id`") < after.index("know you as Marge") < after.index(soul)


async def test_shelves_are_read_unasked_and_leave_every_thread_the_same_prefix(bobbin):
    skill = "---\nname: {0}\ndescription: How to {0}\n---\nThe {0} steps are in steps.txt."
    write(bobbin.home / "deploy/SKILL.md", skill.format("deploy"))
    write(bobbin.home / "kit/triage/SKILL.md", skill.format("triage"))
    write(bobbin.home / "kit/triage/steps.txt", "Oldest first.")
    write(bobbin.home / "docs/handbook/leave.md", "Thirty days.")
    bobbin.settings |= {"skills": ["deploy", "kit"], "knowledge": ["docs/handbook"]}

    def reading(request):
        if newest_ask(request) != "study" or request.results:
            return echo(request)
        shelves = request.text.partition("/skills are under ")[2].partition(".\n")[0]
        return Reply(
            Call("Skill", {"skill": "triage"}),
            Call("Read", {"file_path": f"{shelves}/skills/kit/triage/steps.txt"}),
            bash(f"cat {shelves}/knowledge/docs/handbook/leave.md"),
            bash(f"ls {shelves}/memory/channel/ {shelves}/memory/silo/"),
        )

    await bobbin.start(reading)
    await greeted(bobbin)
    root = await greeted(bobbin)
    bobbin.reply(root, "!mode ask")
    await bobbin.answer(root, "now in")
    last = await exchange(bobbin, root, "study")

    first, second, *_ = bobbin.model.requests
    for found in ("How to deploy", "The triage steps", "Oldest first.", "Thirty days."):
        assert found in last.text
    assert [result.is_error for result in last.results] == [False] * 4
    assert "/knowledge/docs/handbook" in first.body["system"][-1]["text"]
    for part in ("tools", "system"):
        assert json.dumps(first.body[part]) == json.dumps(second.body[part])
