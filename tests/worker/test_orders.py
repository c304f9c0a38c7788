"""The host's orders to a live CLI, at the moments that a whole system cannot be made to hit."""

import asyncio

from bobbin_common.chat import File
from bobbin_common.steering import Configure, Control
from bobbin_sim.model import Call, Reply
from bobbin_sim.model.scripting import echo, newest_ask, summary
from tests.support.scripts import Held
from tests.support.waiting import until
from tests.worker.rig import answer, is_alive, running_rig, wait_for_file

STOP, COMPACT = Control(action="stop"), Control(action="compact")
SONNET = "claude-sonnet-5-6"


def subagent(job, **more):
    return Call("Agent", {"description": "A job", "prompt": job, **more})


def is_subagent(request):
    return not newest_ask(request)


def detached(name, way):
    return f"{way} sh -c 'echo $$ > {name}.pid; exec sleep 100' > /dev/null 2>&1 & "


async def assert_goes_on_after_a_stop(rig):
    """Nothing has been posted or reported as failed, and the next ask takes one request."""
    await rig.delivered()
    rig.model.script, before = echo, len(rig.model.requests)
    rig.gateway.say("and now?")
    await until(lambda: rig.gateway.posts)

    (request,) = rig.model.requests[before:]
    assert rig.gateway.posts == ["You said: and now?"]
    assert "A person stopped your work" in request.text
    assert request.text.count("<bobbin_session>") == 1
    assert not any(report.failure or report.background for report in rig.gateway.reports)
    return request


async def test_a_stop_ends_commands_and_subagents_and_drops_what_is_unread(rig):
    def script(request):
        if is_subagent(request):
            return Reply(wait_for_file("sub"))
        background = wait_for_file("back", run_in_background=True)
        helper = subagent("dig", run_in_background=True)
        return Reply(wait_for_file("front")) if request.results else Reply(background, helper)

    rig.model.script = script
    await rig.ask("build")
    commands = [await rig.command_started(name) for name in ("sub", "back", "front")]
    rig.gateway.say("also the docs")
    await rig.delivered()

    rig.gateway.order(STOP)

    await until(lambda: not any(map(is_alive, commands)))
    assert "also the docs" not in (await assert_goes_on_after_a_stop(rig)).text


async def test_a_stop_ends_what_commands_have_detached_and_nothing_of_a_neighbours(rig):
    ways = {"nohup": "nohup", "session": "setsid", "bare": "env -i setsid nohup"}
    detach = Call("Bash", {"command": "".join(detached(*way) for way in ways.items())})
    async with running_rig() as neighbour:
        await asyncio.gather(
            *(it.turn("serve", Reply(detach), answer("Up.")) for it in (rig, neighbour))
        )
        ours, theirs = [
            [await it.command_started(name) for name in ways] for it in (rig, neighbour)
        ]
        assert all(map(is_alive, ours))

        rig.gateway.order(STOP)

        await until(lambda: not any(map(is_alive, ours)))
        assert all(map(is_alive, theirs))
        assert is_alive(await rig.cli_pid())

        neighbour.process.terminate()
        await until(lambda: not any(map(is_alive, theirs)))


async def test_a_stop_ends_a_model_request(rig):
    rig.play(thinking := Held(echo))
    await rig.ask("ponder")
    await thinking.reached()

    rig.gateway.order(STOP)

    await assert_goes_on_after_a_stop(rig)


async def test_a_stop_ends_the_wait_for_an_approval(rig):
    rig.configure(permission_mode="ask")
    rig.play(Reply(Call("Bash", {"command": "touch made"})))
    await rig.ask("make it")
    await until(lambda: rig.gateway.questions)

    rig.gateway.order(STOP)

    await assert_goes_on_after_a_stop(rig)
    assert not (rig.work_dir / "made").exists()


async def test_a_stop_before_the_first_request_keeps_the_kickoff(rig):
    rig.gateway.files["F1"] = ("slow.png", None)
    rig.gateway.say("look", files=[File(id="F1", name="slow.png", mimetype="image/png", size=9)])
    rig.gateway.assign()
    rig.gateway.order(STOP)
    await rig.start()

    assert "slow.png" not in (await assert_goes_on_after_a_stop(rig)).text


async def test_compaction_waits_for_the_turn_and_can_be_stopped(rig):
    rig.play(thinking := Held(Reply("Hm.")), Reply("Hm."), compacting := Held(summary))
    await rig.ask("ponder")
    await thinking.reached()
    rig.gateway.order(COMPACT)
    await rig.delivered()
    thinking.let_go()
    await compacting.reached()
    await rig.report(1)
    assert [request.wants_summary for request in rig.model.requests] == [False, False, True]

    rig.gateway.order(STOP)

    await assert_goes_on_after_a_stop(rig)


async def test_a_switch_keeps_the_work_in_progress_and_takes_subagents_along(rig):
    rig.configure(limited_models=True)
    helper = subagent("dig", subagent_type="Explore", model="haiku", run_in_background=False)
    handback = Call("SubagentHandback", {"message": "Dug."})
    rig.play(Reply(wait_for_file("go")), Reply(helper), Reply(handback), echo)
    await rig.ask("build")
    await rig.command_started("go")

    rig.gateway.order(Configure(model=SONNET, permission_mode="auto"))
    await rig.delivered()
    (rig.work_dir / "go").touch()

    assert (await rig.report(1)).answered
    _, *later = rig.model.requests
    assert "released" in later[0].results[0].text
    assert is_subagent(later[1])
    assert [request.model for request in later] == [SONNET] * 3


async def test_a_switch_that_fails_is_owned_up_to_and_tried_again(rig):
    rig.model.withheld = {SONNET}
    rig.gateway.say("hello")
    rig.gateway.assign(settings=Configure(model=SONNET, permission_mode="auto"))
    rig.play(thinking := Held(echo), echo)
    await rig.start()
    await thinking.reached()
    rig.model.withheld = set()
    thinking.let_go()

    assert (await rig.report(1)).answered
    assert (await rig.turn("again")).answered
    first, second = rig.model.requests
    assert "the switch failed" in first.text
    assert (first.model, second.model) == (rig.gateway.boot.profile.model, SONNET)


async def test_a_model_without_auto_mode_makes_the_session_ask(rig):
    await rig.turn("hello")

    rig.gateway.order(Configure(model="claude-haiku-4-5", permission_mode="auto"))
    await rig.turn("again")

    assert "now in ask mode" in rig.model.requests[-1].text
    assert rig.gateway.caveats == ["model_lacks_auto_mode"]
