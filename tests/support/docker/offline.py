"""What an image is made of when there is no registry, downloaded once and kept."""

import fcntl
import hashlib
import shutil
import sys
import tomllib

from tests.support.docker.programs import CACHE, require, run
from tests.support.samples import ROOT

DEBIAN, DEBIAN_PYTHON = "bookworm", "3.11"


def digest(*inputs):
    return hashlib.sha256("\0".join(inputs).encode()).hexdigest()[:12]


def cached(name, make):
    """The cache's folder `name`, which `make` fills if it is not there yet."""
    folder, draft = CACHE / name, CACHE / f"{name}.draft"
    CACHE.mkdir(parents=True, exist_ok=True)
    with (CACHE / f"{name}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not folder.exists():
            shutil.rmtree(draft, ignore_errors=True)
            draft.mkdir()
            make(draft)
            draft.rename(folder)
    return folder


def root_filesystem(packages):
    """A tar file of Debian with these packages."""
    options = [
        "--variant=apt",
        f"--include={','.join(packages)}",
        '--aptopt=Acquire::Retries "3"',
        # A mirror may serve a snapshot, whose release files have expired.
        '--aptopt=Acquire::Check-Valid-Until "false"',
        "--dpkgopt=force-unsafe-io",
        '--customize-hook=rm "$1/etc/resolv.conf" "$1/etc/hostname"',
    ]

    def bootstrap(folder):
        run(require("mmdebstrap"), *options, DEBIAN, folder / "root.tar")

    return cached(f"debian-{digest(DEBIAN, *options)}", bootstrap) / "root.tar"


def wheels():
    """A folder with every runtime dependency, pinned, for Debian's Python."""
    project, constraints = ROOT / "pyproject.toml", ROOT / "constraints.txt"
    target = f"--python-version={DEBIAN_PYTHON}"

    def download(folder):
        # pip would evaluate markers for the Python that runs it, so uv chooses the versions.
        pins = folder / "requirements.txt"
        run(sys.executable, "-m", "uv", "pip", "compile", target, project, "-c", constraints,
            "-o", pins)  # fmt: skip
        run(sys.executable, "-m", "pip", "download", target, "--no-deps", "-r", pins, "-d", folder)

    dependencies = tomllib.loads(project.read_text())["project"]["dependencies"]
    return cached(f"wheels-{digest(target, constraints.read_text(), *dependencies)}", download)


def programs(npm_packages):
    """A folder with conda-forge's `gh`, and with these packages under `node_modules`."""

    def download(folder):
        conda = folder / "conda"
        run(require("micromamba"), "create", "--yes", "--prefix", conda, "--override-channels",
            "--channel", "conda-forge", "gh>=2.80")  # fmt: skip
        shutil.copy(conda / "bin/gh", folder)
        shutil.rmtree(conda)
        run(require("npm"), "install", "--prefix", folder, "--ignore-scripts", "--no-audit",
            *npm_packages)  # fmt: skip

    return cached(f"programs-{digest(*npm_packages)}", download)
