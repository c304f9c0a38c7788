import asyncio
import time
from types import SimpleNamespace

import pytest

from bobbin_common.ids import Place, Ts
from bobbin_common.records import Claim, Session, Thread
from bobbin_orchestrator.fleet import boots
from bobbin_orchestrator.runtimes.protocol import Container
from tests.support.running import running
from tests.support.waiting import until

PLACES = [Place(channel="C012", thread=Ts(f"{number}.0")) for number in range(1, 5)]


class Burst:
    """Four threads want a worker on a machine of two cores."""

    def __init__(self, store):
        self.store, self.started, self.exited = store, [], []
        self.boots = boots.Boots(store, runtime=self, at_once=2)

    async def containers(self, worker):
        return {worker: Container("", "", "exited" if worker in self.exited else "running")}

    async def run(self):
        for place in PLACES:
            await self.hear(place, at=0)
        await asyncio.gather(*map(self.start, PLACES))

    async def start(self, place):
        claim = place and Claim(place=place, generation=1, at=0)
        async with self.boots.turn(SimpleNamespace(id=place, claim=claim)):
            self.started.append(place)

    async def hear(self, place, at):
        session = Session(generation=1, worker="node.a", active_at=0, heard_at=at)
        await self.store.threads.put(place.key, Thread(place=place, generation=1, session=session))


@pytest.fixture
async def burst(store, monkeypatch):
    monkeypatch.setattr(boots, "TURN_SECONDS", 3600)
    monkeypatch.setattr(boots, "PATIENCE_SECONDS", 3600)
    async with running((burst := Burst(store)).run()):
        await until(lambda: burst.started == PLACES[:2])
        yield burst


async def test_a_worker_that_is_heard_from_lets_one_more_boot(burst):
    await burst.hear(PLACES[1], at=time.time())
    await until(lambda: burst.started == PLACES[:3])


async def test_a_thread_that_no_longer_wants_its_worker_gives_up_its_turn(burst):
    await burst.store.threads.put(PLACES[0].key, Thread(place=PLACES[0], generation=1))
    await until(lambda: burst.started == PLACES[:3])


async def test_a_worker_that_dies_gives_up_its_turn(burst):
    burst.exited.append(PLACES[0])
    await until(lambda: burst.started == PLACES[:3])


async def test_a_worker_that_has_waited_too_long_boots_out_of_turn(burst, monkeypatch):
    monkeypatch.setattr(boots, "PATIENCE_SECONDS", 0)
    await burst.start(late := Place(channel="C012", thread=Ts("9.0")))
    assert burst.started == [*PLACES[:2], late]
    assert burst.boots.crowded


async def test_a_spare_waits_for_no_turn(burst):
    await burst.start(None)
    assert burst.started == [*PLACES[:2], None]


async def test_workers_that_stay_silent_hold_up_the_others_only_for_a_while(store, monkeypatch):
    monkeypatch.setattr(boots, "TURN_SECONDS", 0.01)
    await (burst := Burst(store)).run()
    assert burst.started == PLACES
    assert not burst.boots.crowded
