"""What the edge's replicas must agree on about one thread, or one channel's top level."""

from typing import Self

from bobbin_common.ids import Ts
from bobbin_common.model import Message, Model

MARKS = 20
ATTEMPTS = 50


class Mark(Model):
    """Something that happened here, for the send-guard."""

    ts: Ts
    position: int
    """Where it is in the event stream."""
    run: str | None = None
    """The sender, if it is one of our own posts."""


class Attempt(Model):
    """A post that has been begun. While it has no `stamps`, only Slack knows how far it got."""

    key: str
    owner: str | None
    """As in its label."""
    after: Ts | None
    """It is later than this, by Slack's own clock."""
    stamps: tuple[Ts, ...] | None = None
    files: tuple[str, ...] = ()
    run: str | None = None
    """The sender, until the send-guard has looked for what an unfinished try left in Slack."""


class Hold(Model):
    """The right to post here. Its holder keeps it by raising `beat`."""

    holder: str
    beat: int = 0


class Conversation(Message):
    marks: tuple[Mark, ...] = ()
    attempts: tuple[Attempt, ...] = ()
    hold: Hold | None = None

    @property
    def newest(self) -> Ts | None:
        return self.marks[-1].ts if self.marks else None

    def unseen(self, last_seen: Ts, run: str) -> list[Mark]:
        return [mark for mark in self.marks if mark.ts > last_seen and mark.run != run]

    def attempt(self, key: str) -> Attempt | None:
        return next((attempt for attempt in self.attempts if attempt.key == key), None)

    def unaccounted(self, run: str) -> Attempt | None:
        """Another run's post that may be in Slack, though it has left no mark."""
        unfinished = (it for it in self.attempts if it.stamps is None)
        return next((it for it in unfinished if it.run not in (None, run)), None)

    def posted(self, ts: Ts) -> Attempt | None:
        """The latest attempt that this message is part of."""
        return next((it for it in reversed(self.attempts) if ts in (it.stamps or ())), None)

    def held_by(self, holder: str) -> bool:
        return self.hold is not None and self.hold.holder == holder

    def with_mark(self, mark: Mark) -> Self:
        marks = sorted({*self.marks, mark}, key=lambda mark: (mark.ts.microseconds, mark.position))
        return self.but(marks=tuple(marks[-MARKS:]))

    def with_attempt(self, attempt: Attempt) -> Self:
        others = (other for other in self.attempts if other.key != attempt.key)
        return self.but(attempts=(*others, attempt)[-ATTEMPTS:])

    def accounted_for(self, key: str) -> Self:
        attempts = (it.but(run=None) if it.key == key else it for it in self.attempts)
        return self.but(attempts=tuple(attempts))

    def renewed(self, holder: str) -> Self:
        if self.hold is None or not self.held_by(holder):
            return self
        return self.but(hold=self.hold.but(beat=self.hold.beat + 1))

    def released(self, holder: str) -> Self:
        return self.but(hold=None) if self.held_by(holder) else self
