"""A Docker engine, and the images built on it."""

import re
import shutil
import tempfile
from contextlib import contextmanager
from pathlib import Path

from tests.support.docker import offline
from tests.support.docker.daemon import private_daemon, running_daemon
from tests.support.docker.programs import PATH, run
from tests.support.samples import ROOT

PYTHON_PACKAGES = ("ca-certificates", "curl", "git", "python3", "python3-venv")
WORKER_DOCKERFILE = ROOT / "worker-image/Dockerfile"


class Engine:
    def __init__(self, host, home, daemon=None):
        self.host, self.daemon = host, daemon
        # The classic builder needs no plugin, and an empty home has no logins or proxies.
        self.environment = {"PATH": PATH, "HOME": home, "DOCKER_HOST": host, "DOCKER_BUILDKIT": "0"}

    def docker(self, *arguments, **options):
        return run("docker", *arguments, env=self.environment, **options)

    def worker_image(self):
        """The tag of the real worker image, built from the source as it is now, less its gh and
        its diagram tools."""
        # Without mmdebstrap the Dockerfile's own base is pulled, if the engine has a way out.
        base = {"BASE_IMAGE": self.python_image()} if shutil.which("mmdebstrap") else {}
        return self.build("bobbin-test-worker", WORKER_DOCKERFILE, ROOT, **base)

    def full_worker_image(self):
        """The same with all of its tools, which the base brings in place of the downloads."""
        python = self.python_image(sorted({*PYTHON_PACKAGES, *_default_of("DEBIAN_PACKAGES")}))
        base = self._stand_in("tools", python, offline.programs(_default_of("NPM_PACKAGES")))
        return self.build("bobbin-test-full-worker", WORKER_DOCKERFILE, ROOT, BASE_IMAGE=base)

    def python_image(self, packages=PYTHON_PACKAGES):
        return self._stand_in("python", self.debian_image(packages), offline.wheels())

    def _stand_in(self, name, base, downloads):
        dockerfile = Path(__file__).with_name(f"{name}.Dockerfile")
        tag = f"bobbin-test-{name}:{offline.digest(base, downloads.name, dockerfile.read_text())}"
        return tag if self.has(tag) else self.build(tag, dockerfile, downloads, DEBIAN=base)

    def debian_image(self, packages):
        archive = offline.root_filesystem(packages)
        tag = f"bobbin-test-debian:{archive.parent.name}"
        if not self.has(tag):
            path = "ENV PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"
            self.docker("import", "--change", path, archive, tag)
        return tag

    def build(self, tag, dockerfile, context, **arguments):
        flags = [f"--build-arg={name}={value}" for name, value in arguments.items()]
        self.docker("build", "--force-rm", "--tag", tag, "--file", dockerfile, *flags, context)
        return tag

    def has(self, image):
        return bool(self.docker("images", "--quiet", image))


def _default_of(argument):
    words = re.search(rf'ARG {argument}="([^"]*)"', WORKER_DOCKERFILE.read_text())[1]
    return words.replace("\\", "").split()


@contextmanager
def docker_engine():
    """The engine that is running, or else a private one. Raises `DockerUnavailable`."""
    if host := running_daemon():
        with tempfile.TemporaryDirectory() as home:
            yield Engine(host, home)
    else:
        with private_engine() as engine:
            yield engine


@contextmanager
def private_engine():
    with tempfile.TemporaryDirectory() as home, private_daemon() as daemon:
        engine = Engine(daemon.host, home, daemon)
        clear(engine)
        yield engine


def clear(engine):
    """Removes what earlier runs left in a private store, except for tagged images."""
    if containers := engine.docker("ps", "--all", "--quiet").split():
        engine.docker("rm", "--force", *containers)
    if volumes := engine.docker("volume", "ls", "--quiet").split():
        engine.docker("volume", "rm", *volumes)
    engine.docker("system", "prune", "--force")
