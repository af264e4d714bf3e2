"""Swipes, and scrolling until a target shows."""

from typing import get_args

from pytest_vrski.device import actions
from pytest_vrski.device.actions import Direction, Swipe
from pytest_vrski.driver.driver import Driver
from pytest_vrski.driver.results import ActionResult
from pytest_vrski.driver.swipes import (
    PAGE_SHARE,
    known_to_keep_swipes,
    share_of,
    started_clear_of,
    suspected_of_keeping,
    swipe_in,
)
from pytest_vrski.driver.targeting import visible, wait_for
from pytest_vrski.errors import BadInput, ElementNotFound
from pytest_vrski.screen import Bounds, Element, Screen, Selector
from pytest_vrski.screen.select.hit import aim
from pytest_vrski.screen.select.texts import near_misses

_SWIPES_THROUGH_ONE_TEXT = 15
# Slow enough that the list is hardly flung. A longer swipe takes longer, to be as slow.
_SCROLL_MS, _PAGE_MS = 500, 850
_SIDEWAYS = ("left", "right")
# A swipe from the very edge is the system's Back or Home gesture.
_EDGE_SHARE = 0.08
_SIDEWAYS_CLASSES = ("Horizontal", "Pager", "TabLayout")


def checked(direction: str) -> Direction:
    """Give the direction back, or raise if there is no such one."""
    if direction not in actions.UNIT_STEPS:
        raise BadInput(f"There is no direction {direction!r}. Use one of {', '.join(get_args(Direction))}.")
    return direction


def free_area(driver: Driver, screen: Screen | None, element: Element | None = None) -> Bounds:
    """The element's part, or else the front window's, that is clear of the keyboard and the display's edges."""
    display = screen.display if screen else Bounds(0, 0, *driver.gate.info.size)
    across, down = int(display.width * _EDGE_SHARE), int(display.height * _EDGE_SHARE / 2)
    bottom = screen.keyboard.region.top if screen and screen.keyboard else display.bottom - down
    safe = Bounds(across, down, display.right - across, bottom)
    if element is None and screen is not None:
        element = next((w.root for w in screen.windows if w.root.package == screen.package and w.region.area), None)
    box = element.shown if element and element.shown else safe
    return box.overlap(safe) or box


def swipe_across(
    driver: Driver, screen: Screen | None, element: Element | None, finger: Direction, distance: int | None, ms: int
) -> Swipe:
    """A swipe across the element or the screen that scrolls its list or turns its page."""
    area = free_area(driver, screen, element)
    swipe = plain = swipe_in(area, finger, distance, ms)
    if finger in _SIDEWAYS and distance is None:
        swipe = swipe_in(area, finger, share_of(area, finger, PAGE_SHARE), ms)
    scroller = element or (screen and _scroller(screen, finger))
    if scroller and scroller.scrollable:
        inside, avoided = area.overlap(scroller.bounds) or area, known_to_keep_swipes(scroller, finger)
        # A list that takes most of the screen is what the swipe is for, and its bars and headings do not scroll it.
        if inside.area > area.area / 2:
            avoided += area.without(inside)
        swipe = started_clear_of(swipe, inside, avoided)
    return _as_recorded(driver, swipe, plain)


