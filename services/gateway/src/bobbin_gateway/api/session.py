"""A session's inbox, and its reports on itself. Neither a poll nor a heartbeat is activity."""

import itertools
import time
from typing import Annotated

from fastapi import APIRouter, Query

from bobbin_common.bus.planes import Received
from bobbin_common.events import Progressed, TurnEnded
from bobbin_common.inbox import Entry
from bobbin_common.redaction import redact
from bobbin_common.worker_api import Deliveries, Progress, TurnReport
from bobbin_gateway import inbox
from bobbin_gateway.admission import AdmittedRoute
from bobbin_gateway.api.warm import Wait
from bobbin_gateway.door import InSession
from bobbin_gateway.heartbeats import beat
from bobbin_gateway.seen_files import SeenFiles

router = APIRouter(prefix="/sessions/{session_id}", route_class=AdmittedRoute)

DEAD_CREDENTIAL = "The model provider rejects our credential. Replace it, and restart the gateway."


@router.get("/events")
async def events(
    caller: InSession, after: Annotated[int, Query(ge=0, lt=2**63)] = 0, wait: Wait = 25
) -> Deliveries:
    """Reading takes nothing out of the inbox, so a lost response loses no message."""
    bus, bell = caller.store.bus, caller.store.inbox.bell(caller.place)
    # What arrives during the wait goes out at once, with no look for more.
    batches = itertools.chain([inbox.BATCH], itertools.repeat(1))

    async def unsettled() -> list[Received[Entry]]:
        return await inbox.unsettled(caller, after=after, most=next(batches))

    entries = await bus.until(bell, unsettled, wait) or []
    found = Deliveries(deliveries=inbox.deliveries(entries), orders=inbox.orders(entries))
    await SeenFiles(bus).note(caller.place, (delivery.item for delivery in found.deliveries))
    return found


@router.post("/progress", status_code=204)
async def progress(caller: InSession, progress: Progress) -> None:
    """The key lets one through each second, however many a worker sends."""
    progressed = Progressed(generation=caller.thread.generation, progress=_redacted(progress))
    await caller.store.events.publish(caller.place, progressed, key=f"progress-{time.time():.0f}")


@router.post("/heartbeat", status_code=204)
async def heartbeat(caller: InSession) -> None:
    await beat(caller.store, caller.place, caller.thread.generation)


@router.post("/turns", status_code=204)
async def turn_ended(caller: InSession, report: TurnReport) -> None:
    if report.failure and report.failure.cause == "credential":
        await caller.store.troubles.report("dead_credential", DEAD_CREDENTIAL)
    ended = TurnEnded(
        generation=caller.thread.generation,
        read=await inbox.bookmark(caller, report.read),
        answered=report.answered,
        failure=report.failure,
        background=report.background,
        progress=report.progress and _redacted(report.progress),
    )
    await caller.store.events.publish(caller.place, ended, key=caller.key(report.key))


def _redacted(progress: Progress) -> Progress:
    tasks = tuple(task.but(text=redact(task.text)[:200]) for task in progress.tasks)
    return progress.but(doing=redact(progress.doing)[:80], tasks=tasks)
