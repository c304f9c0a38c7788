"""The handle that tests, benchmarks and the playground hold: act as people, and see the result."""

from collections.abc import Callable, Iterable
from typing import Any, Self, TypeVar

from bobbin_sim.slack import records, server
from bobbin_sim.slack.connections import Connection
from bobbin_sim.slack.deliveries import Delivery
from bobbin_sim.slack.events import wrapped
from bobbin_sim.slack.records import Channel, File, Message, User, UserKind
from bobbin_sim.slack.shapes import Json
from bobbin_sim.slack.workspace import Workspace

T = TypeVar("T")


class SlackSim:
    """One workspace with the app installed, served for the length of an `async with`.

    `time_scale` multiplies Socket Mode's times: the 3 s ack deadline, the retries after 1 and
    5 minutes, and the notice before a refresh. `origin` is the address that the URLs it hands out
    are to carry, when clients reach it under another name than the one it listens on.
    """

    team_id = records.TEAM_ID
    app_id = records.APP_ID
    bot_id = records.BOT_ID
    bot_user_id = records.BOT_USER_ID
    bot_token = records.BOT_TOKEN
    app_token = records.APP_TOKEN

    def __init__(
        self,
        *,
        rate_limits: bool = True,
        host: str = "127.0.0.1",
        port: int = 0,
        time_scale: float = 1,
        origin: str | None = None,
    ) -> None:
        self._workspace = workspace = Workspace(time_scale)
        self._directory = workspace.directory
        self._app = server.application(workspace, rate_limits)
        self._address = (host, port)
        self._origin = origin
        self.faults = workspace.faults
        self.calls = workspace.calls
        self.ephemerals = workspace.ephemerals
        self.deliveries = workspace.deliveries.log
        self.users = workspace.directory.users
        self.channels = workspace.directory.channels
        self.files = workspace.directory.files

    async def __aenter__(self) -> Self:
        self._workspace.timers.bind()
        self._runner, origin = await server.listen(self._app, *self._address)
        self._directory.origin = self._origin or origin
        return self

    async def __aexit__(self, *exception: object) -> None:
        self._workspace.connections.drop()
        await self._runner.cleanup()
        await self._workspace.timers.cancel()

    @property
    def api_url(self) -> str:
        return f"{self._directory.origin}/api/"

    def add_user(
        self, name: str, *, tz: str = "UTC", kind: UserKind = "member", id: str | None = None
    ) -> str:
        user = User(id or self._directory.new_id("U"), name, tz, kind)
        self.users[user.id] = user
        self._workspace.changes.announce()
        return user.id

    def add_channel(
        self,
        name: str,
        *,
        private: bool = False,
        joined: bool = True,
        shared: bool = False,
        id: str | None = None,
    ) -> str:
        channel = Channel(id or self._directory.new_id("C"), name, private, joined, shared=shared)
        self.channels[channel.id] = channel
        self._workspace.changes.announce()
        return channel.id

    def open_dm(self, user: str) -> str:
        return self.add_channel(self.users[user].name, private=True, id=self._directory.new_id("D"))

    def press_stop(self, root: Message, user: str) -> None:
        self._workspace.events.stopped(root, user)

    def add_file(self, name: str, content: bytes, mimetype: str) -> File:
        file = File(self._directory.new_id("F"), name, name, mimetype, content)
        self.files[file.id] = file
        return file

    def say(
        self,
        channel: str,
        user: str | None,
        text: str,
        *,
        thread_ts: str | None = None,
        deliver: bool = True,
        files: Iterable[File] = (),
        blocks: Iterable[Json] = (),
        metadata: Json | None = None,
        **extra: Any,
    ) -> Message:
        """Posts wire text. With `deliver=False` it is in history, but no event tells of it."""
        content = {"files": list(files), "blocks": list(blocks), "metadata": metadata}
        return self._workspace.post(
            self.channels[channel], user, text, thread_ts, deliver, extra=extra, **content
        )

    def edit(self, message: Message, text: str, *, deliver: bool = True) -> None:
        self._workspace.edit(message, labelled=True, deliver=deliver, text=text, blocks=[])

    def unfurl(self, message: Message, attachment: Json) -> None:
        """Adds a link preview: a `message_changed` with the same text and no `edited`."""
        extra = message.extra | {"attachments": [attachment]}
        self._workspace.edit(message, labelled=False, extra=extra)

    def delete(self, message: Message, *, deliver: bool = True) -> None:
        self._workspace.delete(message, deliver)

    def click(self, message: Message, user: str, action_id: str, value: str | None = None) -> None:
        """`value` tells apart buttons in different blocks that share an action id."""
        self._workspace.events.clicked(message, user, action_id, value)

    def deliver(self, raw: Json, *, retry_attempt: int = 0) -> None:
        """Sends an event, its whole wrapper or an interaction as it is. History is untouched."""
        if raw.get("type") == "block_actions":
            self._workspace.deliveries.interaction(raw)
        else:
            self._workspace.deliveries.event(raw if "event" in raw else wrapped(raw), retry_attempt)

    def top_level(self, channel: str) -> list[Message]:
        return self.channels[channel].top_level()

    def thread(self, channel: str, ts: str) -> list[Message]:
        return self.channels[channel].thread(ts)

    def replies(self, root: Message) -> list[Message]:
        """The bot's messages in the thread that `root` starts or belongs to."""
        replies = self.channels[root.channel].replies(root.thread_ts or root.ts)
        return [reply for reply in replies if reply.user == self.bot_user_id]

    def status(self, channel: str, ts: str) -> str | None:
        """The status on show: free text, `processing` or `suspended`. None once it is cleared."""
        return self._workspace.status(channel, ts)

    def calls_to(self, method: str) -> list[records.Call]:
        return [call for call in self.calls if call.method == method]

    @property
    def connections(self) -> list[Connection]:
        return list(self._workspace.connections.open)

    @property
    def unacked(self) -> list[Delivery]:
        return [delivery for delivery in self.deliveries if delivery.acked_at is None]

    @property
    def version(self) -> int:
        """Grows with every change."""
        return self._workspace.changes.version

    async def until(self, condition: Callable[[], T], seconds: float | None = 30) -> T:
        """The first truthy result of `condition`, which is evaluated again on every change."""
        try:
            return await self._workspace.changes.until(condition, seconds)
        except TimeoutError:
            recent = ", ".join(call.method for call in self.calls[-10:]) or "none"
            raise TimeoutError(f"still false after {seconds} s; last calls: {recent}") from None
