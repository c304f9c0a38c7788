"""A worker process with the real CLI, between the stand-in gateway and the simulated model."""

import asyncio
import os
import signal
import subprocess
import sys
import tempfile
from contextlib import asynccontextmanager, suppress
from pathlib import Path

from bobbin_common.worker_api import Launch
from bobbin_sim.model import Call, ModelSim, Reply
from bobbin_sim.model.scripting import echo, send
from tests.support.waiting import until
from tests.worker.stand_in import PLACE, PROFILE, TOKEN, StandIn


class Rig:
    def __init__(self, folder, model, gateway):
        self.folder, self.model, self.gateway = folder, model, gateway
        self.work_dir, self.claude_dir = folder / "work", folder / "claude"
        self.process = None

    @property
    def log(self):
        return (self.folder / "log").read_text()

    def configure(self, **profile):
        self.gateway.boot = self.gateway.boot.but(profile=PROFILE.but(**profile))

    async def start(self, program=("-m", "bobbin_worker"), **environment):
        launch = Launch(
            token=TOKEN,
            channel=PLACE.channel,
            socket=self.gateway.socket,
            work_dir=str(self.work_dir),
            claude_dir=str(self.claude_dir),
            shelves_dir=str(self.folder),
        )
        homes = dict.fromkeys(("HOME", "TMPDIR"), str(self.folder))
        environment |= {"PATH": os.defpath, "BOBBIN_WORKER": launch.model_dump_json(), **homes}
        with (self.folder / "log").open("a") as log:
            self.process = await asyncio.create_subprocess_exec(
                *(sys.executable, *program),
                env=environment,
                stderr=log,
                start_new_session=True,
            )

    async def ask(self, text, **more):
        """The first ask starts the worker, and comes with its claim."""
        self.gateway.say(text, **more)
        if not self.gateway.assignment:
            self.gateway.assign()
        if not self.process:
            await self.start()

    async def turn(self, text, *steps, **more):
        """Asks, has the model take `steps` if any are given, and returns the turn's report."""
        if steps:
            self.play(*steps)
        count = len(self.gateway.reports) + 1
        await self.ask(text, **more)
        return await self.report(count)

    async def report(self, number):
        await until(lambda: len(self.gateway.reports) >= number)
        return self.gateway.reports[number - 1]

    def play(self, *steps):
        """Each step is an answer or a script. When they run out, the model only mutters."""
        remaining = list(steps)

        def script(request):
            step = remaining.pop(0) if remaining else Reply("Hm.")
            return step(request) if callable(step) else step

        self.model.script = script

    async def delivered(self):
        await until(lambda: self.gateway.polled_after == len(self.gateway.inbox))

    async def command_started(self, name):
        """The pid of the command that `wait_for_file(name)` runs."""
        path = self.work_dir / f"{name}.pid"
        return int(await until(lambda: path.exists() and path.read_text()))

    async def heartbeats(self, count):
        """Waits for that many more. They are also how a test lets the worker's own time pass."""
        target = self.gateway.heartbeats + count
        await until(lambda: self.gateway.heartbeats >= target)

    async def exit_status(self):
        return await asyncio.wait_for(self.process.wait(), 30)

    async def cli_pid(self):
        pgrep = await asyncio.create_subprocess_exec(
            "pgrep", "-P", str(self.process.pid), stdout=asyncio.subprocess.PIPE
        )
        return int((await pgrep.communicate())[0])

    async def kill(self):
        if self.process:
            with suppress(ProcessLookupError):
                os.killpg(self.process.pid, signal.SIGKILL)
            await self.process.wait()


@asynccontextmanager
async def running_rig():
    # A unix socket's path is limited to about a hundred bytes, which pytest's folders can pass.
    with tempfile.TemporaryDirectory(prefix="bobbin-", ignore_cleanup_errors=True) as folder:
        async with ModelSim(echo, key=TOKEN) as model:
            rig = Rig(Path(folder), model, StandIn(Path(folder) / "gateway.sock", model.url))
            await rig.gateway.start()
            try:
                yield rig
            finally:
                await rig.kill()
                await rig.gateway.stop()
                if rig.process:
                    print(rig.log)


def is_alive(pid):
    """An orphan stays a zombie where nothing reaps it, as in a container without an init."""
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True).stdout
    return bool(state.strip()) and not state.strip().startswith(b"Z")


def answer(markdown, **more):
    """A step that sends `markdown`."""
    return lambda request: Reply(send(request, markdown, **more))


def wait_for_file(name, **more):
    """A command that runs until the test creates `name` in the working folder."""
    command = f"echo $$ > {name}.pid; while [ ! -e {name} ]; do sleep 0.02; done; echo released"
    return Call("Bash", {"command": command, **more})
