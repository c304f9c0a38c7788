"""Two worker nodes, on the process runtime."""

import asyncio
import signal

import pytest

from bobbin_sim.model import Reply
from bobbin_sim.model.scripting import echo, send, slack
from tests.cluster.drill import lose_a_node_then_a_server
from tests.cluster.nodes import Node, acquainted, seats, serving
from tests.support.scripts import Held, steps
from tests.support.waiting import until

pytestmark = pytest.mark.timeout(300)


@pytest.fixture
async def nodes(bobbin):
    """By name. Each has room for one session."""
    bobbin.config["thread"]["maxSessions"] = 1
    nodes = {name: Node(bobbin, name) for name in ("east", "west")}
    async with serving(bobbin, *nodes.values()):
        yield nodes


async def answered(bobbin, text):
    root = bobbin.mention(text)
    await bobbin.answer(root, text)
    await bobbin.settled(root)
    return root


async def test_a_node_and_then_a_nats_server_die_and_no_message_is_lost(bobbin, quorum):
    await lose_a_node_then_a_server(bobbin, quorum, Node(bobbin, "east"), Node(bobbin, "west"))


async def test_a_thread_goes_where_there_is_room_or_else_replaces_the_longest_idle(bobbin, nodes):
    first, second = await answered(bobbin, "first"), await answered(bobbin, "second")
    here, there = await seats(bobbin, [first, second])
    assert {here, there} == nodes.keys()

    bobbin.model.script = held = Held(on="third")
    third = bobbin.mention("third")
    await held.reached()
    assert await seats(bobbin, [first, second, third]) == [None, there, here]

    fourth = await answered(bobbin, "fourth")
    assert await seats(bobbin, [second, third, fourth]) == [None, here, there]
    assert bobbin.said(third) == []
    assert bobbin.said(fourth) == ["You said: fourth"]


async def test_what_is_remembered_on_one_node_is_known_on_the_other(bobbin, nodes):
    note = {"name": "holidays", "hook": "When the office is shut", "content": "All of August."}
    bobbin.model.script = steps(slack("remember", **note))
    first = bobbin.mention("remember this")
    await bobbin.answer(first, "Result")

    bobbin.model.script = lambda it: Reply(send(it, f"Known: {note['hook'] in it.text}"))
    second = bobbin.mention("what do you know?")
    assert (await bobbin.answer(second)).body == "Known: True"
    assert set(await seats(bobbin, [first, second])) == nodes.keys()


async def test_restarting_an_orchestrator_costs_its_workers_nothing(bobbin, nodes):
    bobbin.model.script = held = Held(on="first")
    root = bobbin.mention("first")
    await held.reached()
    (name,) = await seats(bobbin, [root])
    services = nodes[name].services
    pid = await services.worker_pid(root)

    services.kill("orchestrator")
    held.let_go()
    services.revive("orchestrator")
    await services.ready("orchestrator")
    await bobbin.settled(root)
    bobbin.reply(root, "second")
    await bobbin.answer(root, "second")

    assert bobbin.said(root) == ["You said: first", "You said: second"]
    assert await services.worker_pid(root) == pid


async def test_a_node_that_wakes_after_being_written_off_has_no_say(bobbin, nodes):
    thinking, thawed = asyncio.Event(), asyncio.Event()

    async def script(request):
        if thinking.is_set():
            return echo(request)
        thinking.set()
        await thawed.wait()
        return Reply(send(request, "A word from the past"))

    bobbin.model.script = script
    root = bobbin.mention("hello")
    await asyncio.wait_for(thinking.wait(), 60)
    (name,) = await seats(bobbin, [root])
    sleeper, worker = nodes[name], (await bobbin.thread(root)).session.worker
    launch = await sleeper.launch_of(worker)

    sleeper.signal_services(signal.SIGSTOP)
    await bobbin.answer(root, "hello")
    thawed.set()
    sleeper.signal_services(signal.SIGCONT)
    assert not await sleeper.admits(launch)
    await until(lambda: sleeper.lacks({worker}))

    await acquainted(bobbin, *nodes.values())
    another = await answered(bobbin, "another")
    assert set(await seats(bobbin, [root, another])) == nodes.keys()
    assert bobbin.said(root) == ["You said: hello"]


async def test_a_thread_does_not_wait_on_a_worker_that_has_been_written_off(bobbin):
    await bobbin.start(held := Held())
    root = bobbin.mention("hello")
    await held.reached()
    (worker,) = await bobbin.workers()
    row = await bobbin.store.workers.row(worker.id)
    await bobbin.store.workers.remove(worker.id, revision=row.revision)

    await bobbin.thread_where(root, lambda thread: thread.generation == 2)
    held.let_go()
    await bobbin.settled(root)
    assert bobbin.said(root) == ["You said: hello"]
