"""The HTTP protocol between a worker and the gateway.

Every request carries `Authorization: Bearer <token>`. 401 and 410 mean that the worker has been
released and should exit. A 5xx or a lost connection is retried, with the same `key`.

    GET  /warm/{channel}/profile                  -> Boot
    POST /warm/{channel}/claim?wait=25            -> Assignment, or 204 while unclaimed
    GET  /sessions/{id}/events?after=N&wait=25    -> Deliveries
    POST /sessions/{id}/heartbeat                 -> 204
    POST /sessions/{id}/turns       TurnReport    -> 204
    POST /sessions/{id}/denials     Denial        -> 204
    POST /sessions/{id}/progress    Progress      -> 204
    POST /sessions/{id}/warnings    Caveat        -> 204
    POST /sessions/{id}/permission-requests  PermissionRequest  -> Verdict
    GET  /sessions/{id}/permission-requests/{key}?wait=25       -> Verdict
    POST /sessions/{id}/{route}     ToolCall      -> ToolResult, for each of `tools.TOOLS`, but:
    POST /sessions/{id}/upload      UploadCall    -> ToolResult
    POST /sessions/{id}/unpushed    Unpushed      -> ToolResult
    GET  /sessions/{id}/files/{file}              -> the bytes, named by `FILE_NAME_HEADER`
         /model/v1/messages                       the Messages API, with the token as its key

Beside `gateway.sock` are `egress.sock`, an HTTP proxy whose password is the token, and
`github.sock`, for git and gh.

Any other refusal is a 4xx whose JSON `detail` is a sentence for the model.
"""

from typing import Annotated, Any, Generic, Literal, TypeVar

from pydantic import Field

from bobbin_common.chat import History, Item
from bobbin_common.connection_brief import ConnectionBrief
from bobbin_common.ids import ChannelId, Place
from bobbin_common.model import Model
from bobbin_common.steering import Configure, Control
from bobbin_common.tools.slack import SlackUpload
from bobbin_common.tools.tool import Tool
from bobbin_common.unpushed import Unpushed

FILE_NAME_HEADER = "x-file-name"
"""Its value is percent-encoded."""

