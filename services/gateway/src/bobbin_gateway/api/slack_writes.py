"""The tools that write to Slack. The place always comes from the caller, never from the call."""

import asyncio
import re
from typing import Any

from bobbin_common.audit import Posted
from bobbin_common.bus.calls import Call, ask
from bobbin_common.errors import Refused
from bobbin_common.ids import Place
from bobbin_common.model import Model
from bobbin_common.redaction import MASK, redact, redact_all
from bobbin_common.slack_calls import Conflict, Post, React, Sender, Sent, Update, Upload
from bobbin_common.tools.slack import SlackReact, SlackSend, SlackSendChannel, SlackUpdate
from bobbin_common.worker_api import Attachment, ToolCall, ToolResult, UploadCall
from bobbin_gateway.api import file_masking
from bobbin_gateway.api.tools import tool
from bobbin_gateway.door import Caller, SessionEnded, caller_for

CONFLICT = (
    "NOTHING WAS POSTED, and your reply is still owed. What follows arrived after your "
    "last_seen_ts. Read it, change your message if it calls for that, and send it again with "
    'last_seen_ts="{ts}".'
)


@tool
async def slack_send(caller: Caller, call: ToolCall[SlackSend]) -> ToolResult:
    return await _post(caller, call, caller.place)


@tool
async def slack_send_channel(caller: Caller, call: ToolCall[SlackSendChannel]) -> ToolResult:
    return await _post(caller, call, caller.place.top)


@tool
async def slack_update(caller: Caller, call: ToolCall[SlackUpdate]) -> ToolResult:
    given = call.arguments
    update = Update(
        key=caller.key(call.key),
        sender=_sender(caller),
        ts=given.ts,
        markdown=redact(given.markdown),
        blocks=redact_all(given.blocks),
    )
    return await _write(caller, call, update, "Updated")


@tool
async def slack_react(caller: Caller, call: ToolCall[SlackReact]) -> ToolResult:
    react = React(place=caller.place, ts=call.arguments.ts, emoji=emoji_name(call.arguments.emoji))
    return await _write(caller, call, react, "Reacted")


@tool
async def slack_upload(caller: Caller, call: UploadCall) -> ToolResult:
    check_attachments(call.attachments, caller.worker.profile.upload_max_bytes)
    upload = Upload(
        place=caller.place,
        key=caller.key(call.key),
        sender=_sender(caller),
        last_seen_ts=call.arguments.last_seen_ts,
        markdown=redact(call.arguments.comment),
        attachments=await asyncio.to_thread(tuple, map(file_masking.masked, call.attachments)),
    )
    return await _write(caller, call, upload, "Shared")


def emoji_name(given: str) -> str:
    if not given.isascii():
        import emoji  # Its tables take a while to load, and a model rarely needs them.

        given = emoji.demojize(re.sub("[\U0001f3fb-\U0001f3ff]", "", given), language="alias")
    name = given.strip().strip(":").lower()
    if name.split(":")[0] == "eyes":
        raise Refused("Eyes are the host's sign that a reply is coming. Choose another emoji.")
    return name


def check_attachments(attachments: tuple[Attachment, ...], max_bytes: int) -> None:
    for file in attachments:
        if not re.fullmatch(r"[^/\\\x00-\x1f]{0,200}\.[A-Za-z0-9]{1,12}", file.name):
            raise Refused(
                f"Give {file.name!r} a plain name with its real extension, such as .png or .txt."
            )
        if not file.content:
            raise Refused(f"{file.name} is empty, and Slack refuses empty files.")
    if sum(len(file.content) for file in attachments) > max_bytes:
        raise Refused(f"One message's files may total {max_bytes / 2**20:g} MB. Send less.")


def _masks_in(sent: Model) -> int:
    files: tuple[Attachment, ...] = getattr(sent, "attachments", ())
    in_files = sum(map(file_masking.masks_in, files))
    return in_files + sent.model_dump_json(exclude={"attachments"}).count(MASK)


def _sender(caller: Caller) -> Sender:
    run = f"{caller.worker.id}-{caller.worker.restarts}"
    return Sender(
        thread=caller.place, run=run, model=caller.thread.settings(caller.host.config).model
    )


async def _post(
    caller: Caller, call: ToolCall[SlackSend] | ToolCall[SlackSendChannel], place: Place
) -> ToolResult:
    post = Post(
        place=place,
        key=caller.key(call.key),
        sender=_sender(caller),
        last_seen_ts=call.arguments.last_seen_ts,
        markdown=redact(call.arguments.markdown),
        blocks=redact_all(call.arguments.blocks),
    )
    return await _write(caller, call, post, "Posted")


async def _outcome(caller: Caller, write: Call[Sent | Conflict]) -> Sent | Conflict:
    """If the session ends meanwhile, a successor answers instead, unless a post has been begun."""
    bus = caller.store.bus
    try:
        return await ask(bus, write, before_retry=lambda: caller_for(caller.host, caller.worker))
    except SessionEnded:
        if not isinstance(write, Post):
            raise
        return await ask(bus, write.but(only_if_begun=True))


async def _write(caller: Caller, call: ToolCall[Any], write: Call[Any], done: str) -> ToolResult:
    outcome = await _outcome(caller, write)
    if isinstance(outcome, Conflict):
        text = CONFLICT.format(ts=outcome.newest_ts)
        return ToolResult(text=text, items=outcome.unseen, is_error=True)
    posted = Posted(tool=call.arguments.name, ts=outcome.ts, asker=caller.thread.asker)
    await caller.store.audit.publish(caller.place, posted, key=caller.key(call.key))
    text = outcome.remark or f"{done}."
    if _masks_in(write) > _masks_in(call):
        text += f" Something in it looked like a secret, so people see {MASK} there."
    return ToolResult(text=f'{text} ts="{outcome.ts}"' if outcome.ts else text)
