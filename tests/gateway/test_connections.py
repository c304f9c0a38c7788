"""Connections: what the config admits, where a request may go, and what comes back."""

import asyncio
import base64
import json

import httpx
import pytest
from aiohttp import web

from bobbin_common.config import Config
from bobbin_common.config.connections import Connection
from bobbin_common.errors import Misconfigured, Refused
from bobbin_common.redaction import redact
from bobbin_gateway.connections.addresses import Links, url_for
from bobbin_gateway.connections.credentials import Credential, credential_for
from bobbin_gateway.connections.endpoints import Endpoints, with_endpoint_swapped
from bobbin_gateway.connections.rpc import read_rpcs
from bobbin_orchestrator.fleet.profiles import profile_for
from bobbin_worker.prompts import system_prompt
from tests.support.cards import open_card, press
from tests.support.puppet import puppet
from tests.support.site import site
from tests.support.waiting import until

KEY = "dummy/connection+key-91c2"
API = {"kind": "http", "url": "https://metrics.example.com/tenant/v1"}


def config(*chosen, **connections):
    channels = {"C123": {"connections": chosen or list(connections)}}
    return Config.model_validate({"connections": connections, "channels": channels})


def call(tool, **arguments):
    params = {"name": tool, "arguments": arguments}
    return {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}


async def flowing(*chunks):
    for chunk in chunks:
        yield chunk


@pytest.mark.parametrize(
    ("given", "reason"),
    [
        (API | {"credential": "hunter2-hunter2"}, "never its value"),
        (API | {"credential": "AKIA" + "A" * 16}, "seems to hold a secret"),
        (API | {"credential": "ANTHROPIC_API_KEY"}, "Bobbin's own"),
        (API | {"credential": "SLACK_BOT_TOKEN"}, "Bobbin's own"),
        (API | {"credential": "GITHUB_APP_PRIVATE_KEY"}, "Bobbin's own"),
        (API | {"url": "https://me:pw@example.com"}, "seems to hold a secret"),
        (API | {"url": "https://example.com/?key=1"}, "End the url"),
        (API | {"credential": "KEY", "header": "X-Key", "username": "me"}, "not both"),
        (API | {"ask": ["delete"]}, "does not apply"),
        ({"kind": "mcp"}, 'needs a "url"'),
        ({"kind": "stdio", "command": "x", "credential": "KEY"}, "does not apply"),
        ({"kind": "stdio", "command": "x", "env": {"A": "ghp_" + "a" * 36}}, "hold a secret"),
    ],
)
def test_a_mistaken_connection_is_explained(given, reason):
    with pytest.raises(ValueError, match=reason):
        config(metrics=given)


def test_a_channel_opts_in_only_to_what_is_defined_and_can_work():
    with pytest.raises(ValueError, match='C123: "metrcs" is not defined'):
        config("metrcs", metrics=API)
    with pytest.raises(ValueError, match='other than "slack"'):
        config(slack=API)
    with pytest.raises(ValueError, match='different "scopes"'):
        config(one=API | {"kind": "npm"}, two=API | {"kind": "npm"})


def test_a_worker_is_told_the_host_and_no_more_and_any_change_dates_its_profile():
    metrics = API | {"credential": "METRICS_KEY", "description": "Production graphs."}
    profile = profile_for("C123", config("metrics", metrics=metrics, other=API))

    assert "tenant" not in profile.model_dump_json()
    assert "METRICS_KEY" not in profile.model_dump_json()
    assert (
        "- metrics (metrics.example.com): HTTP API, GET/HEAD $BOBBIN_CONNECTIONS/metrics/<path>. "
        "Production graphs.\n\n"
    ) in system_prompt(profile.channel)
    assert profile == profile_for("C123", config(metrics=metrics))
    assert profile != profile_for("C123", config(metrics=metrics | {"url": API["url"] + "0"}))


