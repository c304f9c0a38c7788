"""Enters each response in the ledger, after the worker has had it."""

import asyncio
import contextlib
import re
import secrets
from collections.abc import Coroutine, Iterator, Mapping
from datetime import UTC, date, datetime
from typing import Any

from fastapi import HTTPException

from bobbin_common.audit import Spent
from bobbin_common.ids import Place
from bobbin_common.loops import persist, tolerate
from bobbin_common.service import Host
from bobbin_common.spend import Ledger, Scope, Windows, scopes_of, today
from bobbin_gateway.allowance import Allowance
from bobbin_gateway.door import OUTAGE_SECONDS, Caller
from bobbin_gateway.spend import caps, prices
from bobbin_gateway.spend.reading import Reading, Usage

MOST_AT_ONCE = 24
"""For one worker. A cost is known only afterwards, so this bounds how far it can overshoot."""
CLOSING_SECONDS = 3

_WINDOW = re.compile(
    r"anthropic-ratelimit-(?P<name>.+)-(?P<fact>limit|remaining|reset|status|utilization)"
)


class Meter:
    def __init__(self, host: Host) -> None:
        self._host = host
        self._ledger = Ledger(host.store)
        self._in_flight = Allowance(
            MOST_AT_ONCE, lambda: HTTPException(429, "Too many model requests are running at once.")
        )
        self._writes: dict[asyncio.Task[None], Place | None] = {}

    async def open(self) -> None:
        await asyncio.to_thread(prices.load)

    async def close(self) -> None:
        """Gives the requests that a shutdown has cut short the time to be entered."""
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(CLOSING_SECONDS):
                while self._in_flight.in_use or self._writes:
                    await asyncio.sleep(0.01)

    @contextlib.contextmanager
    def reading(self, caller: Caller, model: str, request_bytes: int) -> Iterator[Reading]:
        """What has been read by the end of the block is charged, however the block ends."""
        reading = Reading(model, request_bytes)
        try:
            with self._in_flight.holding(caller.worker.id, 1):
                yield reading
        finally:
            if reading.usage != Usage():
                self._write(self._enter(caller, reading), caller.place)

    async def caught_up(self, place: Place) -> None:
        """So that a fast loop cannot outrun its own bill. There is seldom anything to wait for."""
        if writes := [write for write, whose in self._writes.items() if whose == place]:
            await asyncio.wait(writes, timeout=OUTAGE_SECONDS)

    def note_rate_limits(self, headers: Mapping[str, str]) -> None:
        if windows := windows_in(headers):
            seen = Windows(seen_at=datetime.now(UTC), windows=windows)
            self._write(self._ledger.note_windows(seen))

    def _write(self, work: Coroutine[Any, Any, None], place: Place | None = None) -> None:
        # Not one of the host's tasks, which are cancelled before the last requests end.
        task = asyncio.create_task(tolerate(work))
        self._writes[task] = place
        task.add_done_callback(self._writes.pop)

    async def _enter(self, caller: Caller, reading: Reading) -> None:
        usage, id, day = reading.usage, secrets.token_hex(6), today()
        spent = Spent(
            asker=caller.thread.asker,
            wake=caller.thread.wake,
            model=reading.models[0],
            usd=prices.cost(usage, reading.models, self._host.config.spend.prices, reading.factors),
            input_tokens=usage.input,
            output_tokens=usage.output,
            cache_read_tokens=usage.cache_read,
            cache_write_tokens=usage.cache_write,
        )
        scopes = scopes_of(caller.thread)
        await asyncio.gather(*(self._charge(caller, day, it, id, spent.usd) for it in scopes))
        await persist(lambda: caller.store.audit.publish(caller.place, spent, key=f"spent-{id}"))

    async def _charge(self, caller: Caller, day: date, scope: Scope, id: str, usd: float) -> None:
        total = await self._ledger.charge(day, scope, id, usd)
        if notice := caps.warning(day, total, usd, scope.cap(self._host.config)):
            await persist(lambda: caller.store.outbox.publish(caller.place, notice, key=notice.key))


def windows_in(headers: Mapping[str, str]) -> dict[str, dict[str, str]]:
    windows: dict[str, dict[str, str]] = {}
    for header, value in headers.items():
        if found := _WINDOW.fullmatch(header):
            windows.setdefault(found["name"], {})[found["fact"]] = _readable(found["fact"], value)
    return windows


def _readable(fact: str, value: str) -> str:
    """An API key's windows reset at a date, and a subscription's at a count of seconds."""
    if fact == "reset" and re.fullmatch(r"[0-9]{1,10}", value):
        return f"{datetime.fromtimestamp(int(value), UTC):%Y-%m-%dT%H:%M:%SZ}"
    return value[:100]
