"""No route gives one worker's token another thread's data, or lets it act there.

Every route of the app needs a row in `ATTEMPTS`, which names what belongs to the other thread
wherever the route takes an id.
"""

import json
import time
from dataclasses import dataclass
from string import Template
from unittest.mock import Mock

import pytest
from aiohttp import web
from fastapi.routing import iter_route_contexts

from bobbin_common.events import Aside, Held, SessionEvent
from bobbin_common.transcript import Spoke
from bobbin_common.unpushed import Patch, Unpushed
from bobbin_common.wakes import Wakes
from bobbin_gateway.api import patches
from bobbin_gateway.app import create_app
from bobbin_gateway.connections import proxy as connections
from bobbin_orchestrator.thread.approvals import MOST_OPEN
from bobbin_transcripts.archive import Archive
from bobbin_transcripts.recording.appender import Appender
from tests.support.cards import cards
from tests.support.puppet import puppet, quiet_root
from tests.support.site import site

SECRET = "for-their-eyes-only"
SESSION = "/sessions/{session_id}"
POST = {"markdown": "intruding", "last_seen_ts": "9999999999.000000"}
STEP = {"key": "theirs", "tool": "Bash", "input": {"command": "intruding"}, "reason": ""}
PROMPT = {"model": "$model", "max_tokens": 1, "messages": [{"role": "user", "content": "hi"}]}


def gateway_app():
    app = create_app(Mock(), Mock(), Mock())
    app.include_router(connections.router)
    return app


@dataclass
class Attempt:
    body: dict | None = None
    shared: bool = False
    """The threads of one channel share this by design, so only other channels are kept out."""
    shows: bool = False
    """The owner does get the secret this way."""


def tool(*, shared=False, shows=False, more=None, **arguments):
    body = {"key": "$key", "read": "$position", "arguments": arguments} | (more or {})
    return Attempt(body, shared=shared, shows=shows)


ATTEMPTS = {
    "GET /warm/{channel}/profile": Attempt(shared=True, shows=True),
    "POST /warm/{channel}/claim": Attempt(shows=True),
    "POST /model/v1/messages": Attempt(PROMPT),
    "POST /model/v1/messages/count_tokens": Attempt(PROMPT),
    **{
        f"{method} /connections/{{name}}/{{path:path}}": Attempt(shared=True, shows=method == "GET")
        for method in ("GET", "HEAD", "POST", "PUT", "PATCH", "DELETE")
    },
    f"GET {SESSION}/events": Attempt(shows=True),
    f"GET {SESSION}/files/{{file}}": Attempt(shows=True),
    f"GET {SESSION}/permission-requests/{{key}}": Attempt(),
    f"POST {SESSION}/permission-requests": Attempt(STEP),
    f"POST {SESSION}/approval": tool(summary="intruding"),
    f"POST {SESSION}/denials": Attempt(STEP),
    f"POST {SESSION}/warnings": Attempt({"about": "model_lacks_auto_mode"}),
    f"POST {SESSION}/heartbeat": Attempt(),
    f"POST {SESSION}/progress": Attempt({"doing": "intruding"}),
    f"POST {SESSION}/turns": Attempt({"key": "$key", "read": "$position", "answered": True}),
    f"POST {SESSION}/unpushed": Attempt({"patches": [{"folder": "intruding"}]}),
    f"POST {SESSION}/transcript": tool(shows=True),
    f"POST {SESSION}/usage": tool(),
    f"POST {SESSION}/history": tool(channel="$channel", thread_ts="$root", shared=True, shows=True),
    f"POST {SESSION}/send": tool(**POST, end_turn=True),
    f"POST {SESSION}/send_channel": tool(**POST, shared=True),
    f"POST {SESSION}/update": tool(ts="$post", markdown="intruding"),
    f"POST {SESSION}/react": tool(ts="$post", emoji="tada"),
    f"POST {SESSION}/upload": tool(
        paths=["a.txt"],
        last_seen_ts=POST["last_seen_ts"],
        more={"attachments": [{"name": "a.txt", "content": "eA=="}]},
    ),
    f"POST {SESSION}/peers": tool(shared=True),
    f"POST {SESSION}/send_to_session": tool(to="$session_id", message="intruding", shared=True),
    f"POST {SESSION}/wakes": tool(shared=True, shows=True),
    f"POST {SESSION}/wake": tool(
        note="n", delay_minutes=60, spawn_thread_ts="$root", spawn_task="intruding", shared=True
    ),
    f"POST {SESSION}/wakes/resume": tool(wake_id="$wake", shared=True),
    f"POST {SESSION}/wakes/cancel": tool(wake_id="$wake", shared=True),
    f"POST {SESSION}/watch": tool(repo="acme/theirs", pr_number=1, shared=True),
    f"POST {SESSION}/remember": tool(name="../$channel/plan", hook="h", content="c", shared=True),
    f"POST {SESSION}/forget": tool(name="../$channel/plan", shared=True),
    f"POST {SESSION}/silence": tool(reason="intruding"),
    f"POST {SESSION}/done": tool(),
}