def test_a_credential_comes_from_the_environment_or_dotenv(monkeypatch, tmp_path):
    def named(variable):
        return credential_for(Connection.model_validate(API | {"credential": variable}))

    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("GITHUB_TOKEN", "dummy-github-token")
    with pytest.raises(Misconfigured, match="FILED_KEY is not set"):
        named("FILED_KEY")
    (tmp_path / ".env").write_text(f"FILED_KEY={KEY}\nCOPIED_KEY=dummy-github-token\nTINY=abc\n")

    assert named("FILED_KEY").headers == {"authorization": f"Bearer {KEY}"}
    assert redact(KEY) == "[redacted]"
    for variable, reason in {"COPIED_KEY": "Bobbin's own", "TINY": "too short"}.items():
        with pytest.raises(Misconfigured, match=reason):
            named(variable)


@pytest.mark.parametrize("kind", ["http", "npm"])
@pytest.mark.parametrize(
    "path",
    [
        *("..", "a/../../b", "./a", "%2e%2E/b", "%252e%252e/b", "..;x/b", "..%20/b", "%c0%ae/b"),
        *("%EF%BC%8E%EF%BC%8E/b", "a%2fb", "a%5Cb", "a\\b", "/example.org", "a//b", "a%00"),
        *("@s%2f..", "@s%2fa%2f..%2f..", "@..%2fa"),
    ],
)
def test_a_path_cannot_leave_the_configured_url(kind, path):
    with pytest.raises(Refused):
        url_for(Connection.model_validate(API | {"kind": kind}), path.encode(), b"")


@pytest.mark.parametrize(
    ("kind", "path", "query", "expected"),
    [
        ("http", "", "", ""),
        ("http", "a%20b/", "q=up{x}/../#&r=%2F", "a%20b/?q=up%7Bx%7D/../%23&r=%2F"),
        ("http", "@example.org#", "", "@example.org%23"),
        ("npm", "@acme%2fspool", "", "@acme%2fspool"),
        ("npm", "tenant/v1/spool/-/spool.tgz", "", "spool/-/spool.tgz"),
    ],
)
def test_an_ordinary_path_is_kept(kind, path, query, expected):
    url = url_for(Connection.model_validate(API | {"kind": kind}), path.encode(), query.encode())
    assert str(url) == f"{API['url']}/{expected}"


def test_only_links_under_the_configured_url_lead_back_to_the_gateway():
    root = httpx.URL("https://example.com/repo/")
    links = Links(root, root.join("simple/a/"), "http://relay/c/")
    expected = {
        "../../files/a.whl#sha256=00": "http://relay/c/files/a.whl#sha256=00",
        "/repo/a.whl?x=1&amp;y=2": "http://relay/c/a.whl?x=1&amp;y=2",
        "http://EXAMPLE.com/repo/a.whl": "http://relay/c/a.whl",
        "/repo-admin/a.whl": "https://example.com/repo-admin/a.whl",
        "https://example.com:8443/repo/a.whl": "https://example.com:8443/repo/a.whl",
    }
    for link, ours in expected.items():
        assert links.in_html(f"<a href='{link}'>".encode()).decode() == f'<a href="{ours}">'
    page = rb'{"url": "https:\/\/example.com\/repo\/a.whl"}'
    assert json.loads(links.in_json(page, b"url")) == {"url": "http://relay/c/a.whl"}


async def test_an_echo_is_masked_wherever_the_stream_is_cut_and_an_event_is_not_held_back():
    credential, text = Credential(spellings=(KEY.encode(),)), f"a {KEY} dummy\n\n".encode()
    for cut in range(len(text)):
        *sent, last = [it async for it in credential.masking(flowing(text[:cut], text[cut:]))]
        assert (b"".join(sent), last) == (b"a [redacted] dummy\n\n", b"")


