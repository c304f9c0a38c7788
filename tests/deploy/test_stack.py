"""deploy/compose.yaml end to end, with the workers in a nested rootless daemon."""

import asyncio
import json
import re

import pytest

from bobbin_common.bus.users import SERVICES as USERS
from bobbin_common.config import Config
from bobbin_common.transcript import Transcripts
from bobbin_orchestrator.fleet.profiles import profile_for
from bobbin_sim.model import Reply
from bobbin_sim.model.scripting import echo, send, slack
from bobbin_transcripts.archive import Archive
from tests.deploy.conftest import VARIABLES
from tests.router.ambient import Ambient, answer
from tests.support.bobbin import MODEL_KEY, place_of
from tests.support.docker.fixtures import USES_DOCKER
from tests.support.scripts import Held, bash, steps
from tests.support.waiting import until

pytestmark = [*USES_DOCKER, pytest.mark.asyncio(loop_scope="module")]

SERVICES = sorted(map(str, USERS))
ON_A_TURNS_PATH = ("slack-edge", "orchestrator", "gateway")


async def worker_of(bobbin, root):
    thread = await bobbin.thread_where(root, lambda it: it.session and it.session.worker)
    return thread.session.worker


async def output_of(bobbin, command, within=None):
    """Has a session run the command. Without `within`, it is a new thread's."""
    bobbin.model.script = steps(bash(command))
    ask = bobbin.mention("run it", within=within)
    await bobbin.slack.until(
        lambda: any(post.ts > ask.ts for post in bobbin.slack.replies(ask)), 60
    )
    await bobbin.settled(within or ask)
    return bobbin.model.requests[-1].results[0].text


async def set_idle_minutes(bobbin, minutes):
    """The orchestrator has read the change once it has replaced its spare."""
    bobbin.config["thread"]["idleMinutes"] = minutes
    bobbin.save_config()
    wanted = profile_for(bobbin.channel, Config.model_validate(bobbin.config))

    async def replaced():
        return [spare.profile for spare in await bobbin.spares()] == [wanted]

    await until(replaced, 60)


async def test_every_container_becomes_healthy(bobbin, stack):
    async def healthy():
        listed = await stack.compose("ps", "--format", "{{.Service}} {{.Health}}")
        return all(f"{name} healthy" in listed for name in (*SERVICES, "nats", "dind"))

    assert await until(healthy, 60)


async def test_an_image_holds_its_own_service_alone(bobbin, stack):
    for name in SERVICES:
        packages = await stack.compose("exec", "-T", name, "ls", "/app")
        assert set(packages.split()) == {"bobbin_common", f"bobbin_{name.replace('-', '_')}"}


async def test_a_thread_is_answered_followed_up_reaped_and_rebuilt(bobbin, stack):
    root = bobbin.mention("remember the word quince")
    await bobbin.answer(root, "You said: remember the word quince")
    first = await worker_of(bobbin, root)
    bobbin.reply(root, "and medlar")
    await bobbin.answer(root, "You said: and medlar")
    await bobbin.settled(root)
    assert await worker_of(bobbin, root) == first
    assert await stack.container_of(first)

    await set_idle_minutes(bobbin, 0.01)
    await bobbin.released(root)
    await until(lambda: stack.has_removed(first), 60)
    await set_idle_minutes(bobbin, 15)

    bobbin.reply(root, "which words?")
    await bobbin.answer(root, "You said: which words?")
    assert await worker_of(bobbin, root) != first
    seeded = bobbin.model.requests[-1].text
    assert "You said: remember the word quince" in seeded
    assert "You said: and medlar" in seeded
    assert len(bobbin.said(root)) == 3


@pytest.mark.parametrize("victim", [*ON_A_TURNS_PATH, "nats"])
async def test_restarting_a_service_mid_turn_costs_nothing(bobbin, stack, victim):
    bobbin.model.script = held = Held()
    root = bobbin.mention(f"outlive {victim}")
    await held.reached()
    worker = await worker_of(bobbin, root)

    await stack.compose("kill", victim)
    await stack.compose("restart", "--no-deps", victim)
    held.let_go()
    await bobbin.answer(root)
    await bobbin.settled(root)

    assert bobbin.said(root) == [f"You said: outlive {victim}"]
    session = (await bobbin.thread(root)).session
    assert (session.worker, session.restarts) == (worker, 0)


async def test_a_worker_killed_after_a_progress_post_still_answers_once(bobbin, stack):
    held = Held()

    async def script(request):
        if not bobbin.said(root):
            return Reply(bash("echo kept > notes.txt"), send(request, "Working on it", False))
        return await held(request)

    bobbin.model.script = script
    root = bobbin.mention("do the job")
    await held.reached()
    container = await stack.container_of(await worker_of(bobbin, root))
    bobbin.model.script = echo
    await stack.dind("kill", container)
    await bobbin.answer(root, "You said:")
    await bobbin.settled(root)

    assert bobbin.said(root) == ["Working on it", "You said: do the job"]
    assert "interrupted" in bobbin.model.requests[-1].text
    assert await stack.dind("exec", container, "cat", "/work/notes.txt") == "kept"


