import codecs

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bobbin_common.worker_api import Attachment
from bobbin_gateway.api.file_masking import masked, masks_in

TOKEN = "ghp_" + "a1" * 18
STARS = "[redacted]".ljust(len(TOKEN), "*")


def shared(content):
    return masked(Attachment(name="out.txt", content=content))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252"])
def test_narrow_text_is_masked(encoding):
    file = shared(f"clé {TOKEN}\n".encode(encoding))
    assert (file.content.decode(encoding), masks_in(file)) == ("clé [redacted]\n", 1)


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
@given(before=st.text(), after=st.text())
def test_utf16_loses_its_secret_and_nothing_else(encoding, before, after):
    file = shared(f"\ufeff{before} {TOKEN}\r\n{after}".encode(encoding))
    assert file.content == f"\ufeff{before} {STARS}\r\n{after}".encode(encoding)
    assert masks_in(file) == 1


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("start", [b"", b"A=1\n", b"A=12\n", "clé\n".encode("cp1252")])
def test_utf16_that_was_appended_to_a_narrow_file_is_masked(start, encoding):
    def file(secret):
        return start + f"clé {secret}".encode(encoding)

    assert shared(file(TOKEN)).content == file(STARS)


def test_utf16_that_was_cut_short_is_masked():
    def cut(secret):
        return f"{secret} \U0001f600".encode("utf-16")[:-1]

    assert shared(cut(TOKEN)).content == cut(STARS)


def test_text_between_nul_bytes_keeps_its_length():
    assert shared(f"A={TOKEN}\0B=1\0".encode()).content == f"A={STARS}\0B=1\0".encode()


def test_a_binary_file_that_holds_no_utf16_is_untouched():
    picture = b"\x89PNG\0\0" + TOKEN.encode()
    assert shared(picture).content == picture


@given(st.sampled_from([b"", codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE]), st.binary())
def test_a_file_without_a_secret_is_untouched(mark, rest):
    assert shared(mark + rest).content == mark + rest
