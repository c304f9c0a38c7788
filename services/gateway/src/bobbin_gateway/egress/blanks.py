"""h11 takes quadratic time to refuse a line that has a long run of blanks, so we refuse it first.

It has no hook for this. Its buffer is the one place that sees every head, chunk header and trailer,
and can tell them from a body, in which blanks are welcome.
"""

import h11
from h11._receivebuffer import ReceiveBuffer

MOST_BLANKS = 256


def guarded(connection: h11.Connection) -> h11.Connection:
    """The connection must not have received anything yet."""
    connection._receive_buffer = _GuardedBuffer()
    return connection


class _GuardedBuffer(ReceiveBuffer):
    def maybe_extract_next_line(self) -> bytearray | None:
        if line := super().maybe_extract_next_line():
            _check(line)
        return line

    def maybe_extract_lines(self) -> list[bytearray] | None:
        if lines := super().maybe_extract_lines():
            _check(bytearray().join(lines))  # A header may be folded over many lines.
        return lines


def _check(text: bytearray) -> None:
    if b" " * MOST_BLANKS in text.replace(b"\t", b" "):
        raise h11.RemoteProtocolError("a line has too many blanks in a row")
