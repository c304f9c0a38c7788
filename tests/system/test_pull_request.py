"""The full worker image in Docker, with real git, gh, graphviz and Chromium."""

import io

import pytest
from PIL import Image

from bobbin_common.errors import Refused
from bobbin_orchestrator.runtimes.docker import DockerRuntime
from bobbin_sim.github import GitHubSim
from bobbin_sim.model import Call
from bobbin_sim.model.scripting import echo, newest_ts, slack
from tests.support.bobbin import free_port
from tests.support.docker.fixtures import USES_DOCKER
from tests.support.github import settings_for, webhook_settings_for
from tests.support.scripts import bash, steps
from tests.support.waiting import until

pytestmark = USES_DOCKER

PRICES = "/work/shop/prices.py"
OPEN = [
    Call("Read", {"file_path": PRICES}),
    Call("Edit", {"file_path": PRICES, "old_string": "0.175", "new_string": "0.21"}),
    bash(
        "cd /work/shop && git checkout -qb fix-vat && git commit -qam 'Raise VAT'"
        " && git push -qu origin fix-vat && gh pr create --title 'Raise VAT' --body 'As asked.'"
    ),
    slack("watch_github", repo="acme/shop", pr_number=1),
]
MEND = [
    bash("cd /work/shop && gh run view --log-failed $(gh run list --json databaseId -q .[0][])"),
    bash("cd /work/shop && sed -i s/0.21/0.2/ prices.py && git commit -qam 'Use 20%' && git push"),
]
DRAW = """cd /work && echo 'digraph { cart -> till }' | dot -Tpng -o graph.png
echo 'graph LR; cart --> till' > flow.mmd && mmdc --input flow.mmd --output flow.png"""


@pytest.fixture
def in_docker(bobbin, engine):
    bobbin.environment |= {"BOBBIN_RUNTIME": "docker", "DOCKER_HOST": engine.host}


@pytest.fixture
async def github(bobbin):
    async with GitHubSim() as github:
        bobbin.environment |= settings_for(github) | webhook_settings_for(github)
        yield github


async def turn(bobbin, root, *calls):
    """Plays the calls in the turn that is about to start, and gives their results."""
    bobbin.model.script = steps(*calls)
    before = len(bobbin.said(root))
    reports = ("Result:", "Error:")
    await until(lambda: any(it.startswith(reports) for it in bobbin.said(root)[before:]), 180)
    await bobbin.settled(root)
    return bobbin.model.requests[-1].results


@pytest.mark.usefixtures("in_docker")
async def test_from_a_mention_to_a_green_pull_request(bobbin, github, full_worker_image):
    shop = github.add_repo("acme/shop", {"prices.py": "VAT = 0.175\n"})
    foreign, main = github.add_repo("acme/payroll"), shop.head()
    bobbin.settings["repos"] = ["acme/shop"]
    await bobbin.start(steps(*OPEN), image=full_worker_image)

    root = bobbin.mention("raise VAT")
    await bobbin.answer(root, "Watching acme/shop#1")
    await bobbin.settled(root)
    (pull,) = shop.pulls
    assert root.ts.replace(".", "") in pull.body

    github.expire_tokens()
    minted = len(github.minted)
    github.report_ci(shop, pull.head_sha, {"test": "failure"}, log="VAT should be 0.2")
    log, push = await turn(bobbin, root, *MEND)
    assert "VAT should be 0.2" in log.text
    assert not push.is_error
    assert len(github.minted) > minted
    assert shop.git.read("fix-vat", "prices.py") == b"VAT = 0.2\n"

    bobbin.model.script = echo
    github.report_ci(shop, pull.head_sha, {"test": "success"})
    await bobbin.answer(root, "CI passed")
    await bobbin.settled(root)

    bobbin.reply(root, "ship it")
    forbidden = ("git push origin HEAD:main", "gh pr merge 1 --merge", f"git clone {foreign.url}")
    refusals = await turn(bobbin, root, *(bash(f"cd /work/shop && {it}") for it in forbidden))
    assert all(refusal.is_error for refusal in refusals)
    for refusal, reason in zip(refusals, ("default branch", "merge", "acme/payroll"), strict=True):
        assert reason in refusal.text
    assert (shop.head(), pull.merged) == (main, False)

    def upload(request):
        return slack(
            "slack_upload", paths=["graph.png", "flow.png"], last_seen_ts=newest_ts(request)
        )

    bobbin.reply(root, "draw it")
    everything = bash("env; cat /tmp/bobbin/github/gitconfig /work/shop/.git/config")
    await turn(bobbin, root, bash(DRAW), upload, everything)
    pictures = [file for message in bobbin.slack.replies(root) for file in message.files]
    assert [it.name for it in pictures] == ["graph.png", "flow.png"]
    for picture in pictures:
        assert len(Image.open(io.BytesIO(picture.content)).convert("L").getcolors()) > 10
    assert not [it for it in github.secrets if it in bobbin.model.requests[-1].text]


