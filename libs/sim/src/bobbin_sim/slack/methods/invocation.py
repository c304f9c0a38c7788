"""A call's arguments, read the same way whether they came as query, form or JSON."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from bobbin_sim.slack.limits import Refused
from bobbin_sim.slack.rate_limits import Rate
from bobbin_sim.slack.records import BOT_TOKEN, Channel, Message
from bobbin_sim.slack.shapes import Json
from bobbin_sim.slack.workspace import Workspace


@dataclass
class Invocation:
    workspace: Workspace
    arguments: Json

    def has(self, name: str) -> bool:
        return self.arguments.get(name) is not None

    def text(self, name: str) -> str:
        return str(self.arguments[name]) if self.has(name) else ""

    def required(self, name: str) -> str:
        if not self.text(name):
            raise invalid_arguments(f"missing required field: {name}")
        return self.text(name)

    def flag(self, name: str) -> bool:
        return self.text(name).lower() in ("1", "true")

    def count(self, name: str, default: int = 0) -> int:
        if self.text(name) and not self.text(name).isdecimal():
            raise invalid_arguments(f"must provide a number [json-pointer:/{name}]")
        return int(self.text(name) or 0) or default

    def structure(self, name: str, error: str) -> Any:
        """An array or object, which forms carry as a JSON string."""
        value = self.arguments.get(name)
        try:
            return json.loads(value or "null") if isinstance(value, str) else value
        except ValueError:
            raise Refused(error) from None

    def need_scope(self, scope: str) -> None:
        granted = self.workspace.faults.scopes
        if scope not in granted:
            raise Refused("missing_scope", needed=scope, provided=",".join(granted))

    def channel(self, name: str = "channel") -> Channel:
        """A private channel does not exist for an app that is not in it."""
        channel = self.workspace.directory.channels.get(self.required(name))
        if channel is None or (channel.private and not channel.joined):
            raise Refused("channel_not_found")
        return channel

    def joined_channel(self, name: str = "channel") -> Channel:
        if not (channel := self.channel(name)).joined:
            raise Refused("not_in_channel")
        return channel

    def writable_channel(self, name: str = "channel") -> Channel:
        if (channel := self.joined_channel(name)).archived:
            raise Refused("is_archived")
        return channel

    def message(self, name: str) -> Message:
        if not (message := self.channel().messages.get(self.required(name))):
            raise Refused("message_not_found")
        return message


@dataclass
class Method:
    run: Callable[[Invocation], Json]
    rate: Rate
    scope: str | None = None
    token: str = BOT_TOKEN


def invalid_arguments(reason: str) -> Refused:
    return Refused("invalid_arguments", response_metadata={"messages": [f"[ERROR] {reason}"]})
