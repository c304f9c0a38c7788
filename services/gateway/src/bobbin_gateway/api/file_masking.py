"""Masks secrets in the files that a worker shares, and leaves each file as readable as it was."""

import codecs

from bobbin_common.redaction import MASK, redact, redact_certain
from bobbin_common.worker_api import Attachment


def masked(file: Attachment) -> Attachment:
    return Attachment(name=redact(file.name), content=_masked(file.content))


def masks_in(file: Attachment) -> int:
    return file.content.replace(b"\0", b"").count(MASK.encode())


def _masked(content: bytes) -> bytes:
    """Secrets are ASCII, so Latin-1 finds them in any encoding that extends it."""
    has_nul = b"\0" in content
    if has_nul and not _is_text_despite_nul(content):
        return content
    content = redact_certain(content.decode("latin-1"), keep_length=has_nul).encode("latin-1")
    return _masked_as_utf16(content) if has_nul else content


def _is_text_despite_nul(content: bytes) -> bool:
    """UTF-16, or else UTF-8 all the same, like a dump of /proc/self/environ or a tar."""
    try:
        content.decode()
    except UnicodeDecodeError:
        return content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    return True


def _masked_as_utf16(content: bytes) -> bytes:
    """PowerShell's >> adds UTF-16 to a file of any encoding, so it may begin at an odd byte."""
    encoding = "utf-16-be" if content.startswith(codecs.BOM_UTF16_BE) else "utf-16-le"
    result = bytearray(content)
    for start in (0, 1):
        whole_units = slice(start, len(result) - (len(result) - start) % 2)
        text = redact_certain(
            result[whole_units].decode(encoding, "surrogatepass"), keep_length=True
        )
        result[whole_units] = text.encode(encoding, "surrogatepass")
    return bytes(result)
