"""The gate on the wire. Its resolver and connector are fakes, so nothing leaves the machine."""

import asyncio
import json

import pytest
from aiohttp import web

from bobbin_common.approvals import Grant
from bobbin_common.ids import Place
from bobbin_gateway.egress import gate as gate_module
from tests.support.cards import cards, press
from tests.support.gate import PUBLIC, Internet, gate_to
from tests.support.puppet import puppet
from tests.support.site import site
from tests.support.waiting import until


async def mirror(request):
    body = (await request.content.read()).decode()
    return web.json_response({"path": request.raw_path, "body": body, **request.headers})


def mirrored(response):
    return json.loads(response.partition("\r\n\r\n")[2])


@pytest.fixture
async def internet():
    async with site(mirror) as port:
        yield Internet(port)


@pytest.fixture
async def gate(bobbin, internet):
    bobbin.settings["egress"] = "open"
    async with gate_to(internet, bobbin) as gate:
        yield gate


async def grant(bobbin, host):
    given = Grant(name=f"host:{host}", channel=bobbin.channel, by=bobbin.alice, at=0)
    await bobbin.store.grants.put(Grant.key_for(given.name, given.channel), given)


async def test_plain_http_reaches_the_checked_host_and_no_other(gate, internet, seated):
    worker = await seated()
    second = b"GET http://10.0.0.1/ HTTP/1.1\r\nHost: 10.0.0.1\r\n\r\n"
    headers = ("Connection: keep-alive, X-Hop, Content-Length", "X-Hop: 1", "Content-Length: 2")
    line = "POST http://Example.com.:8080?q=%2F"
    response = await gate.ask(worker, line, *headers, body=b"hi" + second)

    assert mirrored(response) == {
        "path": "/?q=%2F",
        "body": "hi",
        "Host": "example.com:8080",
        "Content-Length": "2",
        "Connection": "close",
    }
    assert (internet.lookups, internet.dialled) == (["example.com"], [(PUBLIC, 8080)])


async def test_bodies_are_framed_once_and_carried_whole(gate, seated):
    worker, line = await seated(), "POST http://example.com/"
    both = ("Transfer-Encoding: chunked", "Content-Length: 1")
    seen = mirrored(await gate.ask(worker, line, *both, body=b"2\r\nhi\r\n0\r\n\r\n"))
    assert (seen["body"], seen.get("Content-Length")) == ("hi", None)

    large = "x" * 3_000_000
    response = await gate.ask(worker, line, f"Content-Length: {len(large)}", body=large.encode())
    assert mirrored(response)["body"] == large


async def test_a_tunnel_carries_what_was_sent_before_it_opened(gate, seated):
    early = b"GET /early HTTP/1.0\r\n\r\n"
    response = await gate.ask(await seated(), "CONNECT example.com:443", body=early)
    assert response.startswith("HTTP/1.1 200 Connection established")
    assert '"path": "/early"' in response


async def test_private_addresses_are_never_dialled(bobbin, gate, internet, seated):
    worker = await seated()
    internet.dead = ("93.184.216.1",)
    internet.names = {
        "inside.example.com": ["10.0.0.1", "::ffff:169.254.169.254", "64:ff9b::7f00:1"],
        "mixed.example.com": ["127.0.0.1", "93.184.216.1", PUBLIC],
        "gone.example.com": [],
    }
    for host in ("inside.example.com", "0xa9fea9fe", "[::1]", "[2002:a00:1::]", "localhost"):
        response = await gate.ask(worker, f"CONNECT {host}:443")
        assert response.startswith("HTTP/1.1 403 Bobbin's network gate refused")
        assert "private address" in response
    assert await gate.status(worker, "http://gone.example.com") == 502
    assert internet.dialled == []

    assert await gate.status(worker, "http://mixed.example.com") == 200
    await gate.set(["inside.example.com"])
    assert await gate.status(worker, "http://inside.example.com") == 200
    assert [address for address, _ in internet.dialled] == ["93.184.216.1", PUBLIC, "10.0.0.1"]


async def test_each_host_and_verdict_is_audited_once(bobbin, gate, seated):
    worker = await seated()
    for _ in range(2):
        await gate.status(worker, "http://example.com")
        await gate.status(worker, "http://10.0.0.1")
    await gate.set("closed")
    await gate.status(worker, "http://example.com")

    records = await bobbin.audit(worker.root, "outbound")
    verdicts = [("example.com", True), ("10.0.0.1", False), ("example.com", False)]
    assert [(it.host, it.allowed) for it in records] == verdicts
    assert {it.asker for it in records} == {bobbin.alice}


async def test_a_spare_reaches_only_what_its_channel_may(bobbin, door, gate, internet):
    spare = await puppet(bobbin, door)
    await gate.set(["listed.example.com"])
    await grant(bobbin, "granted.example.com")
    for host, status in {"listed": 200, "granted": 200, "other": 403}.items():
        assert await gate.status(spare, f"http://{host}.example.com") == status
    assert internet.lookups == ["listed.example.com", "granted.example.com"]
    assert await bobbin.store.audit.next(Place(channel=bobbin.channel), "outbound", after=0)

    await gate.set("closed")
    assert "no network access" in await gate.ask(spare, "GET http://granted.example.com")


