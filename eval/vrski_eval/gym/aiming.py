"""Turning a request into what is sent to the phone, on the screen that the agent was shown. Nothing is sent here."""

from pytest_vrski.device import actions
from pytest_vrski.device.keys import key_name
from pytest_vrski.driver import scrolling, swipes
from pytest_vrski.errors import BadInput
from pytest_vrski.screen import Bounds, Element, Point, Screen
from pytest_vrski.screen.model.labels import fold
from pytest_vrski.verbs.apps import checked_package
from vrski_eval.apps import package_of
from vrski_eval.gym.actions import Request
from vrski_eval.gym.options import Size
from vrski_eval.play.json_actions import HOLD_MS, KEYS, JsonAction, point_of
from vrski_eval.play.referee import Referee

_KEY_OF = {action_type: key for key, action_type in KEYS.items()}
_SWIPE_MS, _DRAG_MS = 300, 600


class Aim:
    """One screen of an episode, and the size at which the agent sees it."""

    def __init__(self, referee: Referee, screen: Screen | None, size: Size | None) -> None:
        self._referee, self._screen = referee, screen
        self._display = screen.display if screen else Bounds(0, 0, *referee.device.info.size)
        self._size = size or (self._display.width, self._display.height)

    def actions_for(self, request: Request) -> list[actions.Action]:
        """What a request comes to, or `BadInput`. Each action is a step."""
        match request.action_type:
            case "click":
                return [actions.Touch(*self._target(request))]
            case "double_tap":
                return [actions.Touch(*self._target(request), count=2)]
            case "long_press":
                return [actions.Touch(*self._target(request), hold_ms=request.duration_ms or HOLD_MS)]
            case "swipe" | "scroll" | "drag":
                return [self._swipe(request)]
            case "input_text":
                return self._typing(request)
            case "press_key":
                return [actions.Key(key_name(request.needs("key", request.keycode or request.key)))]
            case "open_app":
                package, activity = self._package(request), request.activity or ""
                return [actions.Launch(package, package + activity if activity.startswith(".") else activity)]
            case "close_app":
                return [actions.Stop(self._package(request))]
            case "rotate":
                return [actions.Rotate(request.needs("degrees", request.degrees) // 90)]
        return [actions.Key(_KEY_OF[request.action_type])]

    def as_seen(self, action: JsonAction) -> JsonAction:
        """An action with its points moved from the display's pixels to the picture's."""
        across, down = self._size[0] / self._display.width, self._size[1] / self._display.height
        if across == down == 1:
            return action
        scales = {"x": across, "to_x": across, "y": down, "to_y": down}
        return {
            name: round((value + 0.5) * scales[name], 4) if name in scales and isinstance(value, int) else value
            for name, value in action.items()
        }

    def _target(self, request: Request) -> Point:
        if request.index is not None:
            return point_of(self._element(request.index))
        if request.x is None or request.y is None:
            how = "`index`, or `x` and `y`" if self._referee.track == "tree" else "`x` and `y`"
            raise BadInput(f"{request.action_type} needs a target. Give {how}.")
        return self._point(request.x, request.y)

    def _point(self, x: float, y: float) -> Point:
        width, height = self._size
        if not (0 <= x < width and 0 <= y < height):
            raise BadInput(f"({x:g}, {y:g}) is outside the {width}x{height} screen. Give a point in its pixels.")
        return int(x * self._display.width / width), int(y * self._display.height / height)

    def _element(self, index: int) -> Element:
        if self._referee.track == "pixels":
            raise BadInput("The pixels track has no `index`. Give a point of the picture, as `x` and `y`.")
        if screen := self._screen:
            for position, number in screen.ref_numbers.items():
                if number == index:
                    return screen.nodes[position]
        raise BadInput(f"This screen has no index {index}. Give the number of one of its refs, such as 3 for k3.")

    def _swipe(self, request: Request) -> actions.Swipe:
        is_drag = request.action_type == "drag"
        duration = request.duration_ms or (_DRAG_MS if is_drag else _SWIPE_MS)
        if is_drag or (request.to_x, request.to_y) != (None, None):
            end = self._point(request.needs("to_x", request.to_x), request.needs("to_y", request.to_y))
            return actions.Swipe(*self._target(request), *end, duration, drag=is_drag)
        direction = request.needs("direction", request.direction)
        finger = actions.OPPOSITE[direction] if request.action_type == "scroll" else direction
        driver, screen = self._referee.driver, self._screen
        if (request.x, request.y) != (None, None):
            return swipes.swipe_in(scrolling.free_area(driver, screen), finger, None, duration, self._target(request))
        element = None if request.index is None else self._element(request.index)
        if element and request.action_type == "scroll":
            element = next((one for one in (element, *element.ancestors) if one.scrollable), element)
        return scrolling.swipe_across(driver, screen, element, finger, None, duration)

    def _typing(self, request: Request) -> list[actions.Action]:
        typing = actions.Type(str(request.needs("text", request.text)), not request.clear_text, bool(request.secret))
        screen = self._screen
        if (request.index, request.x, request.y) == (None, None, None):
            return [typing]
        point = self._target(request)
        if screen and screen.focused_field and screen.element_at(*point) == screen.focused_field:
            return [typing]
        return [actions.Touch(*point), typing]

    def _package(self, request: Request) -> str:
        name = request.needs("app_name", request.app_name)
        apps = self._referee.list_apps()
        named = (package for package, label in apps.items() if label and fold(label) == fold(name))
        package = name if name in apps else next(named, package_of(fold(name)))
        if package in apps:
            return package
        if "." in name:
            return checked_package(name)
        known = ", ".join(label or package for package, label in apps.items())
        raise BadInput(f"There is no app {name[:50]!r}. Give one of {known}.")
