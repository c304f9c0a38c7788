"""Outages, restarts and the end of a worker."""

import asyncio
import os
import signal
import subprocess
import sys
from types import SimpleNamespace

import pytest
from aiohttp import web
from claude_agent_sdk import SystemMessage, ToolResultBlock, UserMessage

from bobbin_common.chat import History
from bobbin_sim.model import Reply
from bobbin_sim.model.scripting import echo
from bobbin_worker.claude import Broken, Claude
from bobbin_worker.model_relay import ModelRelay
from bobbin_worker.session import Session
from bobbin_worker.stream import Stream
from tests.support.scripts import Held
from tests.support.waiting import until
from tests.worker.rig import answer, is_alive, wait_for_file
from tests.worker.stand_in import PROFILE, TOKEN


async def test_a_spare_waits_for_the_gateway_and_connects_before_it_claims(rig):
    await rig.gateway.stop()
    await rig.start()
    await until(lambda: "gateway unavailable" in rig.log)
    await rig.gateway.start()
    await until(lambda: rig.gateway.claims)

    assert is_alive(await rig.cli_pid())
    assert (rig.model.requests, rig.model.refusals, rig.gateway.heartbeats) == ([], [], 0)
    assert (await rig.turn("hello")).answered


async def test_a_turn_outlives_a_gateway_restart(rig):
    rig.play(Reply(wait_for_file("go")), echo)
    await rig.ask("build")
    await rig.command_started("go")

    await rig.gateway.stop()
    (rig.work_dir / "go").touch()
    await until(lambda: "gateway unavailable" in rig.log)
    await rig.gateway.start()

    assert (await rig.report(1)).failure is None
    await rig.turn("still there?", echo)
    assert rig.gateway.posts == ["You said: build", "You said: still there?"]


async def test_a_model_request_that_the_gateway_drops_is_made_again(rig):
    rig.play(cut_off := Held(None), echo)
    await rig.ask("hello")
    await cut_off.reached()

    await rig.gateway.stop()
    await rig.gateway.start()

    assert (await rig.report(1)).failure is None
    assert rig.gateway.posts == ["You said: hello"]


async def test_a_call_and_its_report_are_retried_under_the_same_key(rig):
    async def fail_once(_):
        if len(rig.gateway.attempts) == 1:
            return web.Response(status=503)
        rig.gateway.status = 503
        return None

    rig.gateway.before_call = fail_once
    await rig.ask("hello")
    await until(lambda: "/turns" in rig.log)
    rig.gateway.status = None

    assert (await rig.report(1)).answered
    first, second = rig.gateway.attempts
    assert first == second


@pytest.mark.parametrize(
    "message",
    [
        SystemMessage("init", {"mcp_servers": [{"name": "slack", "status": "failed"}]}),
        UserMessage([ToolResultBlock("toolu_1", "Stream closed", is_error=True)]),
    ],
)
async def test_dead_tools_end_the_worker(message):
    async def receive_messages():
        yield message

    claude = Claude(SimpleNamespace(receive_messages=receive_messages), None, resumed=False)
    session = Session(SimpleNamespace(gateway=None), PROFILE)

    with pytest.raises(Broken, match="tools"):
        await Stream(claude, session, ModelRelay("unused")).follow()


@pytest.mark.parametrize("ending", [401, 410, "SIGTERM"])
async def test_a_worker_that_ends_in_mid_turn_leaves_no_process(rig, ending):
    background = wait_for_file("later", run_in_background=True)
    rig.play(Reply(background), Reply(wait_for_file("never")))
    await rig.ask("build")
    commands = [await rig.command_started("later"), await rig.command_started("never")]
    cli = await rig.cli_pid()

    if ending == "SIGTERM":
        rig.process.terminate()
    else:
        rig.gateway.answer_all_with(ending)

    assert await rig.exit_status() == 0
    assert not is_alive(cli)
    await until(lambda: not any(map(is_alive, commands)))
    assert "Traceback" not in rig.log


async def test_after_the_cli_dies_a_restart_resumes_and_says_what_is_posted(rig):
    thinking = Held(None)
    rig.play(answer("Working on the marigolds.", end_turn=False), thinking, answer("Planted."))
    await rig.ask("plant them")
    await thinking.reached()
    (transcript,) = await until(lambda: list(rig.claude_dir.glob("projects/*/*.jsonl")))
    await until(lambda: '"tool_result"' in transcript.read_text())

    os.kill(await rig.cli_pid(), signal.SIGKILL)
    assert await rig.exit_status() == 1
    rig.gateway.assign(interrupted=True, seed=History(messages=rig.gateway.thread))
    await rig.start()
    report = await rig.report(1)

    before, after = rig.model.requests[-1].text.split("Your process was restarted")
    assert "plant them" in before
    assert "You were interrupted" in after
    assert 'author_kind="self">\nWorking on the marigolds.' in after
    assert rig.gateway.posts == ["Working on the marigolds.", "Planted."]
    assert (report.read, report.answered) == (1, True)
    assert list(rig.claude_dir.glob("projects/*/*.jsonl")) == [transcript]


async def test_a_transcript_that_cannot_be_resumed_gives_a_fresh_session(rig):
    folder = rig.claude_dir / "projects" / "-work"
    folder.mkdir(parents=True)
    (folder / "0a0a0a0a-0a0a-4a0a-8a0a-0a0a0a0a0a0a.jsonl").write_text("{torn")

    assert (await rig.turn("hello")).answered

    assert "could not resume" in rig.log
    assert "restarted" not in rig.model.requests[0].text


async def test_a_bad_launch_is_explained_without_its_token():
    process = await asyncio.create_subprocess_exec(
        *(sys.executable, "-m", "bobbin_worker"),
        env={"BOBBIN_WORKER": f'{{"token": "{TOKEN}"}}'},
        stderr=subprocess.PIPE,
    )
    log = (await process.communicate())[1].decode()

    assert (process.returncode, "channel" in log, TOKEN in log) == (2, True, False)
