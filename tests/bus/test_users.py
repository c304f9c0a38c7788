"""What each user may and may not do, on a real server."""

import asyncio
import sys
from subprocess import PIPE

import nats
import pytest

from bobbin_common.audit import Denied
from bobbin_common.bus.calls import PULSE_SECONDS, Responder, ask
from bobbin_common.bus.catalogue import STREAMS
from bobbin_common.bus.connection import Bus
from bobbin_common.bus.users import SERVICES, User
from bobbin_common.ids import Place
from bobbin_common.records import ChannelName
from bobbin_common.slack_calls import Permalink
from bobbin_common.store import Store
from tests.support.running import running
from tests.support.samples import ROOT

PLACE = Place(channel="C01", thread="1700000000.000100")
ADMINS_ALONE = [
    "$JS.API.STREAM.CREATE.MINE",
    "$JS.API.STREAM.UPDATE.AUDIT",
    "$JS.API.STREAM.DELETE.EVENT",
    "$JS.API.STREAM.PURGE.AUDIT",
    "$JS.API.STREAM.MSG.DELETE.AUDIT",
    "$JS.API.CONSUMER.CREATE.EVENT",
    "$JS.API.CONSUMER.DURABLE.CREATE.EVENT.mine",
    "$JS.API.CONSUMER.DELETE.EVENT.lane-0",
]
CLICK = "bobbin.event.C01.top.click.0"
NOT_ITS_OWN = {
    "slack-edge": ["$KV.threads.C01.top", "bobbin.inbox.C01.top.entry", "_INBOX_gateway.a.b"],
    "orchestrator": [CLICK, "bobbin.call.post", "$KV.spend.x"],
    "gateway": [CLICK, "$KV.grants.x", "$KV.workers.x", "$JS.API.CONSUMER.MSG.NEXT.EVENT.lane-0"],
    "router": [CLICK, "bobbin.call.download", "$JS.API.DIRECT.GET.TRANSCRIPT"],
    "scheduler": [CLICK, "bobbin.call.post", "bobbin.audit.C01.top.decided"],
    "transcripts": ["bobbin.event.C01.top.errand.0", "$JS.API.STREAM.PURGE.KV_threads"],
}


async def refusals(url, *, publish=(), subscribe=()):
    """The subjects, of those given, that the server refuses."""
    errors = []

    async def note(error):
        errors.append(str(error))

    async with Bus.connect(url):  # It waits for the server.
        client = await nats.connect(url, error_cb=note)
    for subject in publish:
        await client.publish(subject, b"{}")
    for subject in subscribe:
        await client.subscribe(subject)
    for _ in range(2):  # The first ping can overtake what is still buffered.
        await client.flush()
    await client.close()
    return [it for it in (*publish, *subscribe) if any(f'"{it.lower()}"' in e for e in errors)]


@pytest.mark.parametrize("service", sorted(SERVICES))
async def test_a_service_is_denied_what_is_not_its_own(secured, service):
    publish = [*NOT_ITS_OWN[service], *ADMINS_ALONE]
    subscribe = [">", "bobbin.>", "bobbin.call.*", "_INBOX.>", "_INBOX_admin.>"]
    its_own = "bobbin.outbox.C01.top.notice.0"
    url = secured.url_as(service)
    refused = await refusals(url, publish=[its_own, *publish], subscribe=subscribe)
    assert refused == publish + subscribe


async def test_ops_can_write_nothing_and_take_nothing(secured):
    writes = [entry.subjects.replace(">", "C01.top.x") for entry in STREAMS]
    takes = ["$JS.API.CONSUMER.MSG.NEXT.EVENT.lane-0", "$JS.ACK.EVENT.lane-0.1.1.1.1.1"]
    publish = [*writes, *takes, *ADMINS_ALONE, "bobbin.call.post", "bell.threads.C01.top"]
    subscribe = ["bobbin.call.post", "_INBOX_gateway.>"]
    refused = await refusals(secured.url_as("ops"), publish=publish, subscribe=subscribe)
    assert refused == publish + subscribe


@pytest.mark.parametrize("replicas", [1, 3], ids=["directly", "as in a cluster"])
async def test_ops_reads_planes_tables_and_large_bodies(secured, admin, replicas):
    record = Denied(tool="Bash", reason="no " * 400_000)
    await admin.audit.publish(PLACE, record, key="k")
    await admin.channel_names.put("C01", ChannelName(name="general"))

    async with Bus.connect(secured.url_as("ops"), replicas=replicas) as bus:
        store = Store(bus)
        assert (await store.audit.next(PLACE, "denied", after=0)).message == record
        assert await store.channel_names.items() == {"C01": ChannelName(name="general")}
        assert len(await bus.js.streams_info()) == len(STREAMS)
    assert not secured.violations


async def test_an_answer_may_follow_any_number_of_pulses(secured, admin):
    async def slowly(call):
        await asyncio.sleep(PULSE_SECONDS * 2.5)
        return "x" * 1_000_000

    async def serve():
        async with Bus.connect(secured.url_as("slack-edge")) as bus, asyncio.TaskGroup() as tasks:
            await Responder(bus, tasks).answer(Permalink, slowly)

    async with running(serve()), Bus.connect(secured.url_as("transcripts")) as bus:
        assert await ask(bus, Permalink(place=PLACE)) == "x" * 1_000_000
    assert not secured.violations


@pytest.mark.parametrize("password", ["", "wrong", "$NATS_PASSWORD_OPS"])
async def test_no_other_password_will_do(secured, admin, password):
    address = secured.url.partition("@")[2]
    with pytest.raises(nats.errors.Error, match="Authorization Violation"):
        await nats.connect(address, user=User.OPS, password=password, allow_reconnect=False)


async def test_the_example_subscriber_hears_a_denial(secured, admin):
    example = await asyncio.create_subprocess_exec(
        sys.executable,
        ROOT / "examples/follow_denials.py",
        env={"NATS_URL": secured.url_as("ops")},
        stdout=PIPE,
    )
    try:
        assert await example.stdout.readline() == b"Following denials.\n"
        await admin.audit.publish(PLACE, Denied(tool="Bash", reason="Nobody asked"), key="k")
        line = (await example.stdout.readline()).decode()
    finally:
        example.kill()
        await example.wait()
    assert line.startswith("C01 1700000000.000100 ")
    assert "Nobody asked" in line
