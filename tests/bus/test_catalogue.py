"""The catalogue against the code that uses it, and against the files that derive from it."""

import re
import runpy

import pytest
import yaml

from bobbin_common.asyncapi import REQUESTS
from bobbin_common.bus.catalogue import BUCKETS, CALLS, PLANES, STREAMS, find
from bobbin_common.bus.connection import Bus
from bobbin_common.bus.tables import Table
from bobbin_common.bus.users import SERVICES
from bobbin_common.model import Message
from tests.support.samples import ROOT

DOCUMENT = ROOT / "docs/asyncapi.yaml"
WRAPPERS = {"Wakes": "wakes", "Watches": "watches", "Transcripts": "transcripts"}
WRITING = {"publish", "put", "change", "remove"}


def source_of(service):
    return "".join(path.read_text() for path in ROOT.glob(f"services/{service}/src/**/*.py"))


def uses(source):
    """Each stream that the source plainly names, with the method that it calls, if any."""
    shared = re.findall(r"store\.(\w+)(?:\.(\w+))?", source)
    yield from ((name.replace("events", "event"), method) for name, method in shared)
    yield from ((name, "put") for name in re.findall(r'Table\([\w.]+, "([\w-]+)"', source))
    yield from ((name, "") for it, name in WRAPPERS.items() if f"{it}(" in source)


@pytest.mark.parametrize("service", sorted(SERVICES))
def test_a_service_is_allowed_what_its_source_uses(service):
    """Most tests run as one user, and would pass with a permission missing."""
    source, entries = source_of(service), {entry.name: entry for entry in STREAMS}
    used = [(entries[name], method) for name, method in uses(source) if name in entries]
    assert used
    for entry, method in used:
        allowed = service in entry.writers if method in WRITING else entry.may_read(service)
        pulls = getattr(entry, "lanes_for", None) == service
        assert allowed or (pulls and not method), (entry.name, method)

    imports = " ".join(re.findall(r"from bobbin_common\S* import (\([^)]*\)|.*)", source))
    for call in CALLS:
        if re.search(rf"\b{REQUESTS[call.subject].__name__}\b", imports):
            assert service in (call.responder, *call.callers), call.name


def test_every_call_is_listed():
    assert {call.subject for call in CALLS} == REQUESTS.keys()


def test_no_two_streams_share_a_name_and_so_a_bell():
    assert len({entry.name for entry in STREAMS}) == len(STREAMS)


def test_a_table_that_is_not_listed_says_where_to_list_it():
    assert find("threads", BUCKETS).stream == "KV_threads"
    with pytest.raises(LookupError, match=r'Add "novelty" to .*catalogue\.py'):
        Table(Bus(), "novelty", Message)


def test_the_generated_files_are_current():
    generated = runpy.run_path(str(ROOT / "deploy/generate.py"))["generated"]()
    stale = [path.name for path, text in generated.items() if path.read_text() != text]
    assert not stale, "Run `python deploy/generate.py`."


def test_the_document_is_whole():
    text = DOCUMENT.read_text()
    document = yaml.safe_load(text)
    references = set(re.findall(r"\$ref: '#/(.*)'", text))
    assert references
    for reference in references:
        node = document
        for step in reference.split("/"):
            node = node[step]

    kinds = document["channels"]["event"]["messages"].keys()
    assert find("event", PLANES).reserved.keys() < kinds
    assert "denied" in document["channels"]["audit"]["messages"]
