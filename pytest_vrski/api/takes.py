"""A take is one stretch of work on one or more phones: live, live and recorded, or replayed."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any, Literal, NamedTuple

from pytest_vrski.api.devices import Phone
from pytest_vrski.cassette.drift import drift
from pytest_vrski.cassette.load import is_cassette, load
from pytest_vrski.cassette.model import Recording
from pytest_vrski.cassette.player import Player, Replay
from pytest_vrski.cassette.recorder import Recorder
from pytest_vrski.cassette.rewrite import remembered_in, swap_values
from pytest_vrski.cassette.save import check_replaceable, save
from pytest_vrski.cassette.scrub import holds_secrets
from pytest_vrski.cassette.tape import Tape
from pytest_vrski.device import Device, Origin
from pytest_vrski.errors import CassetteCorrupt, CassetteMismatch, CassetteMissing, VrskiError
from pytest_vrski.gate.ledger import Ledger
from pytest_vrski.gate.policy import Policy
from pytest_vrski.redaction import Redactor
from pytest_vrski.screen import ScreenReader
from pytest_vrski.session import Session
from pytest_vrski.session.driver import Driver
from pytest_vrski.session.journal import Journal
from pytest_vrski.settings import Screenshots, Timing

_REALNESS = ("virtual", "import", "device")


@dataclass(frozen=True)
class Setup:
    redactor: Redactor
    timing: Timing
    policy: Policy | None = None
    screenshots: Screenshots = "each"
    #: What shared set-up has remembered.
    inherited: dict[str, Any] = field(default_factory=dict)
    #: The folders of the user's own recipes.
    recipes: Sequence[Path] = ()
    #: Patterns of text whose changes are not drift.
    drift_ignore: Sequence[str] = ()


class Outcome(NamedTuple):
    what: Literal["replayed", "recorded", "re-recorded", "kept", "ran live"]
    origin: Origin | None
    #: Why it was recorded again.
    notes: Sequence[str] = ()
    drift: Sequence[str] = ()


class Take(ABC):
    def __init__(self, setup: Setup) -> None:
        self.setup = setup
        self.drivers: dict[str, Driver] = {}
        self.remembered = dict(setup.inherited)

    def driver(self, name: str) -> Driver:
        if name not in self.drivers:
            self.drivers[name] = driver = self._new_driver(name, ScreenReader(self.setup.redactor))
            driver.remembered, driver.run_recipe = self.remembered, self._run_recipe
        return self.drivers[name]

    def end_body(self) -> None:  # noqa: B027
        """The test has returned; what follows is its fixtures' teardown."""

    def stop(self) -> None:  # noqa: B027
        """Nothing more will be done on the phones."""

    def so_far(self) -> Recording | None:
        return None

    @abstractmethod
    def finish(self) -> Outcome:
        """After `stop`, if the work went well."""

    @abstractmethod
    def showing(self, name: str, reachable: bool) -> tuple[bytes | None, bytes | None]:
        """The phone's dump and screenshot for a failure report, not redacted and not recorded."""

    @abstractmethod
    def _new_driver(self, name: str, reader: ScreenReader) -> Driver: ...

    def _run_recipe(self, session: Session, recipe: Any, params: dict[str, object]) -> object:
        from pytest_vrski.recipes.library import Library

        return Library(self.setup.recipes).run(session, recipe, params)

    def _drive(self, device: Device, reader: ScreenReader, ledger: Ledger | None = None) -> Driver:
        return Driver(device, reader, self.setup.timing, self.setup.policy, ledger)


class Live(Take):
    def __init__(self, setup: Setup, phone: Callable[[str], Phone]) -> None:
        super().__init__(setup)
        self._open = phone
        self._phones: dict[str, Phone] = {}

    def finish(self) -> Outcome:
        return Outcome("ran live", next((phone.device.info.origin for phone in self._phones.values()), None))

    def showing(self, name: str, reachable: bool) -> tuple[bytes | None, bytes | None]:
        dump, screenshot, device = self.drivers[name].gate.last_dump, None, self._phones[name].device
        if reachable:
            with suppress(VrskiError):
                dump = device.dump()
                screenshot = device.screenshot()
        return dump, screenshot

    def _new_driver(self, name: str, reader: ScreenReader) -> Driver:
        self._phones[name] = phone = self._open(name)
        return self._drive(self._wrap(name, phone.device, reader), reader, phone.ledger)

    def _wrap(self, name: str, device: Device, reader: ScreenReader) -> Device:
        return device


class Recorded(Live):
    def __init__(self, setup: Setup, phone: Callable[[str], Phone], folder: Path) -> None:
        super().__init__(setup, phone)
        check_replaceable(folder)
        self.folder = folder
        self._tape = Tape(setup.redactor)
        self._tape.raw.inherited = setup.inherited
        self._recorders: list[Recorder] = []

    def end_body(self) -> None:
        self._tape.teardown = True

    def stop(self) -> None:
        for recorder in self._recorders:
            recorder.close()

    def so_far(self) -> Recording:
        self.stop()
        return self._tape.finish()

    def finish(self) -> Outcome:
        recording = self._tape.finish()
        save(recording, self.folder)
        return Outcome("recorded", recording.origin)

    def _wrap(self, name: str, device: Device, reader: ScreenReader) -> Device:
        self._recorders.append(Recorder(device, self._tape, reader, name, self.setup.screenshots))
        return self._recorders[-1]


