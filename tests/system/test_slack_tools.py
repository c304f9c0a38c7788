"""The agent's Slack tools, through every hop."""

import io
import re

from PIL import Image

from bobbin_sim.model import Reply
from bobbin_sim.model.scripting import newest_ask, newest_ts, send, slack
from tests.support.scripts import Held, bash, steps
from tests.support.waiting import until


def last_ts(request):
    return re.findall(r"\d+\.\d{6}", request.results[-1].text)[-1]


async def test_a_send_that_would_talk_over_someone_is_refused_and_stays_owed(bobbin):
    held = Held()
    await bobbin.start(held)
    root = bobbin.mention("deploy to staging")
    await held.reached()
    correction = bobbin.reply(root, "no, to production")
    await bobbin.thread_where(root, lambda thread: len(thread.owed) == 2)
    held.let_go()
    await bobbin.settled(root)

    told = bobbin.model.requests[1].text
    assert "NOTHING WAS POSTED" in told
    assert f'last_seen_ts="{correction.ts}"' in told
    assert bobbin.said(root) == ["You said: no, to production"]


async def test_an_edit_reaches_the_running_turn_with_the_previous_body(bobbin):
    held = Held()
    await bobbin.start(held)
    root = bobbin.mention("use the red one")
    await held.reached()
    bobbin.slack.edit(root, root.text.replace("red", "blue"))
    await bobbin.thread_where(root, lambda thread: thread.entries == 2)
    held.let_go()
    await bobbin.settled(root)

    assert re.search("(?s)slack_message_edited.*blue", bobbin.model.requests[-1].text)
    assert len(bobbin.said(root)) == 1


async def test_a_mention_that_is_edited_in_starts_one_session(bobbin):
    await bobbin.start()
    root = bobbin.slack.say(bobbin.channel, bobbin.alice, "anyone?")
    bobbin.slack.edit(root, f"<@{bobbin.slack.bot_user_id}> anyone?")
    await bobbin.settled(root)
    bobbin.slack.edit(root, f"<@{bobbin.slack.bot_user_id}> anyone at all?")
    thread = await bobbin.thread_where(root, lambda it: it.entries == 2)

    assert not thread.owed
    assert len(bobbin.said(root)) == 1


async def test_one_progress_message_is_edited_and_the_status_lasts_until_the_answer(bobbin):
    bobbin.slack.faults.status_api = "assistant"
    go = bobbin.home / "go"
    await bobbin.start(
        steps(
            lambda request: send(request, "Step 1", end_turn=False),
            lambda request: slack("slack_update", ts=last_ts(request), markdown="Step **2**"),
            bash(f"until [ -e {go} ]; do sleep 0.05; done; echo finished"),
        )
    )
    root = bobbin.mention("work")
    progress = await bobbin.answer(root, "Step *2*")
    await bobbin.slack.until(lambda: bobbin.slack.status(root.channel, root.ts))
    assert root.reactions.get("eyes")

    go.touch()
    await bobbin.answer(root, "finished")
    await bobbin.settled(root)
    assert len(bobbin.said(root)) == 2
    assert progress.metadata["event_payload"]["model"] == "claude-opus-5-6"
    assert "claude-opus-5-6" in str(progress.blocks[-1])


async def test_a_reaction_alone_answers_and_draws_no_nudge(bobbin):
    def script(request):
        if request.results:
            return Reply("Done.")
        return Reply(slack("slack_react", ts=newest_ts(request), emoji="🎉"))

    await bobbin.start(script)
    root = bobbin.mention("shipped!")
    await bobbin.settled(root)

    assert root.reactions.get("tada")
    assert (bobbin.said(root), len(bobbin.model.requests)) == ([], 2)


async def test_files_come_in_and_go_out_as_one_message_in_order(bobbin):
    bobbin.slack.faults.share_delay = 0.5
    picture = io.BytesIO()
    Image.new("RGB", (8, 8)).save(picture, "PNG")
    large = bobbin.slack.add_file("data.bin", bytes(range(256)) * 8000, "application/octet-stream")
    small = bobbin.slack.add_file("plan.png", picture.getvalue(), "image/png")

    def upload(request):
        paths = ["copy.bin", "note.txt"]
        return slack(
            "slack_upload", paths=paths, comment="**Here**", last_seen_ts=newest_ts(request)
        )

    copy = bash("cp $(find attachments -name data.bin) copy.bin; echo hi > note.txt")
    await bobbin.start(steps(slack("slack_fetch_file", file_id=large.id), copy, upload))
    root = bobbin.mention("copy it", files=[large, small])
    await bobbin.settled(root)

    shared, report = bobbin.slack.replies(root)
    assert [file.content for file in shared.files] == [large.content, b"hi\n"]
    assert shared.text == "*Here*"
    assert shared.ts in report.body
    assert len(bobbin.model.requests[0].images) == 1


async def test_a_click_rebuilds_the_thread_that_posted_the_button(bobbin):
    button = {"type": "button", "text": {"type": "plain_text", "text": "Go"}, "action_id": "go"}
    blocks = [{"type": "actions", "elements": [button | {"value": "yes please"}]}]

    def script(request):
        if "offer" not in newest_ask(request):
            return Reply(send(request, "Clicked"))
        if request.results:
            return Reply("Done.")
        seen = newest_ts(request)
        return Reply(slack("slack_send_channel", markdown="Go?", blocks=blocks, last_seen_ts=seen))

    await bobbin.start(script, idleMinutes=0.01)
    root = bobbin.mention("offer")
    await bobbin.released(root)
    bobbin.slack.click(bobbin.slack.top_level(bobbin.channel)[-1], bobbin.bob, "go")

    await bobbin.answer(root, "Clicked")
    assert "yes please" in bobbin.model.requests[-1].text
    await until(lambda: not bobbin.slack.unacked)


async def test_deleting_the_root_mid_turn_ends_the_session_and_leaves_no_stray(bobbin):
    held = Held()
    await bobbin.start(held)
    root = bobbin.mention("oops")
    await held.reached()
    bobbin.slack.delete(root, deliver=False)
    held.let_go()
    await bobbin.released(root)

    assert bobbin.slack.top_level(bobbin.channel) == []