def scroll_to(
    driver: Driver, selector: Selector, direction: Direction, inside: Selector | None, most: int
) -> ActionResult:
    """Swipe until the target is visible, the list ends, or `most` swipes are made."""
    # The list is looked up once, since the item that names it is about to scroll away.
    anchor = inside and wait_for(driver, inside, "read", None)
    chosen = anchor and next((e for e in (anchor, *anchor.ancestors) if e.scrollable), anchor)
    screen = driver.until(lambda screen: screen, None)
    swipes, unmoved, patience = 0, 0, 2
    swipe: Swipe | None = None
    while not (found := visible(driver, selector, screen)):
        if driver.could_go_on(screen):
            screen = wait_for(driver, selector, "read", None).screen
            continue
        if driver.clear_popup(screen):
            screen = driver.until(lambda screen: screen, None)
            continue
        # One swipe that moves nothing may have been lost, been kept by a map, or met a list that is still loading.
        if unmoved == patience or swipes == most:
            end = "the list ends" if unmoved == patience else f"max_swipes is {most}"
            raise ElementNotFound(
                f"Nothing matches {selector} after {swipes} swipes {direction}: {end}. {near_misses(screen, selector)}"
            )
        scroller = chosen or _scroller(screen, direction)
        swipe = _scroll(driver, screen, scroller, actions.OPPOSITE[direction], swipe if unmoved else None)
        area = scroller.shown if scroller and scroller.shown else screen.display
        listed, changed = _listed(screen, area), driver.perform(swipe, screen).screen_changed
        screen = driver.last or driver.until(lambda screen: screen, None)
        swipes, unmoved = swipes + 1, 0 if changed and _listed(screen, area) != listed else unmoved + 1
        # One text that fills the list dumps the same however far it has scrolled.
        patience = _SWIPES_THROUGH_ONE_TEXT if any(box.height >= area.height * 0.9 for _, box in listed) else 2
    return driver.result(screen, changed=swipes > 0, target=found[0].target)


def _scroll(driver: Driver, screen: Screen, scroller: Element | None, finger: Direction, failed: Swipe | None) -> Swipe:
    """One swipe of `scroll_to`. After one that `failed` to move the list, it starts elsewhere or goes further."""
    area = free_area(driver, screen, scroller)
    swipe = plain = swipe_in(area, finger, None, _SCROLL_MS)
    is_stuck_pager = failed and scroller and "Pager" in scroller.class_name  # Some turn their pages upwards.
    if is_stuck_pager or (finger in _SIDEWAYS and (failed or scroller is None or _is_pager(scroller))):
        swipe = swipe_in(area, finger, share_of(area, finger, PAGE_SHARE), _PAGE_MS)
    if scroller is not None:
        suspects = suspected_of_keeping(scroller, failed) if failed else []
        swipe = started_clear_of(swipe, area, known_to_keep_swipes(scroller, finger) + suspects)
    return _as_recorded(driver, swipe, plain)


def _as_recorded(driver: Driver, swipe: Swipe, plain: Swipe) -> Swipe:
    """The swipe, unless a cassette that is being replayed has the plain one through the middle in its place."""
    comes_next = driver.shortcuts.comes_next
    return plain if comes_next(swipe) is False and comes_next(plain) else swipe


def _is_pager(scroller: Element) -> bool:
    """Whether a sideways list shows a page at a time, by its class or by an item that is as wide as itself."""
    widths = (child.bounds.width for child in scroller.children)
    is_strip = "ScrollView" in scroller.class_name  # Its one child holds all the items.
    return "Pager" in scroller.class_name or (not is_strip and max(widths, default=0) >= scroller.bounds.width * 0.9)


def _listed(screen: Screen, area: Bounds) -> list[tuple[str, Bounds]]:
    """What the list shows. Whatever moves elsewhere on the page says nothing about its end."""
    inside = (e for e in screen.elements if e.shown and area.overlap(e.shown) == e.shown and not e.is_backdrop)
    return [(element.own_label, element.bounds) for element in inside]


def _scroller(screen: Screen, direction: Direction) -> Element | None:
    """The list that most likely scrolls that way. A dump does not say which way a list scrolls."""
    sideways = direction in _SIDEWAYS
    lists = [e for e in screen.elements if e.scrollable and not e.editable and aim(e)]
    fitting = [e for e in lists if _is_sideways(e) == sideways] or lists
    largest = max((e.bounds.area for e in fitting), default=0)
    # A page wraps its real list in a scroller of its own, of which the list is the larger part.
    return next((e for e in reversed(fitting) if e.bounds.area * 2 >= largest), None)


def _is_sideways(scroller: Element) -> bool:
    """Whether a list scrolls left and right, by its class or by its items standing on one line."""
    if any(name in scroller.class_name for name in _SIDEWAYS_CLASSES):
        return True
    boxes = [child.shown for child in scroller.children if child.shown]
    return len(boxes) > 1 and max(box.top for box in boxes) < min(box.bottom for box in boxes)