class Checked(Recorded):
    """Live, and recorded only if replay would otherwise fail.

    With `keep_on_drift` a changed app never replaces the cassette. One that is `shared` has just been written
    by another test of this run, so this one must fit it.
    """

    def __init__(
        self, setup: Setup, phone: Callable[[str], Phone], folder: Path, *, keep_on_drift: bool, shared: bool
    ) -> None:
        super().__init__(setup, phone, folder)
        self._keep_on_drift, self._shared = keep_on_drift, shared
        self._known_at_start = setup.redactor.copy()

    def finish(self) -> Outcome:
        outcome = Outcome("recorded", self._tape.raw.origin)
        if is_cassette(self.folder):
            try:
                outcome = self._against(load(self.folder))
            except CassetteCorrupt:
                outcome = Outcome("re-recorded", outcome.origin, ["the old one was damaged"])
        if outcome.what == "kept":
            return outcome
        recording = self._tape.finish()
        if recording.frames != self._tape.raw.frames and not self._passes_on(recording, values=False):
            raise CassetteMismatch(
                "The test passed live but would fail in replay, because it depends on text that is redacted. "
                "Find that element another way, or mark the test @pytest.mark.vrski(cassette=None)."
            )
        save(recording, self.folder)
        return outcome

    def _against(self, stored: Recording) -> Outcome:
        redactor, new = self.setup.redactor, self._tape.text_only()
        for name in stored.blob_names():
            stored.blob(name)
        if holds_secrets(stored, redactor):
            return Outcome("re-recorded", new.origin, ["the old one held text that is now redacted"])
        old = swap_values(stored, stored.inherited | remembered_in(stored), self.remembered)
        kept = Outcome("kept", new.origin, drift=[redactor(line) for line in drift(old, new, self.setup.drift_ignore)])
        if _body_steps(old) == _body_steps(new) and self._passes_on(old, values=not self._shared):
            return kept
        if self._shared:
            raise CassetteMismatch(
                f"{self.folder} was just recorded by another test or fixture, which did other things. "
                "Give each a cassette of its own."
            )
        if kept.drift and self._keep_on_drift:
            return kept
        if _REALNESS.index(new.origin) < _REALNESS.index(old.origin):
            note = f"this run does not fit it, but its screens are from a more real phone ({old.origin})"
            return kept._replace(notes=[f"{note}; --vrski-mode=record replaces it"])
        return kept._replace(what="re-recorded", notes=["the test no longer fits the old one"])

    def _new_driver(self, name: str, reader: ScreenReader) -> Driver:
        driver = super()._new_driver(name, reader)
        driver.journal = Journal()
        return driver

    def _passes_on(self, recording: Recording, *, values: bool) -> bool:
        setup = replace(self.setup, redactor=self._known_at_start.copy())
        trial = Replayed(setup, self.folder, lambda origin: "", recording)
        try:
            for name, driver in self.drivers.items():
                session = Session.over(partial(trial.driver, name))
                if driver.journal is None or not driver.journal.holds_on(session, values=values):
                    return False
            trial.finish()
        except CassetteMismatch:
            return False
        return True


class Replayed(Take):
    def __init__(
        self,
        setup: Setup,
        folder: Path,
        remedy: Callable[[Origin | None], str],
        loaded: Recording | None = None,
    ) -> None:
        """`remedy` gives the command that records the cassette, for where its screens came from."""
        super().__init__(setup)
        self.folder = folder
        self._remedy = remedy
        self._loaded = loaded
        self._players: dict[str, Player] = {}

    @cached_property
    def replay(self) -> Replay:
        if self._loaded is None and not is_cassette(self.folder):
            raise CassetteMissing(
                f"There is no cassette at {self.folder}.{self._neighbours()}\nRecord it: {self._remedy(None)}"
            )
        recording = self._loaded
        if recording is None:
            recording = load(self.folder)
            # The set-up may have been recorded again since, and have remembered other values.
            recording = swap_values(recording, recording.inherited, self.setup.inherited)
        self.remembered.update(recording.inherited | self.remembered)
        return Replay(recording, self.setup.redactor, str(self.folder), self._remedy(recording.origin))

    @property
    def mismatch(self) -> CassetteMismatch | None:
        return self.replay.mismatch if self._players else None

    def end_body(self) -> None:
        self.replay.check_complete(teardown_to_come=True)

    def so_far(self) -> Recording | None:
        return self.replay.so_far() if self._players else None

    def finish(self) -> Outcome:
        self.replay.check_complete()
        return Outcome("replayed", self.replay.recording.origin)

    def showing(self, name: str, reachable: bool) -> tuple[bytes | None, bytes | None]:
        return self._players[name].showing()

    def _new_driver(self, name: str, reader: ScreenReader) -> Driver:
        self._players[name] = self.replay.player(name, reader)
        return self._drive(self._players[name], reader)

    def _neighbours(self) -> str:
        from difflib import get_close_matches

        beside = [folder.name for folder in self.folder.parent.glob("*") if is_cassette(folder)]
        close = get_close_matches(self.folder.name, beside, cutoff=0.75)
        return f" Beside it: {', '.join(close)}." if close else ""


def _body_steps(recording: Recording) -> int:
    return sum(not step.teardown for step in recording.steps)
