"""Three NATS servers on loopback, as one JetStream cluster with the users that we ship."""

import json
import shutil
import subprocess

from bobbin_cli.local_nats import find_server
from bobbin_common.bus.users import User
from tests.support.bobbin import free_port
from tests.support.samples import ROOT

SERVERS = ("n1", "n2", "n3")
PASSWORD = "dummy7f3a9c"


class Quorum:
    def __init__(self, home):
        self._home = home
        self._clients = {name: f"127.0.0.1:{free_port()}" for name in SERVERS}
        self._routes = {name: f"127.0.0.1:{free_port()}" for name in SERVERS}
        self._processes = {}
        self.url = ",".join(f"nats://admin:{PASSWORD}@{it}" for it in self._clients.values())

    def __enter__(self):
        for name in SERVERS:
            self._launch(name)
        return self

    def __exit__(self, *_):
        for name in self._processes:
            self.kill(name)

    def kill(self, name):
        self._processes[name].kill()
        self._processes[name].wait()

    def _launch(self, name):
        folder = self._home / name
        folder.mkdir()
        routes = [f"nats://{address}" for address in self._routes.values()]
        config = {
            "server_name": name,
            "listen": self._clients[name],
            "jetstream": {"store_dir": "."},
            "cluster": {"name": "bobbin", "listen": self._routes[name], "routes": routes},
        }
        settings = [f"{key}: {json.dumps(value)}\n" for key, value in config.items()]
        (folder / "server.conf").write_text("".join([*settings, "include nats-users.conf\n"]))
        shutil.copy(ROOT / "deploy/nats-users.conf", folder)
        passwords = {user.password_variable: PASSWORD for user in User}
        with (folder / "log").open("ab") as log:
            self._processes[name] = subprocess.Popen(
                [find_server(), "--config", "server.conf"], cwd=folder, env=passwords, stderr=log
            )
