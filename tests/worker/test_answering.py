"""How turns start and end, with the real CLI."""

from aiohttp import web

from bobbin_sim.model import Call, Reply
from bobbin_sim.model.scripting import echo, send, slack
from tests.support.scripts import Held
from tests.support.waiting import until
from tests.worker.rig import answer, wait_for_file

NUDGE = "Nothing has reached the thread"
LIST = Call("Bash", {"command": "echo listing"})
SILENCE = slack("stay_silent", reason="chatter")


async def test_an_answer_costs_one_request_and_so_does_a_follow_up(rig):
    first = await rig.turn("is a && b < c? <b>&amp;</b>")
    second = await rig.turn("thanks")

    assert rig.gateway.posts == ["You said: is a && b < c? <b>&amp;</b>", "You said: thanks"]
    assert len(rig.model.requests) == 2
    assert [call.read for call in rig.gateway.calls] == [1, 2]
    assert [(r.read, r.answered, r.failure) for r in (first, second)] == [
        (1, True, None),
        (2, True, None),
    ]


async def test_an_ask_is_answered_across_a_compaction(rig):
    await rig.turn("one", lambda r: Reply(send(r, "Full."), usage={"input_tokens": 980_000}))

    report = await rig.turn("two", Reply("<summary>It was long.</summary>"), echo)

    assert "It was long." in rig.model.requests[-1].text
    assert (report.read, rig.gateway.posts[-1]) == (2, "You said: two")


async def test_context_starts_no_turn_and_precedes_the_next_ask(rig):
    await rig.turn("hello")
    rig.gateway.say("the build is green", ask=False)
    await rig.delivered()

    report = await rig.turn("ship it?")

    text = rig.model.requests[-1].text
    assert text.index("the build is green") < text.index("ship it?")
    assert (len(rig.model.requests), report.read) == (2, 3)


async def test_what_arrives_during_a_tool_joins_the_running_turn(rig):
    rig.play(Reply(wait_for_file("go")), echo)
    await rig.ask("build it")
    await rig.command_started("go")
    rig.gateway.say("the build is green", ask=False)
    rig.gateway.say("for arm too")
    await rig.delivered()
    (rig.work_dir / "go").touch()

    report = await rig.report(1)

    assert "the build is green" in rig.model.requests[1].text
    assert rig.gateway.posts == ["You said: for arm too"]
    assert (rig.gateway.calls[0].read, report.read, len(rig.model.requests)) == (3, 3, 2)


async def test_an_ask_during_the_last_step_is_not_read_until_its_own_turn(rig):
    rig.play(last_step := Held(Reply(SILENCE)), echo)
    await rig.ask("first")
    await last_step.reached()
    rig.gateway.say("second")
    await rig.delivered()
    last_step.let_go()

    await rig.report(2)

    assert [call.read for call in rig.gateway.calls] == [1, 2]
    assert [(r.read, r.answered) for r in rig.gateway.reports] == [(1, True), (2, True)]
    assert rig.gateway.posts == ["You said: second"]


async def test_a_conflict_leaves_the_turn_open_and_shows_what_was_missed(rig):
    rig.play(stale := Held(echo), echo)
    await rig.ask("paint it red")
    await stale.reached()
    rig.gateway.say("no, blue")
    await rig.delivered()
    stale.let_go()

    report = await rig.report(1)

    assert "Nothing was posted.\n<slack_message" in rig.model.requests[1].text
    assert rig.gateway.posts == ["You said: no, blue"]
    assert [call.read for call in rig.gateway.calls] == [1, 2]
    assert (report.read, report.answered) == (2, True)


async def test_a_turn_goes_on_while_a_parallel_call_needs_the_model(rig):
    async def requests_for(*beside):
        before = len(rig.model.requests)
        await rig.turn("go", lambda request: Reply(send(request, "done"), *beside))
        return len(rig.model.requests) - before

    assert await requests_for(slack("slack_react", ts="1.1", emoji="tada")) == 1
    assert await requests_for(slack("slack_react", ts="yesterday", emoji="tada")) == 2
    assert await requests_for(slack("slack_read_channel")) == 2
    assert await requests_for(slack("no_such_tool")) == 2
    assert await requests_for(LIST) == 2
    assert NUDGE not in rig.model.requests[-1].text


async def test_an_unanswered_turn_is_nudged_once(rig):
    rescued = await rig.turn("hello?", Reply("Hi!"), echo)
    assert rescued.answered
    assert NUDGE in rig.model.requests[1].text

    lost = await rig.turn("hello again?", Reply("Hi!"))
    assert (lost.answered, lost.failure, len(rig.model.requests)) == (False, None, 4)


async def test_every_successful_response_spares_the_nudge_and_a_failed_one_does_not(rig):
    await rig.turn("hello")
    (rig.work_dir / "a.txt").write_text("a")
    for call in (
        slack("slack_react", ts="1.1", emoji="tada"),
        slack("slack_update", ts="1.1", markdown="new"),
        slack("slack_upload", paths=["a.txt"], last_seen_ts="1.1"),
        slack("slack_send_channel", markdown="all", last_seen_ts="1.1"),
    ):
        assert (await rig.turn("go", Reply(call))).answered
    assert NUDGE not in rig.model.requests[-1].text

    async def refuse(_):
        return web.json_response({"detail": "That is not your message."}, status=403)

    rig.gateway.before_call = refuse
    report = await rig.turn("go", Reply(slack("slack_update", ts="1.1", markdown="x")))

    assert not report.answered
    assert rig.model.requests[-1].results[0].text == "That is not your message."
    assert NUDGE in rig.model.requests[-1].text


async def test_the_session_cannot_finish_while_it_owes_a_response(rig):
    finish = slack("finish_session")

    await rig.turn("bye", Reply(finish), lambda r: Reply(send(r, "Bye.", end_turn=False), finish))

    assert rig.model.requests[1].results[0].is_error
    assert [call.arguments.name for call in rig.gateway.calls] == ["slack_send", "finish_session"]
    assert len(rig.model.requests) == 2


async def test_a_background_task_keeps_the_heartbeat_and_its_outcome_is_owed(rig):
    start = Reply(wait_for_file("go", run_in_background=True))
    started = await rig.turn("build", start, answer("Started."), Reply("Oh."), answer("Built."))
    assert started.background
    await rig.heartbeats(3)

    (rig.work_dir / "go").touch()
    finished = await rig.report(2)

    assert NUDGE in rig.model.requests[-1].text
    assert rig.gateway.posts == ["Started.", "Built."]
    assert (finished.read, finished.answered, finished.background) == (1, True, False)


async def test_a_subagent_ends_neither_the_turn_nor_the_session(rig):
    main = Held(answer("Mine."))
    posting = slack("slack_send", markdown="Theirs.", last_seen_ts="1900000000.0", end_turn=True)
    seen_by_subagent = []

    def script(request):
        if "<bobbin_session>" not in request.text or "DELEGATED" in request.text:
            if not request.results:
                return Reply(posting, SILENCE, slack("finish_session"))
            seen_by_subagent.extend(request.results)
            return Held(None)(request)
        if not request.results:
            return Reply(Call("Agent", {"description": "help", "prompt": "DELEGATED"}))
        return main(request)

    rig.model.script = script
    await rig.ask("delegate")
    await until(lambda: seen_by_subagent)
    assert [result.is_error for result in seen_by_subagent] == [False, True, True]
    assert [call.arguments.end_turn for call in rig.gateway.calls] == [False]
    assert not rig.gateway.reports

    main.let_go()
    assert (await rig.report(1)).background
    assert rig.gateway.posts == ["Theirs.", "Mine."]
