"""A plane is a stream of messages on `bobbin.<plane>.<channel>.<thread>.<kind>[.<lane>]`."""

import functools
import zlib
from collections.abc import AsyncIterator, Mapping
from dataclasses import dataclass
from typing import Any, Generic, Protocol, TypeVar

from pydantic import TypeAdapter

from bobbin_common.bus.catalogue import PLANES, find
from bobbin_common.bus.connection import Bus
from bobbin_common.bus.overflow import STORED
from bobbin_common.bus.resources import LANES
from bobbin_common.ids import Place
from bobbin_common.tracing import carried


class Kinded(Protocol):
    @property
    def kind(self) -> str: ...


T = TypeVar("T", bound=Kinded)


@dataclass(frozen=True)
class Received(Generic[T]):
    place: Place
    position: int
    message: T


@functools.cache
def _codec_of(messages: Any) -> TypeAdapter[Any]:
    """Building one takes milliseconds, and some planes are made for a single request."""
    return TypeAdapter(messages)


class Plane(Generic[T]):
    def __init__(self, bus: Bus, name: str, messages: Any) -> None:
        entry = find(name, PLANES)
        self.bus = bus
        self.name = name
        self.stream = entry.stream
        self._codec: TypeAdapter[T] = _codec_of(messages)
        self._laned = entry.lanes_for is not None

    def bell(self, place: Place) -> str:
        """The subject that the server rings once it has stored a message for `place`."""
        return f"bell.{self.name}.{place.key}.>"

    async def publish(self, place: Place, message: T, *, key: str) -> int:
        """Store `message` unless `key` has been used for its kind here, and give its position."""
        subject = self._subject(place, message.kind)
        payload, headers = await STORED.pack(self.bus, self._codec.dump_json(message))
        headers["Nats-Msg-Id"] = f"{place.key}:{message.kind}:{key}"
        return (await self.bus.js.publish(subject, payload, headers=carried(headers))).seq

    async def next(self, place: Place, kind: str, *, after: int) -> Received[T] | None:
        return await self._get(seq=after + 1, subject=self._subject(place, kind), next=True)

    async def read(self, place: Place, kind: str, *, after: int) -> AsyncIterator[Received[T]]:
        while received := await self.next(place, kind, after=after):
            yield received
            after = received.position

    async def at(self, position: int) -> Received[T] | None:
        return await self._get(seq=position)

    async def decode(self, payload: bytes, headers: Mapping[str, str] | None) -> T:
        return self._codec.validate_json(await STORED.unpack(self.bus, payload, headers))

    def _subject(self, place: Place, kind: str) -> str:
        """In full. Given a wildcard, NATS 2.9 loads and scans every block on its way."""
        subject = f"bobbin.{self.name}.{place.key}.{kind}"
        return f"{subject}.{zlib.crc32(place.key.encode()) % LANES}" if self._laned else subject

    async def _get(self, **query: Any) -> Received[T] | None:
        if (raw := await self.bus.get(self.stream, **query)) is None:
            return None
        message = await self.decode(raw.data or b"", raw.headers)
        return Received(place_of(raw.subject or ""), raw.seq or 0, message)


def place_of(subject: str) -> Place:
    return Place.from_key(".".join(subject.split(".")[2:4]))