async def test_bad_requests_are_refused_in_words(gate, internet, seated):
    worker = await seated()
    for url in ("/", "https://example.com", "http://me@example.com", "http://example.com:0"):
        assert await gate.status(worker, url) == 400
    assert " 400 " in await gate.ask(worker, "CONNECT example.com")
    assert " 431 " in await gate.ask(worker, "GET http://example.com", "X: " + "x" * 200_000)
    assert " 400 " in await gate.ask(worker, "GET http://example.com", "X:" + " " * 30_000 + "x")
    for junk in (b"\x16\x03\x01\r\n\r\n", b"CONNECT example.com:443 HTTP/1.0\r\n\r\n"):
        reader, _ = await gate.open(junk)
        assert (await reader.read()).startswith(b"HTTP/1.1 40")
    worker.token = worker.token[:-1]
    assert "Proxy-Authenticate: Basic" in await gate.ask(worker, "GET http://example.com")
    assert internet.lookups == []


@pytest.mark.parametrize("cause", ["released", "removed", "closed"])
async def test_a_tunnel_ends_with_its_welcome(bobbin, gate, seated, cause):
    worker = await seated()
    reader, _ = await gate.tunnel(worker, "example.com:443")
    thread = await bobbin.thread(worker.root)
    if cause == "released":
        await bobbin.store.threads.put(worker.place.key, thread.but(session=None))
    elif cause == "removed":
        await bobbin.store.workers.remove(thread.session.worker, revision=10**9)
    else:
        await gate.set("closed")

    assert await asyncio.wait_for(reader.read(), 30) == b""
    assert await gate.status(worker, "http://example.com") in (403, 407)


async def test_connections_are_bounded_in_number(bobbin, internet, seated):
    bobbin.settings["egress"] = "open"
    async with gate_to(internet, bobbin, per_worker=2, strangers=2, head_seconds=600) as gate:
        worker, other = await seated(), await seated()
        tunnels = [await gate.tunnel(worker, "example.com:443") for _ in range(2)]
        assert await gate.status(worker, "http://example.com") == 429

        silent = [await gate.open() for _ in range(3)]
        assert await asyncio.wait_for(silent[0][0].read(), 30) == b""
        assert await gate.status(other, "http://example.com") == 200

        async def has_room():
            return await gate.status(worker, "http://example.com") == 200

        tunnels[0][1].close()
        assert await until(has_room)


async def test_connections_are_bounded_in_time(bobbin, internet, seated):
    bobbin.settings["egress"] = "open"
    async with gate_to(internet, bobbin, head_seconds=0.05) as gate:
        reader, _ = await gate.open(b"GET http://exam")
        assert b" 408 " in await reader.read()
    async with gate_to(internet, bobbin, idle_seconds=0.3) as gate:
        reader, _ = await gate.send(await seated(), "CONNECT example.com:443")
        await asyncio.wait_for(reader.read(), 30)
        assert reader.at_eof()


async def test_a_new_host_is_put_to_the_thread(bobbin, internet, seated):
    await bobbin.start()
    async with gate_to(internet, bobbin) as gate:
        worker, other = await seated(), await seated()
        _, impatient = await gate.send(worker, "DELETE http://example.com/")
        await bobbin.slack.until(lambda: cards(bobbin, worker.root))
        impatient.close()
        waiting = asyncio.gather(*(gate.status(worker, "http://EXAMPLE.com.") for _ in range(8)))
        assert await gate.status(worker, "http://10.0.0.1") == 403
        assert internet.lookups == []

        await press(bobbin, worker.root, "thread")
        assert await waiting == [200] * 8
        assert len(internet.dialled) == 8
        assert bobbin.said(worker.root) == ["May I connect to example.com?"]

        for asker, url in ((other, "http://example.com"), (worker, "http://example.com:8080")):
            refused = asyncio.create_task(gate.ask(asker, f"GET {url}"))
            await press(bobbin, asker.root, "deny")
            assert "a person denied it" in await refused
            assert await gate.status(asker, url) == 403
        assert bobbin.said(worker.root)[1:] == ["May I connect to example.com:8080?"]
        assert len(internet.lookups) == 8


async def test_a_channels_grant_lasts_until_it_is_revoked(bobbin, internet, seated, monkeypatch):
    monkeypatch.setattr(gate_module, "HOLD_SECONDS", 0)
    await bobbin.start()
    async with gate_to(internet, bobbin) as gate:
        worker, other = await seated(), await seated()
        assert "You will be told" in await gate.ask(worker, "GET http://example.com")
        await press(bobbin, worker.root, "channel")
        assert await gate.status(other, "http://example.com") == 200

        key = Grant.key_for("host:example.com", bobbin.channel)
        await bobbin.store.grants.remove(key, revision=10**9)
        assert "revoked" in await gate.ask(worker, "GET http://example.com")
