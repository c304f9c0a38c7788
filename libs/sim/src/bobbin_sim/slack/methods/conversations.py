"""conversations.* and users.conversations: reading channels, a page at a time."""

import base64
import re
from collections.abc import Callable
from decimal import Decimal
from typing import TypeVar

from bobbin_sim.slack.directory import channel_json
from bobbin_sim.slack.events import scope_for
from bobbin_sim.slack.limits import Refused
from bobbin_sim.slack.methods.invocation import Invocation
from bobbin_sim.slack.records import Channel, Message
from bobbin_sim.slack.shapes import Json

T = TypeVar("T")

_MOST_ON_A_PAGE = 1000
_SCOPE_BY_TYPE = {
    "public_channel": "channels:read",
    "private_channel": "groups:read",
    "im": "im:read",
    "mpim": "mpim:read",
}


def history(call: Invocation) -> Json:
    shown = [
        message
        for message in _readable_channel(call).messages.values()
        if message.thread_ts is None or message.subtype == "thread_broadcast"
    ]
    only_oldest = _bound(call, "oldest") and not _bound(call, "latest")
    forwards = bool(only_oldest) and call.workspace.faults.history_starts_at_oldest
    page, cursor = _page(call, _within_bounds(call, shown), _ts, 100, backwards=not forwards)
    return _messages(call, sorted(page, key=_ts, reverse=True), cursor)


def replies(call: Invocation) -> Json:
    """The parent comes first whatever the bounds, and does not count toward the limit."""
    if not (thread := _readable_channel(call).thread(call.required("ts"))):
        raise Refused("thread_not_found")
    page, cursor = _page(call, _within_bounds(call, thread[1:]), _ts, _MOST_ON_A_PAGE)
    with_parent = not call.text("cursor") or call.workspace.faults.parent_on_every_page
    return _messages(call, [thread[0], *page] if with_parent else page, cursor)


def info(call: Invocation) -> Json:
    channel = call.channel()
    call.need_scope(scope_for(channel, "read"))
    return {"channel": channel_json(channel)}


def joined(call: Invocation) -> Json:
    types = (call.text("types") or "public_channel").replace(" ", "").split(",")
    for kind in types:
        if kind not in _SCOPE_BY_TYPE:
            raise Refused("invalid_types")
        call.need_scope(_SCOPE_BY_TYPE[kind])
    channels = [
        channel
        for channel in call.workspace.directory.channels.values()
        if channel.joined
        and ("private_channel" if channel.private else "public_channel") in types
        and not channel.direct
        and not (channel.archived and call.flag("exclude_archived"))
    ]
    page, cursor = _page(call, channels, lambda channel: channel.id, 100)
    return {"channels": list(map(channel_json, page)), "response_metadata": {"next_cursor": cursor}}


def _readable_channel(call: Invocation) -> Channel:
    channel = call.joined_channel()
    call.need_scope(scope_for(channel, "history"))
    return channel


def _ts(message: Message) -> str:
    return message.ts


def _bound(call: Invocation, name: str) -> Decimal:
    if not re.fullmatch(r"\d+(\.\d*)?", bound := call.text(name) or "0"):
        raise Refused(f"invalid_ts_{name}")
    return Decimal(bound)


def _within_bounds(call: Invocation, messages: list[Message]) -> list[Message]:
    oldest, latest = _bound(call, "oldest"), _bound(call, "latest") or Decimal("Infinity")
    if call.flag("inclusive"):
        return [message for message in messages if oldest <= Decimal(message.ts) <= latest]
    return [message for message in messages if oldest < Decimal(message.ts) < latest]


def _page(
    call: Invocation, items: list[T], key: Callable[[T], str], usual: int, backwards: bool = False
) -> tuple[list[T], str]:
    """A cursor names the next item, not a position, so that new arrivals do not shift pages."""
    items = sorted(items, key=key, reverse=backwards)
    if start := _decode(call.text("cursor")):
        items = [i for i in items if (key(i) <= start if backwards else key(i) >= start)]
    size = min(call.count("limit", usual), call.workspace.faults.page_size or _MOST_ON_A_PAGE)
    rest = items[size:]
    return items[:size], base64.b64encode(f"next:{key(rest[0])}".encode()).decode() if rest else ""


def _decode(cursor: str) -> str:
    try:
        prefix, _, start = base64.b64decode(cursor, validate=True).decode().partition(":")
    except ValueError:
        raise Refused("invalid_cursor") from None
    if cursor and prefix != "next":
        raise Refused("invalid_cursor")
    return start


def _messages(call: Invocation, page: list[Message], cursor: str) -> Json:
    messages = [call.workspace.directory.message_json(message) for message in page]
    if not call.flag("include_all_metadata"):
        for message in messages:
            message.get("metadata", {}).pop("event_payload", None)
    more = {"response_metadata": {"next_cursor": cursor}} if cursor else {}
    return {"messages": messages, "has_more": bool(cursor), **more}
