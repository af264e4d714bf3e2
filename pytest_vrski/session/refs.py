"""Refs name an element of one screen. One from another screen is refused, never aimed anew."""

import itertools
import re
from collections.abc import Iterator
from string import ascii_lowercase

from pytest_vrski.errors import BadInput, ElementNotFound
from pytest_vrski.screen import Screen

_REF = re.compile(r"([a-z]+)\d+")


class Refs:
    """Gives each screen that is shown letters that no other screen of the session has had."""

    def __init__(self) -> None:
        self._tags: dict[bytes, str] = {}
        self._taken: set[str] = set()
        self._unused = _all_tags()
        self._shown_since_action: dict[str, Screen] = {}

    def issue(self, screen: Screen) -> Screen:
        screen.tag = self._tag_of(screen)
        self._shown_since_action[screen.tag] = screen
        return screen

    def acted(self) -> None:
        self._shown_since_action.clear()

    def translate(self, ref: str, screen: Screen) -> str:
        """The ref under which `screen` has that element."""
        parts = _REF.fullmatch(ref)
        if parts is None:
            raise BadInput(f"{ref!r} is not a ref. Copy one whole from the compact view, letters and number.")
        screen.tag = self._tag_of(screen)
        if parts[1] == screen.tag:
            return ref
        # A timer that ticked between looking and acting has not made it another screen.
        shown = self._shown_since_action.get(parts[1])
        if shown is not None and _same_but_for_counters(shown, screen, int(ref[parts.end(1) :])):
            return screen.tag + ref[parts.end(1) :]
        raise ElementNotFound(f"The ref {ref} is from another screen. Use one of these:\n{self.issue(screen).render()}")

    def _tag_of(self, screen: Screen) -> str:
        if screen.key not in self._tags:
            # A screen's own letter comes first, so that it has the same refs as when parsed alone.
            wishes = itertools.chain([screen.own_tag], self._unused)
            self._tags[screen.key] = next(tag for tag in wishes if tag not in self._taken)
            self._taken.add(self._tags[screen.key])
        return self._tags[screen.key]


def _all_tags() -> Iterator[str]:
    for length in itertools.count(1):
        yield from map("".join, itertools.product(ascii_lowercase, repeat=length))


def _same_but_for_counters(shown: Screen, now: Screen, number: int) -> bool:
    if shown.fingerprint.layout != now.fingerprint.layout:
        return False
    pairs = list(zip(shown.elements, now.elements, strict=True))
    if any(was.label != new.label for was, new in pairs if shown.ref_numbers[was.index] == number):
        return False
    words = zip(shown.fingerprint.words, now.fingerprint.words, strict=True)
    return all(re.sub(r"\d+", "", was) == re.sub(r"\d+", "", new) for was, new in words)