Credential = Literal["ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "CLAUDE_CODE_OAUTH_TOKEN"]
Key = Annotated[str, Field(pattern=r"^[A-Za-z0-9_-]{1,64}$")]
Position = Annotated[int, Field(ge=0, lt=2**63)]
"""A place in the thread's inbox. Positions only grow; 0 is before the first."""

ToolT = TypeVar("ToolT", bound=Tool)


class Launch(Model):
    """All that a worker is started with, as JSON in the variable `BOBBIN_WORKER`."""

    token: str
    channel: ChannelId
    socket: str = "/run/bobbin/gateway.sock"
    work_dir: str = "/work"
    claude_dir: str = "/tmp/claude"
    shelves_dir: str = "/"
    """Holds the read-only folders: memory, skills and knowledge."""


class ChannelBrief(Model):
    """All that a system prompt may be built from. Nothing here may differ between two threads of
    a channel, or they stop sharing a cached prefix."""

    id: ChannelId
    name: str
    egress: Literal["ask", "open", "closed"] = "ask"
    hosts: tuple[str, ...] = ()
    """Those that the operator allows without asking."""
    repos: tuple[str, ...] = ()
    allowed_repos: tuple[str, ...] = ()
    connections: tuple[ConnectionBrief, ...] = ()
    knowledge: tuple[str, ...] = ()
    """Folders under /knowledge."""
    persona_name: str | None = None
    soul: str = ""
    """The operator's words on name, voice and mandate."""


class Limits(Model):
    memory_mb: int = 4096
    cpus: float = 2
    processes: int = 1024


class PluginSource(Model):
    repo: str
    paths: tuple[str, ...]
    ref: str | None = None


class Committer(Model):
    name: str
    email: str


class Profile(Model):
    """How a channel's workers are set up. A spare whose profile is out of date is replaced."""

    channel: ChannelBrief
    model: str
    heartbeat_seconds: float
    stall_seconds: float
    upload_max_bytes: int
    permission_mode: Literal["auto", "ask", "plan"] = "auto"
    limited_models: bool = False
    """The proxy refuses some models, so subagents and side requests must use the session's own."""
    limits: Limits = Limits()
    plugins: tuple[PluginSource, ...] = ()
    skills: tuple[str, ...] = ()
    """Folders under /skills: each is one skill, or holds several."""
    setup: str | None = None
    git_identity: Committer = Committer(name="Bobbin", email="bobbin@localhost")
    """A router, which commits nothing, keeps the default."""


class Boot(Model):
    profile: Profile
    credential: Credential
    """Where the CLI is to find the worker's token. It behaves differently for each kind."""
    github_url: str | None = None
    """None if the channel lists no repository."""
    awaited: bool = False
    """A thread is already waiting for this worker."""


class Delivery(Model):
    position: Position
    ask: bool
    """An ask starts a turn and is owed a response. Anything else is context."""
    item: Item


class Order(Model):
    position: Position
    order: Configure | Control = Field(discriminator="kind")


class Deliveries(Model):
    deliveries: tuple[Delivery, ...] = ()
    orders: tuple[Order, ...] = ()
    """Carried out first. Nothing that a `stop` has settled is among the deliveries."""


class Assignment(Model):
    """The thread that a worker now serves. A restarted worker claims again, and gets it afresh."""

    session_id: str
    place: Place
    link: str | None = None
    """The thread's permalink."""
    continuation: bool = False
    """An earlier session served this thread."""
    settings: Configure | None = None
    """The thread's model and mode, which may differ from the profile's."""
    anchor: bool = False
    """The root is the bot's own message: this session's headline, which it keeps current."""
    memory: str = ""
    """The indexes of the notes under /memory."""
    transcript_entries: int = 0
    """How much of the earlier sessions `read_transcript` can show."""
    unpushed: Unpushed = Unpushed()
    """What an earlier session left in its clones."""
    interrupted: bool = False
    """The backlog was being worked on when a worker died, so some of it may be done."""
    inline_images: bool = True
    """False after the model refused the conversation, in case an image was the cause."""
    seed: History = History()
    """The root and the newest messages. It may overlap the backlog."""
    backlog: tuple[Delivery, ...] = ()
    """Everything unsettled."""
    cursor: Position = 0
    """Where to poll from."""


class ToolCall(Model, Generic[ToolT]):
    key: Key
    read: Position
    """The last delivery that the model had read when it chose this call."""
    arguments: ToolT


class Attachment(Model):
    name: str
    content: bytes


class UploadCall(ToolCall[SlackUpload]):
    attachments: tuple[Attachment, ...] = Field(min_length=1, max_length=10)


class ToolResult(Model):
    text: str
    is_error: bool = False
    items: tuple[Item, ...] = ()
    """Shown to the model after `text`, in the same envelopes as deliveries."""


class Denial(Model):
    """Auto mode blocked a call. Nobody can approve it, but the thread should know."""

    key: Key
    tool: str = Field(max_length=200)
    input: dict[str, Any]
    reason: str


class PermissionRequest(Denial):
    """A call that needs a person's yes."""

    repeatable: bool = False
    """Offer to allow this tool for the rest of the thread."""


class Verdict(Model):
    outcome: Literal["pending", "approved", "denied", "expired", "withdrawn"]


class Caveat(Model):
    """Something about the session that the thread should be told, once. The host words it."""

    about: Literal["model_lacks_auto_mode", "provider_lacks_auto_mode"]


class Task(Model):
    text: str = Field(max_length=200)
    status: Literal["pending", "in_progress", "completed"]


class Progress(Model):
    """What the agent is doing. A worker sends it when it changes, every few seconds at most."""

    doing: str = Field("", max_length=80)
    """It completes "is …", as in "running a command"."""
    tasks: tuple[Task, ...] = Field((), max_length=30)


class Failure(Model):
    cause: Literal[
        "credential",
        "billing",
        "rate_limit",
        "overloaded",
        "unknown_model",
        "stall",
        "overflow",
        "poisoned",
        "other",
    ]
    detail: str = Field("", max_length=500)
    """For the log."""
    resets_at: int | None = Field(None, ge=0, lt=2**32)
    """When a rate limit lifts, in Unix seconds."""


class TurnReport(Model):
    key: Key
    read: Position
    """The last delivery that the model read. Every ask up to it is settled."""
    answered: bool
    """Whether a tool that `answers` succeeded after the last ask was read."""
    failure: Failure | None = None
    background: bool = False
    """Background tasks are still running, so heartbeats go on."""
    progress: Progress | None = None
    """The task list as the turn left it."""
