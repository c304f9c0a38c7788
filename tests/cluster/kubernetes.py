"""Helm, and a real API server with nothing behind it: it checks objects, and runs no pod."""

import contextlib
import json
import secrets
import shutil
import subprocess

from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import ec

from tests.support.bobbin import free_port
from tests.support.docker.offline import cached, digest
from tests.support.docker.programs import run
from tests.support.missing import give_up
from tests.support.waiting import until

PACKAGES = ("etcd", "kubernetes-client=1.34", "kubernetes-helm", "kubernetes-server=1.34")
PROGRAMS = ("etcd", "helm", "kube-apiserver", "kubectl")


def programs():
    """The folder that has them."""

    def install(folder):
        conda = folder / "conda"
        micromamba = shutil.which("micromamba") or "micromamba"
        run(micromamba, "create", "--yes", "--prefix", conda, "--override-channels",
            "--channel", "conda-forge", *PACKAGES)  # fmt: skip
        for program in PROGRAMS:
            shutil.copy(conda / "bin" / program, folder)
        shutil.rmtree(conda)

    try:
        return cached(f"kubernetes-{digest(*PACKAGES)}", install)
    except (OSError, RuntimeError) as problem:
        give_up(f"micromamba could not install the Kubernetes programs: {problem}")


class Clients:
    """They know of no cluster but the one that `api_server` starts in the same home."""

    def __init__(self, folder, home):
        self.folder, self.home = folder, home
        self._environment = {"HOME": str(home), "KUBECONFIG": str(home / "kubeconfig")}

    def helm(self, *arguments, **options):
        return run(self.folder / "helm", *arguments, env=self._environment, **options)

    def kubectl(self, *arguments, **options):
        return run(self.folder / "kubectl", *arguments, env=self._environment, **options)


@contextlib.asynccontextmanager
async def api_server(clients):
    etcd, peers = (f"http://127.0.0.1:{free_port()}" for _ in range(2))
    port = free_port()
    _write_credentials(clients.home, port)
    etcd_flags = {
        "listen-client-urls": etcd,
        "advertise-client-urls": etcd,
        "listen-peer-urls": peers,
        "initial-advertise-peer-urls": peers,
        "initial-cluster": f"default={peers}",
    }
    server_flags = {
        "etcd-servers": etcd,
        "bind-address": "127.0.0.1",
        "advertise-address": "127.0.0.1",
        "endpoint-reconciler-type": "none",  # It would refuse a loopback address.
        "secure-port": port,
        "cert-dir": "certs",
        "token-auth-file": "tokens.csv",
        "service-account-issuer": "https://example.com",
        "service-account-key-file": "signing.key",
        "service-account-signing-key-file": "signing.key",
        "service-cluster-ip-range": "192.0.2.0/24",
        "disable-admission-plugins": "ServiceAccount",  # No controller is there to make them.
        "allow-privileged": "true",
    }
    with (
        _running(clients, "etcd", etcd_flags),
        _running(clients, "kube-apiserver", server_flags) as server,
    ):
        await until(lambda: _is_ready(clients, server), 90)
        yield


def _write_credentials(home, port):
    token = secrets.token_hex(16)
    key = ec.generate_private_key(ec.SECP256R1()).private_bytes(
        serialization.Encoding.PEM,
        serialization.PrivateFormat.TraditionalOpenSSL,
        serialization.NoEncryption(),
    )
    server = {"server": f"https://127.0.0.1:{port}", "certificate-authority": "certs/apiserver.crt"}
    kubeconfig = {
        "clusters": [{"name": "test", "cluster": server}],
        "users": [{"name": "test", "user": {"token": token}}],
        "contexts": [{"name": "test", "context": {"cluster": "test", "user": "test"}}],
        "current-context": "test",
    }
    (home / "signing.key").write_bytes(key)
    (home / "tokens.csv").write_text(f"{token},test,test,system:masters\n")
    (home / "kubeconfig").write_text(json.dumps(kubeconfig))


@contextlib.contextmanager
def _running(clients, program, flags):
    command = [clients.folder / program, *(f"--{name}={value}" for name, value in flags.items())]
    with (clients.home / f"{program}.log").open("w") as log:
        process = subprocess.Popen(command, cwd=clients.home, env={}, stdout=log, stderr=log)
    try:
        yield process
    finally:
        process.kill()
        process.wait()


def _is_ready(clients, server):
    assert server.poll() is None, (clients.home / "kube-apiserver.log").read_text()[-4000:]
    with contextlib.suppress(RuntimeError):
        return clients.kubectl("get", "--raw=/readyz") == "ok"
    return False
