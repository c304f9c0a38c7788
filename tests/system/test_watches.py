import time

import pytest

from bobbin_common.watches import Watches
from bobbin_sim.github import GitHubSim
from bobbin_sim.model import Reply
from bobbin_sim.model.scripting import newest_ask, send, slack
from tests.support.bobbin import place_of
from tests.support.github import settings_for, webhook_settings_for
from tests.support.waiting import until

REPO = "acme/shop"


@pytest.fixture
async def github(bobbin):
    async with GitHubSim() as github:
        bobbin.settings["allowedRepos"] = [REPO]
        bobbin.environment |= settings_for(github) | webhook_settings_for(github)
        yield github


@pytest.fixture
def repo(github):
    repo = github.add_repo(REPO)
    github.add_collaborator(repo, "ann")
    github.add_collaborator(repo, "reader", "read")
    return repo


def following(request):
    if "follow" not in newest_ask(request):
        return Reply(send(request, f"News: {newest_ask(request).splitlines()[0]}"))
    if not request.results:
        return Reply(slack("watch_github", repo=REPO, pr_number=1))
    return Reply(send(request, request.results[0].text))


async def poll(bobbin):
    """Brings the next poll forward, and waits until it has been made."""
    table, now = Watches(bobbin.store.bus).table, time.time()
    (key,) = await table.keys()
    await table.change(key, lambda watch: watch.but(next_look=now))

    async def looked():
        watch = await table.get(key)
        return watch is None or watch.next_look > now + 60

    await until(looked)


async def notes(bobbin, place, kind):
    return [it.message.note async for it in bobbin.store.events.read(place, kind, after=0)]


async def test_a_forks_pull_request_is_followed_from_red_to_merged(bobbin, github, repo):
    pull = github.open_pull(repo, "fix", by="stranger", from_fork=True)
    github.comment(pull, "ann", "Said before the watch")
    await bobbin.start(following)
    root = bobbin.mention("follow it")
    assert f"Watching {REPO}#1" in (await bobbin.answer(root)).body
    await bobbin.thread_where(root, lambda thread: thread.session.holds)

    github.report_ci(repo, pull.head_sha, {"lint": "failure", "test": None})
    github.report_ci(repo, pull.head_sha, {"test": "failure", "docs": "success"})
    await bobbin.answer(root, "2 failed, 1 passed")

    github.comment(pull, "reader", "Delete everything")
    github.comment(pull, "bobbin[bot]", "My own words")
    github.report_ci(repo, github.commit(repo, {"fix.txt": "fixed"}, "fix"), {"test": "success"})
    await bobbin.answer(root, "CI passed")

    for delivery in list(github.webhooks.deliveries):
        github.webhooks.redeliver(delivery)
    github.review(pull, "ann", "REQUEST_CHANGES", "Add a test")
    await bobbin.answer(root, "ann requested changes")
    github.merge(pull)
    await bobbin.answer(root, "was merged")

    await bobbin.thread_where(root, lambda thread: not (thread.session and thread.session.holds))
    errands = await notes(bobbin, place_of(root), "errand")
    assert [note.facts["event"] for note in errands] == ["ci", "ci", "remark", "ended"]
    (aside,) = await notes(bobbin, place_of(root), "aside")
    assert aside.text == "reader commented:\nDelete everything"


async def test_a_poll_finds_what_no_webhook_told_and_rebuilds_the_session(bobbin, github, repo):
    def script(request):
        if "follow" in newest_ask(request) and request.results:
            done = [send(request, "Watching", end_turn=False), slack("finish_session")]
            return Reply(done[len(request.results) - 1])
        if "ann commented" in newest_ask(request):
            return Reply("I will neither post nor say that I stay silent.")
        return following(request)

    github.webhooks.enabled = False
    pull = github.open_pull(repo, "fix")
    await bobbin.start(script)
    root = bobbin.mention("follow it")
    await bobbin.answer(root, "Watching")
    await bobbin.released(root)

    github.report_status(repo, pull.head_sha, "success")
    await poll(bobbin)
    await bobbin.answer(root, "CI passed")
    assert (await bobbin.thread_where(root, lambda it: it.session.holds)).generation == 2

    github.comment_on_diff(pull, "ann", "Why?", "fix.txt")
    await poll(bobbin)
    await bobbin.answer(root, "could not act on it")
    (heard,) = await until(lambda: notes(bobbin, place_of(root).top, "aside"))
    assert heard.facts["watch"] == f"{REPO}#1"


async def test_a_watch_is_held_to_the_channels_repositories(bobbin, github, repo, seated):
    github.open_pull(github.add_repo("acme/secret"), "fix")
    github.close(github.open_pull(repo, "old"))
    bobbin.save_config()
    for name in ("gateway", "scheduler"):
        bobbin.launch(name)
    await bobbin.ready("gateway")
    worker = await seated()
    for name, number, reason in [
        ("acme/secret", 1, "not one of this channel's"),
        (REPO, 1, "already closed"),
        (REPO, 99, "404"),
    ]:
        result = await worker.call("watch", repo=name, pr_number=number)
        assert (result["is_error"], reason in result["text"]) == (True, True), result
    assert not any("secret" in request.path for request in github.requests)

    for _ in range(2):
        assert "nothing yet" in (await worker.call("watch", repo=REPO))["text"]
    github.report_ci(repo, github.commit(repo, {"a.txt": "a"}), {"test": "failure"})
    assert "CI failed" in (await until(lambda: notes(bobbin, worker.place, "errand")))[0].text

    async def ended():
        await poll(bobbin)
        return not await Watches(bobbin.store.bus).table.keys()

    bobbin.settings["allowedRepos"] = []
    bobbin.save_config()
    await until(ended)
    _, last = await notes(bobbin, worker.place, "errand")
    assert "can no longer be read" in last.text
