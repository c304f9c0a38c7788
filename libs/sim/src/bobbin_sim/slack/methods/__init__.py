"""The Web API methods, each with its rate limit and the scope that it always needs."""

from bobbin_sim.slack.methods import chat, conversations, files, identity, reactions, status
from bobbin_sim.slack.methods.invocation import Method
from bobbin_sim.slack.rate_limits import GENEROUS, POSTING, TIER_2, TIER_3, TIER_4
from bobbin_sim.slack.records import APP_TOKEN

METHODS = {
    "agents.sessions.setStatus": Method(status.set_session_status, TIER_3, "chat:write"),
    "apps.connections.open": Method(identity.open_connection, TIER_3, token=APP_TOKEN),
    "assistant.threads.setStatus": Method(status.set_thread_status, GENEROUS, "chat:write"),
    "auth.test": Method(identity.auth_test, GENEROUS),
    "chat.delete": Method(chat.delete, TIER_3, "chat:write"),
    "chat.postEphemeral": Method(chat.post_ephemeral, TIER_4, "chat:write"),
    "chat.postMessage": Method(chat.post, POSTING, "chat:write"),
    "chat.update": Method(chat.update, TIER_3, "chat:write"),
    "conversations.history": Method(conversations.history, TIER_3),
    "conversations.info": Method(conversations.info, TIER_3),
    "conversations.replies": Method(conversations.replies, TIER_3),
    "files.completeUploadExternal": Method(files.complete_upload, TIER_4, "files:write"),
    "files.getUploadURLExternal": Method(files.begin_upload, TIER_4, "files:write"),
    "files.info": Method(files.info, TIER_4, "files:read"),
    "reactions.add": Method(reactions.add, TIER_3, "reactions:write"),
    "reactions.remove": Method(reactions.remove, TIER_2, "reactions:write"),
    "users.conversations": Method(conversations.joined, TIER_3),
    "users.info": Method(identity.user_info, TIER_4, "users:read"),
}
