"""Who the app is, who others are, and the ticket for a socket."""

import uuid

from bobbin_sim.slack.directory import user_json
from bobbin_sim.slack.limits import Refused
from bobbin_sim.slack.methods.invocation import Invocation
from bobbin_sim.slack.records import APP_ID, BOT_ID, BOT_USER_ID, TEAM_ID, WORKSPACE_URL
from bobbin_sim.slack.shapes import Json


def auth_test(call: Invocation) -> Json:
    team = {"url": WORKSPACE_URL, "team": "Simulated", "team_id": TEAM_ID}
    if call.workspace.faults.user_token:
        return team | {"user": "installer", "user_id": "U0INSTALLER"}
    return team | {"user": "bobbin", "user_id": BOT_USER_ID, "bot_id": BOT_ID}


def open_connection(call: Invocation) -> Json:
    ticket = str(uuid.uuid4())
    call.workspace.tickets.add(ticket)
    origin = call.workspace.directory.origin.replace("http", "ws", 1)
    return {"url": f"{origin}/link/?ticket={ticket}&app_id={APP_ID}"}


def user_info(call: Invocation) -> Json:
    if not (user := call.workspace.directory.users.get(call.text("user"))):
        raise Refused("user_not_found")
    return {"user": user_json(user)}
