import pytest
from slack_sdk.errors import SlackApiError

METADATA = {"event_type": "bobbin_reply", "event_payload": {"key": "k1"}}
pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning", "ignore::UserWarning")


def section(text):
    return {"type": "section", "text": {"type": "mrkdwn", "text": text}}


@pytest.fixture
def root(slack, channel, ada):
    return slack.say(channel, ada, "a question")


async def test_blocks_hide_the_text_and_context_is_not_the_body(slack, web, channel, root):
    footer = {"type": "context", "elements": [{"type": "mrkdwn", "text": "a model"}]}
    blocks = [section("1 &lt; 2"), section("so there"), footer]

    await web.chat_postMessage(channel=channel, thread_ts=root.ts, text="hidden", blocks=blocks)

    assert slack.replies(root)[0].body == "1 < 2\nso there"


async def test_a_reply_to_a_deleted_parent_lands_at_the_top(slack, web, channel, root):
    slack.delete(root)

    answer = await web.chat_postMessage(channel=channel, thread_ts=root.ts, text="stray")

    assert "thread_ts" not in answer["message"]
    assert [message.text for message in slack.top_level(channel)] == ["stray"]


async def test_places_that_cannot_be_posted_in(slack, web, channel, error_of):
    def post(channel, **more):
        return error_of(web.chat_postMessage(channel=channel, text="hi", **more))

    assert await post(slack.add_channel("open", joined=False)) == "not_in_channel"
    assert await post(slack.add_channel("shut", joined=False, private=True)) == "channel_not_found"
    assert await post(channel, thread_ts="12") == "invalid_thread_ts"
    slack.channels[channel].archived = True
    assert await post(channel) == "is_archived"


async def test_long_bare_text_is_split(slack, web, channel):
    await web.chat_postMessage(channel=channel, text="x" * 9000)

    assert [len(message.text) for message in slack.top_level(channel)] == [4000, 4000, 1000]


async def test_invalid_blocks_point_at_the_fault(web, channel):
    with pytest.raises(SlackApiError) as raised:
        await web.chat_postMessage(channel=channel, blocks=[section("a"), section("b" * 3001)])

    precise = "must be less than 3001 characters [json-pointer:/blocks/1/text/text]"
    assert raised.value.response["errors"][-1] == precise
    assert raised.value.response["response_metadata"]["messages"][-1] == f"[ERROR] {precise}"


async def test_markdown_text_stands_alone(slack, web, channel, error_of):
    await web.chat_postMessage(channel=channel, markdown_text="# Title")

    assert slack.top_level(channel)[0].body == "# Title"
    call = web.chat_postMessage(channel=channel, markdown_text="# Title", text="too")
    assert await error_of(call) == "markdown_text_conflict"


async def test_an_update_keeps_metadata_and_text_replaces_blocks(slack, web, channel):
    ts = (await web.chat_postMessage(channel=channel, text="one", metadata=METADATA))["ts"]
    [message] = slack.top_level(channel)

    await web.chat_update(channel=channel, ts=ts, text="two", blocks=[section("two")])
    assert (message.body, message.metadata, message.edited) == ("two", METADATA, None)

    await web.chat_update(channel=channel, ts=ts, text="three", metadata={})
    assert (message.body, message.blocks, message.metadata) == ("three", [], None)
    assert message.edited


async def test_an_update_refuses_text_that_a_post_accepts(web, channel, error_of):
    content = {"channel": channel, "text": "x" * 4001, "blocks": [section("short")]}
    ts = (await web.chat_postMessage(**content))["ts"]

    assert await error_of(web.chat_update(ts=ts, **content)) == "msg_too_long"


async def test_only_its_own_messages_can_be_changed(slack, web, channel, root, error_of):
    theirs = {"channel": channel, "ts": root.ts}
    ours = {"channel": channel, "ts": (await web.chat_postMessage(channel=channel, text="a"))["ts"]}

    assert await error_of(web.chat_update(text="b", **theirs)) == "cant_update_message"
    assert await error_of(web.chat_delete(**theirs)) == "cant_delete_message"
    await web.chat_delete(**ours)
    assert await error_of(web.chat_delete(**ours)) == "message_not_found"


async def test_metadata_rules(web, channel, error_of):
    async def newest(**arguments):
        return (await web.conversations_history(channel=channel, **arguments))["messages"][0]

    await web.chat_postMessage(channel=channel, text="a", metadata=METADATA)
    assert (await newest())["metadata"] == {"event_type": "bobbin_reply"}
    assert (await newest(include_all_metadata=True))["metadata"] == METADATA

    await web.chat_postMessage(channel=channel, text="b", metadata=METADATA | {"event_type": "a.b"})
    assert "metadata" not in await newest(include_all_metadata=True)

    call = web.chat_postMessage(channel=channel, text="c", metadata={"event_type": "bare"})
    assert await error_of(call) == "invalid_metadata_schema"


async def test_an_ephemeral_is_in_no_history(slack, web, channel, ada, root):
    await web.chat_postEphemeral(channel=channel, user=ada, thread_ts=root.ts, text="psst")

    assert [(each.recipient, each.body) for each in slack.ephemerals] == [(ada, "psst")]
    assert slack.thread(channel, root.ts) == [root]


async def test_reactions(slack, web, channel, root, error_of):
    eyes = {"channel": channel, "timestamp": root.ts, "name": "eyes"}

    await web.reactions_add(**eyes)
    assert root.reactions == {"eyes": [slack.bot_user_id]}
    assert await error_of(web.reactions_add(**eyes)) == "already_reacted"
    assert await error_of(web.reactions_add(**eyes | {"name": "👀"})) == "invalid_name"

    await web.reactions_remove(**eyes)
    assert root.reactions == {}
    assert await error_of(web.reactions_remove(**eyes)) == "no_reaction"


async def test_a_reply_clears_the_older_status_only(slack, web, channel, root):
    thread = {"channel_id": channel, "thread_ts": root.ts}

    async def status_after_a_reply():
        assert slack.status(channel, root.ts)
        await web.chat_postMessage(channel=channel, thread_ts=root.ts, text="progress")
        return slack.status(channel, root.ts)

    await web.assistant_threads_setStatus(status="is working", **thread)
    assert await status_after_a_reply() is None
    await web.agents_sessions_setStatus(status="processing", **thread)
    assert await status_after_a_reply() == "processing"
    await web.agents_sessions_setStatus(status="active", **thread)
    assert slack.status(channel, root.ts) is None


async def test_a_status_expires(slack, web, channel, root):
    slack.faults.status_seconds = 1

    await web.assistant_threads_setStatus(channel_id=channel, thread_ts=root.ts, status="is busy")

    assert slack.status(channel, root.ts) == "is busy"
    await slack.until(lambda: slack.status(channel, root.ts) is None)


async def test_statuses_that_are_refused(slack, web, channel, root, error_of):
    thread = {"channel_id": channel, "thread_ts": root.ts}
    new, old = web.agents_sessions_setStatus, web.assistant_threads_setStatus

    assert await error_of(new(status="is working", **thread)) == "invalid_status"
    assert await error_of(new(status="", **thread)) == "invalid_status"
    slack.faults.status_api = "none"
    assert await error_of(new(status="processing", **thread)) == "feature_disabled"
    assert await error_of(old(status="is working", **thread)) == "method_deprecated"
