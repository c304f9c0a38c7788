"""A whole Bobbin in real processes, between the simulated Slack and the scripted model."""

import asyncio
import contextlib
import json
import os
import random
import shutil
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

import httpx

from bobbin_cli.local_nats import LocalNats
from bobbin_cli.teardown import remove_workers
from bobbin_common.bus.connection import Bus
from bobbin_common.ids import Place
from bobbin_common.store import Store
from bobbin_sim.model import ModelSim
from bobbin_sim.model.scripting import echo
from bobbin_sim.slack import SlackSim
from tests.support.waiting import until

SERVICES = ("slack-edge", "orchestrator", "gateway")
EVERY_SERVICE = (*SERVICES, "router", "scheduler", "transcripts")
MODEL_KEY = "dummy-model-key-7f3a9c"
_PORTS = iter(random.sample(range(10_000, 32_000), 22_000))


def free_port():
    """Below the range that the kernel hands out, since a child binds it only later."""
    for port in _PORTS:
        with contextlib.suppress(OSError), socket.create_server(("127.0.0.1", port)):
            return port
    raise AssertionError("no port is free")


def place_of(message):
    return Place(channel=message.channel, thread=message.thread_ts or message.ts)


class Bobbin:
    """Nothing runs until `start`, so a test can first change `config` or `environment`."""

    def __init__(self, home, slack, model, nats, store):
        self.home, self.slack, self.model, self.nats, self.store = home, slack, model, nats, store
        self.alice = slack.add_user("alice", tz="Asia/Kolkata")
        self.bob = slack.add_user("bob")
        self.channel = slack.add_channel("general")
        self.settings = {"spares": 0, "name": "general"}
        self.config = {"thread": {}, "channels": {self.channel: self.settings}}
        self.environment = {
            "PATH": os.defpath,
            "NATS_URL": nats.url,
            "BOBBIN_DATA_DIR": str(home),
            "BOBBIN_RUNTIME": "process",
            "SLACK_API_URL": slack.api_url,
            "SLACK_BOT_TOKEN": slack.bot_token,
            "SLACK_APP_TOKEN": slack.app_token,
            "ANTHROPIC_API_KEY": MODEL_KEY,
            "ANTHROPIC_BASE_URL": model.url,
        }
        self.processes = {}
        self.ops_ports = {}

    async def start(self, script=None, *, separate=False, **thread):
        """`separate` names services to run in a process each. True is those on a reply's path."""
        self.model.script = script or self.model.script
        self.config["thread"] |= thread
        self.save_config()
        for name in (SERVICES if separate is True else separate) or ["all"]:
            self.launch(name)
        await asyncio.gather(*map(self.ready, self.processes))
        return self

    async def bring_up(self, *names):
        """Launches these with the config as it now is, and waits for them and for no others."""
        self.save_config()
        for name in names:
            self.launch(name)
        await asyncio.gather(*map(self.ready, names))

    def save_config(self):
        (self.home / "bobbin.next").write_text(json.dumps(self.config))
        (self.home / "bobbin.next").replace(self.home / "bobbin.json5")

    def launch(self, name):
        """`slack-edge:2` is a second replica of slack-edge."""
        self.ops_ports[name] = free_port()
        service = f"bobbin_{name.split(':')[0].replace('-', '_')}"
        module = ["bobbin_cli", "run", "all"] if name == "all" else [service]
        with (self.home / "services.log").open("ab") as log:
            self.processes[name] = subprocess.Popen(
                [sys.executable, "-m", *module],
                cwd=self.home,
                env=self.environment | {"BOBBIN_OPS_PORT": str(self.ops_ports[name])},
                stderr=log,
            )

    async def is_ready(self, name):
        assert self.processes[name].poll() is None, self.log
        with contextlib.suppress(OSError):
            reader, writer = await asyncio.open_connection("127.0.0.1", self.ops_ports[name])
            with contextlib.closing(writer):
                writer.write(b"GET /readyz HTTP/1.0\r\n\r\n")
                return b" 200 " in await reader.readline()
        return False

    async def ready(self, name):
        await until(lambda: self.is_ready(name), 60)

    def kill(self, name):
        process = self.nats.process if name == "nats" else self.processes[name]
        process.kill()
        process.wait()

    def revive(self, name):
        if name == "nats":
            self.nats.ensure_running()
        else:
            self.launch(name)

    @property
    def log(self):
        return (self.home / "services.log").read_text()

    def door(self):
        """An HTTP client on the gateway's socket."""
        transport = httpx.AsyncHTTPTransport(uds=str(self.home / "sockets/gateway.sock"))
        return httpx.AsyncClient(transport=transport, base_url="http://gateway", timeout=60)

    def mention(self, text, *, within=None, user=None, channel=None, **more):
        text = f"<@{self.slack.bot_user_id}> {text}"
        if within:
            return self.reply(within, text, user=user, **more)
        return self.slack.say(channel or self.channel, user or self.alice, text, **more)

    def reply(self, root, text, *, user=None, **more):
        return self.slack.say(root.channel, user or self.alice, text, thread_ts=root.ts, **more)

    def said(self, root):
        """All that the bot has said in the thread."""
        return [message.body for message in self.slack.replies(root)]

    async def answer(self, root, containing=""):
        """Waits for a post of the bot's that holds this text."""

        def found():
            return [message for message in self.slack.replies(root) if containing in message.body]

        return (await self.slack.until(found, 60))[-1]

    async def thread(self, root):
        return await self.store.threads.get(place_of(root).key)

    async def thread_where(self, root, condition):
        async def found():
            thread = await self.thread(root)
            return thread if thread and condition(thread) else None

        return await until(found, 60)

    async def settled(self, root):
        """Waits until nothing is owed and no sign of work is left."""
        await self.thread_where(root, lambda thread: thread.joined and not thread.working)
        messages = self.slack.thread(root.channel, root.ts)
        await self.slack.until(lambda: not any(m.reactions.get("eyes") for m in messages))
        await self.slack.until(lambda: not self.slack.status(root.channel, root.ts))

    async def released(self, root):
        await self.thread_where(root, lambda thread: thread.session is None)

    async def workers(self):
        return list((await self.store.workers.items()).values())

    async def spares(self):
        return [worker for worker in await self.workers() if worker.claim is None]

    async def worker_pid(self, root):
        thread = await self.thread_where(root, lambda it: it.session and it.session.worker)
        pid = self.home / "processes" / thread.session.worker / "pid"
        return int(await until(lambda: pid.exists() and pid.read_text()))

    async def audit(self, root, kind="*"):
        records = self.store.audit.read(place_of(root), kind, after=0)
        return [record.message async for record in records]

    async def stop(self):
        for process in self.processes.values():
            process.kill()
            process.wait()
        await remove_workers(self.environment)

    def print_logs(self):
        for log in (*self.home.glob("*.log"), *self.home.glob("processes/*/log")):
            with contextlib.suppress(FileNotFoundError):  # Its worker has just been removed.
                print(f"--- {log.relative_to(self.home)}")
                print(log.read_text(errors="replace")[-6000:])


@contextlib.asynccontextmanager
async def installed(*, show_logs=True, **slack_options):
    home = Path(tempfile.mkdtemp(prefix="bobbin-")).resolve()  # Socket paths must be short.
    async with contextlib.AsyncExitStack() as stack:
        stack.callback(shutil.rmtree, home, ignore_errors=True)
        nats = LocalNats(home / "nats")
        nats.ensure_running()
        stack.callback(nats.stop)
        slack = await stack.enter_async_context(SlackSim(**{"rate_limits": False} | slack_options))
        model = await stack.enter_async_context(ModelSim(echo, key=MODEL_KEY))
        store = Store(await stack.enter_async_context(Bus.connect(nats.url)))
        await store.declare()
        bobbin = Bobbin(home, slack, model, nats, store)
        stack.push_async_callback(bobbin.stop)
        if show_logs:
            stack.callback(bobbin.print_logs)
        yield bobbin
