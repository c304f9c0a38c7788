"""The stored state of threads and workers. The orchestrator writes it; other services read it."""

import hashlib
import secrets

from pydantic import Field

from bobbin_common.approvals import Approval
from bobbin_common.config import Config
from bobbin_common.events import Bookmark, Run
from bobbin_common.ids import Place, Ts
from bobbin_common.model import Message, Model
from bobbin_common.outbox import Checklist
from bobbin_common.steering import STRICTNESS, Configure, PermissionMode
from bobbin_common.worker_api import Profile


class Ask(Model):
    """An inbox entry that is owed a response."""

    number: int
    since: float
    mention: Ts | None = None
    """The message that wears the eyes until then."""
    run: Run | None = None
    spoke: bool = False
    """The agent has said something since."""
    quiet: bool = False
    """No person is waiting for it, so the host posts nothing about it."""


class Manners(Model):
    """What people have asked of the bot in one thread."""

    model: str | None = None
    mode: PermissionMode | None = None
    mode_approved: bool = False
    """Only an approver's choice of mode may be looser than the channel's."""
    muted: bool = False
    only: str | None = None
    """The one person who directs it."""


class Session(Model):
    generation: int
    worker: str | None = None
    """None while the session waits for one."""
    restarts: int = 0
    """How often the worker's container has been told to start again."""
    took_over: bool = False
    """Its predecessor was ended while it owed a response."""
    queued: bool = False
    finishing: bool = False
    settings: Configure | None = None
    """The model and mode that it was last given."""
    doing: str = ""
    holds: dict[str, float] = Field(default_factory=dict)
    """What it is waiting for, such as a wake or CI, and until when that spares it from reaping."""
    background: bool = False
    """Tasks that the agent started are still running, though its turn has ended."""
    active_at: float
    """The last ask, tool call or end of a turn. Polls and heartbeats are not activity."""
    heard_at: float
    """The worker's last sign of life while it had work."""


class Thread(Message):
    place: Place
    joined: bool = False
    applied: int = 0
    """The position of the last event applied, so that a redelivered one is skipped."""
    generation: int = 0
    session: Session | None = None
    asker: str | None = None
    """Who asked last, and so on whose behalf the session acts."""
    wake: str | None = None
    """The id of the scheduled wake that asked last, if no person has asked since."""
    mentions: tuple[Ts, ...] = ()
    """The latest that were asks or commands, so that none counts as new a second time."""
    peer_turns: int = 0
    forked_from: Ts | None = None
    anchored: bool | None = None
    """Whether its root is a headline for its sessions to edit. A post of ours that a person merely
    replied to is not. If None, as when a wake opened the thread, any root of ours is."""
    manners: Manners = Manners()
    checklist: Checklist | None = None
    entries: int = 0
    settled: Bookmark = Bookmark()
    owed: tuple[Ask, ...] = ()
    crashes: int = 0
    """Workers that have died owing the present asks."""
    rejections: int = 0
    """Sessions in a row whose conversation the model could not take. Each shrinks the next seed."""
    last_notice: str | None = None
    """The key of a notice about the present asks, which a later one replaces."""
    approvals: tuple[Approval, ...] = ()
    """The open ones, and the latest that were decided."""
    grants: tuple[str, ...] = ()
    """What has been approved for the life of the thread."""
    turned_away: tuple[str, ...] = ()
    """People who have been told that they may not direct the bot here."""

    @property
    def open_approvals(self) -> list[Approval]:
        return [approval for approval in self.approvals if approval.outcome is None]

    @property
    def live(self) -> bool:
        """Whether it has any deadline to watch."""
        return bool(self.session or self.open_approvals)

    def approval(self, subject: str) -> Approval | None:
        return next((it for it in self.approvals if it.question.subject == subject), None)

    @property
    def working(self) -> bool:
        return bool(self.owed or (self.session and self.session.background))

    @property
    def interrupted(self) -> bool:
        """Whether an earlier run may have done part of what is owed."""
        return self.crashes > 0 or bool(self.owed and self.session and self.session.took_over)

    @property
    def idle(self) -> bool:
        """It is not working, and waits for nothing."""
        return not (self.working or self.open_approvals or (self.session and self.session.holds))

    @property
    def state(self) -> str:
        if self.open_approvals:
            return "awaiting approval"
        if self.session is None:
            return "asleep"
        if self.session.worker is None:
            return "queued" if self.session.queued else "starting"
        return "working" if self.working else "holding" if self.session.holds else "idle"

    def settings(self, config: Config) -> Configure:
        """The thread's own choices, as far as the config still allows them."""
        channel, chosen = config.channel(self.place.channel), self.manners
        model = chosen.model if chosen.model and channel.allows_model(chosen.model) else None
        mode = chosen.mode or channel.permission_mode
        if not chosen.mode_approved:
            mode = max(mode, channel.permission_mode, key=STRICTNESS.index)
        return Configure(model=model or config.thread.model, permission_mode=mode)

    def is_confined(self, config: Config) -> bool:
        """Whether people have made it stricter than its channel."""
        modes = self.settings(config), config.channel(self.place.channel)
        own, usual = (STRICTNESS.index(it.permission_mode) for it in modes)
        return own > usual

    def wants(self, generation: int) -> bool:
        return self.session is not None and self.session.generation == generation

    def served_by(self, worker: str) -> bool:
        return self.session is not None and self.session.worker == worker


class ChannelName(Message):
    """Of a channel that one of the config's patterns fits."""

    name: str


class Claim(Model):
    place: Place
    generation: int
    at: float


class Worker(Message):
    id: str
    node: str
    token_hash: str
    image: str
    """The id of the image, so that a rebuild under the same tag is noticed."""
    profile: Profile
    created_at: float
    claim: Claim | None = None
    """None for a spare."""
    restarts: int = 0


def new_token(worker: str) -> str:
    """It names its worker, so that the gateway reads one record to check it."""
    return f"{worker}.{secrets.token_urlsafe(32)}"


def hash_token(token: str) -> str:
    """Operators can read every record, so a record holds no token."""
    return hashlib.sha256(token.encode()).hexdigest()
