"""What `pip install` gives works outside the checkout, with only the dependencies it declares."""

import asyncio
import contextlib
import os
import re
import shutil
import sys
import venv
from pathlib import Path
from string import Template

import httpx
import pytest
import yaml
from dotenv import dotenv_values

from bobbin_cli.local_nats import find_server
from tests.cli.terminal import Terminal
from tests.support.bobbin import installed
from tests.support.docker.programs import run
from tests.support.samples import ROOT

# One group means one install.
pytestmark = [pytest.mark.xdist_group("packaging"), pytest.mark.timeout(600)]


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """The checkout as it is now, uncommitted changes included and ignored files left out."""
    copy = tmp_path_factory.mktemp("source")
    listing = ("ls-files", "-z", "--cached", "--others", "--exclude-standard")
    for name in run("git", *listing, cwd=ROOT).split("\0"):
        if (ROOT / name).is_file():
            (copy / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, copy / name)
    return copy


def git_url(source):
    author = ("-c", "user.name=Test", "-c", "user.email=test@example.com")
    for command in (["init"], ["add", "."], [*author, "commit", "--message=Everything"]):
        run("git", *command, cwd=source, env={"PATH": os.environ["PATH"]})
    return f"git+{source.as_uri()}"


@pytest.fixture(scope="module")
def command(source, tmp_path_factory):
    """The `bobbin` of a new virtual environment, for which pip has built the wheel."""
    home = tmp_path_factory.mktemp("venv")
    venv.create(home, symlinks=True)
    pip = (sys.executable, "-m", "pip", "--python", home / "bin/python")
    run(*pip, "install", "--no-compile", "-c", source / "constraints.txt", git_url(source))
    yield home / "bin/bobbin"
    shutil.rmtree(home)


@contextlib.asynccontextmanager
async def running(*command, **options):
    process = await asyncio.create_subprocess_exec(*command, **options)
    try:
        yield process
    finally:
        with contextlib.suppress(ProcessLookupError):
            process.terminate()
        try:
            await asyncio.wait_for(process.wait(), 30)
        except TimeoutError:
            process.kill()
            pytest.fail("it was still running 30 s after SIGTERM")


def nothing_but_a_path():
    """Homebrew's nats-server is not on the default one."""
    return {"PATH": os.pathsep.join([str(Path(find_server()).parent), os.defpath])}


async def test_the_demo_serves_its_page(command, tmp_path):
    options = {"cwd": tmp_path, "env": nothing_but_a_path(), "stdout": asyncio.subprocess.PIPE}
    async with running(command, "demo", **options) as demo:
        printed = await asyncio.wait_for(demo.stdout.readline(), 120)
        (address,) = re.findall(r"http://127\.0\.0\.1:\S+", printed.decode())
        async with httpx.AsyncClient(trust_env=False, follow_redirects=True) as browser:
            page = await browser.get(address)
            assets = re.findall(r'(?:src|href)="([^":]+\.(?:js|css))"', page.text)
            fetched = [await browser.get(page.url.join(asset)) for asset in assets]

    assert "Bobbin" in page.text
    assert {response.status_code for response in fetched} == {200}
    assert demo.returncode == 0


async def test_a_new_user_goes_from_an_empty_folder_to_a_reply(command, source):
    """The install was the first command. Only the first of these is given a token."""
    async with installed() as bobbin:
        (folder := bobbin.home / "new").mkdir()
        unsandboxed = nothing_but_a_path() | {"BOBBIN_RUNTIME": "process"}
        user = Terminal(folder, unsandboxed, (command,))
        given = {
            k: v for k, v in bobbin.environment.items() if k.startswith(("SLACK", "ANTHROPIC"))
        }
        bobbin.environment["BOBBIN_DATA_DIR"] = str(folder / ".bobbin")  # For the clearing up.

        for done in (await user.run("init", **given), await user.run("doctor")):
            assert done.status == 0, done.text
        async with running(command, "run", "all", cwd=folder, env=user.environment):
            await bobbin.slack.until(lambda: bobbin.slack.connections, 120)
            reply = await bobbin.answer(bobbin.mention("hello"))

        assert reply.body == "You said: hello"
        check_build_context(folder, source)


def check_build_context(folder, source):
    """All that Compose mounts or builds from is there, exactly as it is in the repository."""
    written = {it.relative_to(folder / "source") for it in files_under(folder / "source")}
    assert all(
        (folder / "source" / it).read_bytes() == (source / it).read_bytes() for it in written
    )
    packages = (it for it in files_under(source) if "/src/bobbin_" in str(it))
    assert {it.relative_to(source) for it in packages if it.suffix != ".pyc"} <= written

    compose = (folder / "compose.yaml").read_text()
    variables = dotenv_values(folder / ".env")
    assert all(variables.get(name) for name in re.findall(r"\$\{(\w+):\?", compose))
    for service in yaml.safe_load(compose)["services"].values():
        mounts = (it.partition(":")[0] for it in service.get("volumes", ()) if it.startswith("."))
        assert all((folder / mount).exists() for mount in mounts), service
        if build := service.get("build"):
            context = folder / build["context"]
            assert all(any(context.glob(path)) for path in copied(context, build)), build


def files_under(folder):
    return [path for path in folder.rglob("*") if path.is_file()]


def copied(context, build):
    dockerfile = Template((context / build["dockerfile"]).read_text())
    text = dockerfile.safe_substitute(build.get("args", {})).replace("\\\n", " ")
    lines = re.findall(r"^COPY (?!--from)(.*) \S+$", text, re.MULTILINE)
    return [word for line in lines for word in line.split() if not word.startswith("--")]
