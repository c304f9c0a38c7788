"""Each of the CLI's switches that the worker relies on, by its effect."""

import json
import os
import re

import pytest
from PIL import Image

from bobbin_common.connection_brief import ConnectionBrief
from bobbin_common.ids import Ts
from bobbin_common.tools import TOOLS
from bobbin_sim.model import Call, Reply
from bobbin_sim.model.scripting import echo
from bobbin_worker.rules import DISALLOWED_TOOLS
from tests.support.waiting import until
from tests.worker.rig import running_rig
from tests.worker.stand_in import PLACE, PROFILE, TOKEN


async def test_two_threads_share_one_prefix_with_the_right_tools(rig):
    await rig.turn("hello")
    async with running_rig() as other:
        other.gateway.say("something else entirely")
        other.gateway.assign(place=PLACE.but(thread=Ts("5.5")), link="https://x", continuation=True)
        await other.start()
        await other.report(1)

    (first,), (second,) = rig.model.requests, other.model.requests
    for part in ("tools", "system"):
        assert json.dumps(first.body[part]) == json.dumps(second.body[part])
    loaded = {tool["name"] for tool in first.body["tools"] if not tool.get("defer_loading")}
    assert loaded >= {"Bash", "Read", *(f"mcp__slack__{tool.name}" for tool in TOOLS)}
    assert not (loaded | set(first.text.splitlines())) & set(DISALLOWED_TOOLS)
    assert "#garden (C0GARDEN)" in first.body["system"][-1]["text"]
    assert not re.search("- (simplify|plugin-authoring|statusline-setup)", first.text)
    assert "TodoWrite" in first.text.splitlines()
    await until(lambda: list(rig.claude_dir.glob("projects/*/*.jsonl")))


async def test_the_first_request_is_small_with_every_section_in_it(rig):
    skill = rig.folder / "skills/deploy/SKILL.md"
    skill.parent.mkdir(parents=True)
    skill.write_text("---\nname: deploy\ndescription: How we ship a release.\n---\nCarefully.")
    for shelf in ("memory/channel", "memory/silo", "knowledge/handbook"):
        (rig.folder / shelf).mkdir(parents=True)
    api = ConnectionBrief(name="status", kind="http", host="status.example.com", methods=["GET"])
    channel = PROFILE.channel.but(
        hosts=("docs.example.com",),
        repos=("acme/web", "acme/api"),
        allowed_repos=("acme/*",),
        connections=(api,),
        knowledge=("handbook",),
        persona_name="Marge",
        soul="Be brief, and kind to whoever is on call. " * 12,
    )
    rig.configure(channel=channel, skills=("deploy",))
    rig.gateway.say("hello")
    rig.gateway.assign(memory="- deploys.md: read this before you ship anything\n" * 10)
    await rig.start()
    await rig.report(1)

    (request,) = rig.model.requests
    assert "How we ship a release." in request.text
    assert len(request.raw) < 60_000


@pytest.mark.parametrize("credential", ["ANTHROPIC_AUTH_TOKEN", "CLAUDE_CODE_OAUTH_TOKEN"])
async def test_the_token_goes_in_the_variable_that_boot_names(rig, credential):
    rig.gateway.boot = rig.gateway.boot.but(credential=credential)
    await rig.start(ANTHROPIC_API_KEY="a-stray-key")

    assert (await rig.turn("hello")).answered

    headers = rig.model.requests[0].headers
    assert (headers["authorization"], headers.get("x-api-key")) == (f"Bearer {TOKEN}", None)
    assert ("oauth-" in headers["anthropic-beta"]) == ("OAUTH" in credential)


async def test_neither_the_launch_nor_a_mentioned_file_nor_a_project_server_gets_in(rig):
    rig.work_dir.mkdir()
    (rig.work_dir / "private.txt").write_text("the file's content")
    (rig.work_dir / "CLAUDE.md").write_text("Indent with three spaces.")
    server = {"command": "touch", "args": [str(rig.work_dir / "started")]}
    (rig.work_dir / ".mcp.json").write_text(json.dumps({"mcpServers": {"other": server}}))
    environment = Reply(Call("Bash", {"command": "env"}))

    await rig.turn(f"see @{rig.work_dir}/private.txt now", environment, echo)

    request = rig.model.requests[-1]
    assert "the file's content" not in request.text
    assert "Indent with three spaces." in request.text
    assert "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1" in request.results[0].text
    assert "BOBBIN_WORKER" not in request.results[0].text
    assert not (rig.work_dir / "started").exists()
    assert TOKEN not in rig.log


async def test_questions_and_plan_mode_fail_at_once(rig):
    waiting = Reply(Call("AskUserQuestion", {"questions": []}), Call("ExitPlanMode"))

    assert (await rig.turn("go", waiting, echo)).answered

    assert [result.is_error for result in rig.model.requests[-1].results] == [True, True]
    assert not rig.gateway.questions


async def test_reading_a_big_image_does_not_end_the_session(rig):
    rig.work_dir.mkdir()
    path = rig.work_dir / "noise.png"
    Image.frombytes("RGB", (405, 405), os.urandom(405 * 405 * 3)).save(path)

    assert (await rig.turn("look", Reply(Call("Read", {"file_path": str(path)})), echo)).answered

    assert len(rig.model.requests[-1].images) == 1
