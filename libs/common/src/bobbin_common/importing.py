"""Importing a library without the parts of it that Bobbin never uses, for speed and memory."""

import contextlib
import gc
import importlib
import sys
from collections.abc import Iterator, Mapping
from types import ModuleType
from typing import Any, cast


def import_with(stand_ins: Mapping[str, object], module: str) -> ModuleType:
    """While `module` loads, each stand-in passes for the module of its name, unless that has been
    loaded. None makes it seem not to be installed."""
    absent = {name: stand_in for name, stand_in in stand_ins.items() if name not in sys.modules}
    sys.modules.update(cast(Any, absent))
    try:
        return importlib.import_module(module)
    finally:
        for name in absent:
            del sys.modules[name]


def leave_out(module: str) -> None:
    """For good, it seems not to be installed."""
    sys.modules[module] = cast(Any, None)


@contextlib.contextmanager
def lasting() -> Iterator[None]:
    """What the block loads stays until the process exits, so it is never scanned for garbage."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


def import_program(module: str) -> ModuleType:
    """For the module that a process on the bus begins with."""
    with lasting():
        # These libraries load websockets and terminal dressing if they can, and can do without.
        import_with({"aiohttp": None}, "nats")
        return import_with({"rich": None}, module)
