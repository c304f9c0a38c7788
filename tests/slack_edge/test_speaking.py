"""Each thing is said once, whole and in order, whatever Slack does."""

import asyncio
import re
import signal

import pytest

from bobbin_common.bus.calls import ask
from bobbin_common.errors import Unavailable
from bobbin_common.outbox import Notice
from bobbin_common.slack_calls import Post, Sender
from tests.support.bobbin import place_of
from tests.support.waiting import until

LONG = "\n\n".join(f"Paragraph p{number} " + "word " * 100 for number in range(80))


def paragraphs(bobbin, worker):
    return [int(n) for n in re.findall(r"\bp(\d+)\b", " ".join(bobbin.said(worker.root)))]


@pytest.mark.parametrize(
    "mishap",
    [
        lambda faults: faults.lose_response("chat.postMessage", after=1),
        lambda faults: faults.rate_limit("chat.postMessage", 1, after=1),
        lambda faults: faults.fail("chat.postMessage", "internal_error", after=1),
        lambda faults: faults.fail("chat.postMessage", "invalid_blocks", after=1),
    ],
    ids=["lost response", "rate limit", "internal error", "refused blocks"],
)
async def test_a_long_answer_survives_trouble_with_its_second_part(bobbin, seated, mishap):
    await bobbin.start()
    worker = await seated()
    mishap(bobbin.slack.faults)
    assert not (await worker.send(LONG))["is_error"]
    assert paragraphs(bobbin, worker) == list(range(80))


async def test_a_long_answer_that_is_begun_is_finished_though_its_session_ends(bobbin, seated):
    await bobbin.start()
    worker = await seated()
    faults = bobbin.slack.faults
    faults.fail("chat.postMessage", "internal_error", after=1, times=1000)
    sending = asyncio.create_task(worker.send(LONG))
    await bobbin.answer(worker.root)
    bobbin.reply(worker.root, "!restart")
    await bobbin.thread_where(worker.root, lambda it: not it.wants(1))
    tries = len(bobbin.slack.calls_to("conversations.replies"))
    await until(lambda: len(bobbin.slack.calls_to("conversations.replies")) > tries + 2)
    faults.recover()

    assert not (await sending)["is_error"]
    assert paragraphs(bobbin, worker) == list(range(80))


@pytest.mark.parametrize("landed", [True, False])
async def test_the_guard_looks_in_slack_for_a_post_that_another_run_left_unfinished(bobbin, landed):
    await bobbin.start()
    root = bobbin.slack.say(bobbin.channel, bobbin.alice, "a question")
    place, faults = place_of(root), bobbin.slack.faults

    def send(run):
        sender = Sender(thread=place, run=run, model="any")
        post = Post(place=place, key=run, sender=sender, last_seen_ts=root.ts, markdown=run)
        return ask(bobbin.store.bus, post, patience_seconds=0)

    if landed:
        faults.lose_response("chat.postMessage")
    else:
        faults.fail("chat.postMessage", "internal_error")
    with pytest.raises(Unavailable):
        await send("first")
    outcome = await send("second")

    assert [it.text for it in getattr(outcome, "unseen", ())] == (["first"] if landed else [])
    assert bobbin.said(root) == ["first" if landed else "second"]


async def test_one_key_sent_to_three_replicas_at_once_is_posted_once(bobbin, seated):
    await bobbin.start(separate=True)
    for name in ("slack-edge:2", "slack-edge:3"):
        await bobbin.bring_up(name)
    worker = await seated()
    bobbin.slack.faults.delay("chat.postMessage", 0.2)
    results = await asyncio.gather(*(worker.send("once", key="same") for _ in range(9)))

    assert bobbin.said(worker.root) == ["once"]
    assert len({result["text"] for result in results}) == 1


async def test_a_replica_killed_halfway_through_a_post_is_finished_by_the_next(bobbin, seated):
    await bobbin.start(separate=True)
    worker = await seated()
    bobbin.slack.faults.delay("chat.postMessage", 0.3)
    sending = asyncio.create_task(worker.send(LONG))
    await bobbin.answer(worker.root)
    bobbin.kill("slack-edge")
    bobbin.revive("slack-edge")

    assert not (await sending)["is_error"]
    assert paragraphs(bobbin, worker) == list(range(80))


async def test_the_guard_knows_the_channel_too_and_ignores_notices_and_unfurls(bobbin, seated):
    await bobbin.start()
    slack, worker, other = bobbin.slack, await seated(), await seated()
    seen = {"last_seen_ts": other.root.ts}
    await bobbin.store.outbox.publish(worker.place, Notice(key="n", markdown="A notice"), key="n")
    notice = await bobbin.answer(worker.root, "A notice")
    slack.unfurl(worker.root, {"title": "A page", "from_url": "https://example.com"})
    assert not (await worker.send("one", **seen))["is_error"]
    assert not (await worker.send("two", **seen))["is_error"]
    assert (await worker.call("update", ts=notice.ts, markdown="forged"))["is_error"]

    await other.call("send_channel", markdown="I have announced it", **seen)
    conflict = await worker.call("send_channel", markdown="Announcing it", **seen)
    assert [item["text"] for item in conflict["items"]] == ["I have announced it"]
    assert len(slack.top_level(bobbin.channel)) == 3


