"""Each parser that we wrote, with what must hold whatever it is given.

A target returns, or raises one of the errors that its callers explain to whoever is at fault.
Anything else is a finding.
"""

import contextlib
import io
import json
import re
import tempfile
import zipfile
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path, PurePath
from urllib.parse import unquote

import graphql
import h11
import httpx
import pydantic_core
from fastapi import HTTPException
from pydantic import ValidationError

from bobbin_cli.backup.archive import verified
from bobbin_common import envelopes, note_file, redaction, schedules, wakes
from bobbin_common.chat import Said
from bobbin_common.config.connections import Connection
from bobbin_common.config.egress import Target as Host
from bobbin_common.config.file import read_config
from bobbin_common.errors import Misconfigured, Refused
from bobbin_common.records import Thread
from bobbin_common.tools.wakes import ScheduleWake
from bobbin_gateway.api import wake_plans
from bobbin_gateway.connections import addresses, rpc
from bobbin_gateway.egress import blanks, messages, policy
from bobbin_gateway.github import answers, refs, writes
from bobbin_gateway.github.git import pktline
from bobbin_gateway.github.git.push import Incoming
from bobbin_gateway.github.graph import mutations, operation, reads
from bobbin_gateway.github.rest import paths, routes
from bobbin_gateway.model.inspection import inspect
from bobbin_gateway.spend.reading import Reading
from bobbin_gateway.watching import deliveries, summaries
from bobbin_gateway.watching.answers import TEXT_CHARS, CheckRuns, Writing
from bobbin_sim.slack.limits import refusal
from bobbin_slack_edge import entities
from bobbin_slack_edge.inbound import hear, markup
from bobbin_slack_edge.render import Unsendable, compose
from bobbin_transcripts.archive import clipped
from bobbin_transcripts.raw.envelopes import envelopes as taken_apart
from bobbin_transcripts.raw.normalise import entries_in
from tests.fuzz import seeds
from tests.slack_edge.inbound.payloads import ME, NAMES
from tests.slack_edge.inbound.test_properties import assert_usable
from tests.slack_edge.render.reading import faults
from tests.support.threads import ALICE, HERE, Stepper

NOW = 1_800_000_000
EXPLAINED = (Refused, Unsendable, Misconfigured, HTTPException)


class Unreachable(Exception):
    """Whatever stands in front of the parser would not let this input through."""


@dataclass(frozen=True)
class Target:
    check: Callable
    read: Callable[[bytes], object]
    source: str
    """The module or package whose string literals are worth trying in an input."""

    @property
    def seeds(self):
        given = getattr(seeds, self.check.__name__.upper())
        return [it if isinstance(it, bytes) else _encoded(it) for it in given]

    def __call__(self, data):
        with contextlib.suppress(Unreachable, *EXPLAINED):
            self.check(self.read(data))


TARGETS: dict[str, Target] = {}


def target(read, source):
    return lambda check: TARGETS.setdefault(check.__name__, Target(check, read, source))


def _encoded(seed):
    return (seed if isinstance(seed, str) else json.dumps(seed)).encode()


def text(data):
    return data.decode(errors="ignore")


def strict_json(data):
    """As the gateway reads a body."""
    try:
        return pydantic_core.from_json(data, allow_inf_nan=False)
    except ValueError:
        raise Unreachable from None


def any_json(data):
    try:
        return json.loads(data)
    except (ValueError, RecursionError):
        raise Unreachable from None


def shaped(value, kind):
    try:
        return kind.model_validate(value)
    except ValidationError:
        raise Unreachable from None


@target(text, "bobbin_slack_edge.render")
def markdown(given):
    assert faults(compose(given, footer="opus")) == []


@target(strict_json, "bobbin_slack_edge.blockkit")
def blocks(given):
    if given and isinstance(given, list) and all(isinstance(it, dict) for it in given):
        for part in compose("Look", given):
            assert refusal(part.text, part.blocks) is None


