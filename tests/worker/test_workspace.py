"""The workspace's parts, on real git and with no CLI."""

import asyncio
import os
import subprocess

import pytest

from bobbin_common.unpushed import Patch
from bobbin_common.worker_api import PluginSource
from bobbin_worker.workspace import saver, shell
from bobbin_worker.workspace.clones import folder_names
from bobbin_worker.workspace.inheritance import Inheritance
from bobbin_worker.workspace.packing import Draft, Part, pack
from bobbin_worker.workspace.plugins import Plugins
from bobbin_worker.workspace.shell import Failed, Shell
from tests.support.waiting import until

GIT = {
    "PATH": os.environ["PATH"],
    "GIT_CONFIG_GLOBAL": os.devnull,
    "GIT_CONFIG_NOSYSTEM": "1",
    **{f"GIT_{who}_{it}": "a@b" for who in ("AUTHOR", "COMMITTER") for it in ("NAME", "EMAIL")},
}
SHELL = Shell(GIT, "the-workers-token")


@pytest.fixture(autouse=True)
def empty_environment(monkeypatch):
    for name in os.environ.keys() - {"PYTEST_CURRENT_TEST"}:
        monkeypatch.delenv(name)


def sh(folder, script):
    done = subprocess.run(["bash", "-ec", script], cwd=folder, env=GIT, capture_output=True)
    assert done.returncode == 0, done.stderr
    return done.stdout.decode()


@pytest.fixture
def origin(tmp_path):
    sh(tmp_path, "git init -qb main acme/shop.git; cd acme/shop.git; seq 9 | tee a b c gone")
    sh(tmp_path / "acme/shop.git", "git add .; git commit -qm Start")
    return tmp_path / "acme/shop.git"


class Sandbox:
    """One session's clone, and a stand-in for the gateway that keeps each save."""

    def __init__(self, folder, origin):
        self.clone, self.saves = folder / "work/shop", []
        sh(origin, f"git clone -q --depth 1 file://{origin} {self.clone}")
        self.inheritance = Inheritance(folder / "work", folder / "inherited", SHELL)
        self.saver = saver.Saver(self, folder / "work", self.inheritance, SHELL)

    async def call(self, route, work):
        self.saves.append(work)

    async def save(self, since_ns=0):
        await self.saver._save(since_ns)
        return self.saves[-1]

    def apply(self, offers, branch):
        for offer in (it for it in offers if f" on {branch} in " in it):
            sh(self.clone, offer.split("`")[1])


async def test_every_kind_of_change_comes_back_and_the_clone_is_not_touched(tmp_path, origin):
    old, new = Sandbox(tmp_path / "old", origin), Sandbox(tmp_path / "new", origin)
    sh(
        old.clone,
        r"""git config diff.noprefix true; git config color.ui always
        git checkout -qb side; echo side > side; git add .; git commit -qm Side
        git checkout -qb fix main; printf 'dos\r\n' > dos; git add .; git commit -qm Fix
        git merge -q --no-edit side; git commit -qm Empty --allow-empty
        echo staged >> a; git add a; echo unstaged >> b; rm gone; chmod +x c; ln -s a link
        mkdir deep; head -c 99 /dev/urandom > 'deep/é "b".bin'; echo x > $'\xff'; touch -- -n""",
    )
    before = sh(old.clone, "cksum .git/index; git for-each-ref")

    offers = new.inheritance.accept(await old.save())
    new.apply(offers, "fix")

    assert sh(old.clone, "cksum .git/index; git for-each-ref") == before
    assert len({sh(it.clone, "git add -A; git write-tree") for it in (old, new)}) == 1
    assert any("Commits on side" in offer for offer in offers)


async def test_clones_and_worktrees_inside_a_clone_are_saved_and_each_branch_once(tmp_path, origin):
    box = Sandbox(tmp_path, origin)
    sh(
        box.clone,
        f"""git clone -q {origin} library; echo more >> library/a
        echo .trees > .git/info/exclude; git worktree add -q .trees/fix; cd .trees/fix
        echo more >> a; git commit -qam Fix; echo more >> b""",
    )

    assert [(it.folder, it.branch, it.committed) for it in (await box.save()).patches] == [
        ("shop", "fix", True),
        ("shop/.trees/fix", "fix", False),
        ("shop/library", "main", False),
    ]


