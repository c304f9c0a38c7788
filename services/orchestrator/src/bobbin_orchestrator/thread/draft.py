"""A thread in the middle of one step, and the moves that the rules make on it."""

from dataclasses import dataclass, field
from typing import Any, Literal

from bobbin_common.approvals import BUTTON_PREFIX, Grant
from bobbin_common.audit import Audit, Released, RunEnded
from bobbin_common.chat import Item
from bobbin_common.config import ChannelConfig, Config
from bobbin_common.events import Bookmark, Run
from bobbin_common.ids import Ts
from bobbin_common.inbox import Entry
from bobbin_common.model_catalog import Catalog
from bobbin_common.outbox import Announcement, Notice, Whisper
from bobbin_common.records import Ask, Session, Thread
from bobbin_common.releases import Reason
from bobbin_common.steering import Configure, Control
from bobbin_orchestrator.thread.notices import STOPPED, TRY_AGAIN

CANCEL_WAKE_BUTTON = f"{BUTTON_PREFIX}cancel_wake"


@dataclass(frozen=True)
class Report:
    """An answer that needs more than the thread's record, and so is written by the shell."""

    topic: Literal["status", "wakes", "memory"]


@dataclass(frozen=True)
class CancelWake:
    wake: str
    by: str


Output = Entry | Announcement | Grant | Audit | Report | CancelWake


@dataclass
class Draft:
    thread: Thread
    now: float
    config: Config
    catalog: Catalog
    outputs: list[Output] = field(default_factory=list)

    @property
    def session(self) -> Session:
        assert self.thread.session is not None
        return self.thread.session

    @property
    def channel(self) -> ChannelConfig:
        return self.config.channel(self.thread.place.channel)

    @property
    def settings(self) -> Configure:
        return self.thread.settings(self.config)

    def amend(self, **changes: Any) -> None:
        self.thread = self.thread.but(**changes)

    def amend_session(self, **changes: Any) -> None:
        self.amend(session=self.session.but(**changes))

    def amend_manners(self, **changes: Any) -> None:
        self.amend(manners=self.thread.manners.but(**changes), joined=True)

    def key(self, what: str) -> str:
        """A name for something that this step posts, which a repeat of the step gives again."""
        return f"{what}-{self.thread.applied}-{len(self.outputs)}"

    # The inbox, and what is owed.

    def ask(
        self, item: Item, *, mention: Ts | None = None, run: Run | None = None, quiet: bool = False
    ) -> None:
        """Give the session something that it owes a response to, opening one if need be."""
        self.open_session()
        if not self.thread.working:
            self.amend_session(heard_at=self.now)
        self.amend_session(active_at=self.now, finishing=False)
        number = self._enter(item, ask=True)
        ask = Ask(number=number, since=self.now, mention=mention, run=run, quiet=quiet)
        self.amend(joined=True, owed=(*self.thread.owed, ask))

    def inform(self, item: Item | Configure | Control) -> None:
        """Tell a live session. A later one learns from Slack and from the record."""
        if self.thread.session:
            self._enter(item, ask=False)

    def owed_up_to(self, read: Bookmark) -> list[Ask]:
        return [ask for ask in self.thread.owed if ask.number <= read.number]

    def settle(self, read: Bookmark, *, failure: str | None = None) -> None:
        if read.number <= self.thread.settled.number:
            return
        settled = self.owed_up_to(read)
        for ask in settled:
            if ask.run:
                self.audit(_run_ended(ask.run, spoke=ask.spoke, failure=failure))
        owed = self.thread.owed[len(settled) :]
        self.amend(settled=read, owed=owed, crashes=0, last_notice=None)

    def settle_all(self, *, failure: str | None = None) -> None:
        self.settle(self._everything, failure=failure)

    def explain(self, markdown: str, read: Bookmark | None = None) -> None:
        """Settle with a notice in place of an answer."""
        self.notify(markdown)
        self.settle(read or self._everything, failure=markdown.removesuffix(TRY_AGAIN).strip())

    # The host's own voice.

    def notify(self, markdown: str) -> None:
        """Say how the present asks are going, if anyone waits. Only the newest notice stays."""
        if self.thread.owed and all(ask.quiet for ask in self.thread.owed):
            return
        notice = Notice(key=self.key("notice"), markdown=markdown, replaces=self.thread.last_notice)
        self.outputs.append(notice)
        self.amend(last_notice=notice.key if self.thread.owed else None)

    def reply(self, markdown: str) -> None:
        self.outputs.append(Notice(key=self.key("reply"), markdown=markdown))
        self.amend(joined=True)

    def whisper(self, user: str, markdown: str) -> None:
        self.outputs.append(Whisper(user=user, markdown=markdown, in_thread=self.thread.joined))

    def audit(self, record: Audit) -> None:
        self.outputs.append(record.but(asker=record.asker or self.thread.asker))

    # Sessions.

    def open_session(self) -> None:
        if self.thread.session is None:
            generation = self.thread.generation + 1
            session = Session(generation=generation, active_at=self.now, heard_at=self.now)
            self.amend(generation=generation, session=session.but(settings=self.settings))

    def pass_on_settings(self) -> None:
        """They change with the config too, and a stricter mode must not wait for a new session."""
        if self.thread.session and self.session.settings != self.settings:
            self.amend_session(settings=self.settings)
            self.inform(self.settings)

    def release(self, reason: Reason) -> None:
        """End the session. Whatever is still owed goes to a new one."""
        self.audit(Released(generation=self.session.generation, reason=reason))
        self.amend(session=None)
        if self.thread.owed:
            self.open_session()
            self.amend_session(took_over=True)
        else:
            self.settle_all()

    def give_up(self, markdown: str, reason: Reason) -> None:
        """End the session, with an explanation in place of everything that it owed."""
        self.explain(markdown)
        self.release(reason)

    @property
    def _everything(self) -> Bookmark:
        return self.thread.settled.but(number=self.thread.entries)

    def _enter(self, item: Item | Configure | Control, *, ask: bool) -> int:
        number = self.thread.entries + 1
        self.amend(entries=number)
        self.outputs.append(Entry(number=number, ask=ask, item=item))
        return number


def _run_ended(run: Run, *, spoke: bool, failure: str | None) -> RunEnded:
    if failure:
        return RunEnded(
            run=run, outcome="skipped" if failure == STOPPED else "failed", reason=failure
        )
    return RunEnded(run=run, outcome="spoke" if spoke else "clean")
