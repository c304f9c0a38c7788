"""Keeps plan mode's promise for MCP tools, which skip the CLI's own check in every mode."""

import fnmatch
import re
from collections.abc import Iterator, Sequence
from typing import Any

import structlog
from claude_agent_sdk import HookJSONOutput, HookMatcher, McpServerStatus

from bobbin_common.connection_brief import ConnectionBrief
from bobbin_worker.mode import Mode
from bobbin_worker.outfit import Outfit
from bobbin_worker.prompts import prompt

log = structlog.get_logger()


class PlanGuard:
    def __init__(self, mode: Mode, connections: Sequence[ConnectionBrief]) -> None:
        self._mode = mode
        self._listed = {it.name: it.read_only for it in connections}

    @property
    def outfit(self) -> Outfit:
        matchers = [HookMatcher(f"^mcp__{name}__.*", [self._before_use]) for name in self._listed]
        return Outfit(hooks={"PreToolUse": matchers})

    async def _before_use(self, call: Any, *_: object) -> HookJSONOutput:
        if self._mode.current != "plan" or await self._only_reads(call["tool_name"]):
            return {}
        return {
            "hookSpecificOutput": {
                "hookEventName": "PreToolUse",
                "permissionDecision": "deny",
                "permissionDecisionReason": prompt("denied_connection"),
            }
        }

    async def _only_reads(self, called: str) -> bool:
        try:
            servers = (await self._mode.client.get_mcp_status())["mcpServers"]
        except Exception as error:  # The CLI would run the tool if this hook failed.
            log.warning("could not list the MCP tools", reason=repr(error))
            return False
        verdicts = [it for server in servers for it in self._verdicts(server, called)]
        return bool(verdicts) and all(verdicts)

    def _verdicts(self, server: McpServerStatus, called: str) -> Iterator[bool]:
        """One for each of its tools that the CLI would call by that name."""
        patterns = self._listed.get(server["name"], ())
        for tool in server.get("tools", ()):
            if called == re.sub(
                r"[^\w-]", "_", f"mcp__{server['name']}__{tool['name']}", flags=re.ASCII
            ):
                listed = any(fnmatch.fnmatchcase(tool["name"], it) for it in patterns)
                yield listed or tool.get("annotations", {}).get("readOnly", False)
