"""A reader that has stalled holds up nobody else, and what waits for it is bounded."""

import asyncio
import base64
import contextlib
import io
import json
import os
import socket
from collections import Counter

import aiohttp
import pytest
from aiohttp import web

from bobbin_cli.backup.archive import verified
from bobbin_common.chat import Note
from bobbin_common.inbox import Entry
from bobbin_gateway.unread import MOST_BYTES
from bobbin_slack_edge.slack.api import Slack
from bobbin_slack_edge.slack.socket_mode import SocketMode
from tests.cli.terminal import Terminal
from tests.support.running import running
from tests.support.site import site
from tests.support.waiting import until
from tests.transcripts import jsonl
from tests.transcripts.rig import PLACE, path_of, rigged

MB = 2**20
ENDLESS_MB = 200
BUFFERS_MB = 40
"""More than the kernel's and the clients' buffers on one path can hold between them."""
WHOLE_MB = 30


class Stalled:
    """Sends a request, and reads nothing of the answer until it is told to."""

    def __init__(self, address, line, *headers, body=b""):
        self._socket = socket.socket(socket.AF_UNIX if isinstance(address, str) else socket.AF_INET)
        self._socket.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096 * 16)
        self._socket.connect(address)
        head = [f"{line} HTTP/1.1", "Host: a", "Connection: close", f"Content-Length: {len(body)}"]
        self._socket.sendall("\r\n".join([*head, *headers, "", ""]).encode() + body)
        self._socket.setblocking(False)

    def is_answered(self):
        with contextlib.suppress(BlockingIOError):
            start = self._socket.recv(500, socket.MSG_PEEK)
            assert start.startswith(b"HTTP/1.1 200"), start
            return True

    async def read(self, up_to=None):
        content, loop = bytearray(), asyncio.get_running_loop()
        while chunk := await loop.sock_recv(self._socket, MB):
            content += chunk
            if up_to and content.find(up_to, -len(chunk) - len(up_to)) >= 0:
                break
        return content

    def close(self):
        self._socket.close()


@pytest.fixture
def stall():
    with contextlib.ExitStack() as stack:
        yield lambda *how, **more: stack.enter_context(contextlib.closing(Stalled(*how, **more)))


class Upstream:
    """The model, GitHub, an MCP server and a web site, each with far too much to say."""

    def __init__(self):
        self.sent_mb, self.held_up, self.left = Counter(), set(), set()

    async def handle(self, request):
        path = request.path
        if path.endswith("/tarball"):
            raise web.HTTPFound("/archive")
        if path.endswith("/readme"):
            return web.Response(body=bytes(WHOLE_MB * MB))
        if path.endswith(("/models", "/brief")):
            return web.json_response({"data": []})
        response = web.StreamResponse(headers={"content-type": "text/event-stream"})
        await response.prepare(request)
        try:
            for _ in range(ENDLESS_MB):
                await self._write(response, path)
            return response
        finally:
            self.left.add(path)

    async def _write(self, response, path):
        async with running(response.write((b":" * 1022 + b"\n\n") * 1024)) as (writing,):
            if not (await asyncio.wait([writing], timeout=1))[0]:
                self.held_up.add(path)
            await asyncio.wait([writing])
        self.sent_mb[path] += 1
        if path in self.held_up:  # From then on at a pace that is more like a real server's.
            await asyncio.sleep(0.1)


@pytest.fixture
async def upstream(bobbin):
    async with site((upstream := Upstream()).handle) as port:
        url = upstream.url = f"http://127.0.0.1:{port}"
        bobbin.environment |= dict.fromkeys(("ANTHROPIC_BASE_URL", "GITHUB_URL"), url)
        bobbin.environment |= {"GITHUB_API_URL": url, "GITHUB_TOKEN": "dummy-github-token"}
        bobbin.config["connections"] = {"tickets": {"kind": "mcp", "url": f"{url}/mcp"}}
        bobbin.settings |= {"connections": ["tickets"], "allowedRepos": ["acme/shop"]}
        bobbin.settings["egress"] = [url.removeprefix("http://")]
        await bobbin.start(model="claude-haiku-5-5")
        yield upstream


@pytest.fixture
def ask(bobbin, stall):
    def ask_at(door, worker, line, body=b""):
        secret = base64.b64encode(f"worker:{worker.token}".encode()).decode()
        headers = (f"Authorization: Bearer {worker.token}", f"Proxy-Authorization: Basic {secret}")
        return stall(str(bobbin.home / f"sockets/{door}.sock"), line, *headers, body=body)

    return ask_at


async def test_every_proxy_holds_its_upstream_back_and_lets_go_of_it(upstream, seated, ask):
    slow, other = await seated(), await seated()
    streams = [
        ask("gateway", slow, "POST /model/v1/messages", b'{"model": "claude-haiku-5-5"}'),
        ask("gateway", slow, "GET /connections/tickets/"),
        ask("github", slow, "POST /git/acme/shop.git/git-upload-pack", b"0000"),
        ask("github", slow, "GET /repos/acme/shop/tarball"),
        ask("egress", slow, f"GET {upstream.url}/page"),
    ]
    await until(lambda: len(upstream.held_up | upstream.left) == len(streams))
    assert all(stream.is_answered() for stream in streams)

    assert not (await other.send("Still here"))["is_error"]
    assert b'{"data": []}' in await ask("egress", other, f"GET {upstream.url}/brief").read()
    assert len(await ask("github", other, "GET /repos/acme/shop/readme").read()) > WHOLE_MB * MB
    assert max(upstream.sent_mb.values()) < BUFFERS_MB

    for stream in streams:
        stream.close()
    await until(lambda: len(upstream.left) == len(streams))
    assert max(upstream.sent_mb.values()) < BUFFERS_MB


