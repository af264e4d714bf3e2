"""The uiautomator2 calls that touch a point, press a key or turn the phone."""

from typing import Any

from pytest_vrski.device.actions import Action, Key, Rotate, Swipe, Touch
from pytest_vrski.device.keys import key_name
from pytest_vrski.screen import Point
from pytest_vrski.wire.calls import NOT_MODELLED
from pytest_vrski.wire.shared_device import SharedDevice

_MS_PER_STEP = 5
_DOWN, _UP, _MOVE = 0, 1, 2
_ROTATIONS = {"natural": 0, "n": 0, "left": 1, "l": 1, "right": 3, "r": 3}
# The server knows only these; for any other name it does nothing and answers false.
_KEY_NAMES = frozenset(
    {
        "back", "camera", "center", "del", "delete", "down", "enter", "home", "left", "menu", "power",
        "recent", "right", "search", "up", "volume_down", "volume_mute", "volume_up",
    }
)  # fmt: skip


class InputCalls:
    def __init__(self, device: SharedDevice) -> None:
        self._device = device
        self._finger_down_at: Point | None = None

    def call(self, method: str, params: list[Any]) -> object:
        # The centre of an element arrives as floats.
        match method, [int(param) if isinstance(param, float) else param for param in params]:
            case "click", [int(x), int(y)]:
                return min(x, y) >= 0 and self._do(Touch(x, y))
            case "click", [int(x), int(y), int(milliseconds)]:
                return min(x, y) >= 0 and self._do(Touch(x, y, max(milliseconds, 0)))
            case "swipe" | "drag", [int(x), int(y), int(to_x), int(to_y), int(steps)]:
                return self._do(Swipe(x, y, to_x, to_y, max(steps, 1) * _MS_PER_STEP, drag=method == "drag"))
            case "injectInputEvent", [int(event), int(x), int(y), int()]:
                return self._inject(event, (x, y))
            case "pressKey", [str(name)]:
                return name.lower() in _KEY_NAMES and self._do(Key(key_name(name)))
            case "pressKeyCode", [int(code)] | [int(code), 0] if code > 0:
                return self._do(Key(key_name(code)))
            case "setOrientation", [str(name)]:
                if name.lower() in _ROTATIONS:
                    self._do(Rotate(_ROTATIONS[name.lower()]))
                return None
        return NOT_MODELLED

    def _do(self, action: Action) -> bool:
        self._device.act(action)
        return True

    def _inject(self, event: int, point: Point) -> bool:
        """The gesture happens as the finger lifts. It is not timed, or no two runs would be the same."""
        start = self._finger_down_at
        if event == _DOWN:
            self._finger_down_at = point
            return True
        if event == _UP and start is not None:
            self._finger_down_at = None
            return self._do(Touch(*point) if point == start else Swipe(*start, *point))
        return event == _MOVE and start is not None
