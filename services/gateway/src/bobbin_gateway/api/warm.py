"""What a spare may do: learn how to set itself up, and wait for a thread."""

import asyncio
import functools
from typing import Annotated

from fastapi import APIRouter, HTTPException, Query, Request, Response

from bobbin_common.bus.calls import ask
from bobbin_common.chat import History, Said
from bobbin_common.errors import Refused
from bobbin_common.ids import Place, Ts
from bobbin_common.memory import Memory
from bobbin_common.records import Thread, Worker
from bobbin_common.service import Host
from bobbin_common.slack_calls import Permalink, Read
from bobbin_common.transcript import Transcripts
from bobbin_common.worker_api import Assignment, Boot, Delivery
from bobbin_gateway import inbox
from bobbin_gateway.admission import AdmittedRoute
from bobbin_gateway.api import patches
from bobbin_gateway.door import Caller, InChannel, TheHost, caller_for
from bobbin_gateway.github.settings import GitHubSettings
from bobbin_gateway.heartbeats import beat
from bobbin_gateway.seen_files import SeenFiles

router = APIRouter(prefix="/warm/{channel}", route_class=AdmittedRoute)

Wait = Annotated[float, Query(ge=0, le=55)]

SEED_MESSAGES = (50, 10)
"""By how many sessions in a row the model has rejected. After that there is no seed at all."""
SEED_PATIENCE_SECONDS = 5


@router.get("/profile")
async def profile(worker: InChannel, host: TheHost, request: Request) -> Boot:
    if (claim := worker.claim) and claim.place.thread:
        await beat(host.store, claim.place, claim.generation)  # The next worker may now boot.
    channel = worker.profile.channel
    lists_any = channel.repos or channel.allowed_repos or worker.profile.plugins
    return Boot(
        profile=worker.profile,
        credential=request.app.state.upstream.credential,
        github_url=_github_url() if lists_any else None,
        awaited=worker.claim is not None,
    )


@functools.cache
def _github_url() -> str:
    """Loading these settings checks an RSA key, which is slow."""
    return GitHubSettings.load().url


@router.post("/claim", response_model=Assignment, responses={204: {}})
async def claim(worker: InChannel, host: TheHost, wait: Wait = 25) -> Assignment | Response:
    caller = await _accepted(host, worker.id, wait)
    return await _assignment(caller) if caller else Response(status_code=204)


async def _accepted(host: Host, id: str, seconds: float) -> Caller | None:
    """Waits for a node to claim the worker, and then for the thread to take the offer."""
    store = host.store

    async def claimed() -> Worker | None:
        if (worker := await store.workers.get(id)) is None:
            raise HTTPException(410, "This worker has been removed.")
        return worker if worker.claim else None

    worker = await store.bus.until(store.workers.bell(id), claimed, seconds)
    if worker is None or worker.claim is None:
        return None
    bell = store.threads.bell(worker.claim.place.key)
    return await store.bus.until(bell, lambda: caller_for(host, worker), seconds)


async def _assignment(caller: Caller) -> Assignment:
    thread, bus = caller.thread, caller.store.bus
    await caller.host.learn_of(caller.place.channel)
    entries, memory, link, unpushed = await asyncio.gather(
        inbox.unsettled(caller, after=thread.settled.position),
        asyncio.to_thread(Memory(caller.host.settings.bobbin_data_dir).index, caller.place.channel),
        ask(bus, Permalink(place=caller.place)),
        patches.left_for(caller),
    )
    backlog = inbox.deliveries(entries)  # Its orders were for another worker, or are in `settings`.
    seed = History() if _starts_thread(caller, backlog) else await _seed(caller)
    shown = [*seed.messages, *(delivery.item for delivery in backlog)]
    await SeenFiles(bus).note(caller.place, shown)
    return Assignment(
        session_id=caller.place.session_id,
        place=caller.place,
        link=link,
        continuation=thread.generation > 1,
        settings=thread.settings(caller.host.config),
        anchor=_is_anchored(thread, seed),
        memory=memory,
        transcript_entries=await Transcripts(bus).count(caller.place)
        if thread.generation > 1
        else 0,
        unpushed=unpushed,
        interrupted=thread.interrupted,
        inline_images=thread.rejections == 0,
        seed=seed,
        backlog=backlog,
        cursor=entries[-1].position if entries else thread.settled.position,
    )


def _is_anchored(thread: Thread, seed: History) -> bool:
    if thread.anchored is not None:
        return thread.anchored
    return any(it.ts == thread.place.thread and it.author.kind == "self" for it in seed.messages)


def _starts_thread(caller: Caller, backlog: tuple[Delivery, ...]) -> bool:
    """Then Slack has nothing to add to the inbox, and need not be asked."""
    first = backlog[0].item if backlog else None
    is_root = isinstance(first, Said) and first.ts == caller.place.thread
    return is_root and not caller.thread.interrupted


async def _seed(caller: Caller) -> History:
    if caller.thread.rejections >= len(SEED_MESSAGES):
        return History(incomplete=True)
    if caller.thread.forked_from is None:
        return await _read(caller, caller.place)
    source, own = await asyncio.gather(
        _read(
            caller, caller.place.but(thread=caller.thread.forked_from), before=caller.place.thread
        ),
        _read(caller, caller.place),
    )
    return History(
        messages=source.messages + own.messages,
        omitted=source.omitted + own.omitted,
        incomplete=source.incomplete or own.incomplete,
    )


async def _read(caller: Caller, place: Place, before: Ts | None = None) -> History:
    limit = SEED_MESSAGES[caller.thread.rejections]
    read = Read(place=place, limit=limit, before=before, patience_seconds=SEED_PATIENCE_SECONDS)
    try:
        return await ask(caller.store.bus, read)
    except Refused:
        return History(incomplete=True)
