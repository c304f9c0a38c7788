"""Real git and gh, and a Bobbin whose GitHub is the simulator."""

import asyncio
import contextlib
import fcntl
import functools
import os
import re
import shutil
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

import httpx
import pytest

from bobbin_common.relay import Relay
from bobbin_common.worker_api import Committer
from bobbin_sim.github import GitHubSim
from bobbin_worker.github_access import github_environment
from tests.support.bobbin import free_port, installed
from tests.support.docker.programs import CACHE
from tests.support.missing import give_up
from tests.support.puppet import puppet, quiet_root

OLDEST_GH = (2, 80)
IDENTITY = Committer(name='Bobbin "B" Bot', email="bobbin@example.com")


def _recent(gh):
    if not (gh and Path(gh).exists()):
        return False
    with tempfile.TemporaryDirectory() as home:
        quiet = {"HOME": home, "GH_TELEMETRY": "0", "GH_NO_UPDATE_NOTIFIER": "1"}
        said = subprocess.run([gh, "--version"], env=quiet, capture_output=True, text=True).stdout
    version = re.search(r"(\d+)\.(\d+)", said)
    return bool(version) and tuple(map(int, version.groups())) >= OLDEST_GH


def _install(prefix):
    """Why it could not be done, if so."""
    if not (micromamba := shutil.which("micromamba")):
        return "micromamba is not installed"
    wanted = "gh>={}.{}".format(*OLDEST_GH)
    command = [micromamba, "create", "-y", "-p", prefix, "--override-channels", "-c", "conda-forge"]
    done = subprocess.run([*command, wanted], capture_output=True, text=True)
    return f"micromamba failed: {done.stderr[-500:]}" if done.returncode else None


@functools.cache
def _find_gh():
    if _recent(on_path := shutil.which("gh")):
        return Path(on_path), None
    CACHE.mkdir(parents=True, exist_ok=True)
    with (CACHE / "gh.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        cached = CACHE / "gh/bin/gh"
        return cached, None if _recent(cached) else _install(CACHE / "gh")


def gh_program():
    program, problem = _find_gh()
    if problem:
        give_up("There is no gh {}.{} or later, and {}".format(*OLDEST_GH, problem))
    return program


@pytest.fixture(scope="session")
def gh():
    """The path of a recent gh."""
    return gh_program()


def settings_for(github, kind="app"):
    """The gateway's variables, for a `kind` of credential: app, token or none."""
    credentials = {
        "app": {"GITHUB_APP_ID": github.app_id, "GITHUB_APP_PRIVATE_KEY": github.private_key},
        "token": {"GITHUB_TOKEN": github.personal_token},
        "none": {},
    }
    return {"GITHUB_URL": github.url, "GITHUB_API_URL": github.api_url, **credentials[kind]}


def webhook_settings_for(github):
    """Points GitHub's webhook at a free port, and gives the variables that open it."""
    port = free_port()
    github.webhooks.url = f"http://127.0.0.1:{port}/webhooks/github"
    return {"BOBBIN_GATEWAY_PORT": str(port), "GITHUB_WEBHOOK_SECRET": github.webhooks.secret}


@dataclass
class Shell:
    """Runs commands with only the variables that it was given."""

    cwd: Path
    environment: dict

    async def attempt(self, script):
        process = await asyncio.create_subprocess_exec(
            *("/bin/sh", "-ec", script),
            cwd=self.cwd,
            env={"PATH": self._path(script), **self.environment},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        )
        output, _ = await process.communicate()
        return process.returncode, output.decode(errors="replace").strip()

    async def run(self, script):
        status, output = await self.attempt(script)
        assert status == 0, f"{script}\n{output}"
        return output

    async def fails(self, script):
        status, output = await self.attempt(script)
        assert status != 0, f"{script}\n{output}"
        return output

    async def clone(self, url, options=""):
        """Moves into the clone."""
        await self.run(f"git clone -q {options} {url} clone")
        self.cwd /= "clone"

    async def commit(self, branch, file="change.txt"):
        await self.run(
            f"git checkout -qB {branch}; echo {branch} >> {file}; git add .; git commit -qm Change"
        )
        return await self.run("git rev-parse HEAD")

    @staticmethod
    def _path(script):
        programs = [shutil.which("git"), *([gh_program()] if re.search(r"\bgh ", script) else [])]
        return os.pathsep.join([*(str(Path(it).parent) for it in programs[::-1]), os.defpath])


def shell_through(socket, relay_url, token, github_url, home):
    """If git ever tried a host itself, it would get no further than the relay."""
    (home / "work").mkdir(parents=True)
    environment = github_environment(
        token=token,
        socket=socket,
        relay_url=relay_url,
        github_url=github_url,
        identity=IDENTITY,
        directory=home / "git hub",
    )
    fence = {"https_proxy": relay_url, "http_proxy": relay_url, "GIT_SSH_COMMAND": "false"}
    return Shell(
        home / "work", environment | fence | {"HOME": str(home), "GIT_CONFIG_NOSYSTEM": "1"}
    )


@dataclass
class Hands:
    """A puppet worker, with git and gh and a bare HTTP client on `github.sock`."""

    puppet: object
    shell: Shell
    http: httpx.AsyncClient

    def __getattr__(self, name):
        return getattr(self.shell, name)

    @property
    def root(self):
        return self.puppet.root

    async def graphql(self, query, **variables):
        response = await self.http.post("/graphql", json={"query": query, "variables": variables})
        return response.json()


class Rig:
    def __init__(self, bobbin, github, kind, stack):
        self.bobbin, self.github, self.kind, self._stack = bobbin, github, kind, stack
        self.socket = bobbin.home / "sockets/github.sock"
        bobbin.environment |= settings_for(github, kind)

    async def start(self):
        await self.bobbin.start()
        relay = Relay(str(self.socket))
        self.relay_url = await self._stack.enter_async_context(relay.listening())
        return self

    async def worker(self, *, channel=None, root=None, spare=False, github_url=None):
        """In a new thread, unless it is given the `root` of one."""
        root = None if spare else root or quiet_root(self.bobbin, channel)
        played = await puppet(self.bobbin, None, root)
        home = Path(self._stack.enter_context(tempfile.TemporaryDirectory()))
        url = github_url or self.github.url
        shell = shell_through(self.socket, self.relay_url, played.token, url, home)
        transport = httpx.AsyncHTTPTransport(uds=str(self.socket), verify=False)
        client = httpx.AsyncClient(
            transport=transport, base_url="http://gateway", headers=played.headers, timeout=60
        )
        return Hands(played, shell, await self._stack.enter_async_context(client))

    async def writes(self, worker):
        records = await self.bobbin.audit(worker.root, "repo_write")
        return [(record.repo, record.action, record.allowed) for record in records]


@contextlib.asynccontextmanager
async def rigged(kind):
    """Nothing runs until `start`, so that repositories and settings can be added first."""
    async with GitHubSim() as github, installed() as bobbin, contextlib.AsyncExitStack() as stack:
        yield Rig(bobbin, github, kind, stack)
