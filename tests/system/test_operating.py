"""What an operator sees of a running service."""

import asyncio

import httpx
from aiohttp import web
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

from bobbin_sim.model import Fail
from tests.support.scripts import Held
from tests.support.site import site
from tests.support.waiting import until


async def ops(bobbin, name, path):
    async with httpx.AsyncClient(trust_env=False) as client:
        return await client.get(f"http://127.0.0.1:{bobbin.ops_ports[name]}/{path}")


async def unready(bobbin, name):
    checks = (await ops(bobbin, name, "readyz")).json()
    return [check for check, holds in checks.items() if not holds]


async def test_readiness_follows_the_socket_and_the_bus(bobbin):
    await bobbin.start()
    bobbin.slack.faults.refuse_handshakes(1000)
    bobbin.slack.faults.drop_sockets()
    assert await until(lambda: unready(bobbin, "all")) == ["slack"]
    bobbin.slack.faults.recover()
    await bobbin.ready("all")
    bobbin.kill("nats")
    assert await until(lambda: unready(bobbin, "all")) == ["nats"]
    assert (await ops(bobbin, "all", "healthz")).status_code == 200


async def test_sigterm_finishes_the_post_in_hand(bobbin, seated):
    await bobbin.start(separate=True)
    worker = await seated()
    bobbin.slack.faults.delay("chat.postMessage", 1)
    sending = asyncio.create_task(worker.send("last words"))
    await bobbin.slack.until(lambda: bobbin.slack.calls_to("chat.postMessage"))
    bobbin.processes["slack-edge"].terminate()

    assert not (await sending)["is_error"]
    await until(lambda: bobbin.processes["slack-edge"].poll() == 0)


async def test_sigterm_lets_a_model_request_finish(bobbin):
    held = Held()
    await bobbin.start(held, separate=True)
    root = bobbin.mention("hello")
    await held.reached()
    bobbin.processes["gateway"].terminate()
    await until(lambda: "draining" in bobbin.log)
    held.let_go()
    await until(lambda: bobbin.processes["gateway"].poll() == 0)
    bobbin.revive("gateway")

    await bobbin.answer(root)
    assert len(bobbin.model.requests) == 1


async def test_a_dead_credential_reaches_the_ops_channel_and_the_metrics(bobbin):
    bobbin.config["opsChannel"] = channel = bobbin.slack.add_channel("ops")
    await bobbin.start(lambda _: Fail(401, "authentication_error"))
    root = bobbin.mention("one")
    await bobbin.settled(root)
    bobbin.reply(root, "two")
    await bobbin.slack.until(lambda: len(bobbin.said(root)) == 2)

    warnings = await bobbin.slack.until(lambda: bobbin.slack.top_level(channel))
    assert "rejects our credential" in warnings[0].body
    metrics = (await ops(bobbin, "all", "metrics")).text
    assert 'bobbin_troubles_total{kind="dead_credential"} 2.0' in metrics
    assert 'bobbin_ready{check="slack"} 1.0' in metrics


async def test_one_trace_follows_a_message_from_the_edge_to_the_orchestrator(bobbin):
    traces = {}

    async def collect(request):
        assert request.path == "/v1/traces"
        for batch in ExportTraceServiceRequest.FromString(await request.read()).resource_spans:
            for span in batch.scope_spans[0].spans:
                traces.setdefault(span.trace_id, set()).add(span.name)
        return web.Response()

    async with site(collect) as port:
        bobbin.environment["OTEL_EXPORTER_OTLP_ENDPOINT"] = f"http://127.0.0.1:{port}"
        bobbin.environment["OTEL_BSP_SCHEDULE_DELAY"] = "100"
        await bobbin.start(separate=True)
        await bobbin.answer(bobbin.mention("!help"))
        assert await until(lambda: {"intake", "event", "outbox"} in traces.values())
