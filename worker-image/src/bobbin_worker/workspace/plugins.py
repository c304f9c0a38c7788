"""The channel's Claude Code plugins. The CLI reads them once, as it starts."""

import asyncio
import os
import shutil
from collections.abc import Sequence
from pathlib import Path

import structlog

from bobbin_common.worker_api import PluginSource
from bobbin_worker.prompts import prompt
from bobbin_worker.workspace.shell import Failed, Shell

PATIENCE_SECONDS = 20
"""On a cold start, a person is waiting."""

log = structlog.get_logger()


class Plugins:
    def __init__(self, folder: Path, github_url: str, shell: Shell) -> None:
        self._folder = folder
        self._github_url = github_url
        self._shell = shell
        self.troubles: list[str] = []

    async def fetch(self, plugins: Sequence[PluginSource]) -> tuple[Path, ...]:
        """Afresh after a restart too, since the session could have added a hook to one."""
        shutil.rmtree(self._folder, ignore_errors=True)
        found = await asyncio.gather(*(self._one(it, n) for n, it in enumerate(plugins)))
        return tuple(path for paths in found for path in paths)

    async def _one(self, plugin: PluginSource, number: int) -> list[Path]:
        # A plugin without a manifest is named after its folder.
        root = (self._folder / str(number) / plugin.repo.partition("/")[2]).resolve()
        try:
            async with asyncio.timeout(PATIENCE_SECONDS):
                await self._check_out(plugin, root)
        except (Failed, OSError) as failure:  # A TimeoutError is one too, and has no text.
            self._warn(plugin, str(failure) or f"it took over {PATIENCE_SECONDS} seconds to fetch")
            return []
        folders = {path: _real(root / path) for path in plugin.paths}
        usable = {
            path: it for path, it in folders.items() if it.is_relative_to(root) and it.is_dir()
        }
        for path in folders.keys() - usable.keys():
            self._warn(plugin, f'"{path}" is not a folder in that repository')
        return list(usable.values())

    async def _check_out(self, plugin: PluginSource, root: Path) -> None:
        """Unlike a clone, a fetch takes a commit as well as a name, and records no origin."""
        root.mkdir(parents=True)
        url, ref = f"{self._github_url}/{plugin.repo}.git", plugin.ref or "HEAD"
        await self._shell.git(root, "init", "--quiet", "--template=")
        await self._shell.git(root, "fetch", "--quiet", "--depth=1", "--", url, ref)
        await self._shell.git(root, "checkout", "--quiet", "FETCH_HEAD")
        shutil.rmtree(root / ".git")
        for link in [it for it in root.rglob("*") if not _real(it).is_relative_to(root)]:
            link.unlink()

    def _warn(self, plugin: PluginSource, reason: str) -> None:
        log.warning("plugin left out", repo=plugin.repo, reason=reason)
        self.troubles.append(prompt("workspace_plugin_failed", repo=plugin.repo, reason=reason))


def _real(path: Path) -> Path:
    """`Path.resolve` would raise for a link to itself."""
    return Path(os.path.realpath(path))