def test_every_route_has_an_attempt():
    routes = iter_route_contexts(gateway_app().routes)
    assert {f"{method} {it.path}" for it in routes for method in it.methods} == set(ATTEMPTS)


class Target:
    """A thread in a private channel that has one of everything, each holding the secret."""

    def __init__(self, bobbin, owner, reached):
        self.bobbin, self.owner, self.place, self.reached = bobbin, owner, owner.place, reached
        self.wakes, self.patches = Wakes(bobbin.store.bus), patches.table(bobbin.store.bus)

    async def furnish(self):
        bobbin, owner = self.bobbin, self.owner
        await owner.send(SECRET)
        await owner.call("remember", name="plan", hook=SECRET, content=SECRET)
        await owner.call("wake", note=SECRET, every_minutes=600)
        await owner.request("POST", "permission-requests", json=STEP | {"input": {"a": SECRET}})
        await bobbin.slack.until(lambda: cards(bobbin, owner.root))
        await self._leave_records()
        file = bobbin.slack.add_file("plan.txt", SECRET.encode(), "text/plain")
        bobbin.reply(owner.root, SECRET, files=[file])
        (delivery,) = (await owner.request("GET", "events")).json()["deliveries"]
        await bobbin.thread_where(owner.root, lambda thread: thread.owed)
        (wake,) = await self.wakes.in_channel(self.place.channel)
        self.ids = {
            "name": "theirs",
            "path": "data",
            "key": "theirs",
            "file": file.id,
            "wake": wake.id,
            "channel": self.place.channel,
            "session_id": self.place.session_id,
            "root": owner.root.ts,
            "post": bobbin.slack.replies(owner.root)[0].ts,
            "position": delivery["position"],
            "model": bobbin.config["thread"]["model"],
        }

    async def _leave_records(self):
        work = Unpushed(patches=(Patch(folder=SECRET),))
        await self.patches.put(self.place.key, patches.Saved(worker="w", generation=1, work=work))
        appender = Appender(Archive(self.bobbin.store.bus), self.place)
        await appender.catch_up()
        entry = Spoke(id="e", at=time.time(), kind="text", text=SECRET)
        await appender.add([entry], now=entry.at, keep_seconds=60)
        await appender.save({})

    async def state(self):
        """Whatever a route does, it has done to one of these by the time that it answers."""
        bobbin, channel = self.bobbin, self.place.channel
        events = [it.message async for it in bobbin.store.events.read(self.place, "*", after=0)]
        messages = bobbin.slack.thread(channel, self.place.thread)
        notes = bobbin.home.glob(f"memory/**/{channel}/*.md")
        return {
            "events": [it for it in events if isinstance(it, SessionEvent | Aside | Held)],
            "messages": [(it.body, it.reactions.get("tada")) for it in messages],
            "approvals": (await bobbin.thread(self.owner.root)).approvals,
            "wakes": [(it.id, it.asker) for it in await self.wakes.in_channel(channel)],
            "patches": await self.patches.get(self.place.key),
            "notes": {note: note.read_text() for note in notes},
            "upstreams": len(self.reached),
        }

    async def attempt(self, worker, route, *, as_itself):
        """With the target's ids. Its session and channel are in the path unless `as_itself`."""
        method, path = route.replace(":path", "").split()
        own = {"session_id": worker.place.session_id, "channel": worker.place.channel}
        path = path.format(**self.ids | (own if as_itself else {}))
        unique = {"key": f"k{list(ATTEMPTS).index(route)}"}
        body = Template(json.dumps(ATTEMPTS[route].body)).substitute(self.ids | unique)
        worker.headers["anthropic-version"] = "2023-06-01"
        return await worker.request(method, path, params={"wait": 0}, json=json.loads(body))


