"""The schema and the reference pages follow the code."""

import importlib
import json
import re

import json5
import pytest
from jsonschema import Draft202012Validator
from typer.main import get_command

from bobbin_cli.main import ServiceName, app
from bobbin_cli.schema import config_schema
from bobbin_cli.setup.texts import config_file
from bobbin_common.config import Config
from bobbin_common.settings import Settings
from tests.support.samples import ROOT

SCHEMA = json.loads(config_schema())
PAGE = (ROOT / "docs/configuration.md").read_text()
KEYS, VARIABLES = PAGE.split("## The environment")


def rows(text):
    lines = (line for line in text.splitlines() if line.startswith("| `"))
    return [[cell.strip(" `") for cell in line.split("|")[1:-1]] for line in lines]


def keys_of(node, path=""):
    """Each key's path and default, with a channel's keys as `defaults` has them."""
    node = SCHEMA["$defs"][node["$ref"].rpartition("/")[2]] if "$ref" in node else node
    for name, key in node.get("properties", {}).items():
        inner = "" if name in ("channels", "defaults") else f"{path}{name}"
        if "$ref" not in key or name in ("defaults", "thread"):
            default = key.get("default", {} if key.get("type") == "object" else None)
            has_one = "default" in key or default is not None
            yield f"{path}{name}", json.dumps(default) if has_one else "-"
        yield from keys_of(key, inner and f"{inner}.")
    if isinstance(each := node.get("additionalProperties"), dict):
        yield from keys_of(each, path and f"{path}*.")
    if "items" in node:
        yield from keys_of(node["items"], f"{path[:-1]}[].")


def test_the_committed_schema_is_the_generated_one():
    committed = (ROOT / "deploy/config/bobbin.schema.json").read_text()
    assert committed == config_schema(), "run: bobbin schema > deploy/config/bobbin.schema.json"


@pytest.mark.parametrize(
    "text",
    [
        (ROOT / "deploy/config/bobbin.example.json5").read_text(),
        config_file({"C0123": 'a "name"'}, "claude-opus-5-6"),
        re.search(r"```json5\n(.*?)```", PAGE, re.DOTALL)[1],
    ],
    ids=["the example", "what init writes", "the page's"],
)
def test_the_schema_and_the_models_accept_a_good_config(text):
    Draft202012Validator.check_schema(SCHEMA)
    assert not list(Draft202012Validator(SCHEMA).iter_errors(json5.loads(text)))
    assert Config.model_validate(json5.loads(text)).channels


@pytest.mark.parametrize(
    "config",
    [{"chanels": {}}, {"channels": {"C01": {"spare": 1}}}, {"thread": {"idleMinutes": 0}}],
)
def test_the_schema_refuses_a_mistake(config):
    assert not Draft202012Validator(SCHEMA).is_valid(config)


def test_every_config_key_is_listed_with_its_default():
    assert {(key, default) for key, default, _ in rows(KEYS)} == set(keys_of(SCHEMA))


def test_every_variable_is_listed_with_its_reader_and_its_default():
    readers = {f"bobbin_{name.replace('-', '_')}": name for name in ServiceName if name != "all"}
    for package in readers:
        importlib.import_module(f"{package}.service")
    declared = {
        (
            name.upper(),
            readers.get(settings.__module__.partition(".")[0], "all"),
            "-" if field.is_required() or field.default is None else str(field.default),
        )
        for settings in Settings.__subclasses__()
        if settings.__module__.startswith("bobbin_") and "<locals>" not in settings.__qualname__
        for name, field in settings.model_fields.items()
    }
    assert {tuple(row[:3]) for row in rows(VARIABLES) if "<" not in row[0]} == declared


def test_every_verb_and_option_is_on_the_commands_page():
    page = (ROOT / "docs/cli.md").read_text()
    for verb, command in get_command(app).commands.items():
        assert f"bobbin {verb}" in page
        options = [name for it in command.params for name in it.opts if name.startswith("--")]
        assert [option for option in options if option not in page] == []