async def test_only_a_change_is_saved_and_pushed_work_is_forgotten(tmp_path, origin):
    box = Sandbox(tmp_path, origin)
    sh(box.clone, "git config remote.origin.fetch '+refs/heads/*:refs/remotes/origin/*'")
    sh(box.clone, "git checkout -qb fix; echo more >> a; git commit -qam Fix")
    await box.save()
    await box.save()
    sh(box.clone, "git push -q origin fix; touch made-by-set-up")
    await box.save(since_ns=(box.clone / "made-by-set-up").stat().st_ctime_ns)

    assert [len(work.patches) for work in box.saves] == [1, 0]


async def test_a_patch_is_passed_on_until_it_is_applied_or_deleted(tmp_path, origin):
    old, new = Sandbox(tmp_path / "old", origin), Sandbox(tmp_path / "new", origin)
    sh(old.clone, "git checkout -qb x; echo x >> a; git commit -qam X; git checkout -q main; rm b")
    offers = new.inheritance.accept(left := await old.save())
    assert await new.save() == left

    new.apply(offers, "main")
    assert await new.save() == left
    assert len(list(new.clone.parent.glob(".unpushed/*"))) == 1

    sh(new.clone, "rm ../.unpushed/*")
    assert [patch.branch for patch in (await new.save()).patches] == ["main"]


async def test_a_patch_that_undoes_pushed_work_is_not_taken_for_applied(tmp_path, origin):
    old, new = Sandbox(tmp_path / "old", origin), Sandbox(tmp_path / "new", origin)
    sh(
        old.clone,
        """git config remote.origin.fetch '+refs/heads/*:refs/remotes/origin/*'
        git checkout -qb fix; echo x > debug; git add .; git commit -qm Debug
        git push -q origin fix; git rm -q debug; git commit -qm Tidy""",
    )
    new.inheritance.accept(left := await old.save())

    assert left.patches
    assert await new.save() == left


async def test_work_is_saved_during_a_long_turn(tmp_path, origin, monkeypatch):
    monkeypatch.setattr(saver, "EVERY_SECONDS", 0.01)
    box = Sandbox(tmp_path, origin)
    sh(box.clone, "echo more >> a; head -c 13000000 /dev/zero > dump")
    saving = asyncio.create_task(box.saver.run(0))
    (work,) = await until(lambda: box.saves)
    saving.cancel()
    await asyncio.wait([saving])

    assert b"+more" in work.patches[0].content
    assert work.left_out == ("dump in shop",)
    assert "dump in shop" in box.saver.take_news()[0]


def test_over_the_limit_a_file_is_skipped_but_commits_stop():
    parts = [Part("one", b"1"), Part("big", b"x" * 20), Part("three", b"3")]
    drafts = [Draft(Patch(folder="shop", committed=it), parts) for it in (True, False)]

    work = pack(drafts, room=10)

    assert [patch.content for patch in work.patches] == [b"1", b"13"]
    assert work.left_out == ("big in shop", "three in shop", "big in shop")


def test_repositories_that_share_a_name_get_their_owners():
    names = folder_names(["a/shop", "b/Shop", "a/docs", "a/docs", "a/.claude"])
    assert list(names.values()) == ["a--shop", "b--Shop", "docs", "a--.claude"]


async def test_a_script_is_stopped_at_its_limit_but_may_leave_a_server(tmp_path, monkeypatch):
    monkeypatch.setattr(shell, "STRAGGLER_SECONDS", 0.05)
    with pytest.raises(Failed, match=r"stopped after 0\.2 seconds") as failure:
        await SHELL.script(tmp_path, "yes $(printf the-workers-%s token)", 0.2)
    assert len(str(failure.value)) < 2000
    assert "workers" not in str(failure.value)

    await SHELL.script(tmp_path, "(until [ -e go ]; do sleep 0.02; done; rm go) &", 30)
    (tmp_path / "go").touch()
    await until(lambda: not (tmp_path / "go").exists())


async def test_a_plugin_keeps_no_origin_and_no_way_out_of_its_clone(tmp_path, origin):
    links = f"ln -s {tmp_path} out; ln -s ../a kit/in; ln -s ../../.. kit/up; ln -s loop kit/loop"
    sh(origin, f"mkdir kit; {links}; git add .; git commit -qm Kit; git tag v1")
    plugins = Plugins(tmp_path / "plugins", f"file://{tmp_path}", SHELL)
    paths = ("kit", "out", "..", str(tmp_path), "a")

    (kit,) = await plugins.fetch([PluginSource(repo="acme/shop", paths=paths, ref="v1")])

    assert sorted(it.name for it in kit.iterdir()) == ["in", "loop"]
    assert not (kit.parent / ".git").exists()
    assert len(plugins.troubles) == 4
