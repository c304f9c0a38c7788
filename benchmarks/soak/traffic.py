"""A steady, seeded mix of all that people do with Bobbin, and a model that plays along."""

import asyncio
import re
import time
from collections import Counter

from bobbin_common.transcript import page_path
from bobbin_sim.model import Reply
from bobbin_sim.model.scripting import newest_ask, newest_ts, send, slack, summary
from tests.router.ambient import IGNORE, answer, is_routers
from tests.support.bobbin import place_of
from tests.support.scripts import bash

PATIENCE_SECONDS = 120
NOTES = 20
FEWEST_THREADS = 4
COMMANDS = ("!status", "!wakes", "!memory", "!help", "!model", "!stop")
TOKEN = re.compile(r"(?<![\w-])([a-z]+)-(\d+)\b")
"""Not part of a model's id, which follows the newest message after a compaction."""

# The calls that the model makes for an ask such as `bash-12`, before it says that it is done.
CALLS = {
    "bash": lambda request, n: [bash(f"seq {n} {n + 2000}")],
    "read": lambda request, n: [
        slack("slack_read_channel"),
        slack("read_transcript", limit=20),
        slack("list_sessions"),
        slack("usage_limits"),
    ],
    "file": lambda request, n: [
        slack("slack_fetch_file", file_id=newest_ask(request).split("id=")[1].split()[0]),
        bash("head -c 1500000 /dev/urandom > result.bin"),
        slack("slack_upload", paths=["result.bin"], last_seen_ts=newest_ts(request)),
    ],
    "note": lambda request, n: [
        slack("remember", name=f"fact{n % NOTES}", hook="When deploying", content=f"Use {n}.")
    ],
    "approval": lambda request, n: [slack("request_approval", summary=f"Deploy build {n}")],
    "wake": lambda request, n: [slack("schedule_wake", note=f"woken-{n}", delay_minutes=0.05)],
}


def model(request):
    if request.wants_summary:
        return summary(request)
    if is_routers(request):
        kind, n = TOKEN.findall(request.text)[-1]
        return answer(f"Done with {kind}-{n}.") if kind == "question" else IGNORE
    kind, n = TOKEN.findall(newest_ask(request))[-1]
    calls = CALLS.get(kind, lambda *_: [])(request, int(n))
    if failed := [result.text for result in request.results if result.is_error]:
        return Reply(send(request, f"Failed: {failed[0][:200]}"))
    if len(request.results) < len(calls):
        return Reply(calls[len(request.results)])
    return Reply(send(request, f"Done with {kind}-{n}."))


class Traffic:
    def __init__(self, bobbin, viewer, random):
        self.bobbin, self.viewer, self.random = bobbin, viewer, random
        self.done, self.failures, self.threads = Counter(), [], 0
        self._free = []
        """The threads in which nobody is waiting, the last to be answered last."""
        self._top_level = asyncio.Lock()

    async def run(self, seconds, pace):
        """Returns once everything that it began has been answered, or has run out of patience."""
        weights, began = [weight for weight, _ in MIX.values()], time.monotonic()
        async with asyncio.TaskGroup() as tasks:
            for n in range(int(seconds / pace)):
                await asyncio.sleep(began + n * pace - time.monotonic())
                (kind,) = self.random.choices(list(MIX), weights)
                if len(self._free) < FEWEST_THREADS:  # At the start, or on a busy machine.
                    kind = "new" if self.threads < FEWEST_THREADS else "chatter"
                tasks.create_task(self._play(kind, n))
                self.bobbin.model.requests.clear()

    async def _play(self, kind, n):
        root = None
        if kind == "return":
            root = self._free.pop(self.random.randrange(len(self._free) // 2))
        elif kind not in ("new", "chatter", "question"):
            root = self._free.pop(self.random.choice((-1, -2, -3)))
        try:
            async with asyncio.timeout(PATIENCE_SECONDS):
                root = await MIX[kind][1](self, root, f"{kind}-{n}") or root
        except Exception as error:
            said = self.bobbin.said(root)[-1:] if root else ""
            self.failures.append(f"{kind}-{n}: {error!r} {said}")
            print(self.failures[-1], flush=True)
        else:
            self.done[kind] += 1
            self._free += filter(None, [root])

    async def _until(self, condition):
        return await self.bobbin.slack.until(condition, None)

    async def _answered(self, root, token):
        await self._until(lambda: f"Done with {token}." in self.bobbin.said(root))

    async def open_thread(self, _, token):
        self.threads += 1
        async with self._top_level:
            root = self.bobbin.mention(token)
        await self._answered(root, token)
        return root

    async def ask(self, root, token):
        self.bobbin.reply(root, token)
        await self._answered(root, token)

    async def share_file(self, root, token):
        file = self.bobbin.slack.add_file("data.csv", b"1,2,3\n" * 20_000, "text/csv")
        self.bobbin.reply(root, f"id={file.id} {token}", files=[file])
        await self._answered(root, token)
        for shared in (file, *self.bobbin.slack.replies(root)[-2].files):
            del self.bobbin.slack.files[shared.id]

    async def approve(self, root, token):
        card = await self._reply_to(root, token)
        self.bobbin.slack.click(card, self.bobbin.bob, "bobbin:once")
        await self._answered(root, token)

    async def be_woken(self, root, token):
        await self.ask(root, token)
        await self._answered(root, token.replace("wake", "woken"))

    async def command(self, root, _):
        await self._reply_to(root, self.random.choice(COMMANDS))

    async def _reply_to(self, root, text):
        before = len(self.bobbin.slack.replies(root))
        self.bobbin.reply(root, text)
        return (await self._until(lambda: self.bobbin.slack.replies(root)[before:]))[0]

    async def chat(self, _, token):
        """The channel is left alone meanwhile, or the router would be asked to choose again."""
        slack, channel = self.bobbin.slack, self.bobbin.channel
        async with self._top_level:
            slack.say(channel, self.bobbin.bob, token)
            if token.startswith("question"):
                done = f"Done with {token}."
                await self._until(lambda: slack.top_level(channel)[-1].body == done)

    async def browse(self, root, _):
        page = page_path(place_of(root))
        for path in ("/", "/overview", page, f"{page}/transcript.jsonl"):
            (await self.viewer.get(path)).raise_for_status()
        async with self.viewer.stream("GET", f"{page}/events") as events:
            async for line in events.aiter_lines():
                if line == "event: row":
                    break


# How often each thing happens, in a hundred, and what a person does.
MIX = {
    "new": (7, Traffic.open_thread),
    "return": (3, Traffic.ask),
    "reply": (25, Traffic.ask),
    "bash": (12, Traffic.ask),
    "read": (6, Traffic.ask),
    "note": (5, Traffic.ask),
    "file": (4, Traffic.share_file),
    "approval": (4, Traffic.approve),
    "wake": (4, Traffic.be_woken),
    "command": (10, Traffic.command),
    "chatter": (10, Traffic.chat),
    "question": (4, Traffic.chat),
    "viewer": (6, Traffic.browse),
}
