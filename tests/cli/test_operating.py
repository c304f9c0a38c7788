"""The operator's commands, run as an operator runs them."""

import asyncio
import json
import os
from datetime import UTC, date, datetime

import pytest

from bobbin_common.approvals import Grant
from bobbin_common.spend import Ledger, Scope, Windows, today
from tests.cli.terminal import Terminal
from tests.support.bobbin import free_port


@pytest.fixture
def command(tmp_path):
    config = {"channels": {"C0001": {"name": "[general]", "dailyChannelUsd": 2}}}
    (tmp_path / "bobbin.json5").write_text(json.dumps(config))
    terminal = Terminal(tmp_path, {"PATH": os.defpath, "BOBBIN_DATA_DIR": str(tmp_path)})

    async def run(*arguments, **variables):
        done = await terminal.run(*arguments, **variables)
        return done.status, done.text

    return run


async def test_usage_prints_a_days_spend_and_the_rate_limits(store, nats_server, command):
    ledger, channel = Ledger(store), Scope(kind="channel", channel="C0001")
    await ledger.charge(today(), channel, "a", 2.5)
    await ledger.charge(date(2020, 2, 3), Scope(kind="person", id="U1"), "b", 0.7)
    windows = {"tokens": {"remaining": "5"}}
    await ledger.note_windows(Windows(seen_at=datetime.now(UTC), windows=windows))

    status, table = await command("usage")
    assert status == 0
    assert "channel [general] 1 $2.50 $2.00 stopped" in " ".join(table.split())
    assert "tokens: remaining 5" in table

    elsewhere = {"NATS_URL": nats_server.url, "BOBBIN_DATA_DIR": "elsewhere"}
    _, printed = await command("usage", "--json", "--day", "2020-02-03", **elsewhere)
    rows = [(it["scope"]["kind"], it["usd"], it["cap"]) for it in json.loads(printed)["standings"]]
    assert rows == [("total", 0, 500), ("channel", 0, 2), ("person", 0.7, 100)]


async def test_grants_are_listed_and_revoked(store, command):
    for name, channel in (("host:a.example", "C01"), ("host:a.example", "C02"), ("spend:x", None)):
        grant = Grant(name=name, channel=channel, by="U1", at=0)
        await store.grants.put(Grant.key_for(name, channel), grant)

    revoked = await command("grants", "--revoke", "A.example.", "--channel", "C01")
    assert revoked == (0, "Revoked host:a.example in C01.\n")
    assert await command("grants") == (0, "C02  host:a.example  by U1 on 1970-01-01 00:00 UTC\n")
    assert (await command("grants", "--revoke", "b.example"))[0] == 2


async def test_a_command_says_when_there_is_no_bobbin_to_reach(command):
    never_ran, unreachable = await asyncio.gather(
        command("usage"), command("grants", NATS_URL=f"nats://hunter2@127.0.0.1:{free_port()}")
    )
    assert (never_ran[0], unreachable[0]) == (2, 2)
    assert never_ran[1].startswith("No Bobbin is running")
    assert unreachable[1] == "Cannot reach NATS. Check NATS_URL, and that the server is running.\n"


async def test_a_command_says_when_bobbin_has_never_used_the_server(nats_server, command):
    assert await command("usage") == (2, "NATS answers, but Bobbin has not run there yet.\n")
