"""What a request must pass before its body is read."""

from collections.abc import Callable, Coroutine
from typing import Any

import pydantic_core
from fastapi import HTTPException, Request, Response
from fastapi.routing import APIRoute
from starlette.datastructures import Headers

from bobbin_common.records import Worker
from bobbin_gateway.allowance import Allowance
from bobbin_gateway.basic_auth import password_in
from bobbin_gateway.door import identify, token_in
from bobbin_gateway.rates import Rates

MB = 2**20
API_BYTES = 2 * MB
MODEL_BYTES = 32 * MB
"""The Messages API's own limit."""
LARGE_BYTES_AT_ONCE = 96 * MB
"""For one worker. A large body takes several times its size in memory while it is passed on."""


class _StrictRequest(Request):
    async def json(self) -> Any:
        # Unlike the standard parser, this refuses lone surrogates, NaN and bottomless nesting.
        return pydantic_core.from_json(await self.body(), allow_inf_nan=False)


class AdmittedRoute(APIRoute):
    rates = Rates()
    large_bodies = Allowance(
        LARGE_BYTES_AT_ONCE, lambda: HTTPException(429, "Too much is being sent at once.")
    )

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()
        in_session = self.path.startswith(("/model/", "/sessions/"))

        async def admit(request: Request) -> Response:
            store, token = request.app.state.host.store, _token(request.headers)
            worker = await identify(store, token, in_session=in_session)
            if not self.rates.allow(worker.id):
                raise HTTPException(429, "Too many requests. Slow down.")
            size = _checked_size(request, _size_limit(self.path, worker))
            request.state.worker = worker
            with self.large_bodies.holding(worker.id, _large_bytes(self.path, worker, size)):
                return await handle(_StrictRequest(request.scope, request.receive))

        return admit


def _token(headers: Headers) -> str:
    password = password_in(headers.get("authorization", ""))
    return token_in(headers) if password is None else password


def _size_limit(route: str, worker: Worker) -> int:
    if route.endswith("/upload"):
        return API_BYTES + worker.profile.upload_max_bytes * 4 // 3  # It comes as base64.
    return MODEL_BYTES if route.startswith("/model/") else API_BYTES


def _large_bytes(route: str, worker: Worker, sent: int) -> int:
    if route.endswith("/{file}"):  # Its size is known only once it has been fetched.
        return worker.profile.upload_max_bytes
    return sent if sent > API_BYTES else 0


def _checked_size(request: Request, limit: int) -> int:
    if "transfer-encoding" in request.headers:
        raise HTTPException(411, "Send the body with a Content-Length.")
    if (size := int(request.headers.get("content-length", 0))) > limit:
        raise HTTPException(413, f"The request is too large: the limit is {limit // MB} MB.")
    return size
