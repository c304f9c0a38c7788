"""The one function that changes a thread's record."""

from typing import assert_never

from bobbin_common import chat, events
from bobbin_common.config import Config
from bobbin_common.model_catalog import Catalog
from bobbin_common.records import Thread
from bobbin_orchestrator.thread import (
    approvals,
    conversation,
    deadlines,
    errands,
    progress,
    recovery,
    session,
)
from bobbin_orchestrator.thread.draft import Draft, Output


def step(
    thread: Thread, event: events.Event, now: float, config: Config, catalog: Catalog
) -> tuple[Thread, list[Output]]:
    outdated = isinstance(event, events.SessionEvent) and not thread.wants(event.generation)
    if outdated and not isinstance(event, events.Acted):
        return thread, []
    draft = Draft(thread, now, config, catalog)
    draft.pass_on_settings()
    _apply(draft, event)
    if draft.thread.joined and not thread.joined and isinstance(event, chat.Activity):
        draft.amend(anchored=False)
    if _run_of(draft.thread) != _run_of(thread):
        approvals.withdraw(draft)
        progress.finish(draft)
    return draft.thread, draft.outputs


def _apply(draft: Draft, event: events.Event) -> None:
    match event:
        case chat.Said():
            conversation.said(draft, event)
        case chat.Edited():
            conversation.edited(draft, event)
        case chat.Deleted():
            conversation.deleted(draft, event)
        case chat.Clicked():
            conversation.clicked(draft, event)
        case events.Triggered():
            errands.triggered(draft, event)
        case events.Errand():
            errands.errand(draft, event)
        case events.Aside():
            errands.aside(draft, event)
        case events.Held():
            errands.held(draft, event)
        case events.WorkerOffered():
            session.offered(draft, event)
        case events.NoRoom():
            session.queued(draft, event)
        case events.CutOff():
            session.cut_off(draft)
        case events.RoomNeeded():
            session.make_room(draft)
        case events.Retire():
            session.retire(draft, event)
        case events.Heartbeat():
            draft.amend_session(heard_at=draft.now)
        case events.Acted():
            session.acted(draft, event)
        case events.Progressed():
            progress.progressed(draft, event.progress)
        case events.ApprovalWanted():
            approvals.wanted(draft, event.question)
        case events.Granted():
            approvals.granted(draft, event)
        case events.TurnEnded():
            session.turn_ended(draft, event)
        case events.WorkerExited():
            recovery.worker_exited(draft, event)
        case events.Tick():
            approvals.expire(draft)
            errands.let_go(draft)
            deadlines.enforce(draft)
        case _:
            assert_never(event)


def _run_of(thread: Thread) -> tuple[int, int] | None:
    """Which run of which worker serves the thread."""
    return (thread.generation, thread.session.restarts) if thread.session else None