async def test_a_worker_can_leave_only_so_much_unread(bobbin, upstream, seated, ask):
    slow, other, room = await seated(), await seated(), MOST_BYTES // (WHOLE_MB * MB)
    file = bobbin.slack.add_file("a.bin", bytes(5 * MB), "application/octet-stream")
    bobbin.reply(slow.root, "look", files=[file])
    assert (await slow.request("GET", "events")).json()["deliveries"]
    for number in range(2, 32):
        entry = Entry(number=number, ask=False, item=Note(text="a" * 40_000))
        await bobbin.store.inbox.publish(slow.place, entry, key=f"large-{number}")

    session = f"/sessions/{slow.place.session_id}"
    poll = ask("gateway", slow, f"GET {session}/events")
    download = ask("gateway", slow, f"GET {session}/files/{file.id}")
    reads = [ask("github", slow, "GET /repos/acme/shop/readme") for _ in range(room + 2)]
    await until(lambda: all(it.is_answered() for it in (poll, download, *reads)))

    assert not (await other.send("Still here"))["is_error"]
    assert len(await ask("github", other, "GET /repos/acme/shop/readme").read()) > WHOLE_MB * MB
    assert sum([len(await it.read()) > WHOLE_MB * MB for it in reads]) == room
    assert (await download.read()).endswith(file.content)
    assert len(json.loads((await poll.read()).partition(b"\r\n\r\n")[2])["deliveries"]) == 31
    assert len(await ask("github", slow, "GET /repos/acme/shop/readme").read()) > WHOLE_MB * MB


async def test_a_stalled_browser_holds_up_no_other_and_misses_nothing(tmp_path, stall):
    async with rigged(tmp_path) as rig, (await rig.start()).client() as client:
        cookie = "; ".join(f"{name}={value}" for name, value in client.cookies.items())
        path = f"{path_of(PLACE)}/events"
        stalled = stall(("127.0.0.1", rig.port), f"GET {path}", f"Cookie: {cookie}")
        await until(stalled.is_answered)

        # Each takes some 30 KB once it is escaped, so together they overflow every buffer.
        (await rig.worker()).write(
            *(jsonl.said("&" * 6000) for _ in range(250)), jsonl.said("Fin!")
        )
        async with client.stream("GET", path) as other:
            await anext(line async for line in other.aiter_lines() if "Fin!" in line)
        assert (await stalled.read(up_to=b"Fin!")).count(b"event: row") >= 251


async def test_nats_drops_a_stalled_subscriber_and_tail_says_so(bobbin, tmp_path):
    """`bobbin tail` stands for any subscriber: while it cannot print, it reads nothing."""
    subject, bus = f"bobbin.audit.{bobbin.channel}.top", bobbin.store.bus
    async with Terminal(tmp_path, bobbin.environment).running("tail", "--json") as tail:
        assert b"Following" in await tail.stderr.readline()
        large = json.dumps({"text": "a" * 800_000}).encode()
        for _ in range(40):
            await bus.js.publish(f"{subject}.large", large, timeout=30)
        await until(lambda: "WriteDeadline of 2s" in (bobbin.home / "nats/log").read_text())

        async with running(_drain(tail.stdout)):
            assert b"missed" in await tail.stderr.readline()


async def test_a_backup_waits_for_its_reader_longer_than_nats_would(bobbin):
    for _ in range(40):
        await bobbin.store.bus.js.publish(
            f"bobbin.audit.{bobbin.channel}.top.a", os.urandom(800_000)
        )
    async with Terminal(bobbin.home, bobbin.environment).running("backup", "-") as backup:
        first = await backup.stdout.readexactly(MB)
        await asyncio.sleep(3)  # The stall itself, which has to outlast the write deadline.
        rest, said = await backup.communicate()
    assert backup.returncode == 0, said
    assert "40 messages" in str(verified(io.BytesIO(first + rest))[1])


async def _drain(stream):
    while await stream.read(MB):
        pass


async def test_a_slack_that_takes_no_acks_is_still_heard_and_then_left():
    stored, sockets, events = [], [], 40

    async def deaf_slack(request):
        if request.method == "POST":
            return web.json_response({"ok": True, "url": f"ws://{request.host}/"})
        sockets.append(connection := web.WebSocketResponse())
        await connection.prepare(request)
        request.transport.pause_reading()
        for number in range(events if len(sockets) == 1 else 0):
            id = str(number).ljust(MB // 2)  # So that a few acks fill the socket.
            await connection.send_json({"envelope_id": id, "type": "events_api", "payload": {}})
        while True:  # It is never quiet, so no heartbeat gives it up.
            await connection.send_json({})
            await asyncio.sleep(0.05)

    async def store(*envelope):
        stored.append(envelope)

    async with site(deaf_slack) as port, aiohttp.ClientSession() as http:
        app = Slack(http, f"http://127.0.0.1:{port}/", "xapp-dummy", "SLACK_APP_TOKEN")
        async with running(SocketMode(app, store, store, quiet_seconds=1).run()):
            await until(lambda: len(stored) == events and len(sockets) > 1)
