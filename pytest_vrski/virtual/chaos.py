"""The ways in which real phones get in the way. Only actions use up random numbers, so reading changes nothing."""

from typing import NamedTuple

from pytest_vrski.errors import BadInput
from pytest_vrski.virtual.kit import alert
from pytest_vrski.virtual.scene import Scene, compose
from pytest_vrski.virtual.state.open_page import OpenPage
from pytest_vrski.virtual.state.seed import Seed
from pytest_vrski.virtual.state.system import System
from pytest_vrski.virtual.system_ui.dialogs import hang

# Both end within the two seconds that an action is given to settle, and a page never gets both.
_LOAD_SECONDS = (0.3, 1.7)
_TRANSITION_SECONDS = (0.2, 1.5)
_SLIDE_SHARE = 0.4
_POPUPS = (
    ("Enjoying {}?", "A rating helps other people find it.", "Rate", "Not now"),
    ("Stay up to date", "Get tips and news about {}.", "Turn on", "No thanks"),
    ("What's new in {}", "This version starts faster.", "Got it", ""),
)


class Chaos(NamedTuple):
    """The chance of each mishap: for a lost tap, per tap; for the others, per page that opens."""

    slow_loads: float = 0
    transitions: float = 0
    popups: float = 0
    not_responding: float = 0
    lost_taps: float = 0

    @classmethod
    def of(cls, level: "float | Chaos") -> "Chaos":
        """The chances for a level from 0 to 1, or the given chances once they are checked."""
        for chance in level if isinstance(level, Chaos) else [level]:
            if not isinstance(chance, int | float) or not 0 <= chance <= 1:
                raise BadInput(f"chaos must be a number from 0 to 1, not {chance!r}.")
        return level if isinstance(level, Chaos) else cls(level / 2, level, level / 5, level / 15, level / 10)


class _Transition(NamedTuple):
    before: Scene
    #: The old page stays until the first time, and the new one slides in until the second.
    starts: float
    ends: float


class Mishaps:
    """Decides, from the phone's seed, which mishaps happen, and keeps the transition that is under way."""

    def __init__(self, chaos: Chaos, system: System, variant: str = "") -> None:
        self._chaos = chaos
        self._system = system
        self._random = Seed(system.seed, f"chaos{variant}").random
        self._transition: _Transition | None = None

    def scene(self) -> Scene:
        """The scene on the display. During a transition it lags behind the phone's state."""
        moving, now = self._transition, self._system.time
        if moving is None or now >= moving.ends:
            return compose(self._system)
        if now < moving.starts:
            return moving.before._replace(lasts_until=now)
        return compose(self._system, _SLIDE_SHARE * (moving.ends - now) / (moving.ends - moving.starts))

    @property
    def transition_ends(self) -> float:
        """The time at which the last transition ends, or 0."""
        return self._transition.ends if self._transition else 0

    def showing_old_page(self) -> bool:
        return self._transition is not None and self._system.time < self._transition.starts

    def end_transition(self) -> None:
        self._transition = None

    def loses_tap(self) -> bool:
        return self._happens(self._chaos.lost_taps)

    def on_page_opened(self, page: OpenPage, before: Scene) -> None:
        """Decides whether a page that has just opened loads slowly, slides in, hangs or gets a popup."""
        chaos, now = self._chaos, self._system.time
        if self._happens(chaos.slow_loads):
            page.loading_until = max(page.loading_until, now + self._random.uniform(*_LOAD_SECONDS))
        elif self._happens(chaos.transitions):
            seconds = self._random.uniform(*_TRANSITION_SECONDS)
            self._transition = _Transition(before, now + seconds * 0.7, now + seconds)
        if self._happens(chaos.not_responding):
            hang(self._system, page.app)
        # Only an app with an icon asks for ratings and announces its news.
        elif page.app.label and self._happens(chaos.popups):
            title, message, ok, cancel = (part.format(page.app.label) for part in self._random.choice(_POPUPS))
            alert(page, title, message, ok=ok, cancel=cancel)

    def _happens(self, chance: float) -> bool:
        return chance > 0 and self._random.random() < chance
