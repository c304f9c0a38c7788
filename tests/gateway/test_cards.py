"""What people see of a worker's requests, and what they never do."""

import asyncio
import json

from tests.support.bobbin import MODEL_KEY
from tests.support.waiting import until


async def ask_permission(bobbin, worker, command):
    body = {"key": "k", "tool": "Bash", "input": {"command": command}, "reason": "<!channel> now"}
    assert (await worker.request("POST", "permission-requests", json=body)).json() == {
        "outcome": "pending"
    }
    return await bobbin.answer(worker.root, "May I use Bash?")


async def test_a_long_command_is_attached_whole_and_its_card_still_redraws(bobbin, seated):
    await bobbin.start()
    slack, worker = bobbin.slack, await seated()
    command = f"echo {MODEL_KEY} \u202e" + "make && test " * 220 + "rm -r the-end"
    card = await ask_permission(bobbin, worker, command)
    (file,) = slack.replies(worker.root)[0].files
    assert file.content.decode() == command.replace(MODEL_KEY, "[redacted]").replace(
        "\u202e", "\\u202e"
    )
    assert "<!channel>" not in card.text

    guest = slack.add_user("gus", kind="guest")
    slack.click(card, guest, "bobbin:once")
    (whisper,) = await slack.until(lambda: slack.ephemerals)
    assert "approvers" in whisper.text
    slack.click(card, bobbin.bob, "bobbin:once")
    assert (await worker.request("GET", "permission-requests/k")).json() == {"outcome": "approved"}
    await slack.until(lambda: f"Approved by <@{bobbin.bob}>" in json.dumps(card.blocks))
    assert "actions" not in [block["type"] for block in card.blocks]
    assert (await bobbin.thread(worker.root)).entries == 0
    (decided,) = await bobbin.audit(worker.root, "decided")
    assert (decided.asker, decided.by) == (bobbin.alice, bobbin.bob)


async def test_a_secret_is_masked_on_every_way_out(bobbin, seated):
    await bobbin.start()
    worker = await seated()
    leak = f"key {MODEL_KEY} and {worker.token}"
    await worker.send(
        leak, blocks=[{"type": "section", "text": {"type": "plain_text", "text": leak}}]
    )
    environ, picture = f"A=1\0KEY={leak}\0".encode(), b"\x89PNG\0 AKIA" + b"A" * 16
    files = {"a.txt": leak.encode(), "environ.txt": environ, "a.png": picture}
    await worker.upload(files, comment=leak)
    denial = {"key": "d", "tool": "Bash", "input": {"command": "x" * 2480 + leak}, "reason": leak}
    await worker.request("POST", "denials", json=denial)
    await bobbin.answer(worker.root, "Auto mode blocked")

    shown = str([call.arguments for call in bobbin.slack.calls])
    shown += str([file.content for file in bobbin.slack.files.values()])
    assert shown.count("[redacted]") > 8
    assert MODEL_KEY[:10] not in shown
    assert worker.token[-20:] not in shown
    shared = {file.name: file.content for file in bobbin.slack.files.values()}
    assert (len(shared["environ.txt"]), shared["a.png"]) == (len(environ), picture)


async def test_a_trigger_starts_threads_up_to_its_rate_with_the_operators_task(bobbin):
    bobbin.settings["triggers"] = [{"bot": "B0ALERTS", "task": "Triage it.", "perHour": 1}]
    await bobbin.start()

    def alert(text, bot="B0ALERTS"):
        return bobbin.slack.say(bobbin.channel, None, text, subtype="bot_message", bot_id=bot)

    impostor, first = alert("freezer 1 is warm", "B0OTHER"), alert("freezer 3 is warm")
    await bobbin.thread_where(first, lambda thread: thread.session)
    second = alert("freezer 4 is warm")
    await until(lambda: bobbin.audit(second, "turned_away"))

    (request,) = await until(lambda: bobbin.model.requests[:1])
    assert "freezer 3 is warm" in request.text
    assert "Triage it." in request.text
    assert (await bobbin.thread(impostor), await bobbin.thread(second)) == (None, None)


async def test_a_worker_that_floods_the_gateway_is_slowed_and_its_neighbour_is_not(bobbin, seated):
    await bobbin.start()
    flooder, neighbour = await seated(), await seated()
    floods = (flooder.request("GET", "events?wait=0") for _ in range(600))
    assert 429 in [response.status_code for response in await asyncio.gather(*floods)]
    assert (await neighbour.request("GET", "events?wait=0")).status_code == 200
