import asyncio
import weakref
from types import SimpleNamespace

import pytest

from bobbin_common.bus import caching, calls
from bobbin_common.bus.caching import MOST_ROWS, CachingTable
from bobbin_common.bus.calls import Call, Responder, ask
from bobbin_common.bus.catalogue import TRANSIT
from bobbin_common.bus.connection import Bus
from bobbin_common.bus.lanes import Lanes
from bobbin_common.bus.tables import Stale
from bobbin_common.chat import Note
from bobbin_common.errors import Refused, Unavailable
from bobbin_common.events import Aside
from bobbin_common.ids import Place, Ts
from bobbin_common.records import Thread
from tests.support.running import running
from tests.support.waiting import until

HERE = Place(channel="C012", thread=Ts("1.0"))


def aside(text):
    return Aside(note=Note(text=text))


class Shout(Call[str]):
    text: str


async def test_a_key_is_stored_once_and_a_large_body_comes_back_whole(store):
    large = aside("é" * 1_000_000)
    first = await store.events.publish(HERE, large, key="a")

    assert await store.events.publish(HERE, large, key="a") == first
    assert [it.message async for it in store.events.read(HERE, "aside", after=0)] == [large]


async def test_a_stale_write_is_refused_and_a_stale_removal_removes_nothing(store):
    first = await store.threads.put(HERE.key, Thread(place=HERE), revision=0)
    second = await store.threads.put(HERE.key, Thread(place=HERE, joined=True), revision=first)
    with pytest.raises(Stale):
        await store.threads.put(HERE.key, Thread(place=HERE), revision=first)

    await store.threads.remove(HERE.key, revision=first)
    assert (await store.threads.get(HERE.key)).joined
    await store.threads.remove(HERE.key, revision=second)
    assert await store.threads.keys() == []


async def test_concurrent_changes_are_all_kept(store):
    def count(thread):
        return Thread(place=HERE, entries=thread.entries + 1 if thread else 1)

    await asyncio.gather(*(store.threads.change(HERE.key, count) for _ in range(20)))
    assert (await store.threads.get(HERE.key)).entries == 20


async def test_a_caching_table_loses_no_change_that_another_replica_made(store):
    ours, theirs = (CachingTable(store.bus, "threads", Thread) for _ in range(2))

    def at_least(entries):
        return lambda old: Thread(place=HERE, entries=max(entries, old.entries if old else 0))

    await ours.change(HERE.key, at_least(1))
    await theirs.change(HERE.key, at_least(5))
    assert ours.recalled(HERE.key).value.entries == 1
    assert (await ours.change(HERE.key, at_least(2))).entries == 5

    await theirs.remove(HERE.key)
    await ours.change(HERE.key, at_least(5))
    assert (await theirs.get(HERE.key)).entries == 5


async def test_a_caching_tables_own_writers_do_not_race_each_other(store):
    table, tries = CachingTable(store.bus, "threads", Thread), []

    def count(thread):
        tries.append(thread)
        return Thread(place=HERE, entries=thread.entries + 1 if thread else 1)

    await asyncio.gather(*(table.change(HERE.key, count) for _ in range(20)))
    assert (await table.get(HERE.key)).entries == len(tries) == 20


async def test_a_caching_table_lets_go_of_the_rows_that_it_no_longer_trusts(store, monkeypatch):
    table, now = CachingTable(store.bus, "threads", Thread), [0]
    monkeypatch.setattr(caching, "time", SimpleNamespace(monotonic=lambda: now[0]))
    old = weakref.ref(await table.row("old"))
    now[0] += caching.TRUSTED_SECONDS
    await table.row("new")
    assert old() is None


async def test_a_caching_table_remembers_only_the_latest_rows(store):
    table = CachingTable(store.bus, "threads", Thread)
    keys = [f"key{number}" for number in range(MOST_ROWS + 1)]
    for key in keys:
        await table.row(key)
    assert [key for key in keys if not table.recalled(key)] == keys[:1]


async def test_replicas_keep_each_threads_order_across_a_restart_of_nats(store, nats_server):
    places = [HERE.but(thread=Ts(f"{n}.0")) for n in range(1, 9)]
    seen = {place: [] for place in places}

    async def handle(received):
        if (number := int(received.message.note.text)) not in seen[received.place]:
            seen[received.place].append(number)

    async def publish(numbers):
        for number in numbers:
            for place in places:
                await store.events.publish(place, aside(str(number)), key=str(number))

    async with running(*(Lanes(store, store.events, handle).run() for _ in range(2))):
        await publish(range(10))
        nats_server.process.kill()
        nats_server.process.wait()
        await until(lambda: not store.bus.nats.is_connected)
        nats_server.ensure_running()
        await until(lambda: store.bus.nats.is_connected)
        await publish(range(10, 20))
        await until(lambda: all(len(numbers) == 20 for numbers in seen.values()))

    assert all(numbers == list(range(20)) for numbers in seen.values())


async def test_an_outage_is_waited_out_but_a_poisoned_message_is_set_aside(store):
    outages, handled = iter(range(5)), []

    async def handle(received):
        if received.message.note.text == "poison":
            raise KeyError("a bug")
        if next(outages, None) is not None:
            raise Unavailable
        handled.append(received.message.note.text)

    await store.threads.put(HERE.key, Thread(place=HERE, joined=True))
    position = await store.events.publish(HERE, aside("poison"), key="1")
    await store.events.publish(HERE, aside("fine"), key="2")
    async with running(Lanes(store, store.events, handle).run()):
        assert await until(lambda: handled) == ["fine"]

    assert (await store.audit.next(HERE, "set_aside", after=0)).message.position == position
    assert "went wrong" in (await store.outbox.next(HERE, "notice", after=0)).message.markdown


async def test_a_call_outlives_its_first_responder_and_carries_refusals(store, nats_server):
    taken = asyncio.Event()

    async def shout(call):
        if not call.text:
            raise Refused("Say something.")
        return call.text.upper()

    async def hang(_):
        taken.set()
        await asyncio.Event().wait()

    async def serve(handle):
        async with Bus.connect(nats_server.url) as bus, asyncio.TaskGroup() as tasks:
            await Responder(bus, tasks).answer(Shout, handle)
            await asyncio.Event().wait()

    async with running(serve(hang)):
        answer = asyncio.create_task(ask(store.bus, Shout(text="a" * 1_000_000)))
        await taken.wait()
    async with running(serve(shout)):
        assert await answer == "A" * 1_000_000
        assert (await store.bus.js.stream_info(TRANSIT.stream)).state.messages == 0
        with pytest.raises(Refused, match="Say something"):
            await ask(store.bus, Shout(text=""))
    with pytest.raises(Unavailable):
        await ask(store.bus, Shout(text="anyone?"), patience_seconds=0.1)


async def test_a_responder_that_has_frozen_is_unavailable(store, monkeypatch):
    monkeypatch.setattr(calls, "PULSE_SECONDS", 0.01)
    await store.bus.nats.subscribe(Shout.subject(), "responders")
    with pytest.raises(Unavailable, match="silent"):
        await ask(store.bus, Shout(text="anyone?"), patience_seconds=0)
