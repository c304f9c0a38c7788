"""Bounds what the gateway holds for a worker that does not read its responses.

The server takes a body of any size at once, and keeps it until it is read. Given in pieces, it
stays here, where it can be counted.
"""

from dataclasses import dataclass, field

import structlog
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from bobbin_gateway.allowance import Allowance

log = structlog.get_logger()

MOST_BYTES = 128 * 2**20
PIECE_BYTES = 256 * 2**10


class _TooMuchUnread(Exception):
    pass


@dataclass
class BoundedUnread:
    app: ASGIApp
    """It names its caller in `request.state.worker`."""
    _unread: Allowance = field(default_factory=lambda: Allowance(MOST_BYTES, _TooMuchUnread))

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def bounded(message: Message) -> None:
            if len(message.get("body", b"")) > PIECE_BYTES and "worker" in scope["state"]:
                await self._send_in_pieces(scope["state"]["worker"].id, message, send)
            else:
                await send(message)

        try:
            await self.app(scope, receive, bounded)
        except* _TooMuchUnread:  # The response stays unfinished, so it is not taken for whole.
            log.warning("a worker has left too much unread", worker=scope["state"]["worker"].id)

    async def _send_in_pieces(self, worker: str, message: Message, send: Send) -> None:
        body = message["body"]
        with self._unread.holding(worker, len(body)):
            for at in range(0, len(body), PIECE_BYTES):
                await send({**message, "body": body[at : at + PIECE_BYTES], "more_body": True})
            await send({**message, "body": b""})
