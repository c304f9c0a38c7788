"""Where each target's search begins: a few inputs that reach deep into its parser."""

import io
import json
import zipfile
from pathlib import Path

from bobbin_gateway.github.git.pktline import FLUSH, packet
from tests.slack_edge.blockkit import building as b
from tests.slack_edge.inbound.test_properties import PAYLOADS
from tests.slack_edge.render.test_properties import INLINE, LEADS
from tests.transcripts import jsonl

MARKDOWN = [
    *INLINE,
    *(f"{lead}a **b**\n{lead}c" for lead in LEADS),
    "```py\na < b\n```\n\n---\n| a | b |\n|---|--:|\n| `1` | [c](https://d.example) |",
    "<!here> <#C012|general> &amp; &#x1F600; :tada: <!date^1^{date}|then> <a@b.example>",
]
BLOCKS = [
    [b.section(text={"type": "mrkdwn", "text": "**a**"}, accessory=b.button(action_id="a"))],
    [b.actions(b.select(options=b.options(2)), b.button(confirm=b.confirm())), b.divider()],
    [b.rich_text({"type": "text", "text": "a", "style": {"bold": True}}), b.context(b.image())],
    [b.carousel(b.card()), b.container(), b.input_block(), b.video(), b.task()],
    [b.table(), b.bars(), b.pie(b.points(2)), {"type": "markdown", "text": "# a"}],
    [b.data_table(), b.context_actions(b.icon_button())],
]
SLACK_PAYLOAD = [payload for _, payload in PAYLOADS]
SLACK_MARKUP = [
    "<@UADA|ada> <#C012|b> <!here> <!subteam^S1|@c> <!date^1^{date}> &amp;",
    "<https://a.example/(b)|c [d]> <mailto:a@b.example|a@b.example> <tel:12|1-2>",
]
COMMAND = [
    *(f"<@UBOBBIN> !{it}" for it in ("stop", "model opus", "mode plan", "fork do it", "1on1 off")),
    "please switch this to the latest opus 5.6, not 'sonnet' or \"haiku\" `use a` https://b.c",
    "> use haiku\n```\nuse opus\n```\nrun it on claude-sonnet-5 and “don't” stop",
]
ENVELOPE = ['a && b < c <@U1> &lt; </slack_message> <bobbin_note ask="true">x</bobbin_note>']
NOTE = [
    "---\nhook: a\nasker: U1\nthread: C1.top\nsaved: 2027-01-01T00:00:00+05:30\n---\nb\n",
    "# a\r\nb".encode("utf-16"),
]
CONFIG = [
    (Path(__file__).parents[2] / "deploy/config/bobbin.example.json5").read_bytes(),
    {"channels": {"C012": {"egress": ["*.a.example:8443", "10.0.0.0/8"], "repos": ["a/b"]}}},
    {"channels": {"gen*": {"wake": "ambient", "persona": {"name": "a"}, "spares": 1}}},
    {"channels": {"C012": {"persona": {"soul": "a.md"}, "skills": ["a"], "dockerfile": "b"}}},
    {"connections": {"a": {"kind": "mcp", "url": "https://a.example/", "ask": ["b*"]}}},
]
WAKE = [
    {"note": "a", "cron": "*/20 9-17 1,L jan-dec mon#2", "tz": "America/New_York"},
    {"note": "a", "cron": "30 2 LW * 5L", "spawn_thread_ts": "1.2", "spawn_task": "b"},
    {"note": "<!here>", "every_minutes": 15.5},
    {"note": "a", "delay_minutes": 1},
]
_CREATE = b"%s %s refs/heads/a" % (b"0" * 40, b"1" * 40)
_CERTIFICATE = [
    *(b"push-cert\0report-status", b"certificate version 0.1\n", b"pusher a\n", b"\n"),
    *(_CREATE + b"\n", b"-----BEGIN PGP SIGNATURE-----\n", b"a\n", b"push-cert-end\n"),
]
PUSH = [
    packet(b"shallow " + b"2" * 40) + packet(_CREATE + b"\0side-band-64k") + FLUSH + b"PACK",
    packet(_CREATE + b"\0push-options") + FLUSH + packet(b"a") + FLUSH,
    b"".join(map(packet, _CERTIFICATE)) + FLUSH,
]
GRAPH = [
    'query($a: String = "b") { repository(owner: $a, name: "c") { ...F } } '
    "fragment F on Repository { x: issues(first: 1) { nodes { ... on Issue { title } } } }",
    '{ search(query: "repo:a/b (c) d:\\"e\\"", type: ISSUE) { issueCount } '
    'nodes(ids: ["a"]) { id @skip(if: true) } }',
    "mutation($input: I!) { addComment(input: $input) { commentEdge { node { url } } } }",
    'mutation($n: Int) { a: closeIssue(input: {issueId: """b""", stateReason: [$n, 1.5]}) { id } }',
]
REST = [
    "repos/a/b/git/refs/heads/c%2Fd",
    "repos/a/b/actions/runs/1/attempts/2/logs",
    'repo:a/b (is:open label:"c d") -e',
    '<!-- a --> "download_url": "b?c" https://private-user-images.d/e?jwt=f',
]
_REPOSITORY = {"repository": {"full_name": "a/b", "default_branch": "main"}}
_RUN = {"id": 1, "name": "a", "status": "completed", "head_sha": "b", "check_suite": {"id": 2}}
WEBHOOK = [
    _REPOSITORY | {"sha": "a", "ref": "refs/heads/main", "check_run": _RUN, "check_runs": [_RUN]},
    _REPOSITORY | {"issue": {"number": 1, "pull_request": {}}, "pull_request": {"number": 1}},
    {"id": 1, "user": {"login": "a"}, "body": "b", "state": "COMMENTED", "path": "c", "line": 1},
]
_IMAGE = {"type": "image", "source": {"type": "url", "url": "https://a.example:8443/b"}}
MODEL_REQUEST = [
    {"model": "a", "messages": [{"content": [_IMAGE, {"type": "tool_use", "input": {}}]}]},
    {"model": "a", "tools": [{"type": "web_search_20250305"}, {"input_schema": {}}]},
    {"model": "a", "mcp_servers": [{"url": "http://[2001:db8::1]/"}]},
]
_USAGE = {"input_tokens": 1, "cache_creation": {"ephemeral_1h_input_tokens": 2}, "speed": "fast"}
MODEL_RESPONSE = [
    {"type": "message_start", "message": {"model": "b", "usage": _USAGE}},
    {"type": "message_delta", "usage": {"output_tokens": 3, "iterations": [_USAGE]}},
    {"type": "content_block_delta", "delta": {"text": "a"}},
]
MCP = [
    {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "a", "arguments": {}}},
    [{"method": "initialize"}, {"id": 1, "result": {}}],
]
REGISTRY = [
    "npm/@a%2fb/-/b-1.tgz?c=d",
    "<a href='../b.whl#sha256=c'> <a href=\"https://registry.example/npm/d&amp;e\">",
    {"dist": {"tarball": "https://registry.example/npm/a/-/a-1.tgz"}},
]
EGRESS = [
    "CONNECT [2001:db8::1]:443 HTTP/1.1\r\nHost: a\r\nProxy-Authorization: Basic YTpi",
    "POST http://0x7f.1:80/a?b#c HTTP/1.1\r\nHost: a\r\nConnection: b\r\nContent-Length: 1",
    "GET http://xn--a.example.com. HTTP/1.0\r\nTransfer-Encoding: chunked",
    "PUT http://a HTTP/1.1\r\nHost: a\r\nTransfer-Encoding: chunked\r\n\r\n1; \r\na\r\n0\r\nX: y",
]
TRANSCRIPT = [
    jsonl.asked("a &lt; b"),
    jsonl.said("a", agentId="b"),
    jsonl.used("a", "Bash", {"command": "b", "more": [1]}),
    jsonl.returned("a", [{"type": "image"}], error=True),
    jsonl.line("system", subtype="compact_boundary", compactMetadata={"preTokens": 1}),
    jsonl.line("attachment", attachment={"type": "queued_command", "prompt": "a"}),
]
SECRETS = [
    "xoxb-1-a sk-ant-b ghp_c eyJaaaaaaaa.eyJ https://a:bcd@e.example API_KEY=f1 0123456789ab.",
    "PRIVATE KEY-----\nAAAAAAAAAAAAAAAAAAAA\nAA== Authorization: Bearer a hooks.slack.com/",
]
BACKUP_ENTRIES = {"streams/events": "a", "files/memory/a.md": "b"}
_CONTENTS = {
    "format": 1,
    "made_at": "2027-01-01T00:00:00Z",
    "streams": [{"config": {"name": "events"}, "state": {"messages": 1}}],
    "files": {"memory/a.md": 1.5},
}


def _zipped(entries):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in entries.items():
            archive.writestr(name, content)
    return file.getvalue()


BACKUP = [_CONTENTS, _zipped(BACKUP_ENTRIES | {"contents.json": json.dumps(_CONTENTS)})]