@target(any_json, "bobbin_slack_edge.inbound")
def slack_payload(given):
    for kind in ("events_api", "interactive"):
        assert_usable(hear(kind, given, ME))


@target(text, "bobbin_slack_edge.inbound.markup")
def slack_markup(given):
    markup.decode(markup.without_names(given), NAMES).encode()
    markup.decode(given, NAMES).encode()
    assert markup.decode(entities.escape(given), NAMES) == given


@target(text, "bobbin_orchestrator.thread")
def command(given):
    stepper = Stepper().start()
    stepper.say(given, mention=True)
    assert Thread.model_validate_json(stepper.thread.model_dump_json()) == stepper.thread
    for notice in stepper.notices:
        assert faults(compose(notice)) == []


@target(text, "bobbin_common.envelopes")
def envelope(given):
    said = Said(ts=HERE.thread, author=ALICE.but(name=given[:80]), text=given)
    (read,) = taken_apart(envelopes.envelope(said, limit=len(given)))
    assert (read.tag, read.text) == ("slack_message", given.strip("\n"))
    assert "ask" not in read.attributes
    list(taken_apart(given))


@target(bytes, "bobbin_common.note_file")
def note(given):
    read = note_file.parse(PurePath("a.md"), given, datetime.now(UTC))
    again = note_file.parse(PurePath("a.md"), note_file.render(read).encode(), read.saved_at)
    assert len(again.hook) <= note_file.HOOK_CHARS
    assert again.saved_at.replace(microsecond=0) == read.saved_at.replace(microsecond=0)
    sorted([read.saved_at, datetime.now(UTC)])


@target(bytes, "bobbin_common.config")
def config(given):
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "bobbin.json5")).write_bytes(given)
        read = read_config(path).with_names({HERE.channel: "general"})
    for channel in read.channels.values():
        channel.model_dump_json()
        policy.judge(channel.egress, Host("example.com", 443))


@target(strict_json, "bobbin_common.wakes")
def wake(given):
    given = shaped(given, ScheduleWake)
    planned = wake_plans.plan(given, "a1", Thread(place=HERE), "UTC", NOW, confined=False)
    assert wakes.Wake.model_validate_json(planned.model_dump_json()) == planned
    assert wake_plans.confirmation(planned)
    assert "\n" not in wakes.describe(planned)
    following = planned.following(planned.next_fire, planned.next_fire)
    assert following in (None, schedules.LATEST) or following > planned.next_fire >= NOW


@target(bytes, "bobbin_gateway.github.git")
def push(given):
    async def body():
        yield given

    try:
        Incoming(body()).head().send(None)
    except StopIteration as done:
        read = done.value
    read.accepted(given)
    assert read.accepted(read.refusal("no")) == []
    assert all(len(line) <= pktline.LONGEST for line in pktline.unpacked(read.refusal("no")))
    for change in read.changes:
        refs.needs_approval(change, "main", own=True)
        assert change.ref != "refs/heads/main"


@target(text, "bobbin_gateway.github.graph")
def graph(given):
    variables = {"a": "x", "n": 1, "input": {"subjectId": "x", "body": "y"}}
    read = operation.Operation.parse({"query": given, "variables": variables})
    if read.mutates:
        mutation = mutations.Mutation.of(read)
        assert isinstance(mutation.subject, str)
        writes.check(mutation.write(read), mutation.input)
        query, sent = read.with_input(mutation.field, mutation.input)
    else:
        starts = reads.starts_of(read)
        query, sent = read.printed(), read.variables
        assert reads.starts_of(read.parse({"query": query, "variables": sent})) == starts
    graphql.parse(query)
    json.dumps(sent)


@target(text, "bobbin_gateway.github")
def rest(given):
    answers.scrubbed(given.encode())
    writes.with_link(given, "https://example.com/")
    with contextlib.suppress(Refused):
        reads.searched_repo(given, "ISSUE")
    if given.isascii() and given.isprintable() and (path := paths.RepoPath.parse(f"/{given}")):
        assert paths.RepoPath.parse(str(path)) == path
        assert not {".", ".."} & set(unquote(str(path)).split("/"))
        with contextlib.suppress(Refused):
            routes.check_read(path.route)
        routes.write_at("PATCH", path.route)


