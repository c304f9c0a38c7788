"""`bobbin tail`, `sessions` and `cycle`."""

import asyncio
import json

from bobbin_common.audit import Denied, Released
from bobbin_common.chat import Note
from bobbin_common.events import Aside
from bobbin_common.ids import Place, Ts
from bobbin_orchestrator.thread.notices import RETIRED
from tests.cli.terminal import Terminal
from tests.support.scripts import Held

HERE = Place(channel="C0HERE", thread=Ts("100.000100"))
HOSTILE = "[red]x[/red] :smile: \x1b[2J\x9b\r\n\u202e"
TAMED = r"[red]x[/red] :smile: \u001b[2J\x9b\r\n\u202e"


async def lines_of(process, count):
    return [(await process.stdout.readline()).decode().rstrip("\n") for _ in range(count)]


async def test_tail_follows_what_was_asked_for_as_the_read_only_user(secured, admin, tmp_path):
    terminal = Terminal(tmp_path, {"NATS_URL": secured.url_as("ops")})
    audit, denied = admin.audit, Denied(tool="Bash", reason=HOSTILE)
    by_place = ("--channel", HERE.channel, "--thread", HERE.thread, "--plane", "audit")
    async with (
        terminal.running("tail", *by_place) as text,
        terminal.running("tail", "--kind", "aside", "--json") as structured,
    ):
        await asyncio.gather(text.stderr.readline(), structured.stderr.readline())
        await audit.publish(HERE.top, denied, key="another thread")
        await audit.publish(HERE.but(channel="C0THERE"), denied, key="another channel")
        for _ in range(2):
            await audit.publish(HERE, denied, key="said twice")
        for key, note in (("small", HOSTILE), ("large", "x" * 10**6)):
            await admin.events.publish(HERE, Aside(note=Note(text=note)), key=key)
        await audit.publish(HERE, Released(generation=1, reason="idle"), key="last")

        assert [line.split(" ", 1)[1] for line in await lines_of(text, 2)] == [
            f'C0HERE 100.000100 audit.denied tool="Bash" reason="{TAMED}"',
            'C0HERE 100.000100 audit.released generation=1 reason="idle"',
        ]
        small, large = await lines_of(structured, 2)
    assert small.isascii()
    assert json.loads(small)["message"]["note"]["text"] == HOSTILE
    assert (json.loads(large)["plane"], json.loads(large)["thread"]) == ("event", HERE.thread)
    assert (text.returncode, structured.returncode) == (130, 130)
    assert (await terminal.run("sessions")).text == "No thread has a session.\n"
    assert secured.violations == []


async def test_a_channels_name_is_not_taken_for_its_id(tmp_path):
    done = await Terminal(tmp_path, {}).run("tail", "--channel", "#general")
    assert (done.status, "the channel's id" in done.text) == (2, True)


async def test_sessions_are_listed_stopped_and_cycled(bobbin, terminal):
    await bobbin.start(held := Held(on="slow"))
    idle, doomed, busy = (bobbin.mention(text) for text in ("hello", "slow one", "slow two"))
    await bobbin.settled(idle)
    for root in (doomed, busy):
        await bobbin.thread_where(root, lambda thread: thread.state == "working")

    listed, table, unknown = await asyncio.gather(
        terminal.run("sessions", "--json"),
        terminal.run("sessions"),
        terminal.run("sessions", "--stop", "1.000000"),
    )
    states = {it["thread"]: it["state"] for it in json.loads(listed.stdout)}
    assert states == {idle.ts: "idle", doomed.ts: "working", busy.ts: "working"}
    assert f"{bobbin.channel}  {idle.ts}  idle" in table.text
    assert (unknown.status, "has no session" in unknown.text) == (2, True)

    assert (await terminal.run("sessions", "--stop", doomed.ts)).status == 0
    assert (await bobbin.thread(doomed)).session is None
    await bobbin.answer(doomed, RETIRED)

    cycling = asyncio.create_task(terminal.run("cycle"))
    await bobbin.released(idle)
    impatient = await terminal.run("cycle", "--minutes", "0")
    assert (impatient.status, f"{busy.ts}, still working" in impatient.text) == (1, True)
    held.let_go()
    done = await cycling
    assert (done.status, done.stdout, b"2/2" in done.stderr) == (0, b"Cycled 2 sessions.\n", True)
    assert (await bobbin.thread(busy)).session is None
    assert (await bobbin.answer(busy)).body == "You said: slow two"
