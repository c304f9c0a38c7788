"""Workers that threads are waiting for take turns to boot, one for each core.

A boot is bound by CPU. All at once, every thread would wait as long as the last, and the last
longer than it does in turn.
"""

import asyncio
import contextlib
import os
import time
from collections.abc import AsyncIterator

from bobbin_common.records import Claim
from bobbin_common.store import Store

CORES = os.cpu_count() or 1
TURN_SECONDS = 2
"""A worker that is not heard from by then holds up the next no longer."""


class Boots:
    def __init__(self, store: Store, at_once: int = CORES) -> None:
        self._store = store
        self._turns = asyncio.Semaphore(at_once)
        self.last_ended_at = 0.0

    @contextlib.asynccontextmanager
    async def turn(self, claim: Claim | None) -> AsyncIterator[None]:
        """The block starts a worker. Spares need no turn, since they are warmed one at a time."""
        if claim is None:
            yield
            return
        async with self._turns:
            yield
            await self._heard_from(claim, since=time.time())
        self.last_ended_at = time.time()

    async def _heard_from(self, claim: Claim, since: float) -> None:
        threads, key = self._store.threads, claim.place.key

        async def heard_or_unwanted() -> bool:
            thread = await threads.get(key)
            session = thread.session if thread and thread.wants(claim.generation) else None
            return session is None or session.heard_at > since

        await self._store.bus.until(threads.bell(key), heard_or_unwanted, TURN_SECONDS)
