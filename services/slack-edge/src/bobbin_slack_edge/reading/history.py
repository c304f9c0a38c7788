"""Messages read back from Slack."""

import asyncio
import contextlib
from collections.abc import AsyncIterator, Sequence
from typing import Any

from bobbin_common.chat import History, Said
from bobbin_common.errors import Unavailable
from bobbin_common.ids import Place, Ts
from bobbin_common.slack_calls import IsPublic, Permalink, Read
from bobbin_slack_edge.inbound import Identity, WireMessage, references, said
from bobbin_slack_edge.label import Label
from bobbin_slack_edge.reading.directory import Directory
from bobbin_slack_edge.slack.api import Slack, SlackRefusal

PAGE = 200


class Archive:
    def __init__(self, slack: Slack, me: Identity, directory: Directory) -> None:
        self._slack = slack
        self._me = me
        self._directory = directory

    async def pages(self, place: Place, **bounds: Any) -> AsyncIterator[list[WireMessage]]:
        """A thread comes oldest first, perhaps with its root on every page. A channel comes
        newest first."""
        method = "conversations.replies" if place.thread else "conversations.history"
        arguments = {"channel": place.channel, "ts": place.thread, "limit": PAGE, **bounds}
        async for page in self._slack.pages(method, include_all_metadata=True, **arguments):
            yield [WireMessage.parse(raw) for raw in page["messages"]]

    async def since(self, place: Place, oldest: Ts | None) -> list[WireMessage]:
        found = {m.ts: m async for page in self.pages(place, oldest=oldest) for m in page}
        return [found[ts] for ts in sorted(found) if oldest is None or ts > oldest]

    async def parts_of(
        self, place: Place, key: str, after: Ts | None
    ) -> list[tuple[str, WireMessage]]:
        """The messages of one of our posts, each with the part that its label names."""
        labelled = ((Label.of(it, self._me), it) for it in await self.since(place, after))
        return [(label.part, message) for label, message in labelled if label and label.key == key]

    async def as_said(self, messages: Sequence[WireMessage]) -> tuple[Said, ...]:
        names = await self._directory.names((), *map(references, reversed(messages)))
        return tuple(said(message, names, self._me) for message in messages)

    async def find(self, place: Place, ts: Ts) -> WireMessage | None:
        async for page in self.pages(place, oldest=ts, latest=ts, inclusive=True):
            if message := next((message for message in page if message.ts == ts), None):
                return message
        return None

    async def read(self, call: Read) -> History:
        found: dict[Ts, WireMessage] = {}
        incomplete = True
        with contextlib.suppress(TimeoutError, Unavailable):
            async with asyncio.timeout(call.patience_seconds):
                await self._collect(call, found)
            incomplete = False
        root = found.pop(call.place.thread, None) if call.place.thread else None
        newest = [found[ts] for ts in sorted(found)[-call.limit :]]
        messages = await self.as_said([root, *newest] if root else newest)
        return History(messages=messages, omitted=len(found) - len(newest), incomplete=incomplete)

    async def _collect(self, call: Read, found: dict[Ts, WireMessage]) -> None:
        async for page in self.pages(call.place, latest=call.before):
            found.update((message.ts, message) for message in page if message.is_chat)
            # Only a channel can be left early: a thread's newest replies are on its last page.
            if call.place.thread is None and len(found) > call.limit:
                return

    async def is_public(self, call: IsPublic) -> bool:
        try:
            answer = await self._slack.call("conversations.info", channel=call.place.channel)
        except SlackRefusal:
            return False
        channel = answer["channel"]
        private = any(channel.get(flag) for flag in ("is_private", "is_im", "is_mpim"))
        return bool(channel.get("is_member")) and not private

    async def permalink(self, call: Permalink) -> str:
        root = (call.place.thread or "").replace(".", "")
        return f"{self._me.url.rstrip('/')}/archives/{call.place.channel}/p{root}"
