"""The commands and manners that the host handles alone."""

import json

from bobbin_common.ids import Place
from bobbin_common.memory import Memory
from bobbin_sim.model import Fail, Reply
from bobbin_sim.model.scripting import echo, send, slack
from tests.support.scripts import Held, steps
from tests.support.waiting import until


async def test_commands_work_while_the_model_is_down(bobbin):
    bobbin.environment["BOBBIN_VIEWER_URL"] = "https://viewer.example.com/"
    Memory(bobbin.home).remember(
        bobbin.channel,
        name="deploy-days",
        hook="Never on Fridays",
        content="Too risky.",
        asker=None,
        place=Place(channel=bobbin.channel),
    )
    await bobbin.start(lambda _: Fail(401))
    root = bobbin.mention("!help")
    await bobbin.answer(root, "!fork TASK")
    exchanges = {
        "!model haiku": "now runs on `claude-haiku-5-5`",
        "!mode ask": "now in `ask` mode",
        "!mute": "stay out",
        "!status": "Muted",
        "!unmute": "listening again",
        "!1on1": "alone",
        "!memory": "Never on Fridays",
        "!wakes": "Nothing is scheduled",
        "!compact": "no session",
        "!restart": "Restarted",
        "!stop": "wasn't working",
    }
    for command, expected in exchanges.items():
        bobbin.mention(command, within=root)
        await bobbin.answer(root, expected)
    bobbin.reply(root, "!link")

    (link,) = await bobbin.slack.until(lambda: bobbin.slack.ephemerals)
    assert "https://viewer.example.com/" in link.text
    assert (bobbin.model.requests, await bobbin.workers()) == ([], [])


async def test_status_gives_the_cost_and_restart_gives_a_fresh_sandbox(bobbin):
    await bobbin.start(lambda request: Reply(send(request, "Hi"), usage={"output_tokens": 50_000}))
    root = bobbin.mention("hello")
    await bobbin.settled(root)
    (spent,) = await until(lambda: bobbin.audit(root, "spent"))
    bobbin.reply(root, "!status")
    await bobbin.answer(root, f"${spent.usd:.2f}")
    bobbin.reply(root, "!restart")
    await until(lambda: bobbin.audit(root, "worker_removed"))
    bobbin.reply(root, "hello again")
    assert (await bobbin.thread_where(root, lambda it: it.session)).generation == 2


async def test_a_restart_in_the_first_turn_hands_on_what_was_posted(bobbin):
    held = Held()

    async def script(request):
        if not bobbin.said(root):
            return Reply(send(request, "Half done", end_turn=False))
        return echo(request) if "interrupted" in request.text else await held(request)

    await bobbin.start(script)
    root = bobbin.mention("do the job")
    await held.reached()
    bobbin.reply(root, "!restart")
    await bobbin.answer(root, "You said")
    first, *_ = (it for it in bobbin.model.requests if "interrupted" in it.text)
    assert "Half done" in first.text


async def test_a_wake_is_listed_and_cancelled_with_its_button(bobbin):
    await bobbin.start(steps(slack("schedule_wake", note="Water the ferns", delay_minutes=30)))
    root = bobbin.mention("remind me")
    await bobbin.settled(root)
    bobbin.reply(root, "!wakes")
    card = await bobbin.answer(root, "Scheduled in this channel")
    assert "Water the ferns" in card.body
    bobbin.slack.click(card, bobbin.bob, card.blocks[1]["elements"][0]["action_id"])
    await bobbin.answer(root, "cancelled")
    await bobbin.thread_where(root, lambda thread: not thread.session.holds)


async def test_a_fork_is_a_new_anchored_thread_with_this_ones_context(bobbin):
    await bobbin.start(lambda request: Reply(send(request, "On it")))
    root = bobbin.mention("the codeword is quince")
    await bobbin.settled(root)
    bobbin.reply(root, "!fork write the changelog")
    (anchor,) = await bobbin.slack.until(lambda: bobbin.slack.top_level(bobbin.channel)[1:])
    await bobbin.answer(anchor, "On it")

    assert "write the changelog" in anchor.body
    assert "quince" in bobbin.model.requests[-1].text
    assert "write the changelog" in bobbin.model.requests[-1].text


async def test_a_pattern_serves_its_channels_and_any_other_gets_one_hint(bobbin):
    bobbin.config["channels"]["inc-*"] = {"persona": {"name": "Medic", "icon": ":ambulance:"}}
    await bobbin.start(separate=True)
    slack = bobbin.slack
    incident, other = slack.add_channel("inc-42"), slack.add_channel("random")
    ignored = bobbin.mention("hello?", channel=other)
    reply = await bobbin.answer(bobbin.mention("we are down", channel=incident))

    assert reply.extra == {"username": "Medic", "icons": {"emoji": ":ambulance:"}}
    assert "inc-42" in json.dumps(bobbin.model.requests[0].body["system"])
    (hint,) = await slack.until(lambda: slack.ephemerals)
    assert other in hint.text
    assert (bobbin.said(ignored), dict(ignored.reactions)) == ([], {})


async def test_dms_are_for_those_listed_and_their_memory_is_private(bobbin):
    remember = slack("remember", name="tea", hook="Likes oolong", content="No sugar.")
    await bobbin.start(steps(remember, on="remember"))
    mine, theirs = bobbin.slack.open_dm(bobbin.alice), bobbin.slack.open_dm(bobbin.bob)
    bobbin.slack.say(mine, bobbin.alice, "hello?")
    await bobbin.slack.until(lambda: "direct messages" in str(bobbin.slack.ephemerals))

    bobbin.config["dms"] = {"users": [bobbin.alice]}
    bobbin.save_config()
    await until(lambda: "config reloaded" in bobbin.log)
    refused = bobbin.slack.say(theirs, bobbin.bob, "and me?")
    await bobbin.answer(bobbin.slack.say(mine, bobbin.alice, "remember my tea"), "Result")
    await bobbin.answer(bobbin.mention("in public"))
    assert "oolong" not in bobbin.model.requests[-1].text
    await bobbin.answer(bobbin.slack.say(mine, bobbin.alice, "a new thread"))
    assert "oolong" in bobbin.model.requests[-1].text
    assert bobbin.said(refused) == []
