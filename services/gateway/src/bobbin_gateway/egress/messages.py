"""What a request to the proxy means, and what of it is passed on."""

import re

import h11
from fastapi import HTTPException

from bobbin_common.config.egress import Target
from bobbin_gateway.basic_auth import password_in

Headers = list[tuple[bytes, bytes]]

_URL = re.compile(rb"http://(?P<authority>[^/?#]*)(?P<rest>[^#]*).*", re.IGNORECASE)
_HOP_BY_HOP = {b"connection", b"keep-alive", b"te", b"upgrade", b"host"}
_FRAMING = {b"content-length", b"transfer-encoding"}


def token_of(request: h11.Request) -> str:
    header = dict(request.headers).get(b"proxy-authorization", b"")
    return password_in(header.decode("latin-1")) or ""


def target_of(request: h11.Request) -> Target:
    try:
        if request.method == b"CONNECT":
            return Target.parse(request.target.decode())
        return Target.parse(_url(request)["authority"].decode(), 80)
    except ValueError as error:
        raise HTTPException(400, f"The request's host cannot be read: {error}.") from None


def onward(request: h11.Request, target: Target) -> h11.Request:
    """The Host header is ours: a server with many sites must serve the one that was checked."""
    rest = _url(request)["rest"]
    return h11.Request(
        method=request.method,
        target=rest if rest.startswith(b"/") else b"/" + rest,
        headers=[(b"Host", target.authority(80).encode()), *end_to_end(request)],
    )


def end_to_end(message: h11.Request | h11.Response) -> Headers:
    """A connection carries one exchange, so it can never be turned towards another host."""
    listed = b",".join(value for name, value in message.headers if name == b"connection")
    dropped = _HOP_BY_HOP | ({name.strip() for name in listed.lower().split(b",")} - _FRAMING)
    if b"transfer-encoding" in dict(message.headers):
        dropped.add(b"content-length")  # With both, the next hop might see a second message.
    kept = [
        (name, value)
        for name, value in message.headers.raw_items()
        if name.lower() not in dropped and not name.lower().startswith(b"proxy-")
    ]
    return [*kept, (b"Connection", b"close")]


def refusal(status: int, sentence: str) -> bytes:
    """The sentence is the reason phrase too, as clients show no more of a failed CONNECT."""
    text = re.sub(r"[^ -~]", "?", sentence)
    challenge = 'Proxy-Authenticate: Basic realm="Bobbin"\r\n' if status == 407 else ""
    return (
        f"HTTP/1.1 {status} {text}\r\n{challenge}Content-Type: text/plain\r\n"
        f"Content-Length: {len(text) + 1}\r\nConnection: close\r\n\r\n{text}\n"
    ).encode()


def _url(request: h11.Request) -> re.Match[bytes]:
    if url := _URL.fullmatch(request.target):
        return url
    raise HTTPException(400, "This is a proxy. Give a whole http:// URL, or use CONNECT for HTTPS.")