async def test_a_worker_has_no_network_and_no_privileges(bobbin):
    facts = """python -c 'import json, os, pathlib, socket
read = lambda path: pathlib.Path(path).read_text().splitlines()
status = dict(line.split(":\\t", 1) for line in read("/proc/self/status"))
print(json.dumps({
    "interfaces up": [name for _, name in socket.if_nameindex()
                      if int(read(f"/sys/class/net/{name}/flags")[0], 16) & 1],
    "routes": read("/proc/net/route")[1:],
    "uid": os.getuid(),
    "capabilities": int(status["CapBnd"], 16),
    "may gain privileges": status["NoNewPrivs"] == "0",
    "may replace the sockets": os.access("/run/bobbin", os.W_OK),
}))'"""
    assert json.loads(await output_of(bobbin, facts)) == {
        "interfaces up": ["lo"],
        "routes": [],
        "uid": 1000,
        "capabilities": 0,
        "may gain privileges": False,
        "may replace the sockets": False,
    }


def search_for(*words):
    """A command that lists the files and environments that hold any of the words."""
    # The shell joins the halves, so that the search does not find its own command.
    patterns = " ".join(f"-e '{word[:3]}''{word[3:]}'" for word in words)
    places = "/ /proc/[0-9]*/environ --exclude-dir=proc --exclude-dir=sys --exclude-dir=dev"
    return f"command grep -rlsF --devices=skip {patterns} {places}; echo searched"


async def test_a_worker_has_no_real_credential(bobbin):
    secrets = (MODEL_KEY, bobbin.slack.bot_token, bobbin.slack.app_token)
    assert await output_of(bobbin, search_for(*secrets)) == "searched"
    assert "/environ" in await output_of(bobbin, search_for("ANTHROPIC_BASE_URL=http://127."))


async def test_a_worker_has_its_own_threads_data_and_no_others(bobbin):
    bobbin.model.script = steps(bash("echo tamarillo > notes.txt"))
    root = bobbin.mention("note down tamarillo")
    await bobbin.settled(root)

    assert await output_of(bobbin, search_for("tamarillo")) == "searched"
    at_home = await output_of(bobbin, search_for("tamarillo"), within=root)
    assert "/work/notes.txt" in at_home
    assert "/tmp/claude/projects/" in at_home


async def test_a_transcript_is_read_across_the_uid_mapping_and_its_files_removed(bobbin, stack):
    root = bobbin.mention("hello")
    await bobbin.settled(root)
    sticky = "cd /tmp/claude/projects && mkdir -m 1700 sticky && touch sticky/file"
    await output_of(bobbin, f"{sticky}; echo $((6 * 7))", within=root)
    folder = f"/data/transcripts/{await worker_of(bobbin, root)}"

    async def beside_the_reader(command):
        return await stack.compose("exec", "-T", "transcripts", "sh", "-c", command)

    async def recorded():
        entries = await Archive(bobbin.store.bus).page(place_of(root), 50)
        return any(entry.kind == "tool_output" and entry.text[:2] == "42" for entry in entries)

    async def removed():
        return await beside_the_reader(f"test -e {folder} || echo gone")

    await until(recorded, 60)
    assert await beside_the_reader(f"stat -c '%u %a' {folder}/*/*.jsonl") == "100999 600"
    await stack.operate("sessions", "--stop", root.ts)
    await until(removed, 60)
    assert await Transcripts(bobbin.store.bus).count(place_of(root))


async def test_notes_and_knowledge_are_visible_in_a_worker_but_not_writable(bobbin):
    note = slack("remember", name="fruit", hook="Which fruit", content="It is loquat.")
    bobbin.model.script = steps(note)
    await bobbin.settled(root := bobbin.mention("remember it"))

    files = "/memory/channel/fruit.md /knowledge/handbook/page.md"
    shown = await output_of(bobbin, f"cat {files}; touch {files} /memory/silo/new; true", root)
    assert "It is loquat." in shown
    assert "From the handbook." in shown
    assert len(re.findall(r"^touch: ", shown, re.MULTILINE)) == 3
    mounts = await output_of(bobbin, "cat /proc/mounts", root)
    assert re.findall(r" /(?:memory|knowledge)/\w+ \S+ (r[ow])", mounts) == ["ro"] * 3


async def test_a_runaway_command_is_stopped_though_the_daemon_has_no_cgroups(bobbin):
    bounded = "for n in $(seq 170); do sleep 30 & done; wait"
    assert "limit on processes" in await output_of(bobbin, bounded)


