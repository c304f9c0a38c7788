"""The conversation records: the send-guard, and the turn-taking that posts each thing once."""

import asyncio
import contextlib
import uuid
from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from bobbin_common.bus.caching import CachingTable
from bobbin_common.bus.tables import Row, Stale
from bobbin_common.chat import Activity
from bobbin_common.ids import Place, Ts
from bobbin_common.loops import alongside
from bobbin_common.slack_calls import Conflict, Guarded
from bobbin_common.store import Store
from bobbin_slack_edge.conversation import Attempt, Conversation, Hold, Mark
from bobbin_slack_edge.reading.history import Archive
from bobbin_slack_edge.slack.api import SlackRefusal

ABANDONED_SECONDS = 2
LANDING_SECONDS = 0.5
"""A request that we gave up on may still be on its way, so history is not read at once."""


@dataclass
class Floor:
    """One replica's turn to post in a conversation."""

    place: Place
    attempt: Attempt
    resumed: bool
    """An earlier try may have posted some or all of it."""
    holder: str


class Conversations:
    def __init__(self, store: Store, archive: Archive) -> None:
        self.table = CachingTable(store.bus, "conversations", Conversation)
        self._store = store
        self._archive = archive

    async def get(self, place: Place) -> Conversation:
        return await self.table.get(place.key) or Conversation()

    async def change(
        self, place: Place, revise: Callable[[Conversation], Conversation]
    ) -> Conversation:
        return await self.table.change(place.key, lambda old: revise(old or Conversation()))

    async def record(
        self, places: list[Place], activity: Activity, *, key: str, run: str | None = None
    ) -> None:
        """Publish the activity as the first place's, and raise the guard of each."""
        position = await self._store.events.publish(places[0], activity, key=key)
        mark = Mark(ts=activity.ts, position=position, run=run)
        for place in places:
            await self.change(place, lambda conversation: conversation.with_mark(mark))

    async def once(
        self,
        place: Place,
        key: str,
        act: Callable[[Floor], Awaitable[tuple[Ts, ...]]],
        *,
        owner: str | None = None,
        guard: Guarded | None = None,
    ) -> tuple[Ts, ...] | Conflict:
        """The messages that `act` posts, or that it posted when `key` was first used."""
        floor = await self._take(place, key, owner, guard)
        if not isinstance(floor, Floor):
            return floor

        async def renew() -> None:
            await self.change(place, lambda conversation: conversation.renewed(floor.holder))

        try:
            async with alongside(renew, every_seconds=ABANDONED_SECONDS / 4):
                stamps = await act(floor)
            floor.attempt = floor.attempt.but(stamps=stamps)
            return stamps
        finally:
            await self.change(place, lambda conversation: _concluded(conversation, floor))

    async def still_holds(self, floor: Floor) -> bool:
        return (await self.get(floor.place)).held_by(floor.holder)

    async def _take(
        self, place: Place, key: str, owner: str | None, guard: Guarded | None
    ) -> Floor | tuple[Ts, ...] | Conflict:
        while True:
            row = self._recalled_clear(place, guard) or await self.table.row(place.key)
            conversation = row.value or Conversation()
            earlier = conversation.attempt(key)
            if earlier and earlier.stamps is not None:
                return earlier.stamps
            if conversation.hold:
                await self._outwait(place, conversation.hold)
                continue
            if guard and not earlier:
                if unfinished := conversation.unaccounted(guard.sender.run):
                    await self._account_for(place, unfinished)
                    continue
                if conflict := await self._conflict(conversation, guard):
                    return conflict
            attempt = earlier or Attempt(key=key, owner=owner, after=conversation.newest)
            attempt = attempt.but(run=guard.sender.run if guard else None)
            hold = Hold(holder=uuid.uuid4().hex)
            taken = conversation.with_attempt(attempt).but(hold=hold)
            try:
                await self.table.put(place.key, taken, revision=row.revision)
            except Stale:
                continue
            return Floor(place, attempt, earlier is not None, hold.holder)

    def _recalled_clear(self, place: Place, guard: Guarded | None) -> Row[Conversation] | None:
        """If it is out of date, taking the floor fails. A conflict has no such check."""
        row = self.table.recalled(place.key)
        unseen = (
            guard and row and row.value and row.value.unseen(guard.last_seen_ts, guard.sender.run)
        )
        return None if unseen else row

    async def _outwait(self, place: Place, hold: Hold) -> None:
        """Clears the hold if it stands still for too long. Only our own clock is used."""

        async def moved() -> bool:
            return (await self.get(place)).hold != hold

        bell = self.table.bell(place.key)
        if not await self._store.bus.until(bell, moved, ABANDONED_SECONDS):
            await self.change(place, lambda it: it.but(hold=None) if it.hold == hold else it)

    async def _account_for(self, place: Place, attempt: Attempt) -> None:
        await asyncio.sleep(LANDING_SECONDS)
        with contextlib.suppress(SlackRefusal):
            landed = await self._archive.parts_of(place, attempt.key, attempt.after)
            for said in await self._archive.as_said([message for _, message in landed]):
                await self.record([place], said, key=f"landed-{said.ts}", run=attempt.run)
        await self.change(place, lambda it: it.accounted_for(attempt.key))

    async def _conflict(self, conversation: Conversation, guard: Guarded) -> Conflict | None:
        marks = conversation.unseen(guard.last_seen_ts, guard.sender.run)
        found = [await self._store.events.at(mark.position) for mark in marks]
        unseen = tuple(it.message for it in found if it and isinstance(it.message, Activity))
        return Conflict(unseen=unseen, newest_ts=marks[-1].ts) if unseen else None


def _concluded(conversation: Conversation, floor: Floor) -> Conversation:
    if floor.attempt.stamps is not None:
        conversation = conversation.with_attempt(floor.attempt)
    return conversation.released(floor.holder)
