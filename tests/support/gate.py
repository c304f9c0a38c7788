"""The network gate in the test's own process, in front of an internet that is made up."""

import asyncio
import base64
import contextlib
from dataclasses import dataclass, field
from ipaddress import ip_address

from bobbin_common.config.file import ConfigFile
from bobbin_common.service import Host
from bobbin_common.settings import HostSettings
from bobbin_gateway.egress.network import Network
from bobbin_gateway.egress.server import Bounds, Proxy
from bobbin_gateway.sockets import listen_at
from tests.support.running import running

PUBLIC = "93.184.216.34"


@dataclass
class Internet:
    """No name is really looked up, and every address leads to one local port."""

    port: int
    names: dict = field(default_factory=dict)
    lookups: list = field(default_factory=list)
    dialled: list = field(default_factory=list)
    dead: tuple = ()

    async def resolve(self, name):
        self.lookups.append(name)
        return [ip_address(address) for address in self.names.get(name, [PUBLIC])]

    async def connect(self, address, port):
        self.dialled.append((str(address), port))
        if str(address) in self.dead:
            raise ConnectionRefusedError
        return await asyncio.open_connection("127.0.0.1", self.port)


class Gate:
    def __init__(self, bobbin, host):
        self._bobbin, self._host = bobbin, host
        self.path = bobbin.home / "sockets/egress.sock"
        self.writers = []

    async def set(self, egress):
        self._bobbin.settings["egress"] = egress
        self._bobbin.save_config()
        await self._host.refresh_config()

    async def open(self, data=b""):
        reader, writer = await asyncio.open_unix_connection(self.path)
        self.writers.append(writer)
        writer.write(data)
        return reader, writer

    async def send(self, worker, line, *headers, body=b""):
        secret = base64.b64encode(f"worker:{worker.token}".encode()).decode()
        head = [f"{line} HTTP/1.1", "Host: other.example", f"Proxy-Authorization: Basic {secret}"]
        return await self.open("\r\n".join([*head, *headers, "", ""]).encode() + body)

    async def ask(self, worker, line, *headers, body=b""):
        """The whole response."""
        reader, writer = await self.send(worker, line, *headers, body=body)
        with contextlib.closing(writer):
            return (await reader.read()).decode()

    async def status(self, worker, url):
        return int((await self.ask(worker, f"GET {url}")).split()[1])

    async def tunnel(self, worker, authority):
        reader, writer = await self.send(worker, f"CONNECT {authority}")
        assert b" 200 " in await reader.readuntil(b"\r\n\r\n")
        return reader, writer


@contextlib.asynccontextmanager
async def gate_to(internet, bobbin, **bounds):
    """It takes the socket over from a gateway that is already running."""
    bobbin.save_config()
    config_file = ConfigFile(bobbin.home / "bobbin.json5")
    host = Host(HostSettings.model_construct(), config_file, bobbin.store, None, None)
    await host.refresh_config()
    network = Network(internet.resolve, internet.connect)
    proxy = Proxy(host, network, Bounds(sweep_seconds=0.05, **bounds))
    gate = Gate(bobbin, host)
    async with running(proxy.serve(listen_at(gate.path))):
        try:
            yield gate
        finally:
            for writer in gate.writers:
                writer.close()
