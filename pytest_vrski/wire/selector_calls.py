"""The uiautomator2 calls that take a selector."""

from typing import Any

from pytest_vrski.device.actions import Touch, Type
from pytest_vrski.screen import Bounds, Element
from pytest_vrski.wire import search
from pytest_vrski.wire.calls import NOT_MODELLED, Fault
from pytest_vrski.wire.screen_calls import ScreenReader
from pytest_vrski.wire.search import Found
from pytest_vrski.wire.selector import STATES, has_state, read_selector
from pytest_vrski.wire.shared_device import SharedDevice

_POLL_SECONDS = 0.1
# The server holds for one and a half times the long-press time-out, which is 500 ms at most by default.
_LONG_CLICK_MS = 750
_NOT_FOUND = "androidx.test.uiautomator.UiObjectNotFoundException"


class SelectorCalls:
    def __init__(self, device: SharedDevice, reader: ScreenReader) -> None:
        self._device = device
        self._reader = reader

    def call(self, method: str, params: list[Any]) -> object:
        match method, params:
            case "exist", [dict(selector)]:
                return self._wait(selector, 0, until_exists=True)
            case "waitForExists" | "waitUntilGone", [dict(selector), int() | float() as milliseconds]:
                return self._wait(selector, int(milliseconds), until_exists=method == "waitForExists")
            case "count", [dict(selector)]:
                return len(self._find_all(selector))
            case "objInfo", [dict(selector)]:
                return _describe(self._find(selector))
            case "objInfoOfAllInstances", [dict(selector)]:
                return [_describe(found) for found in self._find_all(selector)]
            case "getText", [dict(selector)]:
                found = self._find(selector)
                return found.element.text or found.blank
            case "click" | "longClick", [dict(selector)]:
                with self._device.lock:
                    self._touch(self._find(selector).element, _LONG_CLICK_MS if method == "longClick" else 0)
                return True
            case "setText", [dict(selector), str() | int() | float() | None as text]:
                self._set_text(selector, "" if text is None else str(text))
                return True
            case "clearTextField", [dict(selector)]:
                self._set_text(selector, "")
                return None
        return NOT_MODELLED

    def _find(self, selector: object) -> Found:
        steps = read_selector(selector)
        found = search.find(self._reader.read(), steps)
        if found is None:
            raise Fault.of(_NOT_FOUND, " ".join(f"{step.relation}{step.criteria}" for step in steps))
        return found

    def _find_all(self, selector: object) -> list[Found]:
        steps = read_selector(selector)
        return search.find_all(self._reader.read(), steps)

    def _wait(self, selector: object, milliseconds: int, *, until_exists: bool) -> bool:
        steps, clock = read_selector(selector), self._device.clock
        seconds, start = min(milliseconds, 2**63) / 1000, None
        while True:
            # Replay sets the clock at each dump, so that is the one moment at which both runs agree on it.
            with self._device.lock:
                xml, now = self._reader.dump(), clock.now()
            start = now if start is None else start
            if search.exists(self._reader.parse(xml), steps) == until_exists:
                return True
            elapsed = round(now - start, 6)
            if elapsed >= seconds:
                return False
            clock.sleep(min(_POLL_SECONDS, seconds - elapsed))

    def _touch(self, element: Element, hold_ms: int = 0) -> None:
        self._device.act(Touch(*_visible_bounds(element).center, hold_ms))

    def _set_text(self, selector: object, text: str) -> None:
        with self._device.lock:
            field = self._find(selector).element
            if not field.focused:
                self._touch(field)
            self._device.act(Type(text))


def _visible_bounds(element: Element) -> Bounds:
    return element.shown or element.bounds


def _describe(found: Found) -> dict[str, object]:
    element, blank = found
    return {
        "bounds": element.bounds._asdict(),
        "visibleBounds": _visible_bounds(element)._asdict(),
        "childCount": len(element.children),
        "className": element.class_name,
        "contentDescription": element.content_desc or blank,
        "packageName": element.package,
        "resourceName": element.element_id or None,
        "text": element.text or blank,
        **{state: has_state(element, state) for state in STATES},
    }
