"""A worker that the test plays itself, over the gateway's HTTP API. It needs no CLI."""

import base64
import secrets

from bobbin_common.config import Config
from bobbin_common.model import Message
from bobbin_common.records import Claim, Session, Thread, Worker, hash_token
from bobbin_orchestrator.fleet.profiles import profile_for
from tests.support.bobbin import place_of


class Puppet:
    def __init__(self, door, token, root):
        self.door, self.token, self.root = door, token, root
        self.place = root and place_of(root)
        self.headers = {"authorization": f"Bearer {token}"}

    async def request(self, method, route, **options):
        path = route if route.startswith("/") else f"/sessions/{self.place.session_id}/{route}"
        return await self.door.request(method, path, headers=self.headers, **options)

    async def call(self, route, *, key=None, more=None, **arguments):
        body = {"key": key or secrets.token_hex(8), "read": 0, "arguments": arguments}
        response = await self.request("POST", route, json=body | (more or {}))
        assert response.status_code == 200, response.text
        return response.json()

    async def send(self, markdown, **more):
        newest = {"last_seen_ts": "9999999999.000000"}
        return await self.call("send", markdown=markdown, **newest | more)

    async def upload(self, files, **more):
        """`files` maps names to contents. Unless told otherwise, it has seen only the root."""
        encoded = ((name, base64.b64encode(content).decode()) for name, content in files.items())
        attachments = [{"name": name, "content": content} for name, content in encoded]
        arguments = {"paths": list(files), "last_seen_ts": self.root.ts} | more
        return await self.call("upload", more={"attachments": attachments}, **arguments)


def quiet_root(bobbin, channel=None):
    """A message of the bot's own, which asks nothing of it even when read back from history."""
    return bobbin.slack.say(channel or bobbin.channel, bobbin.slack.bot_user_id, "A thread")


async def puppet(bobbin, door, root=None, generation=1):
    """Seated in the thread of `root` by writing the records, or a spare if there is none. It is on
    a node of its own, so that no orchestrator looks for its container."""
    id = f"puppet.{secrets.token_hex(6)}"
    token, place = f"{id}.{secrets.token_urlsafe(32)}", root and place_of(root)
    config = Config.model_validate(bobbin.config)
    worker = Worker(
        id=id,
        node="puppet",
        token_hash=hash_token(token),
        image="",
        profile=profile_for(root.channel if root else bobbin.channel, config),
        created_at=0,
        claim=root and Claim(place=place, generation=generation, at=0),
    )
    await bobbin.store.workers.put(id, worker)
    if root:
        now = float(root.ts)
        session = Session(generation=generation, worker=id, active_at=now, heard_at=now)
        thread = Thread(place=place, joined=True, generation=generation, asker=bobbin.alice)
        thread = thread.but(session=session.but(settings=thread.settings(config)))
        await bobbin.store.threads.put(place.key, thread)
        await bobbin.store.live.put(place.key, Message())
    return Puppet(door, token, root)
