import pytest


def texts(page):
    return [message["text"] for message in page["messages"]]


@pytest.fixture
def five(slack, channel, ada):
    return [slack.say(channel, ada, letter, deliver=False) for letter in "abcde"]


@pytest.fixture
def thread(slack, channel, ada):
    root = slack.say(channel, ada, "root")
    return [root, *(slack.say(channel, ada, digit, thread_ts=root.ts) for digit in "123")]


async def test_history_pages_backwards_undisturbed_by_arrivals(slack, web, channel, ada, five):
    pages = []
    async for page in await web.conversations_history(channel=channel, limit=2):
        pages.append(texts(page))
        slack.say(channel, ada, "newer")

    assert pages == [["e", "d"], ["c", "b"], ["a"]]


async def test_bounds_are_excluded_unless_inclusive(web, channel, five):
    bounds = {"channel": channel, "oldest": five[1].ts, "latest": five[3].ts}

    assert texts(await web.conversations_history(**bounds)) == ["c"]
    assert texts(await web.conversations_history(**bounds, inclusive=True)) == ["d", "c", "b"]


@pytest.mark.parametrize(
    ("from_oldest", "expected"),
    [(True, [["c", "b"], ["e", "d"]]), (False, [["e", "d"], ["c", "b"]])],
)
async def test_oldest_alone_may_page_forwards(slack, web, channel, five, from_oldest, expected):
    slack.faults.history_starts_at_oldest = from_oldest
    slack.faults.page_size = 2

    pages = await web.conversations_history(channel=channel, oldest=five[0].ts)

    assert [texts(page) async for page in pages] == expected


async def test_history_counts_replies_and_shows_only_broadcast_ones(web, channel, thread):
    await web.chat_postMessage(
        channel=channel, thread_ts=thread[0].ts, text="loud", reply_broadcast=True
    )

    broadcast, root = (await web.conversations_history(channel=channel))["messages"]

    assert (broadcast["subtype"], broadcast["root"]["text"]) == ("thread_broadcast", "root")
    assert (root["reply_count"], root["latest_reply"]) == (4, broadcast["ts"])
    assert root["thread_ts"] == root["ts"]


@pytest.mark.parametrize(("repeats", "second"), [(True, ["root", "3"]), (False, ["3"])])
async def test_replies_start_with_the_oldest(slack, web, channel, thread, repeats, second):
    slack.faults.parent_on_every_page = repeats

    pages = await web.conversations_replies(channel=channel, ts=thread[0].ts, limit=2)

    assert [texts(page) async for page in pages] == [["root", "1", "2"], second]


async def test_a_replys_ts_gives_only_that_reply(web, channel, thread):
    assert texts(await web.conversations_replies(channel=channel, ts=thread[2].ts)) == ["2"]


async def test_reads_that_are_refused(slack, web, channel, error_of):
    history = web.conversations_history

    assert await error_of(history(channel=slack.add_channel("a", joined=False))) == "not_in_channel"
    assert await error_of(history(channel=channel, cursor="nonsense")) == "invalid_cursor"
    assert await error_of(history(channel=channel, oldest="noon")) == "invalid_ts_oldest"
    assert (
        await error_of(web.conversations_replies(channel=channel, ts="1.1")) == "thread_not_found"
    )


async def test_listings_show_what_the_bot_may_know(slack, web, channel):
    async def names(call):
        return [each["name"] async for page in await call for each in page["channels"]]

    slack.add_channel("unjoined", joined=False)
    secret = slack.add_channel("secret", private=True)
    slack.add_channel("unknown", private=True, joined=False)
    both = "public_channel,private_channel"

    assert await names(web.users_conversations()) == ["workshop"]
    assert await names(web.users_conversations(types=both, limit=1)) == ["workshop", "secret"]
    assert (await web.conversations_info(channel=secret))["channel"]["is_private"]
