"""One end of a proxied exchange, and the two ways of joining a pair of them."""

import asyncio
import contextlib
import time
from collections.abc import Coroutine
from typing import Any, TypeVar

import h11

from bobbin_gateway.egress.blanks import guarded
from bobbin_gateway.egress.messages import end_to_end
from bobbin_gateway.egress.network import Streams

T = TypeVar("T")

HEAD_BYTES = 64 * 1024
CHUNK_BYTES = 64 * 1024
LINGER_SECONDS = 2


class Peer:
    def __init__(self, streams: Streams, our_role: type[h11.CLIENT] | type[h11.SERVER]) -> None:
        self._reader, self._writer = streams
        self.http = guarded(h11.Connection(our_role, max_incomplete_event_size=HEAD_BYTES))
        self.active_at = time.monotonic()
        self.answered = False
        """Once a response has begun, a failure can only be shown by hanging up."""

    async def read(self) -> bytes:
        data = await self._reader.read(CHUNK_BYTES)
        self.active_at = time.monotonic()
        return data

    async def write(self, data: bytes) -> None:
        if self._writer.is_closing():  # uvloop would raise a RuntimeError.
            raise ConnectionResetError
        self._writer.write(data)
        await self._writer.drain()
        self.active_at = time.monotonic()

    async def receive(self) -> h11.Event:
        while (event := self.http.next_event()) is h11.NEED_DATA:
            self.http.receive_data(await self.read())
        if not isinstance(event, h11.Event) or isinstance(event, h11.ConnectionClosed):
            raise ConnectionResetError
        return event

    async def send(self, event: h11.Event) -> None:
        self.answered |= isinstance(event, h11.Response)
        await self.write(self.http.send(event) or b"")

    async def unless_it_leaves(self, work: Coroutine[Any, Any, T]) -> T:
        """A request that its client gave up on must not be sent when the yes comes at last."""
        return await _first(work, self.watch())

    def finish_writing(self) -> None:
        if not self._writer.is_closing():
            self._writer.write_eof()

    async def close(self) -> None:
        """Closing on unread input would reset the connection, and lose the end of our answer."""
        self.finish_writing()
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(LINGER_SECONDS):
                while await self.read():
                    pass
        self._writer.close()
        await self._writer.wait_closed()

    def abort(self) -> None:
        self._writer.transport.abort()

    async def watch(self) -> Any:
        """Never returns. It raises when the peer hangs up, and keeps what it reads until then."""
        buffered = 0
        while buffered < HEAD_BYTES:
            if not (data := await self.read()):
                raise ConnectionResetError
            self.http.receive_data(data)
            buffered += len(data)
        await asyncio.Future()


async def tunnel(client: Peer, origin: Peer) -> None:
    async def upward() -> None:
        await origin.write(client.http.trailing_data[0])
        await _copy(client, origin)
        origin.finish_writing()
        await asyncio.Future()  # The end of what the client has to say is not that of the answer.

    await client.send(h11.Response(status_code=200, reason="Connection established", headers=[]))
    await _first(_copy(origin, client), upward())


async def exchange(client: Peer, origin: Peer, request: h11.Request) -> None:
    """Both directions run at once, since a server may answer before it has read the body."""

    async def upward() -> None:
        await _body(client, origin)
        await client.watch()

    await origin.send(request)
    await _first(_response(origin, client), upward())


async def _response(origin: Peer, client: Peer) -> None:
    while not isinstance(head := await origin.receive(), h11.Response):
        if client.http.they_are_waiting_for_100_continue:
            await client.send(h11.InformationalResponse(status_code=100, headers=[]))
    headers = end_to_end(head)
    await client.send(
        h11.Response(status_code=head.status_code, reason=head.reason, headers=headers)
    )
    await _body(origin, client)


async def _body(source: Peer, sink: Peer) -> None:
    while isinstance(event := await source.receive(), h11.Data):
        await sink.send(event)
    await sink.send(h11.EndOfMessage())


async def _copy(source: Peer, sink: Peer) -> None:
    while data := await source.read():
        await sink.write(data)


async def _first(*works: Coroutine[Any, Any, T]) -> T:
    tasks = [asyncio.create_task(work) for work in works]
    try:
        done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
        return next(task for task in tasks if task in done).result()
    finally:
        # Python 3.11 loses a cancellation that comes together with a reply from NATS.
        while running := [task for task in tasks if task.cancel()]:
            await asyncio.wait(running, timeout=0.1)
        await asyncio.gather(*tasks, return_exceptions=True)
