"""The channel's connections, as the CLI and the shell are to find them."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, cast
from urllib.parse import urlsplit

from claude_agent_sdk import McpServerConfig

from bobbin_common.connection_brief import ADDRESS_VARIABLE, ConnectionBrief
from bobbin_common.worker_api import Boot, Launch
from bobbin_worker.outfit import Outfit

TOKEN_VARIABLE = "BOBBIN_CONNECTIONS_TOKEN"


def connected(launch: Launch, boot: Boot, gateway_url: str) -> Outfit:
    def of(*kinds: str) -> list[ConnectionBrief]:
        return [it for it in boot.profile.channel.connections if it.kind in kinds]

    address = f"{gateway_url}/connections"
    signed_in = address.replace("//", f"//worker:{launch.token}@", 1)
    return (
        _mcp(of("mcp", "sse", "stdio"), address, launch)
        + _pip(of("pip"), signed_in)
        + _npm(of("npm"), address, launch)
        + Outfit({ADDRESS_VARIABLE: signed_in} if of("http") else {})
    )


def _mcp(servers: Sequence[ConnectionBrief], address: str, launch: Launch) -> Outfit:
    if not servers:
        return Outfit()
    # Otherwise the first turn waits 30 s for a server that does not answer. One that connects
    # late is announced to the model, and ToolSearch waits for it.
    variables = {"CLAUDE_CODE_MCP_STARTUP_WAIT_MS": "0", TOKEN_VARIABLE: launch.token}
    return Outfit(variables, {it.name: _server(it, address) for it in servers})


def _server(brief: ConnectionBrief, address: str) -> McpServerConfig:
    server: dict[str, Any]
    if brief.kind == "stdio":
        command, *args = brief.command
        server = {"type": "stdio", "command": command, "args": args, "env": brief.env}
    else:
        server = {
            "type": "sse" if brief.kind == "sse" else "http",
            "url": f"{address}/{brief.name}/",
            # The CLI expands this. The token itself would show in its command line.
            "headers": {"Authorization": f"Bearer ${{{TOKEN_VARIABLE}}}"},
        }
    # The SDK's type lacks `timeout`, which also lifts the CLI's limit on a call's silence.
    return cast(McpServerConfig, server | {"timeout": round(brief.patience_seconds * 1000)})


def _pip(indexes: Sequence[ConnectionBrief], signed_in: str) -> Outfit:
    urls = [f"{signed_in}/{it.name}/{it.index}" for it in indexes]
    given = {"INDEX_URL": urls[:1], "EXTRA_INDEX_URL": urls[1:]}
    return Outfit(
        {f"{tool}_{key}": " ".join(it) for tool in ("PIP", "UV") for key, it in given.items() if it}
    )


def _npm(registries: Sequence[ConnectionBrief], address: str, launch: Launch) -> Outfit:
    """Tokens and scopes go in a file: as variables, their names are ones that shells drop."""
    if not registries:
        return Outfit()
    file = Path(launch.claude_dir) / "npmrc"
    variables = {"NPM_CONFIG_USERCONFIG": str(file)}
    # The relay's port means nothing outside this worker, so it must stay out of lockfiles.
    lines = ["omit-lockfile-registry-resolved=true"]
    for registry in registries:
        url = f"{address}/{registry.name}/"
        lines.append(f"{url.removeprefix('http:')}:_authToken={launch.token}")
        lines.extend(f"{scope}:registry={url}" for scope in registry.scopes)
        if not registry.scopes:
            variables["NPM_CONFIG_REGISTRY"] = url  # A variable outranks a project's own .npmrc.
        # This brings a lockfile's links to us. By the relay's own host it would catch ours too.
        if not registry.scopes and registry.host != urlsplit(address).hostname:
            lines.append(f"replace-registry-host={registry.host}")
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text("\n".join(lines) + "\n")
    return Outfit(variables)
