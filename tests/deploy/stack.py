"""The real Compose file, run from a copy of the source that a test may edit."""

import asyncio
import re
import shutil
import subprocess
from contextlib import suppress
from pathlib import Path

from bobbin_orchestrator.runtimes.docker import WORKER_LABEL
from tests.support.docker import DockerUnavailable
from tests.support.docker.programs import CACHE, run
from tests.support.samples import ROOT

HERE = Path(__file__).parent
SOURCES = ("deploy", "libs", "services", "worker-image")
STAND_IN_PACKAGES = (
    "docker.io",
    "iproute2",
    "nats-server",
    "rootlesskit",
    "socat",
    "uidmap",
    "wget",
)
# Earlier versions lack some of the override's syntax.
OLDEST_COMPOSE = (2, 24, 4)


def find_compose(environment):
    """The command for a Compose that is recent enough. `.ci/run` may have put one in the cache."""
    for command in (
        ["docker", "compose"],
        ["docker-compose"],
        [CACHE / "compose/bin/docker-compose"],
    ):
        with suppress(FileNotFoundError, RuntimeError):
            version = run(*command, "version", "--short", env=environment)
            if tuple(map(int, re.findall(r"\d+", version))) >= OLDEST_COMPOSE:
                return command
    raise DockerUnavailable(f"Compose {'.'.join(map(str, OLDEST_COMPOSE))} or later is missing")


def copy_source(root):
    """Leaves out the secrets and settings of any real deployment in this checkout."""
    private = shutil.ignore_patterns(
        ".env", "connections.env", "bobbin.json5", "__pycache__", ".venv"
    )
    for folder in SOURCES:
        shutil.copytree(ROOT / folder, root / folder, ignore=private)
    for file in (".dockerignore", "constraints.txt", "pyproject.toml"):
        shutil.copy(ROOT / file, root)


def stand_in(engine):
    debian = engine.debian_image(STAND_IN_PACKAGES)
    return engine.build("bobbin-test-stand-in", HERE / "stand-ins.Dockerfile", HERE, DEBIAN=debian)


class Stack:
    def __init__(self, engine, root):
        self.engine, self.root, self.deploy = engine, root, root / "deploy"
        self.command = find_compose(engine.environment)
        self.images = {"PYTHON_IMAGE": engine.python_image(), "STAND_IN_IMAGE": stand_in(engine)}
        copy_source(root)
        shutil.copy(HERE / "compose.override.yaml", self.deploy)
        (self.deploy / "config").mkdir(exist_ok=True)
        # Debian's NATS 2.9 refuses to start with this setting.
        nats = self.deploy / "nats.conf"
        nats.write_text(nats.read_text().replace("sync_interval: always", ""))

    def save_env_file(self, variables):
        lines = [f"{name}={value}\n" for name, value in (variables | self.images).items()]
        (self.deploy / ".env").write_text("".join(lines))

    async def start_surroundings(self):
        """Starts what a real host would have anyway: a base image for dind, and a way to Slack."""
        await self.down("--volumes")
        await self.compose("up", "--detach", "--build", "--wait", "dind", "nats", "relay")
        archive = self.root / "base.tar"
        await asyncio.to_thread(
            self.engine.docker, "save", "-o", archive, self.images["PYTHON_IMAGE"]
        )
        with archive.open("rb") as saved:
            await self.dind("load", stdin=saved)
        archive.unlink()

    async def up(self):
        """The one command that deploys."""
        await self.compose("up", "-d", "--build")

    async def down(self, *flags):
        """Docker 20.10 now and then miscounts a network's endpoints, and then keeps it until the
        daemon restarts (moby/moby#43286). All else has gone, and the next `up` reuses it."""
        try:
            await self.compose("down", "--remove-orphans", "--timeout=1", *flags)
        except RuntimeError as error:
            if "has active endpoints" not in str(error):
                raise

    async def containers(self):
        """Each running service's container id."""
        listed = await self.compose("ps", "--format", "{{.Service}} {{.ID}}")
        return dict(line.split() for line in listed.splitlines())

    async def container_of(self, worker):
        """The worker's container in dind, or an empty string."""
        return await self.dind("ps", "--all", "--quiet", f"--filter=label={WORKER_LABEL}={worker}")

    async def has_removed(self, worker):
        return not await self.container_of(worker)

    async def operate(self, *arguments, **options):
        return await self.compose("run", "--rm", "-T", "bobbin", *arguments, **options)

    async def dind(self, *arguments, **options):
        return await self.compose("exec", "-T", "dind", "docker", *arguments, **options)

    async def back_up(self, file):
        def save():
            command = [*self.command, "run", "--rm", "-T", "bobbin", "backup", "-"]
            options = {"cwd": self.deploy, "env": self.engine.environment, "timeout": 120}
            with file.open("wb") as out:
                subprocess.run(command, stdin=subprocess.DEVNULL, stdout=out, check=True, **options)

        await asyncio.to_thread(save)

    async def compose(self, *arguments, stdin=subprocess.DEVNULL):
        """In a thread, since the simulators must go on answering meanwhile."""
        options = {"cwd": self.deploy, "env": self.engine.environment, "stdin": stdin}
        return await asyncio.to_thread(run, *self.command, *arguments, **options)
