"""Typed request and reply, in queue groups, on `bobbin.call.<name>`.

An answer can take minutes, as when Slack limits our rate, yet a dead replica must be noticed in
seconds. So the responder pulses while it works, and the caller asks again when the pulse stops.
"""

import asyncio
import functools
import itertools
from collections.abc import Awaitable, Callable
from typing import Any, Generic, TypeVar

import structlog
from nats.aio.msg import Msg
from pydantic import TypeAdapter

from bobbin_common.bus.connection import OUTAGES, Bus
from bobbin_common.bus.observing import observed
from bobbin_common.bus.overflow import IN_TRANSIT
from bobbin_common.bus.resources import call_subject
from bobbin_common.errors import Refused, Unavailable
from bobbin_common.loops import alongside, persist
from bobbin_common.model import Message
from bobbin_common.tracing import carried

log = structlog.get_logger()
R = TypeVar("R")

PULSE_SECONDS = 0.5
OUTCOME = "Bobbin-Outcome"


class Call(Message, Generic[R]):
    """A request whose answer is an `R`."""

    @classmethod
    def subject(cls) -> str:
        return call_subject(cls.__name__.lower())


C = TypeVar("C", bound=Call[Any])


@functools.cache
def answers_to(call: type[Call[Any]]) -> TypeAdapter[Any]:
    """The codec of the `R` that `call` was declared with."""
    declared = (getattr(base, "__pydantic_generic_metadata__", {}) for base in call.__mro__)
    return TypeAdapter(next(generic["args"][0] for generic in declared if generic.get("args")))


async def ask(
    bus: Bus,
    call: Call[R],
    *,
    patience_seconds: float = 20,
    before_retry: Callable[[], Awaitable[object]] | None = None,
) -> R:
    """Raises `Refused`, or `Unavailable` if no replica has taken the call on in that time.
    `before_retry` may raise, to give up sooner."""
    payload, headers = await IN_TRANSIT.pack(bus, call.model_dump_json().encode())
    tries = itertools.count()

    async def attempt() -> Msg:
        if next(tries) and before_retry:
            await before_retry()
        return await _request(bus, call.subject(), payload, headers)

    reply = await persist(attempt, patience_seconds)
    body = await IN_TRANSIT.unpack(bus, reply.data, reply.headers)
    for carried_by in (headers, reply.headers):
        await IN_TRANSIT.discard(bus, carried_by)
    if (reply.headers or {})[OUTCOME] == "refused":
        raise Refused(body.decode())
    answer: R = answers_to(type(call)).validate_json(body)
    return answer


async def _request(bus: Bus, subject: str, payload: bytes, headers: dict[str, str]) -> Msg:
    # The call's name ends the reply's subject, since a responder may publish only to those.
    replies = await bus.nats.subscribe(f"{bus.nats.new_inbox()}.{subject.rpartition('.')[2]}")
    try:
        await bus.nats.publish(
            subject, payload, reply=replies.subject, headers=carried(headers) or None
        )
        while True:
            reply = await replies.next_msg(timeout=PULSE_SECONDS * 4)
            match (reply.headers or {}).get(OUTCOME):
                case "answered" | "refused":
                    return reply
                case "working":
                    continue
                case _:
                    raise Unavailable(f"no answer on {subject}")
    except TimeoutError:
        raise Unavailable(f"the responder on {subject} has gone silent") from None
    finally:
        await replies.unsubscribe()


class Responder:
    """Answers calls, each in a task of its own."""

    def __init__(self, bus: Bus, tasks: asyncio.TaskGroup) -> None:
        self._bus = bus
        self._tasks = tasks

    async def answer(self, call: type[C], handle: Callable[[C], Awaitable[Any]]) -> None:
        async def receive(raw: Msg) -> None:
            self._tasks.create_task(self._respond(raw, call, handle))

        async def leave_when_draining() -> None:
            await self._bus.drain.begun.wait()
            await subscription.unsubscribe()

        subscription = await self._bus.nats.subscribe(call.subject(), "responders", cb=receive)
        self._tasks.create_task(leave_when_draining())

    async def _respond(
        self, raw: Msg, call: type[C], handle: Callable[[C], Awaitable[Any]]
    ) -> None:
        async def reply(outcome: str, body: bytes = b"") -> None:
            payload, headers = await IN_TRANSIT.pack(self._bus, body)
            await self._bus.nats.publish(raw.reply, payload, headers={**headers, OUTCOME: outcome})

        try:
            with self._bus.drain.work(), observed(call.__name__, raw):
                async with alongside(lambda: reply("working"), every_seconds=PULSE_SECONDS):
                    await reply(*await self._outcome(raw, call, handle))
        except OUTAGES as error:
            log.warning("could not reply", call=raw.subject, error=repr(error))

    async def _outcome(
        self, raw: Msg, call: type[C], handle: Callable[[C], Awaitable[Any]]
    ) -> tuple[str, bytes]:
        try:
            body = await IN_TRANSIT.unpack(self._bus, raw.data, raw.headers)
            return "answered", answers_to(call).dump_json(
                await handle(call.model_validate_json(body))
            )
        except Refused as refusal:
            return "refused", str(refusal).encode()
        except OUTAGES:
            return "unavailable", b""
        except Exception:
            log.exception("a call failed", call=raw.subject)
            return "refused", b"This failed inside Bobbin. Its operator can find why in the log."