@pytest.fixture
def built_images_removed(engine):
    """Each would keep a whole outdated worker image in the engine's store."""

    def tags():
        listed = engine.docker("images", "--format={{.Repository}}:{{.Tag}}", "bobbin-channel-*")
        return set(listed.split())

    before = tags()
    yield
    if built := tags() - before:
        engine.docker("rmi", "--force", *built)


@pytest.mark.usefixtures("in_docker", "built_images_removed")
async def test_a_channels_dockerfile_is_built_and_rebuilt(bobbin, engine, worker_image):
    (context := bobbin.home / "tools").mkdir()
    (context / "Dockerfile").write_text("ARG BOBBIN_IMAGE\nFROM $BOBBIN_IMAGE\nCOPY motd /etc/\n")
    (context / "motd").write_text("first edition")
    bobbin.settings |= {"dockerfile": "tools/Dockerfile", "spares": 1}
    await bobbin.start(steps(bash("cat /etc/motd")), image=worker_image)
    seen = {await DockerRuntime(engine.host, "test").image_id(worker_image), ""}

    async def new_image():
        return {spare.image for spare in await bobbin.spares()} - seen

    seen |= await until(new_image, 120)
    assert "first edition" in (await bobbin.answer(bobbin.mention("which?"))).body

    (context / "motd").write_text("second edition")
    await until(new_image, 120)
    assert "second edition" in (await bobbin.answer(bobbin.mention("and now?"))).body


async def test_a_build_or_a_pull_that_fails_says_why(engine, worker_image, tmp_path):
    runtime, dockerfile = DockerRuntime(engine.host, "test"), tmp_path / "Dockerfile"
    base = await runtime.image_id(worker_image)
    with pytest.raises(Refused, match="no Dockerfile"):
        await runtime.build("bobbin-test-channel:1", dockerfile, base)
    dockerfile.write_text("ARG BOBBIN_IMAGE\nFROM $BOBBIN_IMAGE\nRUN exit 7\n")
    with pytest.raises(Refused, match="non-zero code: 7"):
        await runtime.build("bobbin-test-channel:1", dockerfile, base)
    with pytest.raises(Refused, match="connection refused"):
        await runtime.pull(f"127.0.0.1:{free_port()}/tools:1")

    for edition in (1, 2):
        dockerfile.write_text(f"ARG BOBBIN_IMAGE\nFROM $BOBBIN_IMAGE\nENV EDITION={edition}\n")
        await runtime.build(f"bobbin-test-channel:{edition}", dockerfile, base)
    assert await runtime.image_id("bobbin-test-channel:1") is None
    assert await runtime.image_id("bobbin-test-channel:2")


async def test_a_worker_image_that_has_been_replaced_is_pruned(engine, worker_image, tmp_path):
    runtime, dockerfile, ids = DockerRuntime(engine.host, "test"), tmp_path / "Dockerfile", []
    for edition in (1, 2):
        dockerfile.write_text(f"FROM {worker_image}\nENV PRUNE_EDITION={edition}\n")
        ids.append(await runtime.image_id(engine.build("bobbin-test-pruned", dockerfile, tmp_path)))
    await runtime.prune_images()
    assert [await runtime.image_id(id) for id in ids] == [None, ids[1]]
