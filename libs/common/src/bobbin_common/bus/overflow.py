"""Bodies too large for one NATS message travel through an object store."""

import base64
import contextlib
import uuid
from collections.abc import Mapping
from dataclasses import dataclass

from nats.js.errors import ObjectNotFoundError

from bobbin_common.bus.catalogue import OVERFLOW, TRANSIT
from bobbin_common.bus.connection import OUTAGES, Bus
from bobbin_common.bus.resources import ObjectStore

# NATS allows 1 MB, but a body that overflows only with its headers closes the connection for good.
INLINE_BYTES = 900_000
HEADER = "Bobbin-Object"


@dataclass(frozen=True)
class Overflow:
    store: ObjectStore

    async def pack(self, bus: Bus, body: bytes) -> tuple[bytes, dict[str, str]]:
        """The payload and headers of a message that carries `body`."""
        if len(body) <= INLINE_BYTES:
            return body, {}
        name = uuid.uuid4().hex
        await (await bus.js.object_store(self.store.name)).put(name, body)
        return b"{}", {HEADER: name}

    async def unpack(self, bus: Bus, payload: bytes, headers: Mapping[str, str] | None) -> bytes:
        if not headers or HEADER not in headers:
            return payload
        return await self._read(bus, headers[HEADER])

    async def discard(self, bus: Bus, headers: Mapping[str, str] | None) -> None:
        """Frees the space of a body that has been read. Failing that, it expires."""
        if headers and HEADER in headers:
            with contextlib.suppress(*OUTAGES):
                await self._purge(bus, headers[HEADER])

    async def _purge(self, bus: Bus, name: str) -> None:
        """The client's own `delete` leaves a marker, which keeps a block of 8 MB on the disk."""
        chunks, _ = await self._find(bus, name)
        about = f"$O.{self.store.name}.M.{base64.urlsafe_b64encode(name.encode()).decode()}"
        for subject in (about, chunks):
            await bus.js.purge_stream(self.store.stream, subject=subject)

    async def _find(self, bus: Bus, name: str) -> tuple[str, int]:
        """The subject of its chunks, and how many there are."""
        info = await (await bus.js.object_store(self.store.name)).get_info(name)
        return f"$O.{self.store.name}.C.{info.nuid}", info.chunks or 0

    async def _read(self, bus: Bus, name: str) -> bytes:
        """The client's own `get` would create a consumer, which only the admin may do."""
        (subject, count), position, chunks = await self._find(bus, name), 0, []
        for _ in range(count):
            chunk = await bus.get(self.store.stream, seq=position + 1, subject=subject, next=True)
            if chunk is None:
                raise ObjectNotFoundError
            chunks.append(chunk.data or b"")
            position = chunk.seq or 0
        return b"".join(chunks)


STORED = Overflow(OVERFLOW)
IN_TRANSIT = Overflow(TRANSIT)
