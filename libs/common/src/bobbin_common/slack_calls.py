"""What other services can ask slack-edge to do. Each call is safe to repeat."""

from typing import Any

from bobbin_common.bus.calls import Call
from bobbin_common.chat import History, Item
from bobbin_common.ids import FileId, Place, Ts
from bobbin_common.model import Model
from bobbin_common.worker_api import Attachment


class Sender(Model):
    thread: Place
    """The thread whose session is speaking, or the top level for the router. It owns the post."""
    run: str
    """One run of one worker. The send-guard never holds a run's own posts against it."""
    model: str


class Sent(Model):
    ts: Ts | None = None
    """The last message posted, where there is one and Slack has named it."""
    remark: str = ""
    """What the sender should know, if things did not go quite as it asked."""


class Conflict(Model):
    """Nothing was posted, because the sender has not seen these."""

    unseen: tuple[Item, ...]
    newest_ts: Ts


class Guarded(Call[Sent | Conflict]):
    place: Place
    key: str
    sender: Sender
    last_seen_ts: Ts
    markdown: str


class Post(Guarded):
    blocks: list[dict[str, Any]] | None = None
    only_if_begun: bool = False
    """It is refused unless an earlier try got some of it into Slack."""


class Upload(Guarded):
    attachments: tuple[Attachment, ...]


class Update(Call[Sent]):
    key: str
    sender: Sender
    ts: Ts
    markdown: str
    blocks: list[dict[str, Any]] | None = None


class React(Call[Sent]):
    place: Place
    ts: Ts
    emoji: str


class Download(Call[Attachment]):
    file: FileId
    max_bytes: int


class Read(Call[History]):
    """The newest `limit` messages of a place, after a thread's root."""

    place: Place
    limit: int
    before: Ts | None = None
    patience_seconds: float
    """After this long, what has been read so far is returned as incomplete."""


class IsPublic(Call[bool]):
    """Whether a channel is public and the bot has joined it."""

    place: Place


class Permalink(Call[str]):
    place: Place
