"""Why a thread's session is released, as the `released` audit record words it."""

from typing import Literal, get_args

BeyondRepair = Literal["stall", "overflow", "poisoned"]
"""The model's failures after which a conversation is of no more use."""

Fault = Literal[
    BeyondRepair,
    "the worker exited",
    "the worker fell silent",
    "worked too long",
    "queued too long",
]
"""Those that an operator should look into."""

Reason = Literal[
    Fault,
    "idle",
    "finished",
    "stopped",
    "restarted by a person",
    "its predecessor answered",
    "the thread was deleted",
    "made room for another thread",
    "stopped by an operator",
    "retired by an operator",
]

BEYOND_REPAIR: tuple[BeyondRepair, ...] = get_args(BeyondRepair)
FAULTS: tuple[Fault, ...] = get_args(Fault)
