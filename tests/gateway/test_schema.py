"""Requests generated from the gateway's own schema, valid and not, never make it fail."""

import asyncio

import httpx
import schemathesis
from aiohttp import web
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from schemathesis import GenerationMode

from tests.gateway.test_isolation import fill_with_questions, gateway_app
from tests.support.site import site

EXAMPLES = 40
"""For each route. The profile in conftest.py seeds them."""


def probe(operation, seat, client):
    """Gives the status of each request, and a description of it."""
    worker, seen = seat(operation), []

    @settings(max_examples=EXAMPLES, phases=[Phase.generate], suppress_health_check=HealthCheck)
    @given(st.one_of([operation.as_strategy(generation_mode=mode) for mode in GenerationMode]))
    def send(case):
        nonlocal worker
        own = {"session_id": worker.place.session_id, "channel": worker.place.channel}
        for name, value in (own | {"name": "tools" if case.method == "POST" else "api"}).items():
            if name in case.path_parameters:
                case.path_parameters[name] = value
        made = case.as_transport_kwargs(base_url="http://gateway")
        response = client.request(
            made["method"],
            made["url"],
            params=without_a_wait(made["params"] or {}),
            headers=dict(made["headers"]) | worker.headers,
            json=made.get("json"),
            content=made.get("data"),
        )
        seen.append((response.status_code, f"{operation.label} {case.query} {case.body!r}"))
        if response.status_code == 410:  # An earlier request ended the session.
            worker = seat(operation)

    send()
    return seen


def without_a_wait(params):
    """A long poll would hold the test for as long as it asks."""
    try:
        holds = 0 < float(params.get("wait", 25)) <= 55
    except (TypeError, ValueError, OverflowError):
        holds = isinstance(params["wait"], list | type(None))
    return params | {"wait": 0} if holds else params


async def test_no_generated_request_causes_a_500(bobbin, seated):
    async def upstream(request):
        return web.json_response({})

    async def new_worker(operation):
        worker = await seated()
        if operation.path.endswith("/approval"):
            await fill_with_questions(worker)
        return worker

    def seat(operation):
        return asyncio.run_coroutine_threadsafe(new_worker(operation), loop).result(60)

    loop = asyncio.get_running_loop()
    schema = schemathesis.openapi.from_dict(gateway_app().openapi())
    transport = httpx.HTTPTransport(uds=str(bobbin.home / "sockets/gateway.sock"))
    async with site(upstream) as port:
        url = f"http://127.0.0.1:{port}"
        connections = {"api": {"kind": "http", "url": url}, "tools": {"kind": "mcp", "url": url}}
        bobbin.config["connections"] = connections
        bobbin.settings["connections"] = list(connections)
        bobbin.environment["GITHUB_URL"] = url
        await bobbin.start()
        seen = []
        with httpx.Client(transport=transport, timeout=60) as client:
            for operation in (result.ok() for result in schema.get_all_operations()):
                seen += await asyncio.to_thread(probe, operation, seat, client)

    assert [request for status, request in seen if status == 500] == []
    assert "Traceback" not in bobbin.log
    statuses = {status for status, _ in seen}
    assert statuses >= {200, 422}
    assert not statuses & {401, 429}, "these were turned away before they reached a handler"
