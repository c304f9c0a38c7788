"""A table that remembers the rows it last read or wrote, to save round trips on a reply's path."""

import asyncio
import contextlib
import time
import weakref
from collections.abc import Callable

from bobbin_common.bus.connection import Bus
from bobbin_common.bus.tables import Row, Stale, T, Table
from bobbin_common.loops import persist

MOST_ROWS = 256
TRUSTED_SECONDS = 30


class CachingTable(Table[T]):
    """`row` and `get` still read the bus. Only `recalled` can be out of date."""

    def __init__(self, bus: Bus, name: str, record: type[T]) -> None:
        super().__init__(bus, name, record)
        self._seen: dict[str, tuple[float, Row[T]]] = {}
        self._turns = weakref.WeakValueDictionary[str, asyncio.Lock]()

    def recalled(self, key: str) -> Row[T] | None:
        """The row as it was a moment ago. Someone else may have changed or removed it since."""
        seen = self._seen.get(key)
        return seen[1] if seen and time.monotonic() - seen[0] < TRUSTED_SECONDS else None

    async def row(self, key: str) -> Row[T]:
        return self._note(key, await super().row(key))

    async def put(self, key: str, value: T, *, revision: int | None = None) -> int:
        self._seen.pop(key, None)
        written = await super().put(key, value, revision=revision)
        return self._note(key, Row(value, written)).revision

    async def change(
        self, key: str, revise: Callable[[T | None], T], *, patience_seconds: float = 0
    ) -> T:
        """Our own writers take turns, since in a race each would try once for every other. One
        that waits out an outage keeps its turn, and so sees whether its last try was stored."""
        async with self._turns.setdefault(key, asyncio.Lock()):
            return await persist(lambda: self._change(key, revise), patience_seconds)

    async def _change(self, key: str, revise: Callable[[T | None], T]) -> T:
        """A write that is accepted proves that the row was as recalled, so none need be read."""
        if (row := self.recalled(key)) and (value := revise(row.value)) != row.value:
            with contextlib.suppress(Stale):
                await self.put(key, value, revision=row.revision)
                return value
        return await super().change(key, revise)

    def _note(self, key: str, row: Row[T]) -> Row[T]:
        self._seen.pop(key, None)
        self._seen[key] = time.monotonic(), row
        while not self.recalled(oldest := next(iter(self._seen))) or len(self._seen) > MOST_ROWS:
            del self._seen[oldest]
        return row
