import asyncio
from contextlib import closing

import pytest

from bobbin_common.socket_http import SocketHttp
from bobbin_gateway.admission import LARGE_BYTES_AT_ONCE, MB
from bobbin_gateway.allowance import Allowance
from tests.support.running import running


def test_what_one_worker_holds_bounds_only_that_worker_and_only_while_it_holds_it():
    allowance = Allowance(10, OverflowError)
    with allowance.holding("a", 6), allowance.holding("a", 4), allowance.holding("b", 10):
        with pytest.raises(OverflowError), allowance.holding("a", 1):
            pass
        assert allowance.in_use
    assert not allowance.in_use


def test_a_worker_that_holds_nothing_may_take_more_than_all_and_nothing_is_always_free():
    allowance = Allowance(10, OverflowError)
    with allowance.holding("a", 99), allowance.holding("a", 0):
        assert allowance.in_use


async def test_a_worker_has_only_so_many_large_bodies_on_their_way(bobbin, seated):
    await bobbin.start(uploadMaxMb=20)
    slack, greedy, other = bobbin.slack, await seated(), await seated()
    file = slack.add_file("a.txt", b"words", "text/plain")
    slack.say(bobbin.channel, slack.bot_user_id, "see attached", files=[file])
    for worker in (greedy, other):
        await worker.call("history")
    route, room = f"files/{file.id}", LARGE_BYTES_AT_ONCE // (20 * MB)

    async def fetch_all():
        await asyncio.gather(*(greedy.request("GET", route) for _ in range(room)))

    slack.faults.delay("files.info", 3600)
    async with running(fetch_all()):
        await slack.until(lambda: len(slack.calls_to("files.info")) == room)
        slack.faults.delay("files.info", 0)
        assert (await greedy.request("GET", route)).status_code == 429
        with closing(SocketHttp(f"{bobbin.home}/sockets/gateway.sock", greedy.token)) as http:
            upload = f"/sessions/{greedy.place.session_id}/upload"
            assert (await http.request("POST", upload, bytes(20 * MB), 30)).status == 429

        assert not (await greedy.send("Still here"))["is_error"]
        assert (await other.request("GET", route)).content == file.content
