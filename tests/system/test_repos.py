"""A channel's repositories, set-up and plugins, and work that outlives its session."""

import os
import re
import signal
from types import SimpleNamespace

import pytest

from bobbin_common.unpushed import MOST_BYTES, Patch, Unpushed
from bobbin_gateway.api import patches
from bobbin_gateway.door import Caller
from bobbin_sim.github import GitHubSim, Submodule
from bobbin_sim.model import Call, Reply
from bobbin_sim.model.scripting import echo, newest_ask, send, slack
from tests.support.github import settings_for
from tests.support.scripts import Held, bash, steps
from tests.support.waiting import until

SKILL = "---\nname: {0}\ndescription: The {0} skill\n---\nDo it.\n"


@pytest.fixture
async def github(bobbin):
    async with GitHubSim() as github:
        bobbin.environment |= settings_for(github)
        yield github


async def run(bobbin, command, root=None):
    """Has the agent run it, and gives the thread's root and the model's next request."""
    cue = f"job {len(bobbin.model.requests)}"

    def script(request):
        if newest_ask(request) != cue:
            return echo(request)
        call = bash(command) if isinstance(command, str) else command
        return Reply(send(request, f"Did {cue}") if request.results else call)

    bobbin.model.script = script
    mention = bobbin.mention(cue, within=root)
    await bobbin.answer(root := root or mention, f"Did {cue}")
    await bobbin.settled(root)
    return root, bobbin.model.requests[-1]


def output(request):
    (result,) = request.results
    assert not result.is_error, result.text
    return result.text.partition("<system-reminder>")[0].split()


async def spare_is_prepared(bobbin):
    await until(lambda: [it for it in bobbin.home.glob("processes/*/log") if prepared(it)], 60)


def prepared(log):
    return "workspace prepared" in log.read_text()


async def finish(bobbin, root):
    bobbin.model.script = lambda request: Reply(
        slack("finish_session") if request.results else send(request, "Bye", end_turn=False)
    )
    bobbin.reply(root, "that is all")
    await bobbin.released(root)


async def test_a_spare_has_the_repos_ready_and_catches_up_at_the_claim(bobbin, github):
    library = github.add_repo("acme/library", {"lib.txt": "from-the-submodule\n"})
    files = {"version": "old\n", "CLAUDE.md": "Prices are in pence.\n"}
    shop = github.add_repo("acme/shop", files | {"lib": Submodule("../library", library.head())})
    github.add_repo("partner/shop", {"version": "partners\n"})
    bobbin.settings |= {
        "spares": 1,
        "repos": ["acme/shop", "partner/shop"],
        "allowedRepos": ["acme/library"],
        "setup": 'cat acme--shop/version > set-up; test -n "$https_proxy"',
        "gitIdentity": {"name": "Shopkeeper", "email": "keeper@example.com"},
    }
    await bobbin.start()
    await spare_is_prepared(bobbin)
    github.commit(shop, {"version": "new\n"})

    _, request = await run(
        bobbin,
        "cat set-up partner--shop/version; cd acme--shop; cat version lib/lib.txt;"
        "git commit -qm Empty --allow-empty; git log -1 --format=%ae; git status --short;"
        "git remote get-url origin",
    )

    assert output(request) == [
        *("old", "partners", "new", "from-the-submodule"),
        *("keeper@example.com", f"{shop.url}.git"),
    ]
    assert "Prices are in pence." in request.text
    assert "before the newest commits arrived" in request.text
    assert "acme/library" in str(request.body["system"])


async def test_on_a_cold_start_only_a_tool_waits_and_a_restart_keeps_the_files(bobbin, github):
    github.add_repo("acme/shop", {"version": "old\n", "CLAUDE.md": "Prices are in pence.\n"})
    go = bobbin.home / "go"
    setup = f"until [ -e {go} ]; do sleep 0.05; done; sleep 0.3; echo ran | tee shop/made >> set-up"
    bobbin.settings |= {"repos": ["acme/shop"], "setup": setup}
    await bobbin.start()
    root = bobbin.mention("hello")
    await bobbin.answer(root, "You said: hello")
    await bobbin.settled(root)

    def read(request):
        go.touch()
        return Call("Read", {"file_path": re.search(r"is in (\S+)\.", request.text)[1] + "/made"})

    bobbin.model.script = steps(read, bash("cat set-up; echo mine > shop/version"))
    bobbin.reply(root, "look")
    await bobbin.answer(root, "ran")
    await bobbin.settled(root)
    assert "ran" in bobbin.model.requests[-1].results[0].text
    assert bobbin.model.requests[-1].text.count("Prices are in pence.") == 1

    github.commit(github.site.repos["acme/shop"], {"version": "new\n"})
    bobbin.model.script = held = Held(steps(bash("cat set-up shop/version")))
    bobbin.reply(root, "look again")
    await held.reached()
    os.kill(await bobbin.worker_pid(root), signal.SIGKILL)
    held.let_go()
    await bobbin.answer(root, "mine")
    assert output(bobbin.model.requests[-1]) == ["ran", "mine"]
    assert "left unpushed work" not in bobbin.model.requests[-1].text


