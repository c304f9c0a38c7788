"""How much of something each worker may hold at once."""

import contextlib
from collections import Counter
from collections.abc import Callable, Iterator


class Allowance:
    """One that holds nothing is never refused, however much it asks for."""

    def __init__(self, most: int, refusal: Callable[[], Exception]) -> None:
        self._most = most
        self._refusal = refusal
        self._held: Counter[str] = Counter()

    @property
    def in_use(self) -> bool:
        return bool(self._held)

    @contextlib.contextmanager
    def holding(self, worker: str, amount: int) -> Iterator[None]:
        if amount and self._held[worker] and self._held[worker] + amount > self._most:
            raise self._refusal()
        share = Counter({worker: amount})
        self._held += share
        try:
            yield
        finally:
            self._held -= share
