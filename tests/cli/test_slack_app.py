"""The manifest asks for what slack-edge uses, and the service names what is wrong with a token."""

import json
import re
from importlib.resources import files
from pathlib import Path

import pytest
from slack_sdk import WebClient

from bobbin_sim.slack import SlackSim
from tests.support.waiting import until

EDGE = Path(str(files("bobbin_slack_edge")))
MANIFEST = json.loads((EDGE / "manifest.json").read_text())
SOURCE = "\n".join(path.read_text() for path in EDGE.rglob("*.py"))

HISTORY = {"channels:history", "groups:history", "im:history"}
SCOPES_OF_METHODS = {
    "agents.sessions.setStatus": {"chat:write"},
    "apps.connections.open": set(),
    "assistant.threads.setStatus": {"chat:write"},
    "auth.test": set(),
    "chat.delete": {"chat:write"},
    "chat.postEphemeral": {"chat:write"},
    "chat.postMessage": {"chat:write", "chat:write.customize"},  # A persona's name and icon.
    "chat.update": {"chat:write"},
    "conversations.history": HISTORY,
    "conversations.info": {"channels:read", "groups:read", "im:read"},
    "conversations.replies": HISTORY,
    "files.completeUploadExternal": {"files:write"},
    "files.getUploadURLExternal": {"files:write"},
    "files.info": {"files:read"},
    "reactions.add": {"reactions:write"},
    "reactions.remove": {"reactions:write"},
    "users.info": {"users:read"},
}
SCOPES_OF_EVENTS = {
    "app_mention": "app_mentions:read",
    "message.channels": "channels:history",
    "message.groups": "groups:history",
    "message.im": "im:history",
}


def test_the_manifest_has_the_scopes_of_the_methods_that_the_edge_calls_and_no_more():
    families = {name.partition("_")[0] for name in vars(WebClient)} - {""} | {"agents"}
    called = set(re.findall(rf'"((?:{"|".join(families)})\.[a-zA-Z.]+)"', SOURCE))
    assert called == SCOPES_OF_METHODS.keys()
    needed = set(SCOPES_OF_EVENTS.values()).union(*SCOPES_OF_METHODS.values())
    assert set(MANIFEST["oauth_config"]["scopes"]["bot"]) == needed


def test_the_manifest_subscribes_to_the_events_that_the_edge_hears():
    settings = MANIFEST["settings"]
    heard = set(re.findall(r'case "(\w+)",', (EDGE / "inbound/hearing.py").read_text()))
    events = settings["event_subscriptions"]["bot_events"]
    assert set(events) == SCOPES_OF_EVENTS.keys()
    # The stop button is only for an app that has been declared an agent.
    assert {event.partition(".")[0] for event in events} == heard - {"agent_session_stopped"}
    assert settings["socket_mode_enabled"]
    assert settings["interactivity"]["is_enabled"]


@pytest.mark.parametrize(
    ("variables", "as_a_person", "blamed"),
    [
        ({"SLACK_BOT_TOKEN": SlackSim.app_token, "SLACK_APP_TOKEN": SlackSim.bot_token}, 0, "BOT"),
        ({}, 1, "BOT"),
        ({"SLACK_APP_TOKEN": "xapp-1-dead"}, 0, "APP"),
    ],
    ids=["swapped", "a person's", "dead"],
)
async def test_a_wrong_token_stops_the_service_with_its_name(
    bobbin, terminal, variables, as_a_person, blamed
):
    bobbin.slack.faults.user_token = bool(as_a_person)
    done = await terminal.run("run", "slack-edge", **variables)
    assert done.status == 2
    assert done.text.splitlines()[-1].startswith(f"SLACK_{blamed}_TOKEN")
    assert not re.search(r"(xoxb|xapp)-\w", done.text)
    assert len(bobbin.slack.calls) <= 2


async def test_missing_scopes_are_listed_and_a_revoked_token_is_not_hammered(bobbin):
    bobbin.slack.faults.scopes.remove("files:read")
    await bobbin.bring_up("slack-edge")
    (complaint,) = (json.loads(line) for line in bobbin.log.splitlines() if "reinstall" in line)
    assert complaint["missing"] == ["files:read"]

    bobbin.slack.faults.revoked = True
    bobbin.slack.faults.drop_sockets()
    await until(lambda: "Slack rejects SLACK_APP_TOKEN" in bobbin.log)
    assert not await bobbin.is_ready("slack-edge")
    assert len(bobbin.slack.calls_to("apps.connections.open")) == 2
    assert bobbin.slack.app_token not in bobbin.log
