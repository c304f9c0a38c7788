"""Spares, reaping, rebuilding and the cap on sessions."""

from bobbin_common.transcript import Transcripts
from bobbin_sim.model import Reply
from bobbin_sim.model.scripting import send, slack
from tests.support.bobbin import place_of
from tests.support.scripts import Held, bash, steps
from tests.support.waiting import until


async def test_a_spare_is_claimed_renamed_and_replaced(bobbin):
    bobbin.settings["spares"] = 1
    await bobbin.start()
    (spare,) = await until(bobbin.spares)
    root = bobbin.mention("hello")
    await bobbin.answer(root)

    assert (await bobbin.thread(root)).session.worker == spare.id
    name = bobbin.home / "processes" / spare.id / "name"
    await until(lambda: name.read_text() == f"{place_of(root).session_id}-1")
    assert (await until(bobbin.spares))[0].id != spare.id


async def test_a_worker_is_heard_from_as_it_boots_so_that_the_next_may(bobbin):
    await bobbin.start(held := Held())
    root = bobbin.mention("hello")
    await held.reached()

    assert await bobbin.store.events.next(place_of(root), "heartbeat", after=0)


async def test_spares_are_replaced_when_the_config_changes(bobbin):
    bobbin.settings["spares"] = 1
    await bobbin.start()
    await until(bobbin.spares)
    bobbin.config["thread"]["model"] = "claude-sonnet-5-6"
    bobbin.save_config()

    async def replaced():
        return [spare.profile.model for spare in await bobbin.spares()] == ["claude-sonnet-5-6"]

    await until(replaced)
    await bobbin.answer(bobbin.mention("hello"))
    assert bobbin.model.requests[0].model == "claude-sonnet-5-6"


async def test_an_idle_session_is_reaped_and_the_next_reply_rebuilds_it(bobbin):
    await bobbin.start(idleMinutes=0.01)
    root = bobbin.mention("remember the word quince")
    await bobbin.answer(root)
    await bobbin.released(root)
    (removed,) = await until(lambda: bobbin.audit(root, "worker_removed"))
    bobbin.reply(root, "which word?")
    await bobbin.answer(root, "which word?")

    assert removed.log_tail
    assert "You said: remember the word quince" in bobbin.model.requests[-1].text
    await bobbin.released(root)

    async def nothing_left():
        return not await bobbin.workers() and not await bobbin.store.live.keys()

    await until(nothing_left)
    assert not list((bobbin.home / "processes").iterdir())
    assert await Transcripts(bobbin.store.bus).count(place_of(root))


async def test_a_reply_sent_as_the_session_ends_goes_to_its_successor(bobbin):
    await bobbin.start(lambda request: Reply(send(request, "Bye", False), slack("finish_session")))
    root = bobbin.mention("wrap up")
    await bobbin.answer(root)
    await bobbin.released(root)
    bobbin.reply(root, "one more thing")

    await bobbin.slack.until(lambda: len(bobbin.said(root)) == 2)
    assert (await bobbin.audit(root, "released"))[0].reason == "finished"


async def test_a_long_turn_outlives_the_idle_limit_but_not_the_cap(bobbin):
    await bobbin.start(steps(bash("sleep 3; echo built")), idleMinutes=0.01)
    await bobbin.answer(bobbin.mention("build"), "built")

    bobbin.config["thread"]["maxWorkingMinutes"] = 0.05
    bobbin.save_config()
    bobbin.model.script = Held()
    root = bobbin.mention("think for ever")
    await bobbin.answer(root, "I stopped after working")
    await bobbin.released(root)
    await bobbin.settled(root)


async def test_a_background_task_outlives_the_idle_limit_and_its_outcome_is_posted(bobbin):
    def script(request):
        if "task-notification" in request.text:
            return Reply(send(request, "The build is done."))
        if request.results:
            return Reply(send(request, "Started."))
        return Reply(bash("sleep 4", run_in_background=True))

    await bobbin.start(script, idleMinutes=0.01)
    root = bobbin.mention("build in the background")
    await bobbin.answer(root, "The build is done.")
    await bobbin.released(root)
    assert (await bobbin.thread(root)).generation == 1


async def test_at_the_cap_an_idle_session_makes_room_and_a_busy_one_does_not(bobbin):
    held = Held(on="slow")
    await bobbin.start(held, maxSessions=1)
    idle = bobbin.mention("quick")
    await bobbin.settled(idle)
    busy = bobbin.mention("slow")
    await held.reached()
    assert (await bobbin.thread(idle)).session is None

    queued = bobbin.mention("me too")
    await bobbin.answer(queued, "queued")
    held.let_go()
    await bobbin.answer(queued, "me too")
    assert bobbin.said(busy) == ["You said: slow"]
    assert len(bobbin.said(queued)) == 2
