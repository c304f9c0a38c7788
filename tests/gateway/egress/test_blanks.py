import asyncio

import h11
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bobbin_gateway.egress.peer import Peer

CHUNKED = b"Transfer-Encoding: chunked\r\n\r\n"
REQUEST = b"POST / HTTP/1.1\r\nHost: a\r\n" + CHUNKED
RESPONSE = b"HTTP/1.1 200 OK\r\n" + CHUNKED
BLANKS = b" \t" * 500


class Pieces:
    def __init__(self, data, size):
        self._pieces = (data[at : at + size] for at in range(0, len(data), size))

    async def read(self, _most):
        return next(self._pieces, b"")


def body_of(message, size):
    async def read():
        is_response = message.startswith(b"HTTP")
        peer = Peer((Pieces(message, size), None), h11.CLIENT if is_response else h11.SERVER)
        if is_response:
            peer.http.send(h11.Request(method="GET", target="/", headers=[("Host", "a")]))
        body = b""
        while not isinstance(event := await peer.receive(), h11.EndOfMessage):
            body += getattr(event, "data", b"")
        return body

    return asyncio.run(read())


@pytest.mark.parametrize("size", [7, 65536])
@pytest.mark.parametrize(
    "message",
    [
        pytest.param(REQUEST + b"0\r\nX:" + BLANKS + b"\0\r\n\r\n", id="request trailer"),
        pytest.param(RESPONSE + b"1\r\na\r\n0\r\nX:" + BLANKS + b"\0\r\n\r\n", id="trailer"),
        pytest.param(REQUEST + b"0\r\nX:" + b"\r\n " * 1000 + b"\0\r\n\r\n", id="folded"),
        pytest.param(REQUEST + b"1;" + BLANKS + b"\n\r\n", id="chunk header"),
        pytest.param(
            b"HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 200 OK\r\nX:" + BLANKS + b"\0\r\n\r\n",
            id="second head",
        ),
    ],
)
def test_a_long_run_of_blanks_is_refused_before_it_is_parsed(message, size):
    with pytest.raises(h11.RemoteProtocolError, match="too many blanks"):
        body_of(message, size)


@given(
    st.sampled_from([REQUEST, RESPONSE]),
    st.lists(st.sampled_from([BLANKS, b"\r\n", b"0\r\nX:" + BLANKS]) | st.binary(min_size=1)),
    st.integers(5, 5000),
)
def test_a_body_may_hold_any_blanks(head, chunks, size):
    framed = b"".join(b"%x; a=b \r\n%s\r\n" % (len(chunk), chunk) for chunk in chunks)
    assert body_of(head + framed + b"0\r\nX:  y \r\n\r\n", size) == b"".join(chunks)