@target(any_json, "bobbin_gateway.watching")
def webhook(given):
    for event in ("status", "issue_comment", "pull_request", "push", "check_run"):
        deliveries.subject_of(event, given)
    with contextlib.suppress(Unreachable):
        summaries.ci("a", [], shaped(given, CheckRuns).check_runs, []).model_dump_json()
    written = [shaped(given, Writing)]
    for remark in summaries.remarks(written, written, written, "bobbin"):
        assert len(remark.text) < 2 * TEXT_CHARS


@target(bytes, "bobbin_gateway.model.inspection")
def model_request(given):
    read = inspect(given)
    assert read.model == {k.casefold(): v for k, v in json.loads(given).items()}["model"]
    for host in read.hosts:
        policy.judge("ask", host)


@target(bytes, "bobbin_gateway.spend.reading")
def model_response(given):
    whole, piecemeal = Reading("a", 1), Reading("a", 1)
    stream = b"data: " + given + b"\n\n"
    whole.take_stream(stream)
    for at in range(0, len(stream), 7):
        piecemeal.take_stream(stream[at : at + 7])
    assert (whole.usage, whole.models) == (piecemeal.usage, piecemeal.models)
    whole.take_message(given)
    assert min(vars(whole.usage).values()) >= 0


@target(bytes, "bobbin_gateway.connections.rpc")
def mcp(given):
    calls = [it for it in rpc.read_rpcs(given, {}) if it.needs_a_yes(["*"])]
    assert not any(it.is_handshake for it in calls)
    rpc.question_about("tickets", calls, "a").model_dump_json()


@target(bytes, "bobbin_gateway.connections.addresses")
def registry(given):
    root = httpx.URL("https://registry.example/npm/")
    links = addresses.Links(root, root.join("a/"), "http://gateway/connections/npm/")
    links.in_html(given)
    links.in_json(given, b"tarball")
    path, _, query = given.partition(b"?")
    url = addresses.url_for(Connection(kind="npm", url=str(root)), path, query)
    assert str(url).startswith(str(root))


@target(bytes, "bobbin_gateway.egress.messages")
def egress(given):
    connection = blanks.guarded(h11.Connection(h11.SERVER))
    connection.receive_data(given + b"\r\n\r\n")
    with contextlib.suppress(h11.RemoteProtocolError):
        if not isinstance(request := connection.next_event(), h11.Request):
            return
        messages.token_of(request)
        host = messages.target_of(request)
        assert Host.parse(host.authority()) == host
        policy.judge(("*.example.com", "10.0.0.0/8"), host)
        if request.method != b"CONNECT":
            sent = h11.Connection(h11.CLIENT).send(messages.onward(request, host))
            assert not re.search(rb"(?im)^proxy-", sent.partition(b"\n")[2])
            while isinstance(connection.next_event(), h11.Data):
                pass


@target(bytes, "bobbin_transcripts.raw")
def transcript(given):
    for entry in entries_in(given, NOW):
        assert type(entry).model_validate_json(entry.model_dump_json()) == entry
        assert len(clipped(entry).model_dump_json()) < 900_000


@target(text, "bobbin_common.redaction")
def secrets(given):
    token = "ghp_" + "a1" * 18
    assert token not in redaction.redact(f"{given} {token} {given}")


@target(bytes, "bobbin_cli.backup")
def backup(given):
    """The input is the archive itself, and then the index in an archive that is sound."""
    with contextlib.suppress(Misconfigured):
        verified(io.BytesIO(given))
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for name, content in seeds.BACKUP_ENTRIES.items() | {("contents.json", given)}:
            archive.writestr(name, content)
    _, contents = verified(file)
    assert f"{contents} {contents.made_at:%Y-%m-%d}"