async def test_an_endpoint_is_lent_to_one_worker_while_its_stream_lasts():
    endpoints, stream = Endpoints(), httpx.URL("https://example.com/sse")
    chunks = flowing(b": hi\n\nevent: endp", b"oint\r\ndata: /post?s=1\r\n\r\ndata:", b" 1\n\n")
    with endpoints.lending("mine", "/c/", stream) as swap:
        sent = b"".join([it async for it in with_endpoint_swapped(chunks, swap)]).decode()
        path = sent.split()[3]
        assert sent == f"event: endpoint\ndata: {path}\n\ndata: 1\n\n"
        assert endpoints.find("mine", path) == "https://example.com/post?s=1"
        assert endpoints.find("theirs", path) is None
        with pytest.raises(httpx.RemoteProtocolError):
            swap("https://example.org/post")
    assert endpoints.find("mine", path) is None


@pytest.mark.parametrize(
    "body",
    [
        '{"method": "tools/call", "params": {"name": "drop", "name": "read"}}',
        '{"method": "tools/call", "params": {"name": "read", "NAME": "drop"}}',
        '{"method": "tools/call", "method": "ping", "params": {"name": "drop"}}',
        '{"method": "ping", "Method": "tools/call", "params": {"name": "drop"}}',
        '{"method": "tools/call ", "params": {"name": "drop"}}',
        '{"method": "tools/call", "params": {"name": "drop "}}',
        '{"method": "tools/call", "params": {"name": ["drop"]}}',
        '{"method": "tools/call", "params": ["drop"]}',
        '[[{"method": "tools/call", "params": {"name": "drop"}}]]',
        '{"method": "ping"} {"method": "tools/call", "params": {"name": "drop"}}',
        '{"method": "ping", "params": "\\ud800"}',
        pytest.param("[" * 10_000, id="deep"),
        "[]",
    ],
)
def test_a_message_that_could_be_read_two_ways_is_refused(body):
    with pytest.raises(Refused):
        read_rpcs(body.encode(), {})


def test_a_tool_on_the_ask_list_is_known_in_any_spelling():
    batch = json.dumps([call("read"), call("Drop-Table"), {"id": 1, "result": {}}]).encode()
    assert [it.needs_a_yes(["drop_*"]) for it in read_rpcs(batch, {})] == [False, True, False]
    for headers in ({"mcp-name": "drop"}, {"mcp-method": "ping"}):
        with pytest.raises(Refused):
            read_rpcs(json.dumps(call("read")).encode(), headers)


@pytest.fixture
async def upstream(bobbin):
    """Starts Bobbin with connections to a server that echoes. Gives the requests that reach it."""
    seen = []

    async def handle(request):
        seen.append(request)
        await request.read()
        if to := request.query.get("to"):
            return web.Response(status=302, headers={"location": to})
        if request.path.endswith("/stream"):
            await (stream := web.StreamResponse()).prepare(request)
            await stream.write(b"first\n")
            await asyncio.Future()
        if request.path.endswith("/hang"):
            await asyncio.Future()
        status, echo = int(request.query.get("status", 200)), {"etag": KEY, "set-cookie": "a=b"}
        headers = {name.lower(): value for name, value in request.headers.items()}
        return web.json_response(headers, status=status, headers=echo)

    async with site(handle) as port:
        keyed = {"url": f"http://localhost:{port}/v1", "credential": "KEY"}
        bobbin.config["connections"] = {
            "api": keyed | {"kind": "http"},
            "named": keyed | {"kind": "http", "header": "X-Key", "methods": ["POST"]},
            "index": keyed | {"kind": "pip", "username": "me"},
            "tools": keyed | {"kind": "mcp", "ask": ["drop"]},
            "slow": keyed | {"kind": "http", "timeoutSeconds": 1},
            "unset": keyed | {"kind": "http", "credential": "UNSET"},
        }
        bobbin.settings |= {"connections": list(bobbin.config["connections"]), "serviceMcp": True}
        bobbin.environment |= {"KEY": KEY, "SERVICE_MCP_TOKEN": "dummy-service-token"}
        bobbin.environment["SERVICE_MCP_URL"] = f"http://localhost:{port}/service"
        await bobbin.start()
        yield seen


async def status(worker, method, path, **options):
    return (await worker.request(method, f"/connections/{path}", **options)).status_code


