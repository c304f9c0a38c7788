"""Keeps the provider's list of models on the bus, where directives are resolved against it."""

import asyncio

import aiohttp
import structlog

from bobbin_common import model_catalog
from bobbin_common.store import Store
from bobbin_gateway.model.upstream import Upstream

log = structlog.get_logger()

REFRESH_SECONDS = 3600


async def refresh_catalog(store: Store, upstream: Upstream, client: aiohttp.ClientSession) -> None:
    url = upstream.url("/v1/models?limit=1000")
    headers = upstream.authorise({"anthropic-version": "2023-06-01"})
    try:
        async with (
            asyncio.timeout(20),
            client.get(url, headers=headers, allow_redirects=False) as response,
        ):
            response.raise_for_status()
            given = (await response.json(content_type=None))["data"]
        listed = model_catalog.Catalog(listed=[model["id"] for model in given])
    except (aiohttp.ClientError, TimeoutError, ValueError, LookupError, TypeError) as error:
        log.info("the provider gave no list of models", error=type(error).__name__)
        return
    await store.models.put(model_catalog.KEY, listed)
