"""Screens and screenshots as callers get them."""

import io
import math
from typing import Any

from pytest_vrski.pixels import as_png, oversize_for_a_model
from pytest_vrski.redaction import Redactor
from pytest_vrski.screen import Element, Screen

VISION_HINT = "The tree says little about this screen. Read the screenshot, and tap by x and y."
TEXT_HINT = "Labels that end in … are cut. get_text gives one whole: pass its ref, or the cut words as label."

_STATES = ("clickable", "scrollable", "editable", "checked", "enabled", "focused", "selected", "password")


def needs_screenshot(screen: Screen) -> bool:
    """Whether the dump says too little about this screen to act on it."""
    return screen.has_webview or screen.low_signal


def element_fields(element: Element, redactor: Redactor) -> dict[str, Any]:
    return {
        "id": element.element_id,
        "type": element.class_name.rpartition(".")[2],
        "text": redactor(element.text),
        "content_desc": redactor(element.content_desc),
        "ref": element.ref,
        "label": redactor(element.label),
        "role": element.role,
        **{state: getattr(element, state) for state in _STATES},
        "bounds": element.bounds._asdict(),
    }


def whole_text(element: Element) -> str:
    """Give all the words of an element and of the views inside it, each text on a line of its own."""
    lines: list[str] = []
    for view in (element, *element.descendants):
        # A field's description and hint name it, and are no part of what it holds.
        lines += [view.value] if view.editable else dict.fromkeys((view.text, view.content_desc))
    return "\n".join(filter(None, lines))


def has_cut_label(screen: Screen, view: str) -> bool:
    """Whether the screen's compact view has a label that was cut, and not just one that the app ends with "…"."""
    return "…" in view and view != screen.render(full=True)


def fitted_for_a_model(screenshot: bytes) -> tuple[bytes, str]:
    """Shrink a screenshot by a round factor, which is easy to undo. Gives a PNG, and a caption with its scale."""
    from PIL import Image

    width, height = Image.open(io.BytesIO(screenshot)).size
    oversize = oversize_for_a_model(width, height)
    # A display of 720x1600 is only just too large, and its text is hard to read at half that.
    factor = 1.25 if 1 < oversize <= 1.25 else math.ceil(oversize)
    if factor == 1:
        return as_png(screenshot), f"The image is {width}x{height}, as the display is: use its x and y."
    return as_png(screenshot, factor), (
        f"The image is {math.ceil(width / factor)}x{math.ceil(height / factor)}, and the display {width}x{height}. "
        f"To tap a point of the image, multiply its x and y by {factor}."
    )
