"""The gateway trusts nothing that a worker says."""

import asyncio

import pytest

from tests.support.puppet import puppet


async def test_only_a_current_token_opens_a_session(bobbin, door, seated):
    await bobbin.start()
    worker, spare = await seated(), await puppet(bobbin, door)
    events = f"/sessions/{worker.place.session_id}/events?wait=0"
    assert (await worker.request("GET", events)).status_code == 200

    for token in ("", "nonsense", worker.token[:-1], "puppet.*.>"):
        response = await door.get(events, headers={"x-api-key": token})
        assert response.status_code == 401
    assert (await spare.request("GET", events)).status_code == 403
    assert (await spare.request("POST", "/model/v1/messages", json={})).status_code == 403

    bobbin.slack.delete(worker.root)
    await bobbin.released(worker.root)
    for method, route in (("GET", events), ("POST", "heartbeat"), ("POST", "/model/v1/messages")):
        assert (await worker.request(method, route)).status_code == 410


async def test_a_post_that_slack_keeps_failing_is_given_up_when_its_session_ends(bobbin, seated):
    await bobbin.start()
    worker = await seated()
    bobbin.slack.faults.fail("chat.postMessage", "internal_error", times=1000)
    sending = asyncio.create_task(worker.send("Too late", last_seen_ts=worker.root.ts))
    await bobbin.slack.until(lambda: bobbin.slack.calls_to("chat.postMessage"))
    bobbin.reply(worker.root, "!restart")
    assert "Nothing was posted" in (await sending)["text"]


async def test_a_quiet_poll_is_held_and_a_lost_response_loses_nothing(bobbin, seated):
    await bobbin.start()
    worker = await seated()
    poll = asyncio.create_task(worker.request("GET", "events?wait=25"))
    assert not (await asyncio.wait([poll], timeout=20))[0]
    bobbin.reply(worker.root, "at last")

    (delivery,) = (await poll).json()["deliveries"]
    assert delivery["item"]["text"] == "at last"
    assert (await worker.request("GET", "events")).json()["deliveries"] == [delivery]


async def test_a_worker_cannot_settle_with_a_position_that_is_not_its_own(bobbin, seated):
    await bobbin.start()
    worker = await seated()
    bobbin.reply(worker.root, "answer me")
    await bobbin.thread_where(worker.root, lambda thread: thread.owed)
    report = {"key": "k", "read": 10**9, "answered": True, "background": True}
    await worker.request("POST", "turns", json=report)

    thread = await bobbin.thread_where(worker.root, lambda thread: thread.session.background)
    assert (len(thread.owed), thread.settled.position) == (1, 0)


async def test_a_worker_touches_only_what_is_its_own(bobbin, seated):
    await bobbin.start()
    slack, worker, other = bobbin.slack, await seated(), await seated()
    await other.send("theirs")
    (theirs,) = slack.replies(other.root)
    private, unjoined = slack.add_channel("hr", private=True), slack.add_channel("x", joined=False)

    refused = [
        await worker.call("update", ts=theirs.ts, markdown="mine now"),
        await worker.call("update", ts=worker.root.ts, markdown="mine now"),
        await worker.call("react", ts=theirs.ts, emoji="tada"),
        await worker.call("react", ts=worker.root.ts, emoji=":Eyes:"),
        await worker.call("react", ts=worker.root.ts, emoji="👀"),
        await worker.call("history", channel=private),
        await worker.call("history", channel=unjoined),
    ]
    assert all(result["is_error"] for result in refused)
    assert (theirs.body, dict(theirs.reactions), dict(worker.root.reactions)) == ("theirs", {}, {})


async def test_a_file_is_fetchable_once_its_message_has_been_shown(bobbin, seated):
    await bobbin.start()
    slack, worker = bobbin.slack, await seated()
    file, public = (
        slack.add_file("page.html", b"<html>real</html>", "text/html"),
        slack.add_channel("news"),
    )
    slack.say(public, bobbin.bob, "see attached", files=[file])
    assert (await worker.request("GET", f"files/{file.id}")).status_code == 403

    (message,) = (await worker.call("history", channel=public))["items"]
    assert message["author"]["name"] == "bob"
    assert (await worker.request("GET", f"files/{file.id}")).content == file.content

    slack.faults.sign_in_page = True
    assert "files:read" in (await worker.request("GET", f"files/{file.id}")).json()["detail"]


@pytest.mark.parametrize(
    ("files", "reason"),
    [
        ({"README": b"x"}, "extension"),
        ({"a.txt": b""}, "empty"),
        ({"a.txt": b"x" * 600_000, "b.txt": b"x" * 600_000}, "total 1 MB"),
    ],
    ids=["extension", "empty", "cap"],
)
async def test_an_upload_is_checked_at_the_gateway(bobbin, seated, files, reason):
    await bobbin.start(uploadMaxMb=1)
    worker = await seated()
    result = await worker.upload(files)
    assert reason in result["text"]
    assert not bobbin.slack.calls_to("files.getUploadURLExternal")


async def test_malformed_and_oversized_bodies_are_refused_plainly(bobbin, seated):
    await bobbin.start()
    worker = await seated()
    worker.headers["content-type"] = "application/json"
    bodies = {b'{"key": "\\ud800"}': 400, b"[" * 10_000: 400, b"{}": 422, b" " * 2_100_000: 413}
    for body, status in bodies.items():
        response = await worker.request("POST", "send", content=body)
        assert (response.status_code, type(response.json()["detail"])) == (status, str)
