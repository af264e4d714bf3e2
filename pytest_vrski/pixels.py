"""Comparing two pictures pixel by pixel, making a PNG of one, and how large a picture a model takes."""

import io
import math
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from PIL.Image import Image

# Past these a model's provider shrinks a picture again, and the pixels that the model names fall short.
_LONGEST_EDGE, _MOST_PIXELS = 1568, 1_150_000


def oversize_for_a_model(width: int, height: int) -> float:
    """The factor by which a picture's sides must shrink for a model to see it as it is sent. At most 1 if it fits."""
    return max(max(width, height) / _LONGEST_EDGE, math.sqrt(width * height / _MOST_PIXELS))


def changed_pixels(one: "Image", other: "Image", noise: int) -> "Image":
    """For two RGB pictures of one size, a mask that is white where any channel differs by more than `noise`."""
    from PIL import ImageChops

    red, green, blue = ImageChops.difference(one, other).split()
    largest = ImageChops.lighter(ImageChops.lighter(red, green), blue)
    return largest.point([255 if level > noise else 0 for level in range(256)])


def as_png(picture: bytes, reduced_by: float = 1) -> bytes:
    """A screenshot as PNG, since a phone may give a JPEG. Each side is divided by `reduced_by`."""
    if reduced_by == 1 and picture.startswith(b"\x89PNG"):
        return picture
    from PIL import Image

    converted = io.BytesIO()
    image = Image.open(io.BytesIO(picture)).convert("RGB")
    size = math.ceil(image.width / reduced_by), math.ceil(image.height / reduced_by)
    image.resize(size, reducing_gap=1).save(converted, "PNG", compress_level=1)
    return converted.getvalue()
