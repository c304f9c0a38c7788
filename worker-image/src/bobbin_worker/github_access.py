"""Sends ordinary git and gh, given ordinary GitHub URLs, through the gateway.

gh has a setting for a unix socket. git's `insteadOf` would show the relay in `git remote -v`, where
gh looks for the repository. So git's HTTP helpers are wrapped, and only they see the relay.
"""

import json
import os
import shlex
import shutil
import subprocess
from pathlib import Path
from urllib.parse import urlsplit

from bobbin_common.worker_api import Committer

_HELPERS = ("git-remote-http", "git-remote-https")
_WRAPPER = """#!/bin/sh
url=${{2:-$1}}
address=${{url#*://}}
authority=${{address%%/*}}
case $(printf %s "${{authority##*@}}" | tr A-Z a-z) in {hosts})
  exec {http} "$1" {relay}/git/"${{address#*/}}"
esac
exec {wrapped} "$@"
"""


def github_environment(
    *,
    token: str,
    socket: Path,
    relay_url: str,
    github_url: str,
    identity: Committer,
    directory: Path,
) -> dict[str, str]:
    """Fills `directory`, which must allow execution, and gives the variables that point at it.

    `socket` is the gateway's `github.sock`, and `relay_url` a loopback port that leads to it.
    """
    github_url, relay_url = github_url.rstrip("/"), relay_url.rstrip("/")
    (directory / "gh").mkdir(parents=True, exist_ok=True)
    directory.chmod(0o700)
    _wrap_helpers(directory / "git-core", github_url, relay_url)
    (directory / "gitconfig").write_text(_git_config(token, github_url, relay_url, identity))
    (directory / "gh/config.yml").write_text(f'version: "1"\nhttp_unix_socket: {_quoted(socket)}\n')
    return {
        "GIT_CONFIG_GLOBAL": str(directory / "gitconfig"),
        "GIT_EXEC_PATH": str(directory / "git-core"),
        "GIT_TERMINAL_PROMPT": "0",
        "GH_CONFIG_DIR": str(directory / "gh"),
        "GH_HOST": _host(github_url),  # gh drops a remote's port before it compares the two.
        "GH_TOKEN": token,
        "GH_ENTERPRISE_TOKEN": token,
        "GH_PROMPT_DISABLED": "1",
        "GH_NO_UPDATE_NOTIFIER": "1",
        "GH_TELEMETRY": "0",
    }


def _wrap_helpers(folder: Path, github_url: str, relay_url: str) -> None:
    """git looks for a helper among its own programs before it tries the PATH."""
    programs, host = _git_programs(), _host(github_url)
    spellings = {urlsplit(github_url).netloc.lower(), host, f"{host}:443", f"www.{host}"}
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    for program in programs.iterdir():
        if program.name not in _HELPERS:
            (folder / program.name).symlink_to(program)
    for name in _HELPERS:
        script = _WRAPPER.format(
            hosts="|".join(map(shlex.quote, sorted(spellings))),
            relay=shlex.quote(relay_url),
            http=shlex.quote(str(programs / "git-remote-http")),
            wrapped=shlex.quote(str(programs / name)),
        )
        (folder / name).write_text(script)
        (folder / name).chmod(0o755)


def _git_programs() -> Path:
    path = {"PATH": os.environ.get("PATH", os.defpath)}
    return Path(subprocess.check_output(["git", "--exec-path"], env=path, text=True).strip())


def _git_config(token: str, github_url: str, relay_url: str, identity: Committer) -> str:
    host = _host(github_url)
    over_ssh = (f"git@{host}:", f"ssh://git@{host}/", f"ssh://git@{host}:22/", f"git://{host}/")
    lines = [
        "[user]",
        f"name = {_quoted(identity.name)}",
        f"email = {_quoted(identity.email)}",
        f"[url {_quoted(github_url + '/')}]",
        *(f"insteadOf = {_quoted(prefix)}" for prefix in over_ssh),
        f"[http {_quoted(relay_url + '/')}]",
        f"extraHeader = {_quoted(f'Authorization: Bearer {token}')}",
        'proxy = ""',
        "[include]",
        "path = ~/.gitconfig",
    ]
    return "\n".join(lines) + "\n"


def _host(url: str) -> str:
    return urlsplit(url).hostname or ""


def _quoted(value: object) -> str:
    """Both YAML and git's config read a JSON string."""
    return json.dumps(str(value), ensure_ascii=False)
