"""Streams the Messages API to a worker, swapping its token for the real credential.

Bodies and beta headers pass unchanged: auto mode's check travels inside them.
"""

import asyncio
import contextlib
from collections.abc import AsyncIterator

import aiohttp
import structlog
from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.responses import JSONResponse

from bobbin_common.errors import Refused
from bobbin_gateway import approvals
from bobbin_gateway.admission import MB, AdmittedRoute
from bobbin_gateway.door import Caller, claimed
from bobbin_gateway.egress.policy import grant_name
from bobbin_gateway.model.inspection import ModelRequest, inspect, objection
from bobbin_gateway.model.upstream import Upstream
from bobbin_gateway.relayed import Relayed
from bobbin_gateway.spend import caps
from bobbin_gateway.spend.meter import Meter
from bobbin_gateway.spend.reading import Reading

log = structlog.get_logger()
router = APIRouter(prefix="/model", route_class=AdmittedRoute)

_SENT = ("accept", "user-agent", "x-app", "anthropic-", "x-claude-", "x-stainless-")
_RETURNED = ("content-type", "request-id", "retry-after", "x-should-retry", "anthropic-ratelimit-")
_HOPELESS = (401, 402, 403)


@router.post("/v1/messages")
async def messages(request: Request) -> Response:
    meter: Meter = request.app.state.meter
    caller, body = await claimed(request), await request.body()
    asked = await _vetted(caller, body)
    await meter.caught_up(caller.place)
    await caps.enforce(caller)
    async with contextlib.AsyncExitStack() as ending:
        ending.enter_context(caller.store.bus.drain.work())
        reading = ending.enter_context(meter.reading(caller, asked.model, len(body)))
        response = await _send(request, body)
        ending.callback(response.release)
        headers = _headers(response)
        meter.note_rate_limits(headers)
        reading.accepted = 200 <= response.status < 300
        if response.content_type == "text/event-stream":
            chunks = _metered(response, reading)
            return Relayed(chunks, response.status, headers, ending.pop_all())
        whole = await _whole(response)
        reading.take_message(bytes(whole.body))
        return whole


@router.post("/v1/messages/count_tokens")
async def count_tokens(request: Request) -> Response:
    """It is free, but the provider fetches what it is to count."""
    caller, body = await claimed(request), await request.body()
    await _vetted(caller, body)
    return await _whole(await _send(request, body))


def refusal(status: int, message: str) -> JSONResponse:
    """An error of our own, in the form that the CLI expects of the API."""
    kind = "api_error" if status >= 500 else "invalid_request_error"
    body = {"type": "error", "error": {"type": kind, "message": message}}
    passing = status >= 500 or status == 429
    return JSONResponse(body, status, {"x-should-retry": str(passing).lower()})


async def _metered(response: aiohttp.ClientResponse, reading: Reading) -> AsyncIterator[bytes]:
    async for chunk in response.content.iter_any():
        reading.take_stream(chunk)
        yield chunk


async def _vetted(caller: Caller, body: bytes) -> ModelRequest:
    try:
        # A large body would hold up every other worker.
        asked = await asyncio.to_thread(inspect, body) if len(body) > MB else inspect(body)
    except Refused as refused:
        raise HTTPException(400, str(refused)) from None
    if not _may_use(caller, asked.model):
        raise HTTPException(404, f"model: {asked.model} is not allowed in this channel.")
    granted = [it for it in asked.hosts if await approvals.granted(caller, grant_name(it))]
    if reason := objection(asked, caller.host.config.channel(caller.place.channel), granted):
        raise HTTPException(400, reason)  # The CLI takes a 403 for a bad credential.
    return asked


def _may_use(caller: Caller, model: str) -> bool:
    config = caller.host.config
    channel = config.channel(caller.place.channel)
    own = config.thread.model if caller.place.thread else channel.model
    return model == own or channel.allows_model(model)


async def _send(request: Request, body: bytes) -> aiohttp.ClientResponse:
    upstream: Upstream = request.app.state.upstream
    client: aiohttp.ClientSession = request.app.state.model_client
    headers = {
        name: value
        for name, value in request.headers.items()
        if name.startswith(_SENT) and name != "accept-encoding" and value.isascii()
    }
    try:
        return await client.post(
            upstream.url(request.scope["path"].removeprefix(router.prefix)),
            params={"beta": "true"} if "beta" in request.query_params else None,
            # The provider must read the body as we have, whatever the worker called it.
            headers=upstream.authorise(headers | {"content-type": "application/json"}),
            data=body,
            allow_redirects=False,
        )
    except aiohttp.ClientError as error:
        raise _no_answer(error) from None


async def _whole(response: aiohttp.ClientResponse) -> Response:
    try:
        return Response(await response.read(), response.status, _headers(response))
    except aiohttp.ClientError as error:
        raise _no_answer(error) from None
    finally:
        response.release()


def _headers(response: aiohttp.ClientResponse) -> dict[str, str]:
    given = {name.lower(): value for name, value in response.headers.items()}
    headers = {name: value for name, value in given.items() if name.startswith(_RETURNED)}
    if response.status in _HOPELESS:
        headers["x-should-retry"] = "false"  # Or the CLI keeps the thread waiting for minutes.
    return headers


def _no_answer(error: aiohttp.ClientError) -> HTTPException:
    log.warning("the model provider did not answer", error=type(error).__name__)
    return HTTPException(502, "The model provider did not answer.")
