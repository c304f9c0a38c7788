"""Finding and running the programs that the Docker tests need."""

import os
import shutil
import subprocess
from pathlib import Path

CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "bobbin"
# Debian keeps dockerd and iptables in directories that an ordinary PATH leaves out.
PATH = os.pathsep.join([os.environ.get("PATH", os.defpath), "/usr/sbin", "/sbin"])


class DockerUnavailable(Exception):
    """This machine lacks something that the Docker tests need. The message says what."""


def require(program):
    if found := shutil.which(program, path=PATH):
        return found
    raise DockerUnavailable(f"{program} is not installed")


def run(*command, seconds=600, **options):
    """What the command printed. A failure carries the end of its output."""
    words = [str(word) for word in command]
    done = subprocess.run(words, capture_output=True, text=True, timeout=seconds, **options)
    if done.returncode:
        output = f"{done.stdout[-4000:]}\n{done.stderr[-4000:]}"
        raise RuntimeError(f"{' '.join(words)} exited with {done.returncode}:\n{output}")
    return done.stdout.strip()
