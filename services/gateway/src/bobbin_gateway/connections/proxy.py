"""Carries a worker's request to one of its channel's connections, and adds the credential."""

import contextlib
from dataclasses import dataclass, field
from typing import get_args

import httpx
from fastapi import APIRouter, HTTPException, Request, Response

from bobbin_common.config.connections import SERVICE, Connection
from bobbin_common.connection_brief import Method
from bobbin_common.errors import Misconfigured, Refused
from bobbin_common.records import Worker
from bobbin_common.service import Host
from bobbin_gateway.admission import AdmittedRoute
from bobbin_gateway.allowance import Allowance
from bobbin_gateway.connections import wire
from bobbin_gateway.connections.addresses import Links, root_of, url_for
from bobbin_gateway.connections.credentials import Credential, credential_for
from bobbin_gateway.connections.endpoints import Endpoints, with_endpoint_swapped
from bobbin_gateway.connections.rpc import read_rpcs
from bobbin_gateway.connections.visit import Deed, Visit
from bobbin_gateway.door import caller_for
from bobbin_gateway.rates import Rates
from bobbin_gateway.relayed import Relayed

MOST_AT_ONCE = 100


class _Route(AdmittedRoute):
    rates = Rates(per_second=100, burst=2000)
    """Apart from the other routes', so that a large install cannot starve the worker's own."""


router = APIRouter(prefix="/connections", route_class=_Route)


def _too_many() -> HTTPException:
    return HTTPException(429, "Too many requests are open. Use fewer at once.")


@dataclass
class Proxy:
    host: Host
    client: httpx.AsyncClient
    service: Connection | None
    """From the environment. One of that name in the config comes first."""
    _endpoints: Endpoints = field(default_factory=Endpoints)
    _open: Allowance = field(default_factory=lambda: Allowance(MOST_AT_ONCE, _too_many))

    async def carry(self, name: str, request: Request) -> Response:
        async with contextlib.AsyncExitStack() as ending:
            ending.enter_context(self._open.holding(request.state.worker.id, 1))
            visit = await self._visit(request.state.worker, name)
            credential = _credential(visit)
            onward = await self._cleared(visit, request)
            onward.headers.update(credential.headers)
            response = await wire.send(self.client, onward, name, visit.connection.timeout_seconds)
            ending.push_async_callback(response.aclose)
            _check(visit, response)
            ours = f"http://{request.headers.get('host', '')}{visit.prefix}"
            return self._relayed(visit, response, ours, credential, ending)

    async def _visit(self, worker: Worker, name: str) -> Visit:
        """By the config as it is now, and not by the worker's profile, so an opt-out is prompt."""
        caller, config = await caller_for(self.host, worker), self.host.config
        is_router = caller and caller.place.thread is None
        if is_router or name not in config.channel(worker.profile.channel.id).connection_names:
            raise HTTPException(404, "This channel has no such connection.")
        connection = config.connections.get(name, self.service if name == SERVICE else None)
        if connection is None:
            raise wire.fault(name, "is not set up: SERVICE_MCP_URL is not set")
        if connection.url is None:
            raise HTTPException(404, f"The connection {name} runs in the worker.")
        return Visit(self.host, worker, caller, name, connection)

    async def _cleared(self, visit: Visit, request: Request) -> httpx.Request:
        connection, body = visit.connection, await request.body()
        deed = Deed(request.method, request.path_params["path"][:300])
        try:
            url = self._url(visit, request)
            if connection.is_mcp and (body or request.method == "POST"):
                deed = Deed(deed.method, deed.path, read_rpcs(body, request.headers))
        except Refused as refused:
            raise await visit.refusal(deed, 400, str(refused)) from None
        if await visit.clear(deed):
            await self._still_stands(visit, deed, request)
        await visit.record(deed)
        headers = wire.headers_onward(request.headers, connection)
        return httpx.Request(request.method, url, headers=headers, content=body)

    def _url(self, visit: Visit, request: Request) -> httpx.URL:
        path, query = request.scope["raw_path"], request.scope["query_string"]
        if not path.startswith(visit.prefix.encode()):
            raise Refused("its name must not be percent-encoded")
        if not visit.connection.is_mcp:
            return url_for(visit.connection, path.removeprefix(visit.prefix.encode()), query)
        configured = httpx.URL(str(visit.connection.url))
        if path == visit.prefix.encode() and not query:
            return configured
        endpoint = self._endpoints.find(visit.worker.id, request.scope["path"])
        # Since the stream began, the config may have given this name to another server.
        if endpoint and (endpoint.scheme, endpoint.netloc) == (
            configured.scheme,
            configured.netloc,
        ):
            return endpoint
        raise Refused("an MCP server has no such path, and takes no query")

    async def _still_stands(self, visit: Visit, deed: Deed, request: Request) -> None:
        """A person may take long. A call that its sender gave up on would be made twice."""
        now = await self._visit(visit.worker, visit.name)
        if now.connection != visit.connection or await request.is_disconnected():
            raise await visit.refusal(deed, 409, "the call lapsed while it waited for a person")

    def _relayed(
        self,
        visit: Visit,
        response: httpx.Response,
        ours: str,
        credential: Credential,
        ending: contextlib.AsyncExitStack,
    ) -> Response:
        connection, asked = visit.connection, response.request
        links = Links(root_of(connection), asked.url, ours)
        chunks = wire.with_links_rewritten(response, connection, links)
        if connection.kind == "sse" and asked.method == "GET" and response.is_success:
            lending = self._endpoints.lending(visit.worker.id, visit.prefix, asked.url)
            chunks = with_endpoint_swapped(chunks, ending.enter_context(lending))
        headers = wire.headers_back(response, links, credential)
        return Relayed(credential.masking(chunks), response.status_code, headers, ending.pop_all())


def _credential(visit: Visit) -> Credential:
    try:
        return credential_for(visit.connection)
    except Misconfigured as problem:
        raise wire.fault(visit.name, f"is not set up: {str(problem).rstrip('.')}") from None


def _check(visit: Visit, response: httpx.Response) -> None:
    """A client would answer a 401 by asking for a password, or by starting to sign in."""
    if response.status_code == 401:
        raise wire.fault(visit.name, "rejects its credential. An operator must replace it")
    if response.has_redirect_location and visit.connection.is_mcp:
        raise wire.fault(visit.name, "redirects. An operator must give its final url")


async def connection(name: str, path: str, request: Request) -> Response:
    proxy: Proxy = request.app.state.connections
    return await proxy.carry(name, request)


for method in get_args(Method):
    router.add_api_route("/{name}/{path:path}", connection, methods=[method])
