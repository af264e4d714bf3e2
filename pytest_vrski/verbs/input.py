"""The verbs that touch, type and press. Each waits for its target, acts once, and lets the screen settle."""

from typing import Unpack

from pytest_vrski.device import actions
from pytest_vrski.device.keys import key_name
from pytest_vrski.device.uiautomator import search
from pytest_vrski.driver import popups, scrolling, swipes, targeting, text_entry
from pytest_vrski.driver.results import ActionResult
from pytest_vrski.errors import BadInput, NotActionable
from pytest_vrski.gate.gate import Withheld
from pytest_vrski.screen import Screen, Selector
from pytest_vrski.screen.select.selector import Criteria, Target
from pytest_vrski.verbs.base import SessionBase, verb

_ROTATIONS: dict[str | int, int] = {
    "natural": 0, "portrait": 0, "left": 1, "landscape": 1, "upside_down": 2, "right": 3,
    0: 0, 90: 1, 180: 2, 270: 3,
}  # fmt: skip


class InputVerbs(SessionBase):
    @verb
    def tap(
        self, label: Target | None = None, *, timeout: float | None = None, **criteria: Unpack[Criteria]
    ) -> ActionResult:
        """Tap a target.

        It waits up to `timeout` seconds for the target to be there, enabled, uncovered and still, taps it once, and
        returns when the screen has settled. A target is a label, or criteria such as `role=` and `element_id=`.
        """
        return targeting.touch(self.driver, Selector.of(label, **criteria), timeout)

    @verb
    def double_tap(
        self, label: Target | None = None, *, timeout: float | None = None, **criteria: Unpack[Criteria]
    ) -> ActionResult:
        """Tap a target twice."""
        return targeting.touch(self.driver, Selector.of(label, **criteria), timeout, count=2)

    @verb
    def long_press(
        self,
        label: Target | None = None,
        *,
        duration_ms: int = 800,
        timeout: float | None = None,
        **criteria: Unpack[Criteria],
    ) -> ActionResult:
        """Hold a target."""
        return targeting.touch(self.driver, Selector.of(label, **criteria), timeout, hold_ms=_milliseconds(duration_ms))

    @verb
    def type(
        self,
        text: str,
        into: Target | None = None,
        clear_first: bool = True,
        secret: bool = False,
        *,
        verify: bool = True,
        timeout: float | None = None,
    ) -> ActionResult:
        """Type into the focused field, after tapping `into` if it is given.

        The text replaces what the field holds, unless `clear_first` is false. It is read back unless `verify` is false.
        A `secret`, like anything typed into a field for a password, card or code, is masked in all output.
        """
        typing = actions.Type(text, append=not clear_first, secret=secret)
        return text_entry.enter(self.driver, typing, None if into is None else Selector.of(into), verify, timeout)

    @verb
    def swipe(
        self,
        direction: str,
        label: Target | None = None,
        *,
        distance: int | None = None,
        duration_ms: int = 300,
        timeout: float | None = None,
        **criteria: Unpack[Criteria],
    ) -> ActionResult:
        """Move a finger across the screen or a target.

        `direction` is the finger's. With `x=, y=` it starts at that point. `distance` is in pixels.
        """
        driver, finger = self.driver, scrolling.checked(direction)
        element = start = None
        if label is None and not criteria:
            screen = self._screen_past_popups()
        else:
            selector = Selector.of(label, **criteria)
            screen, element, point = targeting.take_aim(driver, selector, "touch", timeout)
            # From a point, or from something too small to swipe across, the finger just sets off.
            small = (
                element is not None
                and (element.bounds.height if finger in ("up", "down") else element.bounds.width) < 400
            )
            start = point if selector.x is not None or small else None
        if start is None:
            swipe = scrolling.swipe_across(driver, screen, element, finger, distance, _milliseconds(duration_ms))
        else:
            area = scrolling.free_area(driver, screen)
            swipe = swipes.swipe_in(area, finger, distance, _milliseconds(duration_ms), start)
        return driver.perform(swipe, screen, element)

    @verb
    def drag(
        self,
        source: Target,
        to: Target,
        *,
        duration_ms: int = 600,
        hold: bool = True,
        timeout: float | None = None,
    ) -> ActionResult:
        """Drag one target to another.

        Either may be an `(x, y)` pair. Without `hold` it is a plain swipe, which picks nothing up.
        """
        driver = self.driver
        targeting.take_aim(driver, Selector.of(source), "touch", timeout)
        end = targeting.take_aim(driver, Selector.of(to), "touch", timeout).point
        screen, element, start = targeting.take_aim(driver, Selector.of(source), "touch", timeout)
        return driver.perform(actions.Swipe(*start, *end, _milliseconds(duration_ms), drag=hold), screen, element)

    @verb
    def pinch(
        self,
        zoom: str,
        label: Target | None = None,
        *,
        percent: int = 50,
        duration_ms: int = 400,
        timeout: float | None = None,
        **criteria: Unpack[Criteria],
    ) -> ActionResult:
        """Zoom "in" or "out" with two fingers, on the screen or a target.

        To zoom in they move apart, by `percent` of the target's width.
        """
        if zoom not in ("in", "out"):
            raise BadInput(f'zoom is {zoom!r}. Use "in" to move the fingers apart, or "out" to bring them together.')
        if type(percent) is not int or not 1 <= percent <= 100:
            raise BadInput(f"percent is {percent!r}. Give a whole number, from 1 to 100.")
        driver, steps = self.driver, max(2, round(_milliseconds(duration_ms) / actions.MS_PER_SWIPE_STEP))
        if label is None and not criteria:
            screen = driver.until(driver.past_popups, timeout)
            views = (view for view in screen.app_nodes if view.package == screen.package)
            element = max(views, key=lambda view: view.bounds.area)
        else:
            element = targeting.wait_for(driver, Selector.of(label, **criteria), "touch", timeout).target
        # uiautomator names a pinch for the way that the fingers go.
        pinch = actions.Rpc("pinchOut" if zoom == "in" else "pinchIn", [search.selector_for(element), percent, steps])
        reply = driver.send(pinch)
        if isinstance(reply, Withheld):
            return driver.result(element.screen, changed=False, target=element, dry_run=True)
        if reply.fault is not None or reply.value is False:
            why = (reply.fault or {}).get("message", "Android refused the input")
            raise NotActionable(f"The pinch on {element.describe()} failed: {why}. Aim at a larger target.")
        # A zoom often shows in pixels alone, so no change of the tree is waited for.
        return driver.settle(pinch, element.screen, element, arrived=lambda screen: True)

    @verb
    def scroll_to(
        self,
        label: Target | None = None,
        direction: str = "down",
        *,
        inside: Target | None = None,
        max_swipes: int = 50,
        **criteria: Unpack[Criteria],
    ) -> ActionResult:
        """Scroll until a target shows.

        `direction` is where the target lies, and `inside` picks the list. It fails at the end of the list.
        """
        selector, within = Selector.of(label, **criteria), None if inside is None else Selector.of(inside)
        return scrolling.scroll_to(self.driver, selector, scrolling.checked(direction), within, max_swipes)

    @verb
    def press(self, key: str | int) -> ActionResult:
        """Press a key.

        Give its name, such as "enter", "volume_up" or "KEYCODE_TAB", or its code.
        """
        action = actions.Key(key_name(key))
        return self.driver.perform(action, self._screen_past_popups())

    @verb
    def back(self) -> ActionResult:
        """Press Back."""
        return self.press("back")

    @verb
    def home(self) -> ActionResult:
        """Press Home."""
        return self.press("home")

    @verb
    def recent_apps(self) -> ActionResult:
        """Open the recent apps."""
        return self.press("recent")

    @verb
    def hide_keyboard(self) -> ActionResult:
        """Close the keyboard if it is up."""
        return targeting.hide_keyboard(self.driver)

    @verb
    def rotate(self, orientation: str | int) -> ActionResult:
        """Turn the screen.

        Give "portrait", "landscape", "left", "right" or "upside_down", or 0, 90, 180 or 270 degrees.
        """
        if orientation not in _ROTATIONS:
            raise BadInput(f"There is no orientation {orientation!r}. Use one of {', '.join(map(str, _ROTATIONS))}.")
        turns, driver = _ROTATIONS[orientation], self.driver
        if orientation in ("portrait", "landscape") and driver.gate.info.width > driver.gate.info.height:
            turns = 1 - turns  # A tablet lies on its side by nature.
        before = driver.screen_before_acting()
        return driver.perform(actions.Rotate(turns), before, arrived=lambda screen: screen.rotation == turns)

    @verb
    def dismiss_popups(self, *, grant_permissions: bool = False) -> list[popups.Dismissed]:
        """Decline the dialogs that are in the way.

        It gives the kind of each and the button that was tapped. Permissions are denied unless `grant_permissions`.
        """
        return popups.dismiss(self.driver, grant_permissions)

    @verb
    def handle_popups(self, on: bool = True, *, grant_permissions: bool = False) -> None:
        """From now on, decline each popup that gets in a verb's way, as `dismiss_popups` would.

        A wall, a question and a popup that holds the verb's own target are left alone.
        """
        if not isinstance(on, bool) or not isinstance(grant_permissions, bool):
            raise BadInput("handle_popups takes True or False, as does its grant_permissions=.")
        popups.stand_by(self.driver, "leave" if not on else "grant" if grant_permissions else "dismiss")

    def _screen_past_popups(self) -> Screen | None:
        screen = self.driver.screen_before_acting()
        return screen and self.driver.past_popups(screen)


def _milliseconds(duration: int) -> int:
    if not isinstance(duration, int) or not 0 < duration <= 60_000:
        raise BadInput(f"duration_ms is {duration!r}. Give whole milliseconds, from 1 to 60000.")
    return duration