async def test_the_credential_goes_to_its_upstream_and_nowhere_else(bobbin, door, seated, upstream):
    worker = await seated()
    basic = base64.b64encode(f"me:{KEY}".encode()).decode()
    for method, path, header, value in [
        ("GET", "api/query?q=up", "authorization", f"Bearer {KEY}"),
        ("POST", "named/query", "x-key", KEY),
        ("GET", "index/a.whl", "authorization", f"Basic {basic}"),
        ("GET", "service/", "authorization", "Bearer dummy-service-token"),
    ]:
        response = await door.request(method, f"/connections/{path}", auth=("w", worker.token))
        assert upstream[-1].headers[header] == value
        assert response.json()[header].endswith("[redacted]")
        assert worker.token not in response.text
        assert "cookie" not in [*response.json(), *response.cookies]
    assert upstream[0].path_qs == "/v1/query?q=up"

    upstream.clear()
    for to, location in {"/v1/b": "http://gateway/connections/api/b", "/b": "/b"}.items():
        response = await worker.request("GET", f"/connections/api/a?to={to}")
        assert response.headers["location"].endswith(location)
    assert [request.path for request in upstream] == ["/v1/a", "/v1/a"]
    assert (await worker.request("GET", "/connections/api/")).headers["etag"] == "[redacted]"

    async with door.stream("GET", "/connections/api/stream", headers=worker.headers) as stream:
        assert await anext(stream.aiter_lines()) == "first"
    await until(lambda: upstream[-1].transport is None)

    for path in ("api/?status=401", "slow/hang", "unset/"):
        assert await status(worker, "GET", path) == 502
    assert KEY not in bobbin.log
    first = (await bobbin.audit(worker.root, "outbound"))[0]
    assert (first.asker, first.reason) == (bobbin.alice, "connection api: GET /query")


async def test_a_worker_may_do_only_what_its_channel_and_its_state_allow(
    bobbin, door, seated, upstream
):
    worker, spare = await seated(), await puppet(bobbin, door)
    stranger = await seated(bobbin.slack.add_channel("elsewhere"))
    listing = {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}

    assert await status(stranger, "GET", "api/") == 404
    assert await status(worker, "POST", "api/") == 405
    assert await status(worker, "PUT", "index/a.whl") == 405
    assert await status(worker, "GET", "api/%2e%2e/admin") == 400
    assert await status(worker, "POST", "tools/other", json=listing) == 400
    assert await status(spare, "GET", "api/") == 403
    assert await status(spare, "POST", "tools/", json=[listing, call("read")]) == 403
    assert await status(spare, "GET", "tools/", json=call("read")) == 403
    assert not upstream
    assert [it.allowed for it in await bobbin.audit(worker.root, "outbound")] == [False] * 4

    assert await status(spare, "POST", "tools/", json=listing) == 200
    assert await status(spare, "GET", "index/simple/a/") == 200

    bobbin.settings["connections"].remove("api")
    bobbin.save_config()

    async def is_refused():
        return await status(worker, "HEAD", "api/") == 404

    await until(is_refused)


async def test_a_call_on_the_ask_list_reaches_the_server_only_after_a_yes(bobbin, seated, upstream):
    worker, batch = await seated(), [call("read"), call("drop", table="users")]
    for button, expected in (("deny", 409), ("once", 200)):
        held = asyncio.create_task(status(worker, "POST", "tools/", json=batch))
        card = await open_card(bobbin, worker.root)
        assert "users" in json.dumps(card.blocks)
        assert not upstream
        await press(bobbin, worker.root, button)
        assert await held == expected
    assert [await request.json() for request in upstream] == [batch]

    abandoned = asyncio.create_task(status(worker, "POST", "tools/", json=batch))
    await open_card(bobbin, worker.root)
    abandoned.cancel()
    await press(bobbin, worker.root, "once")

    async def has_lapsed():
        return "lapsed" in (await bobbin.audit(worker.root, "outbound"))[-1].reason

    await until(has_lapsed)
    assert len(upstream) == 1
