"""Wires slack-edge together."""

import functools

from bobbin_common import slack_calls as calls
from bobbin_common.bus.calls import Responder
from bobbin_common.bus.lanes import Lanes
from bobbin_common.loops import Reconciler, every, persist
from bobbin_common.service import Host
from bobbin_common.web_client import web_session
from bobbin_slack_edge.conversations import Conversations
from bobbin_slack_edge.listening.catch_up import CatchUp
from bobbin_slack_edge.listening.intake import Intake
from bobbin_slack_edge.listening.replicas import Replicas
from bobbin_slack_edge.reading.directory import Directory
from bobbin_slack_edge.reading.downloads import download
from bobbin_slack_edge.reading.history import Archive
from bobbin_slack_edge.reading.ownership import Ownership
from bobbin_slack_edge.slack.api import Slack
from bobbin_slack_edge.slack.credentials import SlackSettings, identify
from bobbin_slack_edge.slack.socket_mode import SocketMode
from bobbin_slack_edge.speaking.announcements import Announcer
from bobbin_slack_edge.speaking.eyes_and_status import Eyes, Status
from bobbin_slack_edge.speaking.posting import Poster
from bobbin_slack_edge.speaking.presence import Presence
from bobbin_slack_edge.speaking.uploads import Uploads
from bobbin_slack_edge.speaking.voice import Voice

PULSE_SECONDS = 5


async def start(host: Host) -> None:
    settings, store = SlackSettings.load(), host.store
    url = settings.api_url
    http = await host.resources.enter_async_context(web_session(url, read_seconds=30))
    slack = Slack(http, url, settings.slack_bot_token.get_secret_value(), "SLACK_BOT_TOKEN")
    app = Slack(http, url, settings.slack_app_token.get_secret_value(), "SLACK_APP_TOKEN")
    me = await persist(lambda: identify(slack))

    host.checks["slack_token"] = lambda: slack.token_works
    directory = Directory(store.bus, slack, me)
    archive = Archive(slack, me, directory)
    conversations = Conversations(store, archive)
    intake = Intake(host, me, directory, conversations, Ownership(me, archive, conversations))
    catch_up = CatchUp(host, me, archive, conversations, intake)
    replicas = Replicas(store.bus)
    poster = Poster(host, slack, me, archive, conversations)
    uploads = Uploads(slack, conversations, poster)
    voice = Voice(host.settings, slack, me, archive, conversations, poster)
    announcer = Announcer(store, slack, conversations, poster, uploads)

    responder = Responder(store.bus, host.tasks)
    await responder.answer(calls.Post, voice.post)
    await responder.answer(calls.Update, voice.update)
    await responder.answer(calls.React, voice.react)
    await responder.answer(calls.Upload, uploads.upload)
    await responder.answer(calls.Download, functools.partial(download, slack))
    await responder.answer(calls.Read, archive.read)
    await responder.answer(calls.IsPublic, archive.is_public)
    await responder.answer(calls.Permalink, archive.permalink)
    await Presence(host, Eyes(slack)).start()
    await Presence(host, Status(slack)).start()
    host.tasks.create_task(Lanes(store, intake.plane, intake.resolve).run())
    host.tasks.create_task(Lanes(store, store.outbox, announcer.announce).run())
    await _listen(host, app, intake, catch_up, replicas)


async def _listen(
    host: Host, app: Slack, intake: Intake, catch_up: CatchUp, replicas: Replicas
) -> None:
    catching_up = Reconciler(host.tasks, lambda _: catch_up.close_gap())

    async def greeted(other_connections: int, after_gap: bool) -> None:
        await persist(lambda: catch_up.listening(after_gap=after_gap))
        catching_up.wake("gap")
        await replicas.account_for(other_connections)

    async def pulse() -> None:
        await replicas.announce()
        if socket.connected:
            await catch_up.listening()
            catching_up.wake("gap")

    socket = SocketMode(app, intake.receive, greeted)
    host.checks["slack"] = lambda: socket.connected
    await persist(replicas.announce)
    host.tasks.create_task(every(PULSE_SECONDS, pulse))
    listening = host.tasks.create_task(socket.run())
    # Closing the socket first sends Slack's events to the other replicas while this one drains.
    host.tasks.create_task(host.store.bus.drain.begun.wait()).add_done_callback(
        lambda _: listening.cancel()
    )
