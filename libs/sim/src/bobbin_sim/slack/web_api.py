"""What every Web API call goes through: decoding, faults, tokens, scopes and rate limits."""

import asyncio
import time

from aiohttp import web

from bobbin_sim.slack.faults import Mishap
from bobbin_sim.slack.limits import Refused
from bobbin_sim.slack.methods import METHODS
from bobbin_sim.slack.methods.invocation import Invocation, Method
from bobbin_sim.slack.rate_limits import RateLimits
from bobbin_sim.slack.records import APP_TOKEN, BOT_TOKEN, Call
from bobbin_sim.slack.shapes import Json
from bobbin_sim.slack.workspace import Workspace


class WebApi:
    def __init__(self, workspace: Workspace, rate_limits: bool) -> None:
        self._workspace = workspace
        self._faults = workspace.faults
        self._rate_limits = RateLimits() if rate_limits else None

    async def handle(self, request: web.Request) -> web.Response:
        try:
            arguments = await _arguments(request)
        except Refused as refused:
            return web.json_response(refused.answer)
        token = bearer_token(request) or arguments.get("token")
        arguments.pop("token", None)
        call = Call(request.match_info["method"], arguments, time.perf_counter())
        self._workspace.calls.append(call)
        self._workspace.changes.announce()
        mishap = self._faults.next_mishap(call.method)
        if delay := self._faults.delay_of(call.method):
            late = self._workspace.timers.start(self._respond_late(delay, call, token, mishap))
            response = await asyncio.shield(late)
        else:
            response = self._respond(call, token, mishap)
        if mishap and mishap.loses_response and request.transport:
            request.transport.abort()
        return response

    async def _respond_late(
        self, seconds: float, call: Call, token: str | None, mishap: Mishap | None
    ) -> web.Response:
        await asyncio.sleep(seconds)
        return self._respond(call, token, mishap)

    def _respond(self, call: Call, token: str | None, mishap: Mishap | None) -> web.Response:
        headers = {"x-oauth-scopes": ",".join(self._faults.scopes)} if token == BOT_TOKEN else {}
        try:
            method = self._authorise(call, token)
            if (wait := self._retry_after(call, method, mishap)) is not None:
                answer = Refused("ratelimited").answer
                return web.json_response(answer, status=429, headers={"Retry-After": str(wait)})
            if mishap and mishap.error:
                raise Refused(mishap.error)
            answer = {"ok": True, **method.run(Invocation(self._workspace, call.arguments))}
        except Refused as refused:
            answer = refused.answer
        self._workspace.changes.announce()
        return web.json_response(answer, headers=headers)

    def _authorise(self, call: Call, token: str | None) -> Method:
        if not (method := METHODS.get(call.method)):
            raise Refused("unknown_method", req_method=call.method)
        if not token:
            raise Refused("not_authed")
        if token not in (BOT_TOKEN, APP_TOKEN):
            raise Refused("invalid_auth")
        if self._faults.revoked:
            raise Refused("token_revoked")
        if token != method.token:
            raise Refused("not_allowed_token_type")
        if method.scope:
            Invocation(self._workspace, call.arguments).need_scope(method.scope)
        return method

    def _retry_after(self, call: Call, method: Method, mishap: Mishap | None) -> int | None:
        if mishap and mishap.retry_after is not None:
            return mishap.retry_after
        if self._rate_limits is None:
            return None
        channel, now = str(call.arguments.get("channel")), time.monotonic()
        return self._rate_limits.wait_seconds(call.method, channel, method.rate, now) or None


def bearer_token(request: web.Request) -> str:
    scheme, _, token = request.headers.get("Authorization", "").partition(" ")
    return token if scheme.lower() == "bearer" else ""


async def _arguments(request: web.Request) -> Json:
    if request.content_type != "application/json" or not request.can_read_body:
        return {**request.query, **await request.post()}
    try:
        body = await request.json()
    except ValueError:
        raise Refused("invalid_json") from None
    if not isinstance(body, dict):
        raise Refused("json_not_object")
    return {**request.query, **body}