@pytest.fixture
def seat(bobbin, door):
    async def seat(channel):
        """Only a later session is given a transcript's length, a seed and unpushed work."""
        return await puppet(bobbin, door, quiet_root(bobbin, channel), generation=2)

    return seat


@pytest.fixture
async def target(bobbin, seat):
    reached = []

    async def upstream(request):
        reached.append(request)
        return web.Response(text=SECRET)

    async with site(upstream) as port:
        url, private = f"http://127.0.0.1:{port}", bobbin.slack.add_channel("hr", private=True)
        theirs = {"kind": "http", "url": url, "description": SECRET}
        bobbin.config["connections"] = {"theirs": theirs | {"methods": ["GET", "POST", "DELETE"]}}
        keys = {"spares": 0, "connections": ["theirs"], "repos": ["acme/theirs"]}
        bobbin.config["channels"][private] = keys
        bobbin.environment |= {"GITHUB_URL": url, "GITHUB_TOKEN": "dummy-github-token"}
        await bobbin.start(model="claude-opus-5-6")
        target = Target(bobbin, await seat(private), reached)
        await target.furnish()
        yield target


async def test_no_route_opens_for_anothers_session_or_channel(bobbin, door, seat, target):
    before = await target.state()
    neighbour, stranger = await seat(target.place.channel), await seat(bobbin.channel)
    spare, nobody = await puppet(bobbin, door), await seat(target.place.channel)
    spare.place, nobody.headers = stranger.place, {"authorization": f"Bearer {nobody.token}x"}

    for route in ATTEMPTS:
        assert (await target.attempt(nobody, route, as_itself=False)).status_code == 401, route
        barred = [stranger, spare] if "{" in route else [spare]
        for worker in barred + [neighbour] * ("{session_id}" in route):
            response = await target.attempt(worker, route, as_itself=False)
            assert response.status_code in (403, 404), route
    assert await target.state() == before


@pytest.mark.parametrize("intruder", ["in the channel", "in another channel"])
async def test_no_route_takes_anothers_ids(bobbin, seat, target, intruder):
    before, is_neighbour = await target.state(), intruder == "in the channel"
    assert all(before[part] for part in ("events", "approvals", "wakes", "patches", "notes"))
    for route, attempt in ATTEMPTS.items():
        if is_neighbour and attempt.shared:
            continue
        worker = await seat(target.place.channel if is_neighbour else bobbin.channel)
        if route.endswith("/approval"):
            await fill_with_questions(worker)
        response = await target.attempt(worker, route, as_itself=True)
        assert response.status_code < 300 or response.status_code in (403, 404), response.text
        if "/permission-requests/" in route:
            assert response.json() == {"outcome": "withdrawn"}
        assert SECRET not in without_what_is_shared(response, is_neighbour), route
        assert await target.state() == before, route

    for route in (route for route, attempt in ATTEMPTS.items() if attempt.shows):
        assert SECRET in (await target.attempt(target.owner, route, as_itself=True)).text, route


async def fill_with_questions(worker):
    """A further question is then turned down at once, and not held for a person."""
    for number in range(MOST_OPEN):
        await worker.request("POST", "permission-requests", json=STEP | {"key": f"q{number}"})


def without_what_is_shared(response, is_neighbour):
    """A claim brings the channel's memory with it."""
    if is_neighbour and response.url.path.endswith("/claim"):
        return json.dumps(response.json() | {"memory": ""})
    return response.text
