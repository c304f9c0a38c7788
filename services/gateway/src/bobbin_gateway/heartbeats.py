"""Tells a thread that its worker is alive."""

import time

from bobbin_common.events import Heartbeat
from bobbin_common.ids import Place
from bobbin_common.store import Store


async def beat(store: Store, place: Place, generation: int) -> None:
    """The key lets one through each second, however many a worker causes."""
    key = f"beat-{generation}-{time.time():.0f}"
    await store.events.publish(place, Heartbeat(generation=generation), key=key)
