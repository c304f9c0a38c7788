import aiohttp
import pytest
from aiohttp import web
from pydantic import SecretStr

from bobbin_common import model_catalog
from bobbin_gateway.model.catalog import refresh_catalog
from bobbin_gateway.model.upstream import Upstream
from tests.support.site import site

LISTING = '{"data": [{"id": "glm-5"}]}'


async def listed_after(store, text, content_type):
    async def provider(_):
        return web.Response(text=text, content_type=content_type)

    async with site(provider) as port, aiohttp.ClientSession() as client:
        url = f"http://127.0.0.1:{port}"
        upstream = Upstream.model_construct(
            anthropic_base_url=url, anthropic_api_key=SecretStr("dummy-key")
        )
        await refresh_catalog(store, upstream, client)
    catalog = await store.models.get(model_catalog.KEY)
    return catalog and catalog.listed


@pytest.mark.parametrize("content_type", ["application/json", "text/plain"])
async def test_the_list_is_read_whatever_its_content_type(store, content_type):
    assert await listed_after(store, LISTING, content_type) == ("glm-5",)


@pytest.mark.parametrize("text", ["", "<h1>Sign in</h1>"])
async def test_what_is_no_list_leaves_the_last_one(store, text):
    await listed_after(store, LISTING, "application/json")
    assert await listed_after(store, text, "text/html") == ("glm-5",)
