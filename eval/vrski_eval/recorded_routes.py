"""The shortest way through a graph of recorded screens, made of what an agent can do."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from heapq import heappop, heappush
from itertools import count
from typing import NamedTuple

from pytest_vrski.cassette.model import SELF_CHANGE_MS, StoredAction
from pytest_vrski.cassette.walker import Walker
from pytest_vrski.device import actions
from pytest_vrski.device.commands import meaning
from pytest_vrski.errors import ElementNotFound, VrskiError
from pytest_vrski.screen import Screen
from pytest_vrski.session.scrolling import swipe_in
from vrski_eval.facade import Phone

#: The actions of one verb. With none, it is a wait for the screen to change by itself.
Leg = tuple[actions.Action, ...]

_SELF_CHANGE = SELF_CHANGE_MS / 1000
# The walker takes any secret for any other.
_ANY_SECRET = "reference-secret"


class Route(NamedTuple):
    legs: list[Leg]
    end: Screen

    @property
    def steps(self) -> int:
        return sum(map(len, self.legs))


class TaskWalker(Walker):
    def dump(self) -> bytes:
        """Screens change by themselves on time, however seldom they are read: `vrski verify` reads far less."""
        with self._lock:
            while self._changes_by_itself() and round(self.clock.now() - self._arrived, 6) >= _SELF_CHANGE:
                due = self._arrived + _SELF_CHANGE
                self._go(self._after(self._place) or self._place)
                self._arrived = due
            return super().dump()

    def shortest_route(
        self, arrived: Callable[[Screen], bool], may: Callable[[actions.Action, Screen], bool]
    ) -> Route | None:
        """Where an action leads depends on the cassette that it is made in, so each is really made."""
        start, order = self._place, count()
        # By steps, not legs: a wait is none and a restart is two.
        queue = [(0, next(order), start, list[Leg]())]
        visited = set()
        try:
            while queue:
                steps, _, place, legs = heappop(queue)
                if place in visited:
                    continue
                visited.add(place)
                self._go(place)
                screen = self._screen(place)
                if screen is not None and arrived(screen):
                    return Route(legs, screen)
                if self._changes_by_itself():
                    heappush(queue, (steps, next(order), self._after(place) or place, [*legs, ()]))
                for leg in dict.fromkeys(self._legs(screen)) if screen else ():
                    self._go(place)
                    if screen and all(may(action, screen) for action in leg):
                        with suppress(VrskiError):
                            for action in leg:
                                self.act(action)
                            heappush(queue, (steps + len(leg), next(order), self._place, [*legs, leg]))
            return None
        finally:
            self._go(start)

    def _changes_by_itself(self) -> bool:
        following = self._after(self._place)
        return following is not None and self._step(following).action is None and not self._step(following).gap

    def _legs(self, screen: Screen) -> Iterator[Leg]:
        return filter(None, (_as_an_agent_does(deed.action, screen) for deed, _ in self._edges(self._here())))


def follow(legs: Sequence[Leg], phone: Phone) -> None:
    for leg in legs:
        match leg:
            case ():
                # No verb only sleeps; this waits for what will never come.
                with suppress(ElementNotFound):
                    phone.wait_for(element_id="vrski:id/nothing", timeout=_SELF_CHANGE)
            case (actions.Touch(x, y, hold_ms),) if hold_ms:
                phone.long_press(x=x, y=y, duration_ms=hold_ms)
            case (actions.Touch(x, y, count=taps),):
                (phone.tap if taps == 1 else phone.double_tap)(x=x, y=y)
            case (actions.Swipe(x, y, to_x, to_y, duration, drag),):
                phone.drag((x, y), (to_x, to_y), duration_ms=duration, hold=drag)
            case (actions.Type(text, append, secret),):
                phone.type(text, clear_first=not append, secret=secret, verify=False)
            case (actions.Key(key),):
                phone.press(key)
            case (actions.Rotate(rotation),):
                phone.rotate(rotation * 90)
            case (*stop, actions.Launch(package)):
                phone.launch(package, restart=bool(stop))


def _as_an_agent_does(recorded: StoredAction, screen: Screen) -> Leg | None:
    action = meaning(recorded) if isinstance(recorded, actions.Shell) else recorded
    match action:
        case actions.Swipe(duration_ms=0):
            # An import knows only the direction, and so short a swipe would be a tap.
            return (swipe_in(screen.display, action.direction, None, 300, None),)
        case actions.Type() if screen.focused_field is None:
            return None
        case actions.Type(secret=True):
            return (actions.Type(_ANY_SECRET, action.append, secret=True),)
        case actions.Stop(package):
            return action, actions.Launch(package)
        case actions.Touch() | actions.Swipe() | actions.Type() | actions.Key() | actions.Rotate() | actions.Launch():
            return (action,)
    return None