async def test_failures_are_explained_and_plugins_load(bobbin, github):
    skills = github.add_repo("acme/skills", {"ops/skills/deploy/SKILL.md": SKILL.format("deploy")})
    pinned = skills.head()
    github.commit(skills, {"ops/skills/later/SKILL.md": SKILL.format("later")})
    bobbin.settings |= {
        "repos": ["acme/missing"],
        "setup": 'seq 100000; echo "no compiler, $GH_TOKEN"; exit 3',
        "plugins": [
            {"repo": "acme/skills", "paths": ["ops", "../.."], "ref": pinned},
            {"repo": "acme/gone"},
        ],
    }
    await bobbin.start()

    _, request = await run(bobbin, "ls")

    assert "acme/missing could not be cloned" in request.text
    assert "no compiler, [token]\n(exit status 3)" in request.text
    assert "\n5000\n" not in request.text
    assert "The deploy skill" in request.text
    assert "The later skill" not in request.text
    assert "A plugin from acme/gone could not be loaded" in request.text
    assert '"../.." is not a folder in that repository' in request.text
    assert "missing" not in output(request)


async def test_unpushed_work_waits_for_a_successor_that_wants_it(bobbin, github):
    github.add_repo("acme/shop", {"version": "old\n"})
    library = github.add_repo("acme/library")
    bobbin.settings |= {"spares": 1, "repos": ["acme/shop"], "allowedRepos": ["acme/library"]}
    await bobbin.start()
    clone = f"git clone -q {library.url}"
    root, _ = await run(
        bobbin,
        f"{clone}; echo on-demand > library/note; cd shop; git checkout -qb fix;"
        "echo committed > version; git commit -qam Fix; echo untracked > new;"
        f"head -c {MOST_BYTES} /dev/urandom > huge.bin",
    )
    await finish(bobbin, root)

    _, request = await run(bobbin, "ls .unpushed; cat shop/version", root)
    assert output(request)[3:] == ["old"]
    assert "huge.bin in shop" in request.text
    await finish(bobbin, root)

    await run(bobbin, clone, root)
    offers = re.findall(r" in (\S+) \(origin .*: `(.*)`", bobbin.model.requests[-1].text)
    applied = "; ".join(f"(cd {folder} && {command}) >/dev/null 2>&1" for folder, command in offers)
    shown = "cat library/note shop/version shop/new; git -C shop log -1 --format=%s"
    _, request = await run(bobbin, f"{applied}; {shown}", root)
    assert output(request) == ["on-demand", "committed", "untracked", "Fix"]


async def test_the_gateway_offers_saved_work_to_that_threads_successor_alone(bobbin, seated):
    await bobbin.start()
    first, stranger = await seated(), await seated()
    patch = Patch(folder="shop", content=b"diff")

    async def save(worker, patch):
        body = Unpushed(patches=(patch,)).model_dump(mode="json")
        return (await worker.request("POST", "unpushed", json=body)).status_code

    async def offered_in(place, worker):
        thread = (await bobbin.store.threads.get(place.key)).but(generation=2)
        host, record = SimpleNamespace(store=bobbin.store), SimpleNamespace(id=worker)
        return (await patches.left_for(Caller(host, record, thread))).patches

    assert await save(first, patch) == 200
    assert await save(first, patch.but(content=b"x" * (MOST_BYTES + 1))) == 413
    assert await offered_in(first.place, "successor") == (patch,)
    assert await offered_in(first.place, first.token.rpartition(".")[0]) == ()
    assert await offered_in(stranger.place, "successor") == ()
