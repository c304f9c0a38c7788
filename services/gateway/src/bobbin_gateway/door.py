"""Who is calling. Every request is resolved to a worker from its token, and from nothing else."""

import hmac
import re
from dataclasses import dataclass
from typing import Annotated

from fastapi import Depends, HTTPException, Request
from starlette.datastructures import Headers

from bobbin_common.ids import Place
from bobbin_common.loops import persist
from bobbin_common.records import Thread, Worker, hash_token
from bobbin_common.service import Host
from bobbin_common.store import Store

OUTAGE_SECONDS = 60
"""A request waits this long for NATS, so that a restart of it fails no turn."""

_TOKEN = re.compile(r"(?P<worker>[\w-]{1,63}\.\w{1,32})\.[\w-]{1,64}", re.ASCII)


@dataclass(frozen=True)
class Caller:
    """A worker, and the thread that it serves at this moment."""

    host: Host
    worker: Worker
    thread: Thread

    @property
    def store(self) -> Store:
        return self.host.store

    @property
    def place(self) -> Place:
        return self.thread.place

    def key(self, given: str) -> str:
        """A key that the worker chose, made unique to it."""
        return f"{self.worker.id}-{given}"


async def identify(store: Store, token: str, *, in_session: bool = False) -> Worker:
    """A request `in_session` goes on to `caller_for`, where the thread's own record decides whether
    its worker is still wanted. So a worker that is known to have a thread is not read again."""
    if shape := _TOKEN.fullmatch(token):
        id = shape["worker"]
        worker = _known_with_thread(store, id) if in_session else None
        worker = worker or await persist(lambda: store.workers.get(id), OUTAGE_SECONDS)
        if worker and hmac.compare_digest(worker.token_hash, hash_token(token)):
            return worker
    raise HTTPException(401, "This token belongs to no worker.")


def _known_with_thread(store: Store, id: str) -> Worker | None:
    worker = (row := store.workers.recalled(id)) and row.value
    return worker if worker and worker.claim and worker.claim.place.thread else None


def token_in(headers: Headers) -> str:
    return headers.get("x-api-key") or headers.get("authorization", "").removeprefix("Bearer ")


class SessionEnded(HTTPException):
    def __init__(self) -> None:
        super().__init__(410, "This session has ended.")


async def caller_for(host: Host, worker: Worker) -> Caller | None:
    """None until a thread has accepted the worker."""
    claim = worker.claim
    if claim is None:
        return None
    if claim.place.thread is None:  # A router. It has no record, and uses only the model.
        return Caller(host, worker, Thread(place=claim.place))
    thread = await persist(lambda: host.store.threads.get(claim.place.key), OUTAGE_SECONDS)
    if thread and thread.session and thread.wants(claim.generation):
        if thread.session.worker is None:
            return None
        if thread.session.worker == worker.id:
            return Caller(host, worker, thread)
    raise SessionEnded


async def _host(request: Request) -> Host:
    host: Host = request.app.state.host
    return host


async def _worker(request: Request) -> Worker:
    worker: Worker = request.state.worker
    return worker


async def claimed(request: Request) -> Caller:
    caller = await caller_for(await _host(request), await _worker(request))
    if caller is None:
        raise HTTPException(403, "This worker has not been given a thread yet.")
    return caller


async def _session(session_id: str, request: Request) -> Caller:
    caller = await claimed(request)
    if session_id != caller.place.session_id or caller.place.thread is None:
        raise HTTPException(403, "That is not this worker's session.")
    return caller


async def _spare(channel: str, request: Request) -> Worker:
    worker = await _worker(request)
    if channel != worker.profile.channel.id:
        raise HTTPException(403, "That is not this worker's channel.")
    return worker


TheHost = Annotated[Host, Depends(_host)]
InSession = Annotated[Caller, Depends(_session)]
InChannel = Annotated[Worker, Depends(_spare)]
