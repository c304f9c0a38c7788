"""Scripts for the model, as sequences of steps."""

import asyncio

from bobbin_sim.model import Call, Reply
from bobbin_sim.model.scripting import echo, newest_ask, send


def bash(command, **more):
    return Call("Bash", {"command": command, **more})


def steps(*calls, on=""):
    """One call for each model request, then a report of the last result. A call may be a function
    of the request. An ask that does not contain `on` is echoed."""

    def script(request):
        if on not in newest_ask(request):
            return echo(request)
        done = len(request.results)
        if done < len(calls):
            call = calls[done]
            return Reply(call(request) if callable(call) else call)
        last = request.results[len(calls) - 1]
        return Reply(
            send(request, f"{'Error' if last.is_error else 'Result'}:\n```\n{last.text}\n```")
        )

    return script


class Held:
    """The model keeps thinking until the test lets it go, and then gives `answer`, which may be a
    script. An ask that does not contain `on` is not held."""

    def __init__(self, answer=echo, on=""):
        self._answer, self._on = answer, on
        self._reached, self._go = asyncio.Event(), asyncio.Event()

    async def __call__(self, request):
        if self._on in newest_ask(request):
            self._reached.set()
            await self._go.wait()
        return self._answer(request) if callable(self._answer) else self._answer

    async def reached(self):
        await asyncio.wait_for(self._reached.wait(), 60)

    def let_go(self):
        self._go.set()
