"""What the real CLI spends, and how it is stopped."""

from bobbin_sim.model import Reply
from bobbin_sim.model.scripting import newest_ask, send, slack
from tests.support.bobbin import place_of
from tests.support.cards import cards, press
from tests.support.spending import PRICES, costing, spent
from tests.support.waiting import until


async def test_a_looping_model_is_stopped_by_its_cap_and_goes_on_once_it_is_raised(bobbin):
    def loop(request):
        raised = "has now raised it" in request.text
        step = send(request, "Done at last") if raised else slack("usage_limits")
        return Reply(step, usage=costing(0.3))

    bobbin.config["spend"] = {"prices": PRICES}
    bobbin.settings["dailyThreadUsd"] = 1
    await bobbin.start(loop)
    root = bobbin.mention("go round and round")
    await bobbin.slack.until(lambda: cards(bobbin, root), 60)
    await until(lambda: bobbin.store.events.next(place_of(root), "turn_ended", after=0))
    assert len(bobbin.model.requests) == 4

    await press(bobbin, root, "everywhere")
    await bobbin.answer(root, "Done at last")
    nearly, stopped, _ = bobbin.said(root)
    assert "close to a daily cap" in nearly
    assert "$1.20 of the $1.00 for this thread" in stopped
    assert "this thread: $" in bobbin.model.requests[1].results[0].text


async def test_running_totals_are_not_summed_across_turns_or_rebuilds(bobbin):
    """The CLI's own results say 0.20, 0.50 and 0.60, and after the rebuild 0.10."""

    def priced(request):
        usd = newest_ask(request)
        return Reply(send(request, f"That was {usd}"), usage=costing(float(usd)))

    async def total_is(usd):
        return (await spent(bobbin))["total", None] == usd

    bobbin.config["spend"] = {"prices": PRICES}
    await bobbin.start(priced)
    root = bobbin.mention("0.2")
    for answered, following in (("0.2", "0.3"), ("0.3", "0.1")):
        await bobbin.answer(root, f"That was {answered}")
        await bobbin.settled(root)
        bobbin.reply(root, following)
    await until(lambda: total_is(0.6))
    await bobbin.settled(root)

    bobbin.config["thread"]["idleMinutes"] = 0.001
    bobbin.save_config()
    await bobbin.released(root)
    bobbin.reply(root, "0.10")
    await bobbin.answer(root, "That was 0.10")

    await until(lambda: total_is(0.7))
    assert (await bobbin.thread(root)).generation == 2
    assert len(bobbin.model.requests) == 4
