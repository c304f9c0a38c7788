"""The real CLI, pip and npm, reaching servers on loopback that each demand a key."""

import contextlib
import json
import shutil
import socket
import sys
from importlib.util import find_spec

import pytest
from aiohttp import web
from mcp.server.mcpserver import MCPServer
from mcp.types import ToolAnnotations
from starlette.responses import Response

from bobbin_common.web import serve_http
from bobbin_sim.model import Call, Reply
from tests.support.cards import press
from tests.support.packages import PACKAGE, tarball, wheel
from tests.support.running import running
from tests.support.scripts import bash, steps
from tests.support.site import site
from tests.support.waiting import until

KEY = "dummy-connection-key-91c2"
LOCAL_SERVER = """
import os, sys, time
from mcp.server.mcpserver import MCPServer
server = MCPServer("local")
server.tool("greet")(lambda: os.environ["GREETING"])
for _ in range(1200):
    if os.path.exists(sys.argv[1]):
        sys.exit(server.run())
    time.sleep(0.05)
"""


@contextlib.asynccontextmanager
async def tracker(kind):
    """A real MCP server. Gives its connection, and the tickets that it has closed."""
    server, closed = MCPServer("tracker", log_level="ERROR"), []

    @server.tool(annotations=ToolAnnotations(read_only_hint=True))
    def read(ticket: int) -> str:
        return f"Ticket {ticket} was filed with {KEY}"

    @server.tool()
    def close(ticket: int) -> str:
        closed.append(ticket)
        return f"Closed {ticket}"

    server.tool("tickets.count")(lambda: "7 tickets")
    server.tool("purge")(lambda: closed.append("all"))

    app = server.sse_app() if kind == "sse" else server.streamable_http_app()

    async def guarded(scope, receive, send):
        known = (b"authorization", f"Bearer {KEY}".encode()) in scope["headers"]
        await (app if known else Response(status_code=401))(scope, receive, send)

    listener = socket.create_server(("127.0.0.1", 0))
    url = f"http://127.0.0.1:{listener.getsockname()[1]}/{kind}"
    async with app.router.lifespan_context(app), running(serve_http(guarded, listener)):
        yield {"kind": kind, "url": url, "credential": "KEY", "ask": ["close"]}, closed


def connect(bobbin, **connections):
    bobbin.config["connections"] = connections
    bobbin.settings["connections"] = list(connections)
    bobbin.environment["KEY"] = KEY


def once_loaded(tool, *calls):
    """A server may connect after the turn has begun. A search that finds its tool has no text."""

    def script(request):
        searches = [result for result in request.results if result.name == "ToolSearch"]
        if len(searches) < 30 and all(result.text for result in searches):
            return Reply(Call("ToolSearch", {"query": f"select:{tool}"}))
        return steps(*searches, *calls)(request)

    return script


def last_results(bobbin):
    return [it for it in bobbin.model.requests[-1].results if it.name != "ToolSearch"]


@pytest.mark.parametrize("kind", ["mcp", "sse"])
async def test_remote_tools_run_unasked_but_for_those_on_the_ask_list(bobbin, kind):
    read, close = "mcp__tracker__read", "mcp__tracker__close"
    calls = Call(read, {"ticket": 1}), Call(close, {"ticket": 2}), Call(close, {"ticket": 3})
    async with tracker(kind) as (connection, closed):
        connect(bobbin, tracker=connection)
        bobbin.settings["permissionMode"] = "ask"
        await bobbin.start(once_loaded(close, *calls))
        root = bobbin.mention("tidy the tickets")
        await press(bobbin, root, "deny")
        await press(bobbin, root, "once")
        await bobbin.answer(root, "Closed 3")

    was_read, denied, _ = last_results(bobbin)
    assert "Ticket 1 was filed with [redacted]" in was_read.text
    assert denied.is_error
    assert "NOT approved (denied)" in denied.text
    assert closed == [3]
    audited = [(it.reason, it.allowed) for it in await bobbin.audit(root, "outbound")]
    assert ("connection tracker: tools/call close", True) in audited


async def test_in_plan_mode_only_tools_that_are_known_to_read_run(bobbin):
    arguments = {"read": {"ticket": 1}, "tickets_count": {}, "purge": {}, "close": {"ticket": 2}}
    calls = [Call(f"mcp__tracker__{name}", given) for name, given in arguments.items()]
    async with tracker("mcp") as (connection, closed):
        connect(bobbin, tracker=connection | {"readOnly": ["tickets.*"]})
        bobbin.settings["permissionMode"] = "plan"
        await bobbin.start(once_loaded("mcp__tracker__close", *calls))
        root = bobbin.mention("tidy the tickets")
        await bobbin.answer(root, "plan mode")

    marked, listed, *others = last_results(bobbin)
    assert ("Ticket 1" in marked.text, "7 tickets" in listed.text) == (True, True)
    assert [it.is_error and "plan mode" in it.text for it in others] == [True, True]
    assert (closed, len(bobbin.said(root))) == ([], 1)


