"""Denials and asks, from the real CLI to a card in Slack and back."""

import pytest

from bobbin_sim.model import Call, Reply
from bobbin_sim.model.scripting import send, slack
from tests.support.bobbin import SERVICES
from tests.support.cards import buttons, open_card
from tests.support.scripts import bash, steps

APPROVE, IN_THIS_THREAD, DENY = "bobbin:once", "bobbin:thread", "bobbin:deny"
DEPLOY = "echo deployed | tee result"
FLAGGED = Call("Bash", {"command": DEPLOY}, flagged="Nobody asked for a deploy")


def made(bobbin):
    """The files that any session has made."""
    return sorted(path.name for path in bobbin.home.glob("processes/*/work/*"))


def questions(bobbin, root):
    return [said for said in bobbin.said(root) if said.startswith("May I")]


async def closed(bobbin, card, saying):
    await bobbin.slack.until(lambda: saying in str(card.blocks) and not buttons(card), 60)


async def test_a_denial_is_posted_without_buttons(bobbin):
    await bobbin.start(steps(FLAGGED))
    root = bobbin.mention("tidy up")

    denial = await bobbin.answer(root, "Auto mode blocked")
    await bobbin.answer(root, "Error:")

    assert "Nobody asked for a deploy" in denial.body
    assert DEPLOY in denial.body
    assert not buttons(denial)
    assert not made(bobbin)


async def test_after_repeated_blocks_a_person_denies_and_then_approves(bobbin):
    await bobbin.start(steps(*[FLAGGED] * 4))
    root = bobbin.mention("deploy")

    first = await open_card(bobbin, root)
    assert buttons(first) == [APPROVE, DENY]
    assert DEPLOY in first.body
    bobbin.slack.click(first, bobbin.bob, DENY)
    await closed(bobbin, first, f"Denied by <@{bobbin.bob}>")

    second = await open_card(bobbin, root)
    assert "Explain in the thread" in bobbin.model.requests[-1].results[2].text
    assert not made(bobbin)
    bobbin.slack.click(second, bobbin.alice, APPROVE)
    await closed(bobbin, second, f"Approved by <@{bobbin.alice}>")

    assert "deployed" in (await bobbin.answer(root, "Result:")).body
    assert made(bobbin) == ["result"]


async def test_an_ask_that_nobody_answers_is_denied(bobbin):
    await bobbin.start(steps(*[FLAGGED] * 3), approvalMinutes=0.01)
    root = bobbin.mention("deploy")

    outcome = await bobbin.answer(root, "Error:")

    assert "not approved (expired)" in outcome.body
    await closed(bobbin, await bobbin.answer(root, "May I"), "Nobody answered")
    assert not made(bobbin)


async def test_in_ask_mode_a_yes_can_last_for_one_thread(bobbin):
    bobbin.settings["permissionMode"] = "ask"
    await bobbin.start(steps(bash("ls"), bash("touch one"), bash("touch two")))
    root = bobbin.mention("make two files")

    card = await open_card(bobbin, root)
    assert "touch one" in card.body
    bobbin.slack.click(card, bobbin.alice, IN_THIS_THREAD)
    await bobbin.answer(root, "Result:")

    assert made(bobbin) == ["one", "two"]
    assert len(questions(bobbin, root)) == 1
    assert "touch one" in (await open_card(bobbin, bobbin.mention("and again"))).body


async def test_in_plan_mode_nothing_changes_and_nobody_is_asked(bobbin):
    bobbin.settings["permissionMode"] = "plan"
    edit = Call("Write", {"file_path": "new.txt", "content": "new"})
    await bobbin.start(steps(bash("ls"), edit, Call("ExitPlanMode"), bash("touch new")))
    root = bobbin.mention("add a file")

    outcome = await bobbin.answer(root, "Error:")

    first, *_, last = bobbin.model.requests
    assert "post your plan" in first.text
    assert [result.is_error for result in last.results] == [False, True, True, True]
    assert "plan mode" in outcome.body
    assert bobbin.said(root) == [outcome.body]
    assert not made(bobbin)


def deploying(request):
    """Takes the step again only if it is told to."""
    if not request.results or (len(request.results) == 1 and "same step again" in request.text):
        return Reply(bash(DEPLOY))
    return Reply(send(request, f"Outcome: {request.results[-1].text}"))


@pytest.mark.parametrize(
    ("model", "safeguards", "why"),
    [("claude-haiku-4-5", True, "This model has no"), ("claude-opus-5-6", False, "provider")],
    ids=["model", "provider"],
)
async def test_without_auto_mode_the_session_asks_and_says_why_once(bobbin, model, safeguards, why):
    bobbin.model.safeguards = safeguards
    await bobbin.start(deploying, model=model)
    root = bobbin.mention("deploy")

    card = await open_card(bobbin, root)
    bobbin.slack.click(card, bobbin.alice, APPROVE)
    assert (await bobbin.answer(root, "Outcome:")).body.startswith("Outcome: deployed")
    await bobbin.settled(root)
    bobbin.reply(root, "once more")
    await open_card(bobbin, root)

    assert sum(why in said for said in bobbin.said(root)) == 1
    assert len(questions(bobbin, root)) == 2
    assert len(bobbin.said(root)) == 4


async def test_the_agent_can_ask_before_a_risky_step(bobbin):
    asking = slack("request_approval", summary="Drop the table", details="DROP TABLE orders")
    await bobbin.start(steps(asking))
    root = bobbin.mention("clean the database")

    card = await open_card(bobbin, root)
    assert "DROP TABLE orders" in card.body
    bobbin.slack.click(card, bobbin.bob, DENY)
    assert "NOT approved" in (await bobbin.answer(root, "Error:")).body
    await closed(bobbin, card, "Denied")

    bobbin.reply(root, "ask me instead")
    bobbin.slack.click(await open_card(bobbin, root), bobbin.alice, APPROVE)
    assert "Approved." in (await bobbin.answer(root, "Result:")).body


@pytest.mark.parametrize(
    "step", [bash(DEPLOY), slack("request_approval", summary="Deploy")], ids=["cli", "agent"]
)
async def test_a_pending_ask_outlives_every_service_and_the_bus(bobbin, step):
    bobbin.settings["permissionMode"] = "ask"
    await bobbin.start(steps(step), separate=True)
    root = bobbin.mention("deploy")
    card, pid = await open_card(bobbin, root), await bobbin.worker_pid(root)

    for name in ("nats", *SERVICES):
        bobbin.kill(name)
    for name in ("nats", *SERVICES):
        bobbin.revive(name)
    for name in SERVICES:
        await bobbin.ready(name)
    bobbin.slack.click(card, bobbin.alice, APPROVE)

    await bobbin.answer(root, "Result:")
    await closed(bobbin, card, "Approved")
    assert len(questions(bobbin, root)) == 1
    assert await bobbin.worker_pid(root) == pid
