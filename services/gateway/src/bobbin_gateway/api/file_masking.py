"""Masks secrets in the files that a worker shares, and leaves each file as readable as it was."""

import itertools
import re

from bobbin_common.redaction import MASK, redact, redact_certain
from bobbin_common.worker_api import Attachment

_ASCII_AS_UTF16 = re.compile(rb"\0[!-~](?:\0[!-~]){6}")


def masked(file: Attachment) -> Attachment:
    return Attachment(name=redact(file.name), content=_masked(file.content))


def masks_in(file: Attachment) -> int:
    return file.content.replace(b"\0", b"").count(MASK.encode())


def _masked(content: bytes) -> bytes:
    """Secrets are ASCII, so Latin-1 finds them in any encoding that extends it."""
    has_nul, has_utf16 = b"\0" in content, _ASCII_AS_UTF16.search(content)
    if has_nul and not (has_utf16 or _is_utf8(content)):
        return content
    content = redact_certain(content.decode("latin-1"), keep_length=has_nul).encode("latin-1")
    return _masked_as_utf16(content) if has_utf16 else content


def _is_utf8(content: bytes) -> bool:
    """It can be, for all its NUL bytes, like a dump of /proc/self/environ or a tar."""
    try:
        content.decode()
    except UnicodeDecodeError:
        return False
    return True


def _masked_as_utf16(content: bytes) -> bytes:
    """PowerShell's >> adds UTF-16 to a file of any encoding, so it may begin at an odd byte."""
    result = bytearray(content + b"\0")  # Or the first reading would miss the very last letter.
    for encoding, start in itertools.product(("utf-16-le", "utf-16-be"), (0, 1)):
        whole_units = slice(start, len(result) - (len(result) - start) % 2)
        text = redact_certain(
            result[whole_units].decode(encoding, "surrogatepass"), keep_length=True
        )
        result[whole_units] = text.encode(encoding, "surrogatepass")
    return bytes(result[:-1])
