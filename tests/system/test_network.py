"""The real CLI and its usual tools, going through the gate to servers on loopback."""

import asyncio
import os
import shutil
import ssl
import subprocess
import sys
from importlib.util import find_spec

import pytest
from aiohttp import web

from bobbin_common.claude.cli import BUNDLED_CLI, SWITCHES
from bobbin_common.relay import Relay, proxy_variables
from bobbin_sim.model import Call, Reply
from bobbin_sim.model.scripting import send
from tests.support.cards import press
from tests.support.gate import Internet, gate_to
from tests.support.packages import PACKAGE, tarball, wheel
from tests.support.scripts import bash, steps
from tests.support.site import site

# In a sandbox, loopback is the worker's own. Here it stands for a server elsewhere.
PROXIED = "export no_proxy= NO_PROXY=; "
HTML = "text/html"


async def downloads(request):
    match request.path:
        case "/simple/spool/":
            return web.Response(text='<a href="/spool-1.0-py3-none-any.whl">', content_type=HTML)
        case "/spool-1.0-py3-none-any.whl":
            return web.Response(body=wheel())
        case "/spool":
            version = PACKAGE | {"dist": {"tarball": f"http://{request.host}/spool.tgz"}}
            listing = {"dist-tags": {"latest": "1.0.0"}, "versions": {"1.0.0": version}}
            return web.json_response(PACKAGE | listing)
        case "/spool.tgz":
            return web.Response(body=tarball())
    return web.Response(text=f"contents of {request.path}")


async def outcome(bobbin, port, command):
    bobbin.settings["egress"] = [f"127.0.0.1:{port}"]
    await bobbin.start(steps(bash(PROXIED + command)))
    root = bobbin.mention("fetch it")
    result = (await bobbin.answer(root)).body
    return result, [(it.port, it.allowed) for it in await bobbin.audit(root, "outbound")]


async def test_curl_downloads_from_a_named_server_and_not_from_another(bobbin):
    async with site(downloads) as named, site(downloads) as other:
        result, audited = await outcome(
            bobbin,
            named,
            f"curl -s http://127.0.0.1:{named}/plain; curl -sp http://127.0.0.1:{named}/tunnelled; "
            f"curl -s http://127.0.0.1:{other}/secret",
        )
    assert "contents of /plaincontents of /tunnelled" in result
    assert f"refused 127.0.0.1:{other}: it is a private address" in result
    assert audited == [(named, True), (other, False)]


@pytest.mark.skipif(not find_spec("pip"), reason="pip is not installed")
async def test_pip_downloads_a_package(bobbin):
    async with site(downloads) as port:
        result, audited = await outcome(
            bobbin,
            port,
            f"PIP_CONFIG_FILE=/dev/null {sys.executable} -m pip download spool --no-cache-dir "
            f"--disable-pip-version-check --index-url http://127.0.0.1:{port}/simple",
        )
    assert "Successfully downloaded spool" in result
    assert audited == [(port, True)]


@pytest.mark.skipif(not shutil.which("npm"), reason="npm is not installed")
async def test_npm_installs_a_package(bobbin):
    async with site(downloads) as port:
        result, audited = await outcome(
            bobbin,
            port,
            f"{shutil.which('npm')} install spool --prefix . --cache .npm --globalconfig none "
            f"--no-audit --no-update-notifier --registry http://127.0.0.1:{port}",
        )
    assert "added 1 package" in result
    assert audited == [(port, True)]


async def test_an_agent_whose_request_gave_up_hears_of_the_approval(bobbin):
    # Naming the proxy keeps curl from looking the host up, should the variable ever be missing.
    curl = 'curl -sS --proxy "${http_proxy:?}" http://files.example.com/report'

    def script(request):
        allowed = "has allowed connections to files.example.com" in request.text
        if not request.results:
            return Reply(bash(curl if allowed else f"{curl} --max-time 3"))
        return Reply(send(request, request.results[0].text))

    await bobbin.start(script)
    async with site(downloads) as port, gate_to(internet := Internet(port), bobbin):
        root = bobbin.mention("fetch the report")
        await bobbin.answer(root, "timed out")
        await bobbin.settled(root)
        assert internet.lookups == []

        await press(bobbin, root, "thread")
        await bobbin.answer(root, "contents of /report")
        assert internet.lookups == ["files.example.com"]


def certified(name, folder):
    """A server's TLS context, and the certificate for its clients to trust."""
    make = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key"
    naming = f"-out cert -subj /CN={name} -addext subjectAltName=DNS:{name}"
    subprocess.run(f"{make} {naming}".split(), cwd=folder, check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(folder / "cert", folder / "key")
    return context, folder / "cert"


async def test_webfetch_reads_a_page_over_https(bobbin, seated, tmp_path):
    """The CLI runs bare, with a worker's relay: a worker would not trust the test's certificate."""

    def script(request):
        if "contents of /page" in request.text or request.results:
            return Reply(request.text)
        return Reply(Call("WebFetch", {"url": "https://docs.example.com/page", "prompt": "Quote"}))

    bobbin.model.script, bobbin.settings["egress"] = script, ["docs.example.com"]
    tls, certificate = certified("docs.example.com", tmp_path)
    async with (
        site(downloads, tls) as port,
        gate_to(internet := Internet(port), bobbin) as gate,
        Relay(str(gate.path)).listening() as relay,
    ):
        environment = SWITCHES | proxy_variables(relay, (await seated()).token)
        environment |= {
            "PATH": os.defpath,
            "HOME": str(tmp_path),
            "ANTHROPIC_BASE_URL": bobbin.model.url,
            "ANTHROPIC_API_KEY": bobbin.model.key,
            "NODE_EXTRA_CA_CERTS": str(certificate),
        }
        options = ["--settings", '{"skipWebFetchPreflight": true}', "--allowedTools", "WebFetch"]
        ran = await asyncio.to_thread(
            subprocess.run,
            [BUNDLED_CLI, "--print", "--tools", "WebFetch", *options],
            input=b"Read the page",
            cwd=tmp_path,
            env=environment,
            capture_output=True,
            timeout=90,
        )
    assert b"contents of /page" in ran.stdout
    assert internet.lookups == ["docs.example.com"]
