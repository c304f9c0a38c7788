"""A web server whose answers the test gives."""

import contextlib

from aiohttp import web


@contextlib.asynccontextmanager
async def site(handle, tls=None):
    """A web server on loopback. Gives its port."""
    server = web.Server(handle, handler_cancellation=True, access_log=None)
    runner = web.ServerRunner(server, shutdown_timeout=0.05)
    await runner.setup()
    await web.TCPSite(runner, "127.0.0.1", 0, ssl_context=tls).start()
    try:
        yield runner.addresses[0][1]
    finally:
        await runner.cleanup()