async def test_a_local_server_and_an_api_work_beside_servers_that_do_not(bobbin):
    async def api(request):
        return web.Response(text=f"{request.path_qs} {request.headers['x-key'] == KEY}")

    async def failing(request):
        return web.Response(status=503)

    def script(request):
        turn_began.touch()  # The local server answers no sooner, so the turn cannot wait for it.
        query = bash('curl -s "$BOBBIN_CONNECTIONS/metrics/query?q=up"; env')
        return once_loaded("mcp__local__greet", Call("mcp__local__greet", {}), query)(request)

    turn_began = bobbin.home / "turn-began"
    async with site(failing) as down, site(api) as port:
        with socket.create_server(("127.0.0.1", 0)) as silent:
            local = {"command": sys.executable, "args": ["-c", LOCAL_SERVER, str(turn_began)]}
            metrics = {"url": f"http://127.0.0.1:{port}/v1", "credential": "KEY", "header": "X-Key"}
            connect(
                bobbin,
                local=local | {"kind": "stdio", "env": {"GREETING": "hello from here"}},
                metrics=metrics | {"kind": "http"},
                down={"kind": "sse", "url": f"http://127.0.0.1:{down}"},
                silent={"kind": "mcp", "url": f"http://127.0.0.1:{silent.getsockname()[1]}"},
            )
            await bobbin.start(script)
            await bobbin.answer(bobbin.mention("look around"), "Result")

    greeting, queried = last_results(bobbin)
    assert "hello from here" in greeting.text
    assert queried.text.startswith("/v1/query?q=up True")
    assert KEY not in queried.text
    assert len(bobbin.model.requests) < 30


async def registry(request):
    if request.headers.get("authorization") != f"Bearer {KEY}":
        return web.Response(status=401)
    match request.path:
        case "/py/simple/spool/":
            link = f'<a href="http://{request.host}/py/files/spool-1.0-py3-none-any.whl">'
            return web.Response(text=link, content_type="text/html")
        case "/py/files/spool-1.0-py3-none-any.whl":
            return web.Response(body=wheel())
        case "/js/spool" | "/scoped/@acme/spool":
            version = PACKAGE | {
                "dist": {"tarball": f"http://{request.host}{request.path}/-/a.tgz"}
            }
            listing = {"dist-tags": {"latest": "1.0.0"}, "versions": {"1.0.0": version}}
            return web.json_response(PACKAGE | listing)
        case "/js/spool/-/a.tgz" | "/scoped/@acme/spool/-/a.tgz":
            return web.Response(body=tarball())
    return web.Response(status=404)


@pytest.mark.skipif(not (find_spec("pip") and shutil.which("npm")), reason="needs pip and npm")
async def test_a_spare_installs_from_private_registries_and_is_replaced_on_a_change(bobbin):
    out = bobbin.home / "installed"
    npm = f"{shutil.which('npm')} --globalconfig none --no-audit --no-update-notifier"
    async with site(registry) as port:
        url, keyed = f"http://localhost:{port}", {"credential": "KEY"}
        connect(
            bobbin,
            py=keyed | {"kind": "pip", "url": f"{url}/py"},
            js=keyed | {"kind": "npm", "url": f"{url}/js"},
            acme=keyed | {"kind": "npm", "url": f"{url}/scoped", "scopes": ["@acme"]},
        )
        locked = {"version": "1.0.0", "resolved": f"{url}/js/spool/-/a.tgz"}
        manifest = {"dependencies": {"spool": "1.0.0"}}
        lockfile = {"lockfileVersion": 3, "packages": {"": manifest, "node_modules/spool": locked}}
        out.mkdir()
        (out / "package.json").write_text(json.dumps(manifest))
        (out / "package-lock.json").write_text(json.dumps(lockfile))
        bobbin.settings["spares"] = 1
        bobbin.settings["setup"] = (
            f"cd {out}; (PIP_CONFIG_FILE=/dev/null {sys.executable} -m pip download spool "
            f"--no-cache-dir --disable-pip-version-check && "
            f"{npm} install @acme/spool --prefix . --cache .npm) > setup.log 2>&1; touch done"
        )
        await bobbin.start()
        await until((out / "done").exists, 60)

    assert "Successfully downloaded spool" in (out / "setup.log").read_text()
    assert "added 2 packages" in (out / "setup.log").read_text()
    assert "/connections/" not in (out / "package-lock.json").read_text()

    (first,) = await bobbin.spares()
    bobbin.config["connections"]["py"]["url"] += "2"
    bobbin.save_config()

    async def is_replaced():
        spares = await bobbin.spares()
        return spares and first.id not in [it.id for it in spares]

    await until(is_replaced, 60)
