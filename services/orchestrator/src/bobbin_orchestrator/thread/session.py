"""A session's ordinary course: it gets a worker, works, and ends."""

from bobbin_common.audit import Spawned
from bobbin_common.events import Acted, NoRoom, Retire, TurnEnded, WorkerOffered
from bobbin_orchestrator.thread import approvals, notices, progress, recovery
from bobbin_orchestrator.thread.draft import Draft


def offered(draft: Draft, offer: WorkerOffered) -> None:
    if draft.session.worker is None:
        draft.amend_session(
            worker=offer.worker, queued=False, active_at=draft.now, heard_at=draft.now
        )
        draft.audit(Spawned(generation=offer.generation, worker=offer.worker))


def queued(draft: Draft, no_room: NoRoom) -> None:
    if draft.session.worker is None and not draft.session.queued:
        draft.amend_session(queued=True)
        draft.notify(notices.OUT_OF_ORDER if no_room.out_of_order else notices.QUEUED)


def cut_off(draft: Draft) -> None:
    draft.amend_session(heard_at=draft.now)
    if draft.thread.owed and draft.thread.last_notice is None:
        draft.notify(notices.OUT_OF_ORDER)


def make_room(draft: Draft) -> None:
    if draft.thread.idle:
        draft.release("made room for another thread")


def retire(draft: Draft, order: Retire) -> None:
    """A hold is no reason to stay: whatever it waits for will rebuild the session."""
    if order.when == "now" and draft.thread.working:
        draft.give_up(notices.RETIRED, "stopped by an operator")
    elif not draft.thread.working:
        draft.release("retired by an operator")


def acted(draft: Draft, action: Acted) -> None:
    """What is in Slack counts, even if its session was ended while it was on its way."""
    current = draft.thread.wants(action.generation)
    if current:
        finishing = action.finishing or draft.session.finishing
        draft.amend_session(active_at=draft.now, heard_at=draft.now, finishing=finishing)
    read = draft.owed_up_to(action.read)
    if action.spoke:
        answered = (ask.but(spoke=True) if ask in read else ask for ask in draft.thread.owed)
        draft.amend(owed=tuple(answered))
    if action.final:
        draft.settle(action.read)
        if read and not current:  # The successor has been given these asks, and would redo them.
            draft.release("its predecessor answered")


def turn_ended(draft: Draft, turn: TurnEnded) -> None:
    unsettled = draft.owed_up_to(turn.read)
    # With neither, the host has stopped this turn itself, and has said why.
    awaited = bool(unsettled or draft.session.background)
    draft.amend_session(active_at=draft.now, heard_at=draft.now, background=turn.background)
    if not turn.background:
        progress.finish(draft, turn.progress)
        approvals.withdraw(draft)
    if turn.failure:
        recovery.model_failed(draft, turn.failure, turn.read, awaited=awaited)
        return
    draft.amend(rejections=0)
    if unsettled and not turn.answered:
        draft.explain(notices.UNANSWERED, turn.read)
    draft.settle(turn.read)
    if draft.session.finishing and not draft.thread.owed:
        draft.release("finished")
