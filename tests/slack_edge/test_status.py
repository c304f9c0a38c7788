"""The status goes by whichever of Slack's two methods the app may use at the time."""

import aiohttp
import pytest

from bobbin_sim.slack import SlackSim
from bobbin_slack_edge.slack.api import Slack
from bobbin_slack_edge.speaking.eyes_and_status import Status
from tests.support.bobbin import place_of
from tests.support.threads import Stepper


@pytest.mark.filterwarnings("ignore:assistant.threads.setStatus is deprecated")
async def test_a_running_edge_follows_the_app_from_one_method_to_the_other():
    async with SlackSim(rate_limits=False) as slack, aiohttp.ClientSession() as http:
        status = Status(Slack(http, slack.api_url, slack.bot_token, "SLACK_BOT_TOKEN"))
        root = slack.say(slack.add_channel("general"), slack.add_user("alice"), "hello")
        shown = []
        for api in ("assistant", "none", "agents"):
            slack.faults.status_api = api
            for thread in (Stepper().start().thread, None):
                await status.set(place_of(root), "working", thread)
                shown.append(slack.status(root.channel, root.ts))

    assert shown == ["is working on it…", None, None, None, "processing", None]
