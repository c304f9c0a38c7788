"""One stack for a module's tests, each of which has Slack threads of its own."""

import contextlib
import tempfile
from pathlib import Path
from types import SimpleNamespace

import pytest
import pytest_asyncio
from aiohttp import web

from bobbin_common.bus.connection import Bus
from bobbin_common.store import Store
from bobbin_sim.model import ModelSim
from bobbin_sim.model.scripting import echo
from bobbin_sim.slack import SlackSim
from tests.bus.secured import PASSWORDS, url_as
from tests.deploy import relay
from tests.deploy.stack import Stack
from tests.support.bobbin import MODEL_KEY, Bobbin, free_port
from tests.support.docker.fixtures import skipped_if_unavailable

VARIABLES = {
    "SLACK_API_URL": f"{relay.SLACK_ORIGIN}/api/",
    "SLACK_BOT_TOKEN": SlackSim.bot_token,
    "SLACK_APP_TOKEN": SlackSim.app_token,
    "ANTHROPIC_BASE_URL": relay.MODEL_ORIGIN,
    "ANTHROPIC_API_KEY": MODEL_KEY,
    "BOBBIN_VIEWER_TOKEN": "dummy-viewer-token",
    "BOBBIN_VIEWER_PORT": free_port(),
    "OTEL_EXPORTER_OTLP_ENDPOINT": "http://traces.invalid",
    **PASSWORDS,
}


@pytest.fixture(scope="module")
def stack(engine):
    # Not pytest's tmp_path, which is too long for a socket's address.
    with tempfile.TemporaryDirectory(prefix="bobbin-") as root, skipped_if_unavailable():
        stack = Stack(engine, Path(root))
        stack.save_env_file(VARIABLES)
        yield stack


@pytest.fixture(scope="module")
def traces():
    """All that the services have exported."""
    return bytearray()


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def deployed(stack, traces):
    sockets = stack.root / "sockets"
    sockets.mkdir()
    async with contextlib.AsyncExitStack() as exits:
        enter, port = exits.enter_async_context, free_port()
        slack = await enter(SlackSim(rate_limits=False, port=port, origin=relay.SLACK_ORIGIN))
        exits.callback((await relay.offer(sockets / "slack", port)).close)
        model = await enter(ModelSim(echo, key=MODEL_KEY, port=(port := free_port())))
        exits.callback((await relay.offer(sockets / "model", port)).close)
        exits.callback((await relay.borrow(sockets / "nats", port := free_port())).close)
        nats = SimpleNamespace(url=url_as("admin", port))

        await enter(collecting(sockets / "traces", traces))

        exits.push_async_callback(stack.down, "--volumes")
        await stack.start_surroundings()
        store = Store(await enter(Bus.connect(nats.url)))
        bobbin = Bobbin(stack.deploy / "config", slack, model, nats, store)
        configure(bobbin)
        async with logs_shown(stack):
            await stack.up()
        yield bobbin


@pytest_asyncio.fixture(loop_scope="module")
async def bobbin(deployed, stack):
    deployed.model.script = echo
    async with logs_shown(stack):
        yield deployed


def configure(bobbin):
    (bobbin.home / "handbook").mkdir()
    (bobbin.home / "handbook/page.md").write_text("From the handbook.\n")
    bobbin.settings |= {"spares": 1, "knowledge": ["handbook"]}
    bobbin.config["thread"]["maxProcesses"] = 160
    bobbin.ambient_channel = bobbin.slack.add_channel("lounge")
    bobbin.config["channels"][bobbin.ambient_channel] = {"spares": 0, "wake": "ambient"}
    bobbin.save_config()


@contextlib.asynccontextmanager
async def collecting(socket, traces):
    async def receive(request):
        traces.extend(await request.read())
        return web.Response()

    await (runner := web.ServerRunner(web.Server(receive))).setup()
    await web.UnixSite(runner, socket).start()
    socket.chmod(0o666)
    try:
        yield
    finally:
        await runner.cleanup()


@contextlib.asynccontextmanager
async def logs_shown(stack):
    """pytest prints them if the test fails."""
    try:
        yield
    finally:
        print(await stack.compose("logs", "--tail=40"))
