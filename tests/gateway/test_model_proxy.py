"""Where a request to the model goes, with the real credential on it."""

import pytest

from bobbin_sim.model import Fail, ModelSim, Reply
from bobbin_sim.model.scripting import echo
from tests.support.bobbin import MODEL_KEY, free_port

HELLO = {
    "model": "claude-haiku-4-5",
    "max_tokens": 10,
    "messages": [{"role": "user", "content": "hello"}],
}


async def ask_model(worker):
    worker.headers["anthropic-version"] = "2023-06-01"
    return await worker.request("POST", "/model/v1/messages", json=HELLO)


async def test_a_redirect_does_not_take_the_credential_elsewhere(bobbin, seated):
    async with ModelSim(echo, key=MODEL_KEY) as elsewhere:
        moved = {"location": f"{elsewhere.url}/v1/messages"}
        await bobbin.start(lambda _: Fail(307, headers=moved))
        response = await ask_model(await seated())
    assert response.status_code == 307
    assert "location" not in response.headers
    assert not elsewhere.requests


@pytest.mark.parametrize("variable", ["HTTP_PROXY", "ALL_PROXY", "NO_PROXY"])
async def test_the_operators_proxy_settings_are_followed(bobbin, seated, variable):
    nowhere = f"http://127.0.0.1:{free_port()}"
    if variable == "NO_PROXY":
        bobbin.environment |= {"HTTP_PROXY": nowhere, variable: "example.com,127.0.0.1"}
    else:
        bobbin.environment |= {"ANTHROPIC_BASE_URL": nowhere, variable: bobbin.model.url}
    bobbin.model.script = lambda _: Reply("Hi")
    await bobbin.bring_up("gateway")
    assert (await ask_model(await seated())).status_code == 200
    assert len(bobbin.model.requests) == 1
