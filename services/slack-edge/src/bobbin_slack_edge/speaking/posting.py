"""Gets each part of a post into Slack exactly once, whatever happened to earlier tries."""

import asyncio
import contextlib
from collections.abc import Sequence
from typing import Any

import structlog

from bobbin_common.chat import Deleted, Said
from bobbin_common.config.persona import Persona
from bobbin_common.errors import Refused
from bobbin_common.ids import Place, Ts
from bobbin_common.loops import tolerate
from bobbin_common.service import Host
from bobbin_common.slack_calls import Conflict, Post
from bobbin_slack_edge.conversations import LANDING_SECONDS, Conversations, Floor
from bobbin_slack_edge.inbound import Identity
from bobbin_slack_edge.label import Label
from bobbin_slack_edge.reading.history import Archive
from bobbin_slack_edge.render import Part
from bobbin_slack_edge.slack.api import Slack, SlackRefusal

log = structlog.get_logger()

LATECOMER_SECONDS = (5, 30)

BAD_FORM = ("invalid_blocks", "invalid_blocks_format", "msg_blocks_too_long", "msg_too_long")


class Poster:
    def __init__(
        self, host: Host, slack: Slack, me: Identity, archive: Archive, conversations: Conversations
    ) -> None:
        self._host = host
        self._slack = slack
        self._me = me
        self._archive = archive
        self._conversations = conversations

    async def post(
        self, place: Place, parts: Sequence[Part], label: Label, guard: Post | None = None
    ) -> tuple[Ts, ...] | Conflict:
        async def act(floor: Floor) -> tuple[Ts, ...]:
            only_if_begun = guard is not None and guard.only_if_begun
            stamps = await self.post_parts(floor, parts, label, only_if_begun=only_if_begun)
            if guard:  # While the floor is still ours, so that the next sender's guard knows of it.
                said = Said(ts=stamps[-1], author=self._me.author, text=guard.markdown)
                await self._conversations.record([place], said, key=label.key, run=guard.sender.run)
            return stamps

        return await self._conversations.once(place, label.key, act, owner=label.owner, guard=guard)

    async def edit(self, place: Place, ts: Ts, part: Part, label: Label) -> None:
        await self._slack.call(
            "chat.update",
            channel=place.channel,
            ts=ts,
            text=part.text,
            blocks=part.blocks,
            metadata=label.metadata,
        )

    async def delete(self, channel: str, ts: Ts) -> None:
        with contextlib.suppress(SlackRefusal):
            await self._slack.call("chat.delete", channel=channel, ts=ts)

    async def find(
        self, place: Place, key: str, after: Ts | None = None, known: dict[str, Ts] | None = None
    ) -> dict[str, Ts]:
        """A post's messages, by part. Of two copies, the `known` or else the first one stays."""
        posted = dict(known or {})
        for part, message in await self._archive.parts_of(place, key, after):
            if posted.setdefault(part, message.ts) != message.ts:
                await self.delete(place.channel, message.ts)
        return posted

    async def post_parts(
        self, floor: Floor, parts: Sequence[Part], label: Label, *, only_if_begun: bool = False
    ) -> tuple[Ts, ...]:
        posted: dict[str, Ts] = {}
        if floor.resumed:
            await asyncio.sleep(LANDING_SECONDS)
            posted = await self.find(floor.place, label.key, floor.attempt.after)
            self._host.tasks.create_task(tolerate(self._remove_latecomers(floor, posted)))
        if only_if_begun and not posted:
            raise Refused("Nothing was posted, since this session has ended.")
        for index, part in enumerate(parts):
            await self._insist(floor.place, part, label.but(part=str(index)), posted)
        # If we were frozen, another replica has taken over and may have posted it too.
        if not await self._conversations.still_holds(floor):
            posted = await self.find(floor.place, label.key, floor.attempt.after) or posted
        return tuple(sorted(posted.values()))

    async def _remove_latecomers(self, floor: Floor, posted: dict[str, Ts]) -> None:
        """The earlier try may land only now, after we have posted in its place."""
        for seconds in LATECOMER_SECONDS:
            await asyncio.sleep(seconds)
            await self.find(floor.place, floor.attempt.key, floor.attempt.after, posted)

    async def _insist(self, place: Place, part: Part, label: Label, posted: dict[str, Ts]) -> None:
        """Half an answer is worse than none, so once one is begun a refusal gets a second try."""
        if posted:
            with contextlib.suppress(SlackRefusal):
                return await self._post_part(place, part, label, posted)
            await asyncio.sleep(1)
        try:
            return await self._post_part(place, part, label, posted)
        except SlackRefusal as refusal:
            cut = f"The start was posted, but nothing from here on: {part.text[:200]!r}"
            raise Refused(f"{refusal} {cut if posted else 'Nothing was posted.'}") from None

    async def _post_part(
        self, place: Place, part: Part, label: Label, posted: dict[str, Ts]
    ) -> None:
        if label.part in posted:
            return
        if f"{label.part}.0" not in posted:
            try:
                posted[label.part] = await self._send(place, label, part.text, part.blocks)
                return
            except SlackRefusal as refusal:
                if refusal.code not in BAD_FORM or not part.plain:
                    raise
                log.warning("Slack refused our blocks; sending plain text", why=str(refusal))
        for index, text in enumerate(part.plain):
            if (name := f"{label.part}.{index}") not in posted:
                posted[name] = await self._send(place, label.but(part=name), text, None)

    async def _send(
        self, place: Place, label: Label, text: str, blocks: list[dict[str, Any]] | None
    ) -> Ts:
        answer = await self._slack.call(
            "chat.postMessage",
            channel=place.channel,
            thread_ts=place.thread,
            text=text,
            blocks=blocks,
            metadata=label.metadata,
            **_name_and_icon(self._host.config.channel(place.channel).persona),
            # Slack would fetch any URL that the agent wrote, which is a way out of the sandbox.
            unfurl_links=False,
            unfurl_media=False,
        )
        ts = Ts(answer["ts"])
        if place.thread and "thread_ts" not in answer["message"]:
            await self.retract_stray(place, place.thread, ts)
        return ts

    async def retract_stray(self, place: Place, root: Ts, stray: Ts) -> None:
        """Slack takes a reply to a deleted root, and shows it at the channel's top level."""
        await self.delete(place.channel, stray)
        deletion = Deleted(ts=stray, message_ts=root, author=None, previous_text="")
        await self._conversations.record([place], deletion, key=f"stray-{stray}")
        raise Refused("This thread has been deleted. Post nothing more.")


def _name_and_icon(persona: Persona) -> dict[str, str | None]:
    """Slack ignores these unless the app has the scope chat:write.customize."""
    icon = "icon_emoji" if (persona.icon or "").startswith(":") else "icon_url"
    return {"username": persona.name, icon: persona.icon}
