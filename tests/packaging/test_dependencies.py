"""The root's wheel bundles every member, so its lists must follow theirs."""

import tomllib

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from tests.support.samples import ROOT

MEMBERS = [*ROOT.glob("libs/*"), *ROOT.glob("services/*"), ROOT / "worker-image"]


def pyproject(folder):
    return tomllib.loads((folder / "pyproject.toml").read_text())


def requirements(folder):
    project = pyproject(folder)["project"]
    extras = project.get("optional-dependencies", {}).values()
    return {line for lines in (project["dependencies"], *extras) for line in lines}


def test_the_root_depends_on_the_union_of_what_its_members_do():
    union = {line for member in MEMBERS for line in requirements(member)}
    third_party = {line for line in union if not line.startswith("bobbin-")}
    assert set(pyproject(ROOT)["project"]["dependencies"]) == third_party


def test_the_root_bundles_every_members_package():
    bundled = pyproject(ROOT)["tool"]["hatch"]["build"]["targets"]["wheel"]["packages"]
    packages = {package for member in MEMBERS for package in member.glob("src/bobbin_*")}
    assert {ROOT / path for path in bundled} == packages


def test_every_dependency_has_a_pin_that_satisfies_it():
    lines = (ROOT / "constraints.txt").read_text().splitlines()
    pins = {pin.name: str(pin.specifier).removeprefix("==") for pin in map(Requirement, lines)}
    for wanted in map(Requirement, requirements(ROOT)):
        pinned = pins.get(canonicalize_name(wanted.name))
        assert pinned, f"{wanted} has no pin: run `make constraints`"
        assert pinned in wanted.specifier, f"{wanted} is pinned to {pinned}: run `make constraints`"
