"""Small images, shown to the model along with their message. Any other is offered by its id.

An image that the API refuses would fail every later request, so none is taken at its word.
"""

import asyncio
import base64
import io
from collections.abc import Sequence
from typing import Any

import structlog

from bobbin_common.chat import File, Said
from bobbin_common.envelopes import escape, tag
from bobbin_common.errors import Refused
from bobbin_common.worker_api import Delivery
from bobbin_worker.gateway import Gateway, Released
from bobbin_worker.prompts import prompt

FORMATS = ("PNG", "JPEG", "GIF", "WEBP")
MAX_BYTES = 2 * 1024 * 1024
MAX_SIDE = 8000
MAX_PIXELS = 25_000_000
SHOWN_SIDE = 2000
"""The API's limit for a conversation that holds many images."""
PER_MESSAGE = 4
PER_SESSION_BYTES = 16 * 1024 * 1024
"""Every request repeats them all, and may hold 32 MB."""
WAIT_SECONDS = 3

Block = dict[str, Any]

log = structlog.get_logger()


class Previews:
    def __init__(self, gateway: Gateway) -> None:
        self._gateway = gateway
        self._bytes_left = PER_SESSION_BYTES

    async def blocks(self, deliveries: Sequence[Delivery]) -> list[Block]:
        previews = await asyncio.gather(*map(self._preview, candidates(deliveries)))
        return [block for preview in previews for block in preview]

    async def _preview(self, file: File) -> list[Block]:
        try:
            async with asyncio.timeout(WAIT_SECONDS):
                content = (await self._gateway.file(file.id)).content
                source = await asyncio.to_thread(image_source, content)
        except (TimeoutError, Refused, Released) as error:
            log.info("image not fetched", file=file.id, reason=repr(error))
            return []
        if source is None or len(source["data"]) > self._bytes_left:
            return []
        self._bytes_left -= len(source["data"])
        caption = tag("bobbin_note", prompt("image", file_id=escape(file.id)), source="host")
        return [{"type": "text", "text": caption}, {"type": "image", "source": source}]


def candidates(deliveries: Sequence[Delivery]) -> list[File]:
    """The newest few files that claim to be small images."""
    messages = (delivery.item for delivery in deliveries if isinstance(delivery.item, Said))
    files = {file.id: file for message in messages for file in message.all_files}
    small = [f for f in files.values() if f.mimetype.startswith("image/") and f.size <= MAX_BYTES]
    return small[-PER_MESSAGE:]


def image_source(content: bytes) -> Block | None:
    """The image as the API takes it, typed by its bytes, or None if it is not fit to be shown."""
    try:
        kind, content = _checked(content)
    except Exception as error:  # Pillow's decoders raise all manner of things on a broken file.
        log.info("image not shown", reason=repr(error))
        return None
    data = base64.b64encode(content).decode()
    return {"type": "base64", "media_type": f"image/{kind.lower()}", "data": data}


def _checked(content: bytes) -> tuple[str, bytes]:
    from PIL import Image, ImageOps  # Most sessions never see an image.

    image = Image.open(io.BytesIO(content), formats=FORMATS)
    width, height = image.size
    if len(content) > MAX_BYTES or max(width, height) > MAX_SIDE or width * height > MAX_PIXELS:
        raise ValueError(f"too large: {width}x{height}, {len(content)} bytes")
    image.load()
    if max(width, height) <= SHOWN_SIDE and image.format in FORMATS:
        return image.format, content
    smaller = ImageOps.exif_transpose(image).convert("RGBA")
    smaller.thumbnail((SHOWN_SIDE, SHOWN_SIDE))
    smaller.save(encoded := io.BytesIO(), "WEBP", quality=90, method=0)
    return "WEBP", encoded.getvalue()
