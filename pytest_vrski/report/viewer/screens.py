"""A dump as the page needs it: its views, its windows, and a selector for whatever a test could aim at."""

from functools import lru_cache
from typing import Any, NamedTuple

from pytest_vrski.screen import Bounds, Element, Screen, ScreenReader

Size = tuple[int, int]

#: Each suggestion searches the whole screen, so without a limit the cost would grow as its square.
MOST_SELECTORS = 300
_SCREENS_KEPT = 512
_STATES = ("clickable", "long_clickable", "scrollable", "focused", "selected", "password")


class View(NamedTuple):
    """It says nothing of its place in the dump, so that screens can share it. screen.js reads it by position."""

    depth: int
    class_name: str
    element_id: str
    text: str
    content_desc: str
    hint: str
    role: str
    states: str
    bounds: Bounds
    #: The part that is on the screen, or whether all of it is.
    shown: Bounds | bool
    #: How many levels up the control that it stands for is.
    target: int


class Sketch(NamedTuple):
    size: Size
    package: str
    views: list[View]
    #: Front to back: the first view, the one past the last, and where it takes touches.
    windows: list[tuple[int, int, Bounds]]
    #: The arguments of `find`, by the view's index. Empty past `MOST_SELECTORS`.
    selectors: dict[int, str]


class Sketcher:
    """Remembers its latest screens. One can serve many recordings, which then share that work."""

    def __init__(self) -> None:
        self.read = ScreenReader().read_if_legible
        self.sketch = lru_cache(_SCREENS_KEPT)(self._sketch)
        self.changes = lru_cache(_SCREENS_KEPT)(self._changes)

    def _sketch(self, dump: bytes | None, size: Size) -> Sketch | None:
        screen = self.read(dump, size)
        if screen is None:
            return None
        windows = [(window.root.index, window.root.end, window.region) for window in screen.windows]
        display = screen.display.width, screen.display.height
        return Sketch(display, screen.package, _views(screen), windows, _selectors(screen))

    def _changes(self, old: bytes | None, new: bytes | None, size: Size) -> list[str] | None:
        before, after = self.read(old, size), self.read(new, size)
        return before.diff(after) if before and after else None


def selector_of(element: Element) -> str:
    """As Python source."""
    criteria = element.screen.selector_for(element).items()
    return ", ".join(_literal(value) if name == "label" else f"{name}={_literal(value)}" for name, value in criteria)


def _literal(value: Any) -> str:
    source = repr(value)
    return f'"{source[1:-1]}"' if isinstance(value, str) and '"' not in value else source


def _views(screen: Screen) -> list[View]:
    views: list[View] = []
    for e in screen.nodes:
        depth = 0 if e.parent is None else views[e.parent.index].depth + 1
        target, shown = e.target, e.shown
        views.append(
            View(
                depth, e.class_name, e.element_id, e.text, e.content_desc, e.hint, e.role, _states(e), e.bounds,
                shown is not None and (shown == e.bounds or shown),
                0 if target is e else depth - views[target.index].depth,
            )
        )  # fmt: skip
    return views


def _states(element: Element) -> str:
    states = [name for name in _STATES if getattr(element, name)]
    if element.has_own_check:
        states.append("checked" if element.checked else "unchecked")
    if not element.enabled:
        states.append("disabled")
    return " ".join(states)


def _selectors(screen: Screen) -> dict[int, str]:
    targets = {element.target.index: element.target for element in screen.elements}
    controls_first = sorted(targets.values(), key=lambda target: not target.touchable)
    return {e.index: selector_of(e) if place < MOST_SELECTORS else "" for place, e in enumerate(controls_first)}
