"""A real server with the users of deploy/nats-users.conf."""

import json
import shutil
import subprocess

from bobbin_cli.local_nats import find_server
from bobbin_common.bus.users import User
from tests.support.bobbin import Bobbin, free_port
from tests.support.samples import ROOT

PASSWORDS = {user.password_variable: f"d{user.encode().hex()}" for user in User}


def url_as(user, port):
    return f"nats://{user}:{PASSWORDS[User(user).password_variable]}@127.0.0.1:{port}"


class SecuredNats:
    def __init__(self, home):
        self._port, self._log = free_port(), home / "nats.log"
        self.url = self.url_as("admin")
        shutil.copy(ROOT / "deploy/nats-users.conf", home)
        (home / "nats.conf").write_text(
            f'listen: "127.0.0.1:{self._port}"\ninclude "nats-users.conf"\n'
            f"jetstream {{ store_dir: {json.dumps(str(home))} }}\n"
        )
        command = [find_server(), "--config", home / "nats.conf", "--log", self._log]
        self.process = subprocess.Popen(command, env=PASSWORDS)

    def url_as(self, user):
        return url_as(user, self._port)

    @property
    def violations(self):
        return [line for line in self._log.read_text().splitlines() if "Violation" in line]

    def stop(self):
        self.process.kill()
        self.process.wait()


class BobbinApart(Bobbin):
    """Each service connects as its own user."""

    def launch(self, name):
        self.environment["NATS_URL"] = self.nats.url_as(name.partition(":")[0])
        super().launch(name)