async def test_a_reply_to_words_since_edited_is_held_back_and_the_next_is_signed(bobbin, seated):
    bobbin.environment["BOBBIN_VIEWER_URL"] = "https://viewer.example.com"
    await bobbin.start()
    worker = await seated()
    question = bobbin.reply(worker.root, "Deploy to staging")
    bobbin.slack.edit(question, "Deploy to production")
    await bobbin.thread_where(worker.root, lambda thread: thread.entries == 2)

    conflict = await worker.send("Staging it is", last_seen_ts=question.ts)
    [edit] = conflict["items"]
    assert (conflict["is_error"], edit["previous_text"]) == (True, "Deploy to staging")

    await worker.send("Production it is", last_seen_ts=edit["ts"])
    [answer] = bobbin.slack.replies(worker.root)
    page = f"https://viewer.example.com/sessions/{worker.place.key}"
    assert answer.blocks[-1]["elements"][0]["text"] == f"claude-opus-5-6 · <{page}|view session>"


async def test_an_edit_that_is_too_long_or_impossible_still_delivers(bobbin, seated):
    await bobbin.start()
    worker = await seated()
    await worker.send("Working")
    (progress,) = bobbin.slack.replies(worker.root)
    await worker.call("update", ts=progress.ts, markdown=LONG)
    assert paragraphs(bobbin, worker) == list(range(80))

    bobbin.slack.faults.fail("chat.update", "edit_window_closed")
    result = await worker.call("update", ts=progress.ts, markdown="The result")
    assert "posted as a new one" in result["text"]
    assert bobbin.said(worker.root)[-1] == "The result"


async def test_invalid_blocks_come_back_with_their_path(bobbin, seated):
    await bobbin.start()
    worker = await seated()
    result = await worker.send("Hi", blocks=[{"type": "divider"}, {"type": "section"}])
    assert result["is_error"]
    assert "blocks[1]" in result["text"]
    assert not bobbin.slack.calls_to("chat.postMessage")


async def test_an_upload_whose_answer_was_lost_is_shared_once(bobbin, seated):
    await bobbin.start()
    worker = await seated()
    bobbin.slack.faults.lose_response("files.completeUploadExternal")
    result = await worker.upload({"a.txt": b"a"})

    (shared,) = bobbin.slack.replies(worker.root)
    assert shared.ts in result["text"]


@pytest.mark.parametrize("api", ["agents", "assistant", "none"])
async def test_eyes_and_status_outlast_a_restart_and_go_with_the_answer(bobbin, seated, api):
    slack = bobbin.slack
    slack.faults.status_api = api
    await bobbin.start(separate=True)
    worker = await seated()
    mentions = [bobbin.mention(f"ping {n}", within=worker.root) for n in range(3)]
    await slack.until(lambda: all(mention.reactions.get("eyes") for mention in mentions))
    await worker.send("Progress")
    await slack.until(lambda: api == "none" or slack.status(worker.root.channel, worker.root.ts))

    bobbin.kill("slack-edge")
    read = (await worker.request("GET", "events")).json()["deliveries"][-1]["position"]
    await worker.request("POST", "turns", json={"key": "k", "read": read, "answered": True})
    slack.faults.fail("reactions.remove", "internal_error")
    bobbin.revive("slack-edge")
    await bobbin.settled(worker.root)

    async def forgotten():
        return not (await bobbin.store.bus.js.stream_info("KV_eyes")).state.messages

    await until(forgotten)


async def test_an_update_rewrites_all_of_a_split_post_and_a_stale_one_undoes_nothing(
    bobbin, seated
):
    await bobbin.start()
    worker = await seated()
    await worker.send(LONG)
    first, *_, last = bobbin.slack.replies(worker.root)
    await worker.call("update", key="older", ts=last.ts, markdown="Shorter")
    bobbin.slack.faults.fail("chat.update", "invalid_blocks")
    await worker.call("update", ts=first.ts, markdown="Final")
    await worker.call("update", key="older", ts=first.ts, markdown="Shorter")
    assert bobbin.said(worker.root) == ["Final"]


async def test_a_post_that_lands_after_its_replacement_is_removed(bobbin, seated):
    await bobbin.start(separate=True)
    slack, worker = bobbin.slack, await seated()
    await bobbin.bring_up("slack-edge:2")
    bobbin.processes["slack-edge:2"].send_signal(signal.SIGSTOP)
    slack.faults.delay("chat.postMessage", 8)
    sending = asyncio.create_task(worker.send("the answer"))
    await slack.until(lambda: slack.calls_to("chat.postMessage"))
    slack.faults.recover()
    bobbin.kill("slack-edge")
    bobbin.processes["slack-edge:2"].send_signal(signal.SIGCONT)
    await sending

    await slack.until(lambda: slack.calls_to("chat.delete"), 60)
    await slack.until(lambda: bobbin.said(worker.root) == ["the answer"])


async def test_a_chatty_bot_cannot_hold_a_reply_back(bobbin, seated):
    await bobbin.start()
    worker = await seated()
    bobbin.reply(worker.root, "build 41 passed", user="USLACKBOT")
    await bobbin.thread_where(worker.root, lambda thread: thread.entries)
    assert not (await worker.send("Done", last_seen_ts=worker.root.ts))["is_error"]


async def test_an_upload_into_a_deleted_thread_is_taken_back(bobbin, seated):
    await bobbin.start()
    worker = await seated()
    bobbin.slack.delete(worker.root, deliver=False)
    result = await worker.upload({"a.txt": b"a"})
    assert "deleted" in result["text"]
    assert bobbin.slack.top_level(bobbin.channel) == []


async def test_a_vital_notice_outlives_its_thread(bobbin, seated):
    await bobbin.start()
    worker = await seated()
    bobbin.slack.delete(worker.root, deliver=False)
    notice = Notice(key="n", markdown="The check did not run", vital=True)
    await bobbin.store.outbox.publish(worker.place, notice, key="n")

    await bobbin.slack.until(lambda: len(bobbin.slack.calls_to("chat.postMessage")) == 2)
    (shown,) = await bobbin.slack.until(lambda: bobbin.slack.top_level(bobbin.channel))
    assert shown.body == "The check did not run"
