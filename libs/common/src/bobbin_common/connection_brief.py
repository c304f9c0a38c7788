"""A connection, as a worker and its model know it."""

from typing import Literal

from pydantic import Field

from bobbin_common.model import Model

Kind = Literal["mcp", "sse", "stdio", "http", "pip", "npm"]
Method = Literal["GET", "HEAD", "POST", "PUT", "PATCH", "DELETE"]

ADDRESS_VARIABLE = "BOBBIN_CONNECTIONS"
"""Holds the gateway's address in a worker, since that differs between threads."""
TIMEOUT_SECONDS = 300


class ConnectionBrief(Model):
    """It never holds a credential, or more of a URL than its host."""

    name: str
    kind: Kind = "mcp"
    host: str | None = None
    description: str = ""
    methods: tuple[Method, ...] = ()
    patience_seconds: float = TIMEOUT_SECONDS
    read_only: tuple[str, ...] = ()
    index: str = ""
    scopes: tuple[str, ...] = ()
    command: tuple[str, ...] = ()
    env: dict[str, str] = Field(default_factory=dict)
    version: str = ""
    """Follows every setting, so that a spare whose handshake is out of date is replaced."""

    def __str__(self) -> str:
        """Its line in a prompt."""
        match self.kind:
            case "http":
                use = f"HTTP API, {'/'.join(self.methods)} ${ADDRESS_VARIABLE}/{self.name}/<path>"
            case "pip" | "npm":
                use = f"package registry, already set up for {self.kind}"
            case _:
                use = f"MCP server, tools mcp__{self.name}__*"
        title = f"{self.name} ({self.host})" if self.host else self.name
        return f"- {title}: {use}. {' '.join(self.description.split())}".rstrip()
