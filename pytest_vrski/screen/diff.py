"""What changed between two screens, in words."""

from __future__ import annotations

from difflib import SequenceMatcher
from itertools import zip_longest
from typing import TYPE_CHECKING, NamedTuple

from pytest_vrski.screen.element import Element
from pytest_vrski.screen.labels import quoted, without_clock

if TYPE_CHECKING:
    from pytest_vrski.screen.screen import Screen


class _Item(NamedTuple):
    role: str
    element_id: str
    words: str


def diff_screens(old: Screen, new: Screen) -> list[str]:
    """One sentence for each difference. Clocks, the status bar and mere movement are left out."""
    if old.key == new.key:
        return []
    if old.package != new.package:
        return [f"the app is now {new.package}, was {old.package}"]
    before, after = _named(old), _named(new)
    changes = []
    matcher = SequenceMatcher(None, [_item(e) for e in before], [_item(e) for e in after], autojunk=len(after) > 1000)
    for verdict, start, end, new_start, new_end in matcher.get_opcodes():
        for was, now in zip_longest(before[start:end], after[new_start:new_end]):
            if was and now and (verdict == "equal" or _item(was)[:2] == _item(now)[:2]):
                if verdict != "equal":
                    changes.append(f"{_name(was)} is now {_name(now)}")
                changes += [f"{_name(now.target)} is now {state}" for state in _new_states(was, now)]
            else:
                changes += [f"{_name(was)} is gone"] if was else []
                changes += [f"new {now.target.role} {_name(now)}"] if now else []
    if (old.keyboard is None) != (new.keyboard is None):
        changes.append("the keyboard is now " + ("hidden" if new.keyboard is None else "shown"))
    if old.rotation != new.rotation:
        changes.append(f"the screen is now turned by {new.rotation * 90}°")
    return [new.redactor(change) for change in dict.fromkeys(changes)]


def _named(screen: Screen) -> list[Element]:
    """A row is told through the labels inside it, and so is its switch."""
    return [e for e in screen.elements if e.own_label or (e.target is e and not e.scrollable and not e.label)]


def _item(element: Element) -> _Item:
    words = f"{element.text}\n{element.content_desc}"
    return _Item(element.class_name, element.element_id, words if element.editable else without_clock(words))


def _name(element: Element) -> str:
    label = next((part.own_label for part in element.parts if part.own_label), "")
    return quoted(label) if label else f"#{element.short_id}" if element.short_id else f"at {element.bounds}"


def _new_states(was: Element, now: Element) -> list[str]:
    words = {
        "checked": ("off", "on"),
        "enabled": ("disabled", "enabled"),
        "selected": ("unselected", "selected"),
    }
    return [pair[getattr(now, name)] for name, pair in words.items() if getattr(was, name) != getattr(now, name)]
