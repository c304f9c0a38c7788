"""Services with a key of their own, which the gateway reaches on a worker's behalf."""

import hashlib
import re
from collections.abc import Mapping
from typing import Annotated, Self

from pydantic import AfterValidator, Field, HttpUrl, model_validator
from pydantic.alias_generators import to_camel

from bobbin_common.config.section import Section
from bobbin_common.connection_brief import TIMEOUT_SECONDS, ConnectionBrief, Kind, Method
from bobbin_common.redaction import redact

READING: tuple[Method, ...] = ("GET", "HEAD")
SERVICE = "service"
"""The connection that `serviceMcp` opts in to."""
ASK_SECONDS = 3600
"""The longest that a tool call is held for a person."""

_OWN_VARIABLES = re.compile(
    r"(ANTHROPIC|BOBBIN|CLAUDE|DOCKER|NATS|OTEL|GITHUB_APP)_.*"
    r"|SLACK_(BOT|APP)_TOKEN|GITHUB_(TOKEN|WEBHOOK_SECRET)"
)
_REMOTE = {"url", "credential", "header", "username", "headers", "methods"}
_KEYS: dict[Kind, set[str]] = {
    "mcp": _REMOTE | {"ask", "read_only"},
    "sse": _REMOTE | {"ask", "read_only"},
    "stdio": {"command", "args", "env", "read_only"},
    "http": _REMOTE,
    "pip": _REMOTE | {"index"},
    "npm": _REMOTE | {"scopes"},
}


def _is_a_name(given: str) -> str:
    # The CLI joins a server's name to a tool's with two underscores.
    if given == "slack" or not re.fullmatch(r"(?=.{1,32}$)[a-z][a-z0-9]*([_-][a-z0-9]+)*", given):
        raise ValueError('Use a short lower-case name, such as "tracker", other than "slack".')
    return given


def _is_a_variable(given: str) -> str:
    if not re.fullmatch(r"[A-Z][A-Z0-9_]{0,63}", given):
        raise ValueError("Give the name of a variable, such as TRACKER_TOKEN, never its value.")
    if _OWN_VARIABLES.fullmatch(given):
        raise ValueError(f"{given} is Bobbin's own. Give the connection a credential of its own.")
    return given


Name = Annotated[str, AfterValidator(_is_a_name)]
HeaderName = Annotated[str, Field(pattern=r"^[A-Za-z0-9_-]+$")]
HeaderValue = Annotated[str, Field(pattern=r"^[ -~]+$")]


class ConnectionKeys(Section):
    connections: tuple[str, ...] = ()
    service_mcp: bool = False

    @property
    def connection_names(self) -> list[str]:
        return sorted({*self.connections, *([SERVICE] if self.service_mcp else [])})


class Connection(Section):
    kind: Kind
    description: str = Field("", max_length=500)
    timeout_seconds: float = Field(TIMEOUT_SECONDS, ge=1, le=3600)
    url: HttpUrl | None = None
    credential: Annotated[str, AfterValidator(_is_a_variable)] | None = None
    """Sent as a bearer token, unless `header` or `username` is set."""
    header: HeaderName | None = None
    username: str | None = Field(None, pattern=r"^[^:]*$")
    headers: dict[HeaderName, HeaderValue] = Field(default_factory=dict)
    methods: tuple[Method, ...] | None = Field(None, min_length=1)
    ask: tuple[str, ...] = ()
    """Tools that need a person's yes. `*` is a wildcard."""
    read_only: tuple[str, ...] = ()
    """Tools that plan mode may use, besides those that their server marks as read-only."""
    index: str = Field("simple/", pattern=r"^([\w+-][\w.+-]*/)*$")
    """Where pip starts, under `url`. Most indexes keep their files beside it."""
    scopes: tuple[Annotated[str, Field(pattern=r"^@[\w.-]+$")], ...] = ()
    command: str | None = Field(None, min_length=1)
    args: tuple[str, ...] = ()
    env: dict[str, str] = Field(default_factory=dict)

    @model_validator(mode="after")
    def _fits_its_kind(self) -> Self:
        common = {"kind", "description", "timeout_seconds"}
        if strays := sorted(self.model_fields_set - common - _KEYS[self.kind]):
            raise ValueError(f'"{to_camel(strays[0])}" does not apply to the kind "{self.kind}".')
        needed = "command" if self.kind == "stdio" else "url"
        if getattr(self, needed) is None:
            raise ValueError(f'The kind "{self.kind}" needs a "{needed}".')
        if self.url and (self.url.fragment or (self.url.query and not self.is_mcp)):
            raise ValueError("End the url at its path.")
        ways = [it for it in (self.header, self.username) if it is not None]
        if len(ways) > (1 if self.credential else 0):
            raise ValueError('Set "header" or "username", not both, and only with "credential".')
        return self

    @model_validator(mode="after")
    def _holds_no_secret(self) -> Self:
        variables = (f"{name}={value}" for name, value in self.env.items())
        headers = (f"{name}: {value}" for name, value in self.headers.items())
        text = "\n".join([str(self.url), str(self.credential), *self.args, *variables, *headers])
        if redact(text) != text or (self.url and (self.url.username or self.url.password)):
            raise ValueError('This seems to hold a secret. Name its variable in "credential".')
        return self

    @property
    def is_mcp(self) -> bool:
        return self.kind in ("mcp", "sse", "stdio")

    @property
    def is_registry(self) -> bool:
        return self.kind in ("pip", "npm")

    @property
    def allowed_methods(self) -> tuple[Method, ...]:
        return self.methods or (("GET", "POST", "DELETE") if self.is_mcp else READING)


def briefs(keys: ConnectionKeys, known: Mapping[str, Connection]) -> tuple[ConnectionBrief, ...]:
    """A `service` that the config does not define is known only to the gateway's environment."""
    return tuple(
        _brief(name, known[name]) if name in known else ConnectionBrief(name=name)
        for name in keys.connection_names
    )


def check_opt_ins(keys: ConnectionKeys, known: Mapping[str, Connection]) -> None:
    if missing := [name for name in keys.connections if name not in known]:
        raise ValueError(f'"{missing[0]}" is not defined in the top-level "connections".')
    chosen = [known[name] for name in keys.connection_names if name in known]
    scopes = [scope for it in chosen if it.kind == "npm" for scope in it.scopes or ("",)]
    if len(scopes) != len(set(scopes)):
        raise ValueError('npm takes one registry for a package. Give these different "scopes".')


def _brief(name: str, connection: Connection) -> ConnectionBrief:
    return ConnectionBrief(
        name=name,
        kind=connection.kind,
        host=connection.url.host if connection.url else None,
        description=connection.description,
        methods=connection.allowed_methods,
        patience_seconds=connection.timeout_seconds + (ASK_SECONDS if connection.ask else 0),
        read_only=connection.read_only,
        index=connection.index if connection.kind == "pip" else "",
        scopes=connection.scopes,
        command=(connection.command, *connection.args) if connection.command else (),
        env=connection.env,
        version=hashlib.sha256(connection.model_dump_json().encode()).hexdigest()[:12],
    )
