"""What the model has cost, by UTC day. The gateway writes the ledger, and anyone may read it."""

import asyncio
import math
import re
from collections.abc import Iterable
from datetime import UTC, date, datetime, timedelta
from typing import Literal, get_args

from bobbin_common.approvals import Grant
from bobbin_common.bus.caching import CachingTable
from bobbin_common.bus.catalogue import SPEND_DAYS
from bobbin_common.bus.tables import Table
from bobbin_common.config import Config
from bobbin_common.ids import Place
from bobbin_common.model import Message, Model
from bobbin_common.records import Thread
from bobbin_common.store import Store

Kind = Literal["total", "channel", "person", "wake", "thread"]

REMEMBERED_CHARGES = 50


class Scope(Model):
    """Something that has a total and a cap of its own."""

    kind: Kind
    channel: str | None = None
    id: str | None = None

    def key(self, day: date) -> str:
        parts = filter(None, (day.isoformat(), self.kind, self.channel, self.id))
        return ".".join(re.sub(r"[^A-Za-z0-9-]", "_", part) for part in parts)

    def cap(self, config: Config) -> float | None:
        channel = config.channel(self.channel or "")
        return {
            "total": config.spend.daily_total_usd,
            "person": config.spend.daily_person_usd,
            "channel": channel.daily_channel_usd,
            "wake": channel.daily_wake_usd,
            "thread": channel.daily_thread_usd,
        }[self.kind]

    def raise_name(self, day: date, usd: float) -> str:
        """The grant that raises the day's cap to this amount."""
        return f"spend:{self.key(day)}:{usd:.2f}"


class Total(Message):
    scope: Scope
    usd: float = 0
    requests: int = 0
    charges: tuple[str, ...] = ()
    """The latest ones' ids, so that a write whose ack was lost is not counted twice."""
    offers: tuple[float, ...] = ()
    """The higher caps that cards have offered. One is in force once it has been granted."""

    def charged(self, id: str, usd: float) -> "Total":
        if id in self.charges:
            return self
        charges = (*self.charges, id)[-REMEMBERED_CHARGES:]
        return self.but(usd=round(self.usd + usd, 9), requests=self.requests + 1, charges=charges)

    def offering(self, more: float) -> "Total":
        """An offer stands until it is outspent, so that all whom a cap stops ask for the same."""
        if self.offers and self.offers[-1] > self.usd:
            return self
        return self.but(offers=(*self.offers, math.ceil(round((self.usd + more) * 100, 7)) / 100))


class Standing(Model):
    scope: Scope
    usd: float
    requests: int
    cap: float | None
    raised: bool = False

    @property
    def stopped(self) -> bool:
        return self.cap is not None and self.usd >= self.cap


class Windows(Message):
    """The model account's rate limits, as the provider last described them."""

    seen_at: datetime
    windows: dict[str, dict[str, str]]
    """For example `{"tokens": {"limit": "80000", "remaining": "79000"}}`."""

    def lines(self) -> list[str]:
        return [
            f"{name}: {', '.join(f'{fact} {value}' for fact, value in facts.items())}"
            for name, facts in sorted(self.windows.items())
        ]


class Report(Model):
    day: date
    standings: tuple[Standing, ...]
    rate_limits: Windows | None


def today() -> date:
    return datetime.now(UTC).date()


def dollars(usd: float) -> str:
    return f"${usd:.4f}" if 0 < usd < 0.01 else f"${usd:,.2f}"


def scopes_of(thread: Thread) -> list[Scope]:
    """All that a request of this thread counts towards, the widest first."""
    channel, ts = thread.place.channel, thread.place.thread
    optional = (
        Scope(kind="person", id=thread.asker),
        Scope(kind="wake", channel=channel, id=thread.wake),
        Scope(kind="thread", channel=channel, id=ts),
    )
    always = (Scope(kind="total"), Scope(kind="channel", channel=channel))
    return [*always, *(scope for scope in optional if scope.id)]


class Ledger:
    def __init__(self, store: Store) -> None:
        self._grants = store.grants
        self._totals = CachingTable(store.bus, "spend", Total)
        self._windows = Table(store.bus, "rate_limits", Windows)

    async def charge(self, day: date, scope: Scope, id: str, usd: float) -> Total:
        return await self._totals.change(
            scope.key(day),
            lambda total: (total or Total(scope=scope)).charged(id, usd),
            patience_seconds=math.inf,
        )

    async def offer(self, day: date, scope: Scope, more: float) -> float:
        """The higher cap to put to an approver."""
        offering = await self._totals.change(
            scope.key(day), lambda total: (total or Total(scope=scope)).offering(more)
        )
        return offering.offers[-1]

    async def note_windows(self, windows: Windows) -> None:
        await self._windows.put("last", windows)

    async def standings(self, day: date, scopes: Iterable[Scope], config: Config) -> list[Standing]:
        """The reads go out together, and so take one round trip."""
        return await asyncio.gather(*(self._standing(day, scope, config) for scope in scopes))

    async def of_thread(self, place: Place) -> float:
        """Day by day, since a search by pattern would go through the whole ledger."""
        scope, now = Scope(kind="thread", channel=place.channel, id=place.thread), today()
        age = (now - place.thread.time.date()).days if place.thread else 0
        # One day more, in case Slack's clock is ahead of ours.
        days = (now - timedelta(ago) for ago in range(min(age + 2, SPEND_DAYS + 1)))
        totals = await asyncio.gather(*(self._totals.get(scope.key(day)) for day in days))
        return sum(total.usd for total in totals if total)

    async def report(self, day: date, scopes: Iterable[Scope], config: Config) -> Report:
        standings = await self.standings(day, scopes, config)
        standings.sort(key=lambda it: (get_args(Kind).index(it.scope.kind), -it.usd))
        windows = await self._windows.get("last")
        return Report(day=day, standings=tuple(standings), rate_limits=windows)

    async def full_report(self, day: date, config: Config) -> Report:
        """Of all that spent anything, and of every channel."""
        channels = (Scope(kind="channel", channel=id) for id in config.channels)
        spenders = (total.scope for total in (await self._totals.items(f"{day}.>")).values())
        scopes = dict.fromkeys((Scope(kind="total"), *channels, *spenders))
        return await self.report(day, scopes, config)

    async def _standing(self, day: date, scope: Scope, config: Config) -> Standing:
        total = await self._totals.get(scope.key(day)) or Total(scope=scope)
        cap = scope.cap(config)
        standing = Standing(scope=scope, usd=total.usd, requests=total.requests, cap=cap)
        for offer in reversed(total.offers):
            key = Grant.key_for(scope.raise_name(day, offer), None)
            if cap is not None and offer > cap and await self._grants.get(key):
                return standing.but(cap=offer, raised=True)
        return standing
