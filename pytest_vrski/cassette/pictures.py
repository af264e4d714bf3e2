"""Screenshots for storage: blacked out where they show a secret, and shrunk where nobody asked for them."""

import io
from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING

from pytest_vrski.screen import Bounds

if TYPE_CHECKING:
    from PIL import Image

# Lossy encoders smear a little of what is next to a box, and glyphs overhang their bounds.
_MARGIN = 4
_ROUNDING = 6


def size_of(data: bytes) -> tuple[int, int]:
    from PIL import Image

    return Image.open(io.BytesIO(data)).size


def at_scale_of(data: bytes, widths: Collection[int]) -> bytes:
    """A screenshot in the pixels of dumps whose pages have these widths. Some tools save them scaled."""
    width, height = size_of(data)
    # A page can be narrower than the display by a navigation bar at its side.
    if not widths or any(0.85 * width <= page <= width for page in widths):
        return data
    scale = (min if width < height else max)(widths) / width
    return _encoded(_painted(data, ()).resize((round(width * scale), round(height * scale))), "PNG", compress_level=1)


def blacked_out(data: bytes, boxes: Sequence[Bounds]) -> bytes:
    return _encoded(_painted(data, boxes), "PNG", compress_level=3) if boxes else data


def shrunk(data: bytes, boxes: Sequence[Bounds]) -> bytes:
    return _encoded(_painted(data, boxes).reduce(2), "WEBP", quality=60, method=2)


def enlarged(data: bytes, display: tuple[int, int]) -> bytes:
    """A shrunk picture at the display's size again, so that its coordinates are those of the dump."""
    from PIL import Image

    image = Image.open(io.BytesIO(data))
    fits = (size for size in (display, display[::-1]) if abs(size[0] - image.width * 2) < 2)
    return _encoded(image.resize(next(fits, (image.width * 2, image.height * 2))), "JPEG", quality=90)


def as_jpeg(data: bytes) -> bytes:
    return _encoded(_painted(data, ()), "JPEG", quality=80)


def look_alike(one: bytes, other: bytes) -> bool:
    """The same pixels, but for an encoder's rounding."""
    from PIL import ImageChops

    try:
        first, second = _painted(one, ()), _painted(other, ())
    except OSError:
        return False
    return first.size == second.size and not ImageChops.difference(first, second).point(_beyond_rounding).getbbox()


def _beyond_rounding(difference: float) -> int:
    return int(difference > _ROUNDING)


def _painted(data: bytes, boxes: Sequence[Bounds]) -> "Image.Image":
    from PIL import Image

    image = Image.open(io.BytesIO(data)).convert("RGB")
    for left, top, right, bottom in boxes:
        image.paste((0, 0, 0), (left - _MARGIN, top - _MARGIN, right + _MARGIN, bottom + _MARGIN))
    return image


def _encoded(image: "Image.Image", kind: str, **options: int) -> bytes:
    buffer = io.BytesIO()
    image.save(buffer, kind, **options)
    return buffer.getvalue()
