"""chat.*: posting, updating and deleting the app's messages."""

import re

from bobbin_sim.slack import limits
from bobbin_sim.slack.limits import Refused
from bobbin_sim.slack.methods.invocation import Invocation
from bobbin_sim.slack.records import BOT_USER_ID, Message
from bobbin_sim.slack.shapes import Json

_TS = re.compile(r"\d+\.\d{6}")
_SPLIT_AT_CHARS = 4_000
_CUT_AT_CHARS = 40_000
_MOST_ATTACHMENTS = 100


def post(call: Invocation) -> Json:
    channel, thread_ts = call.writable_channel(), _thread_ts(call)
    text, blocks = _content(call)
    metadata, extra = _metadata(call), _attachments(call)
    if call.flag("reply_broadcast") and thread_ts in channel.messages:
        extra["subtype"] = "thread_broadcast"
    if "chat:write.customize" in call.workspace.faults.scopes:
        extra |= _costume(call)
    text = text[:_CUT_AT_CHARS]
    for part in [text] if blocks else _parts(text):
        message = call.workspace.post(
            channel, BOT_USER_ID, part, thread_ts, blocks=blocks, metadata=metadata, extra=extra
        )
    return _receipt(call, message)


def update(call: Invocation) -> Json:
    message = _own_message(call, "cant_update_message")
    text, blocks = _content(call, updating=True)
    call.workspace.edit(
        message,
        labelled=not blocks,
        text=text,
        blocks=blocks,
        metadata=_metadata(call) if call.has("metadata") else message.metadata,
        extra=message.extra | _attachments(call),
    )
    return _receipt(call, message) | {"text": text}


def delete(call: Invocation) -> Json:
    message = _own_message(call, "cant_delete_message")
    call.workspace.delete(message)
    return {"channel": message.channel, "ts": message.ts}


def post_ephemeral(call: Invocation) -> Json:
    channel, recipient = call.writable_channel(), call.required("user")
    if recipient not in call.workspace.directory.users:
        raise Refused("user_not_in_channel")
    text, blocks = _content(call)
    message = call.workspace.whisper(channel, recipient, text, _thread_ts(call), blocks)
    return {"message_ts": message.ts}


def _costume(call: Invocation) -> Json:
    icons = {"emoji": call.text("icon_emoji"), "image_48": call.text("icon_url")}
    worn = {"username": call.text("username"), "icons": {k: v for k, v in icons.items() if v}}
    return {name: value for name, value in worn.items() if value}


def _receipt(call: Invocation, message: Message) -> Json:
    wire = call.workspace.directory.message_json(message)
    return {"channel": message.channel, "ts": message.ts, "message": wire}


def _own_message(call: Invocation, error: str) -> Message:
    if (message := call.message("ts")).user != BOT_USER_ID:
        raise Refused(error)
    return message


def _thread_ts(call: Invocation) -> str | None:
    thread_ts = call.text("thread_ts")
    if thread_ts and not _TS.fullmatch(thread_ts):
        raise Refused("invalid_thread_ts")
    return thread_ts or None


def _content(call: Invocation, updating: bool = False) -> tuple[str, list[Json]]:
    text, blocks = call.text("text"), call.structure("blocks", "invalid_blocks_format")
    if markdown := call.text("markdown_text"):
        if text or blocks:
            raise Refused("markdown_text_conflict")
        blocks = [{"type": "markdown", "text": markdown}]
    if text or blocks or not _attachments(call).get("attachments"):
        limits.check(text, blocks, updating=updating, limits=call.workspace.faults.limits)
    return text, blocks or []


def _parts(text: str) -> list[str]:
    """Slack posts long bare text as several messages, and answers with the last."""
    return [text[at : at + _SPLIT_AT_CHARS] for at in range(0, len(text) or 1, _SPLIT_AT_CHARS)]


def _attachments(call: Invocation) -> Json:
    if not call.has("attachments"):
        return {}
    attachments = call.structure("attachments", "invalid_attachments") or []
    if not isinstance(attachments, list):
        raise Refused("invalid_attachments")
    if len(attachments) > _MOST_ATTACHMENTS:
        raise Refused("too_many_attachments")
    return {"attachments": attachments or None}


def _metadata(call: Invocation) -> Json | None:
    if not (metadata := call.structure("metadata", "invalid_metadata_format")):
        return None
    match metadata:
        case {"event_type": str(kind), "event_payload": dict(payload)}:
            # With any other character in its type, the metadata vanishes and the post succeeds.
            valid = re.fullmatch(r"\w+", kind, re.ASCII)
            return {"event_type": kind, "event_payload": payload} if valid else None
        case dict():
            raise Refused("invalid_metadata_schema")
    raise Refused("invalid_metadata_format")
