"""What makes two dumps the same screen: the app's salient views, without the status bar or any clock."""

from __future__ import annotations

import hashlib
from typing import TYPE_CHECKING, NamedTuple

import msgspec

from pytest_vrski.screen.labels import is_clock

if TYPE_CHECKING:
    from pytest_vrski.screen.screen import Screen


class Fingerprint(NamedTuple):
    #: For each salient view its kind, place and states; a field's text counts as state.
    layout: list[tuple[object, ...]]
    #: The words of the same views, in the same order.
    words: list[str]
    keyboard: bool

    def digest(self) -> bytes:
        return hashlib.blake2b(msgspec.json.encode(self), digest_size=16).digest()


def take_fingerprint(screen: Screen) -> Fingerprint:
    layout: list[tuple[object, ...]] = []
    words: list[str] = []
    for element in screen.elements:
        get = element.node.get
        if element.touchable or element.has_own_check:
            typed = (element.text, element.focused) if element.editable else None
            states = get("checked") == "true", get("enabled") != "false", get("selected") == "true"
            layout.append((element.class_name, element.bounds, states, typed))
        else:
            # A label's width follows its words, so only its height on the page is its place.
            layout.append((element.class_name, element.bounds[1]))
        said = f"{element.text}\n{element.content_desc}"
        words.append("0:00" if ":" in said and is_clock(element.text or element.content_desc) else said)
    layout.append((screen.package, screen.rotation))
    return Fingerprint(layout, words, screen.keyboard is not None)
