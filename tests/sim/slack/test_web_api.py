import asyncio
import time

import aiohttp
import pytest
from slack_sdk.errors import SlackApiError
from slack_sdk.web.async_client import AsyncWebClient

from bobbin_sim.slack.rate_limits import POSTING, RateLimits


async def test_auth_names_the_bot_and_its_scopes(slack, web):
    answer = await web.auth_test()

    assert (answer["user_id"], answer["bot_id"]) == (slack.bot_user_id, slack.bot_id)
    assert "chat:write" in answer.headers["x-oauth-scopes"].split(",")
    slack.faults.user_token = True
    assert "bot_id" not in (await web.auth_test()).data


async def test_bad_tokens_are_told_apart(slack, web, channel, error_of):
    assert await error_of(web.auth_test(token="xoxb-other")) == "invalid_auth"
    assert await error_of(AsyncWebClient(base_url=slack.api_url).auth_test()) == "not_authed"
    for swapped in (
        web.apps_connections_open(app_token=slack.bot_token),
        web.chat_postMessage(token=slack.app_token, channel=channel, text="hi"),
    ):
        assert await error_of(swapped) == "not_allowed_token_type"
    slack.faults.revoked = True
    assert await error_of(web.auth_test()) == "token_revoked"


async def test_a_missing_scope_is_named(slack, web):
    slack.faults.scopes = ["channels:history"]

    with pytest.raises(SlackApiError) as raised:
        await web.conversations_history(channel=slack.add_channel("secret", private=True))

    assert raised.value.response["needed"] == "groups:history"
    assert raised.value.response["provided"] == "channels:history"


@pytest.mark.parametrize("carrier", ["params", "data", "json"])
async def test_arguments_may_be_query_form_or_json(slack, channel, http, carrier):
    arguments = {"channel": channel, "blocks": '[{"type": "divider"}]'}
    headers = {"Authorization": f"Bearer {slack.bot_token}"}

    await http.post(f"{slack.api_url}chat.postMessage", headers=headers, **{carrier: arguments})

    assert slack.top_level(channel)[0].blocks == [{"type": "divider"}]
    assert slack.calls[0][:2] == ("chat.postMessage", arguments)


async def test_nonsense_is_refused(slack, web, http, error_of):
    headers = {"Content-Type": "application/json"}
    answer = await http.post(f"{slack.api_url}auth.test", data="{", headers=headers)

    assert (await answer.json())["error"] == "invalid_json"
    assert await error_of(web.api_call("chat.shout")) == "unknown_method"


async def test_users_and_bots_are_described(slack, web, ada, error_of):
    async def user(id):
        return (await web.users_info(user=id))["user"]

    assert (await user(ada))["tz_offset"] == 19800
    assert (await user(slack.add_user("Gus", kind="guest")))["is_restricted"]
    assert (await user(slack.add_user("Eve", kind="external")))["team_id"] != slack.team_id
    assert (await user(slack.bot_user_id))["is_bot"]
    assert not (await user("USLACKBOT"))["is_bot"]
    assert await error_of(web.users_info(user="U0NOBODY")) == "user_not_found"


async def test_a_failure_strikes_the_calls_it_names(slack, web, channel, error_of):
    slack.faults.fail("chat.postMessage", "service_unavailable", times=2, after=1)

    await web.chat_postMessage(channel=channel, text="first")
    for _ in range(2):
        call = web.chat_postMessage(channel=channel, text="lost")
        assert await error_of(call) == "service_unavailable"
    await web.chat_postMessage(channel=channel, text="last")

    assert [message.text for message in slack.top_level(channel)] == ["first", "last"]


async def test_recovery_forgets_what_was_to_come(slack, web):
    slack.faults.fail("auth.test", "fatal_error", times=100)

    slack.faults.recover()

    assert (await web.auth_test())["ok"]


async def test_a_lost_response_still_posts(slack, web, channel):
    slack.faults.lose_response("chat.postMessage")

    with pytest.raises(aiohttp.ClientConnectionError):
        await web.chat_postMessage(channel=channel, text="once")

    assert len(slack.top_level(channel)) == 1


async def test_a_delayed_call_takes_effect_after_its_caller_has_gone(slack, web, channel):
    slack.faults.delay("chat.postMessage", 0.1)
    call = asyncio.create_task(web.chat_postMessage(channel=channel, text="late"))
    await slack.until(lambda: slack.calls)

    call.cancel()

    [message] = await slack.until(lambda: slack.top_level(channel))
    assert message.posted_at - slack.calls[0].at > 0.09


async def test_an_injected_rate_limit_says_how_long_to_wait(slack, web):
    slack.faults.rate_limit("auth.test", retry_after=3)

    with pytest.raises(SlackApiError) as raised:
        await web.auth_test()

    assert raised.value.response.status_code == 429
    assert raised.value.response.headers["Retry-After"] == "3"


@pytest.mark.parametrize("options", [{"rate_limits": True}])
async def test_posting_is_limited_in_each_channel(slack, web, channel):
    posts = [web.chat_postMessage(channel=channel, text="again") for _ in range(30)]

    outcomes = await asyncio.gather(*posts, return_exceptions=True)

    refused = [each.response for each in outcomes if isinstance(each, SlackApiError)]
    assert {(each.status_code, each["error"]) for each in refused} == {(429, "ratelimited")}
    assert len(slack.top_level(channel)) == 30 - len(refused) >= POSTING.burst
    assert (await web.chat_postMessage(channel=slack.add_channel("other"), text="hi"))["ok"]


def test_waiting_as_told_is_enough():
    limits = RateLimits()

    def post(now):
        return limits.wait_seconds("chat.postMessage", "C1", POSTING, now)

    assert [post(5.0) for _ in range(12)] == [0] * 10 + [1, 1]
    assert [post(6.0), post(6.0)] == [0, 1]


async def test_until_wakes_on_the_change_itself(slack, channel, ada):
    def condition():
        checks.append(time.perf_counter())
        return slack.top_level(channel)

    checks = []
    waiting = asyncio.create_task(slack.until(condition))
    await asyncio.sleep(0)

    slack.say(channel, ada, "now")
    await asyncio.sleep(0)

    assert waiting.done()
    assert len(checks) == 2


async def test_until_gives_up_and_says_what_was_called(slack, web):
    await web.auth_test()

    with pytest.raises(TimeoutError, match=r"auth\.test"):
        await slack.until(lambda: False, seconds=0.01)