async def test_the_router_judges_with_no_way_out_and_no_writable_image(bobbin):
    channel = Ambient(bobbin)
    del bobbin.settings["wake"]  # The other tests' channel stays as it was.
    channel.top = channel.top.but(channel=bobbin.ambient_channel)
    await channel.judged("What port does ssh use?", answer("22"))
    assert channel.said == ["22"]


async def test_the_viewer_is_on_the_hosts_loopback(bobbin, stack):
    page = f"http://127.0.0.1:{VARIABLES['BOBBIN_VIEWER_PORT']}/sign-in"
    on_the_host = ("run", "--rm", "--network=host", stack.images["STAND_IN_IMAGE"])
    shown = await asyncio.to_thread(stack.engine.docker, *on_the_host, "wget", "-qO-", page)
    assert 'name="token"' in shown


async def test_metrics_and_traces_get_out_of_a_service_that_has_no_way_out(bobbin, stack, traces):
    await bobbin.settled(bobbin.mention("leave a trace"))
    scrape = ("wget", "-qO-", "http://orchestrator:9100/metrics")
    metrics = await stack.compose("exec", "-T", "collector", *scrape)
    assert 'bobbin_oldest_owed_seconds{node="main"}' in metrics
    await until(lambda: b"bobbin_orchestrator" in traces, 60)


async def test_the_doctor_finds_nothing_wrong(bobbin, stack):
    report = await stack.operate("doctor")
    assert "booted and started Claude Code" in report
    assert "FAIL" not in report


async def test_one_command_upgrades_services_bus_and_worker_while_a_turn_goes_on(bobbin, stack):
    assert "Violation" not in await stack.compose("logs", "nats")  # Its log is about to go.
    bobbin.model.script = held = Held()
    root = bobbin.mention("outlive the upgrade")
    await held.reached()
    before, worker = await stack.containers(), await worker_of(bobbin, root)

    for name in ON_A_TURNS_PATH:
        next(stack.root.glob(f"services/{name}/src/*")).joinpath("novelty.py").touch()
    (stack.root / "worker-image/src/bobbin_worker/novelty.py").write_text("print('new code')\n")
    with (stack.deploy / "nats-users.conf").open("a") as users:
        users.write("# As a release with new permissions would.\n")
    await stack.up()
    held.let_go()
    await bobbin.answer(root)
    await bobbin.settled(root)

    assert bobbin.said(root) == ["You said: outlive the upgrade"]
    assert await worker_of(bobbin, root) == worker
    image = await stack.dind("inspect", "--format={{.Id}}", "bobbin-worker")

    async def spare_replaced():
        return [spare.image for spare in await bobbin.spares()] == [image]

    await until(spare_replaced, 60)
    assert await output_of(bobbin, "python -m bobbin_worker.novelty") == "new code"
    after = await stack.containers()
    assert all(after[name] != before[name] for name in (*ON_A_TURNS_PATH, "nats"))
    assert after["dind"] == before["dind"]


async def test_a_thread_and_a_note_come_back_from_a_backup_into_new_volumes(bobbin, stack):
    bobbin.model.script = steps(slack("remember", name="nut", hook="Which nut", content="Cobnut."))
    await bobbin.settled(root := bobbin.mention("remember the word damson"))
    await stack.back_up(backup := stack.root / "backup.zip")

    await stack.down()
    volumes = (f"bobbin-test_{name}" for name in ("nats", "memory", "transcripts"))
    await asyncio.to_thread(stack.engine.docker, "volume", "rm", *volumes)
    with backup.open("rb") as saved:
        await stack.operate("restore", "-", stdin=saved)
    await stack.compose("up", "--detach")

    bobbin.model.script = steps(slack("forget", name="nut"), on="forget")
    bobbin.reply(root, "forget it")
    await bobbin.slack.until(lambda: len(bobbin.said(root)) > 1, 60)
    assert bobbin.said(root)[-1].startswith("Result:")
    assert "damson" in bobbin.model.requests[-1].text


async def test_without_a_model_credential_the_gateway_says_which_to_set(bobbin, stack):
    with pytest.raises(RuntimeError, match="Set exactly one of ANTHROPIC_API_KEY"):
        await stack.compose("run", "--rm", "--no-deps", "--env=ANTHROPIC_API_KEY=", "gateway")


@pytest.mark.parametrize("name", ["SLACK_APP_TOKEN", "NATS_PASSWORD_OPS"])
async def test_an_empty_secret_is_named_before_anything_starts(stack, name):
    lines = (stack.deploy / ".env").read_text().splitlines()
    emptied = (f"{name}=" if line.startswith(name) else line for line in lines)
    (stack.root / "partial.env").write_text("\n".join(emptied))
    with pytest.raises(RuntimeError, match=rf"{name} is missing .* \.env"):
        await stack.compose("--env-file", stack.root / "partial.env", "config")
