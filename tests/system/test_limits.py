"""A runaway command in the real image, under a daemon that enforces limits and one that doesn't."""

import asyncio
import json
from contextlib import asynccontextmanager

import pytest

from bobbin_common.config.thread import ThreadConfig
from bobbin_common.steering import Control
from bobbin_common.worker_api import Launch, Limits
from bobbin_orchestrator.runtimes import docker
from bobbin_orchestrator.runtimes.protocol import Blueprint
from bobbin_sim.model import Reply
from tests.support.docker.fixtures import USES_DOCKER
from tests.support.scripts import bash
from tests.support.waiting import until
from tests.worker.rig import answer, running_rig
from tests.worker.stand_in import PLACE, TOKEN

pytestmark = USES_DOCKER

# Each ends by itself, should nothing stop it.
HOLD_350_MB = "python -c 'import time; held = b\"x\" * (350 << 20); time.sleep(30)'"
SHARE_60_MB = """python -c '
import os, time
held = b"x" * (60 << 20)
for _ in range(3):
    os.fork()
time.sleep(1)' && echo survived"""
MANY_SLEEPERS = "for n in $(seq 130); do sleep 30 & done; wait"
SPIN_UNTIL_LOWERED = """python -c '
import os, time
while os.nice(0) < 19 and time.process_time() < 10:
    pass
print("nice", os.nice(0))'"""
DETACH_THREE = "".join(
    f"{way} sleep 600 > /dev/null 2>&1 & " for way in ("nohup", "setsid", "env -i setsid nohup")
)


class Sandbox:
    def __init__(self, rig, daemon, runtime, container):
        self.rig, self.daemon, self.runtime, self.container = rig, daemon, runtime, container

    async def run(self, command, **more):
        """Has the session run a command, and returns what the model saw of it."""
        gateway, count = self.rig.gateway, len(self.rig.gateway.reports)
        self.rig.play(Reply(bash(command, **more)), answer("Done"))
        gateway.say("go")
        if not gateway.assignment:
            gateway.assign()
        await until(lambda: len(gateway.reports) > count, 90)
        assert gateway.reports[-1].answered
        return self.rig.model.requests[-1].results[0].text

    async def docker(self, *arguments):
        return await asyncio.to_thread(self.daemon.docker, *arguments, self.container.handle)

    async def inspect(self, part):
        return json.loads(await self.docker("inspect"))[0][part]

    async def runs_exactly(self, count, program):
        listing = ("sh", "-c", "cat /proc/[0-9]*/comm 2> /dev/null; true")
        names = await asyncio.to_thread(self.daemon.docker, "exec", self.container.handle, *listing)
        return names.split().count(program) == count

    async def logged(self, containing):
        async def found():
            lines = (await self.runtime.log_tail(self.container)).decode().splitlines()
            return [json.loads(line) for line in lines if containing in line]

        return await until(found)


@pytest.fixture
def sandbox(engine, worker_image):
    @asynccontextmanager
    async def start(**limits):
        runtime = docker.DockerRuntime(engine.host, "limits-test")
        config = ThreadConfig.model_validate({"image": worker_image, **limits})
        async with running_rig() as rig:
            socket, transcripts = rig.folder / "gateway.sock", rig.folder / "transcripts"
            transcripts.mkdir()
            for path in (rig.folder, socket, transcripts):
                path.chmod(0o777)
            launch = Launch(token=TOKEN, channel=PLACE.channel)
            blueprint = Blueprint(
                rig.folder.name, worker_image, launch, config, socket, transcripts, {}
            )
            container = await runtime.create(blueprint)
            try:
                await runtime.start(container)
                yield Sandbox(rig, engine, runtime, container)
            finally:
                print((await runtime.log_tail(container)).decode())
                await runtime.remove(container)

    return start


def test_only_the_limits_that_a_daemon_can_enforce_are_asked_of_it():
    abilities = dict.fromkeys(("MemoryLimit", "SwapLimit", "CpuCfsQuota", "PidsLimit"), True)
    limits, info = Limits(memory_mb=1, cpus=8, processes=99), abilities | {"NCPU": 2}

    assert docker.cgroup_limits(limits, info) == {
        "mem_limit": 2**20,
        "memswap_limit": 2**20,
        "nano_cpus": 2 * 10**9,
        "pids_limit": 99,
    }
    assert "nano_cpus" not in docker.cgroup_limits(limits, info | {"CpuCfsQuota": False})
    assert not docker.cgroup_limits(limits, info | {"CgroupDriver": "none"})


async def test_the_daemon_gets_the_limits_and_the_warden_is_a_proper_init(sandbox):
    async with sandbox(memoryMb=512, cpus=999, maxProcesses=200) as box:
        info = json.loads(box.daemon.docker("info", "--format", "{{json .}}"))
        given = await box.inspect("HostConfig")
        assert given["Memory"] == (512 << 20 if info["MemoryLimit"] else 0)
        assert given["NanoCpus"] == (info["NCPU"] * 10**9 if info["CpuCfsQuota"] else 0)
        assert given["PidsLimit"] == (200 if info["PidsLimit"] else None)

        assert await box.run("cat /proc/self/oom_score_adj") == str(docker.OOM_SCORE)
        assert "Permission denied" in await box.run("cat /proc/1/environ")
        orphan = "orphan=$(sh -c 'sleep 0.1 >/dev/null & echo $!')"
        reaped = "while [ -e /proc/$orphan ]; do sleep 0.02; done; echo reaped"
        assert await box.run(f"{orphan}; {reaped}") == "reaped"

        await box.docker("stop", "--time", "60")
        assert (await box.inspect("State"))["ExitCode"] == 0


async def test_without_cgroups_a_runaway_is_stopped_and_its_session_goes_on(sandbox, monkeypatch):
    monkeypatch.setattr(docker, "cgroup_limits", lambda *_: {})
    async with sandbox(memoryMb=384, cpus=0.25, maxProcesses=128) as box:
        given = await box.inspect("HostConfig")
        assert not any(given[limit] for limit in ("Memory", "NanoCpus", "PidsLimit"))

        assert await box.run(SHARE_60_MB) == "survived"
        assert "limit on memory" in await box.run(HOLD_350_MB)
        assert "limit on processes" in await box.run(MANY_SLEEPERS)
        assert await box.run(SPIN_UNTIL_LOWERED) == "nice 19"

        kills = await box.logged("killed a job")
        assert [kill["limit"] for kill in kills] == ["memory", "processes"]
        assert await box.logged("lowered the priority")
        assert "sleep" not in await box.run("cat /proc/[0-9]*/comm")
        assert len(await box.logged('"ready"')) == 1


async def test_a_stop_ends_background_and_detached_commands_and_the_session_goes_on(sandbox):
    async with sandbox() as box:
        await box.run(DETACH_THREE)
        await box.run("sleep 600", run_in_background=True)
        await until(lambda: box.runs_exactly(4, "sleep"))

        box.rig.gateway.order(Control(action="stop"))

        await until(lambda: box.runs_exactly(0, "sleep"))
        await box.rig.delivered()
        assert await box.run("echo still here") == "still here"
        assert len(await box.logged('"ready"')) == 1
