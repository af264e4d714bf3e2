"""A test's own `time.sleep` and `time.time`, on the clock of its phones.

On a real phone a sleep is real, on the virtual phone it lets that much time pass, and in replay it is free. The
time that the test reads is the recording's, so a hand-written wait takes the same turns in replay as it did live.
"""

from __future__ import annotations

import sys
import sysconfig
import threading
import time
from collections.abc import Callable, Generator, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import PurePath
from typing import Any
from weakref import WeakKeyDictionary

import pytest

from pytest_vrski.api.takes import Replayed
from pytest_vrski.device.clock import Clock, Standstill, Stopwatch
from pytest_vrski.device.watching import RUNNING, sleep_watched
from pytest_vrski.errors import VrskiError
from pytest_vrski.plugin.owners import Owner, Owners
from pytest_vrski.session.driver import Driver

_TIMERS = ("time", "monotonic", "perf_counter")
_NAMES = ("sleep", *_TIMERS, *(f"{timer}_ns" for timer in _TIMERS))
_REAL: dict[str, Callable[..., Any]] = {name: getattr(time, name) for name in _NAMES}
# Never the project's, even when they run from a checkout.
_TOOLS = ("pytest_vrski", "vrski_eval", "_pytest", "pluggy", "uiautomator2", "adbutils")
_FREE_READINGS = 200
# Shorter gaps are the machine's noise, which must not reach a test's decisions.
_NOTICEABLE_SECONDS = 0.5


class _OwnersClock:
    """The clocks of all the phones of one test or fixture, as one."""

    def __init__(self, owners: Owners, lead: float) -> None:
        self._owners = owners
        self._starts = {timer: _REAL[timer]() + lead for timer in _TIMERS}
        self._stopwatch = Stopwatch()
        self._standstill = Standstill(_FREE_READINGS, 0.001)
        #: Time that no phone saw.
        self._apart = 0.0
        self._last = (0.0, _REAL["monotonic"]())
        self.in_use = False

    @property
    def lead(self) -> float:
        """How far its last reading is ahead of the real time."""
        return float(self._starts["monotonic"] + self._last[0] - _REAL["monotonic"]())

    def now(self) -> float:
        with self._using():
            return self._stopwatch.read(self._clocks()) + self._apart

    def sleep(self, seconds: float) -> None:
        clocks = self._clocks()
        if not clocks:
            _REAL["sleep"](0 if self._owners.options.mode == "replay" else seconds)
            self._apart += seconds + 1e-5
            return
        self.now()
        # Side by side, or two real phones would sleep twice as long.
        others = [threading.Thread(target=clock.sleep, args=(seconds,), daemon=True) for clock in clocks[1:]]
        for thread in others:
            thread.start()
        with self._using():
            clocks[0].sleep(seconds)
        for thread in others:
            thread.join()
        self.now()  # Before a wider fixture's clock gives way to the test's own.

    def read(self, timer: str) -> float:
        (before, really_before), real = self._last, _REAL["monotonic"]()
        if self.now() == before and real - really_before > _NOTICEABLE_SECONDS:
            self._apart += real - really_before  # The test was busy with something other than a phone.
        self._standstill.poll(self)
        self._last = (self.now(), _REAL["monotonic"]())
        return float(self._starts[timer] + self._last[0])

    @contextmanager
    def _using(self) -> Iterator[None]:
        self.in_use = True
        try:
            yield
        finally:
            self.in_use = False

    def _clocks(self) -> list[Clock]:
        return [driver.clock for driver in _drivers(self._owners)]


class _StandIn:
    """Not a function, because a class that keeps `time.time` as an attribute would bind one."""

    def __init__(self, name: str, sleeping: Sleeping) -> None:
        self.__name__ = name
        self._sleeping = sleeping

    def __repr__(self) -> str:
        return repr(_REAL[self.__name__])

    def __call__(self, *arguments: Any) -> Any:
        __tracebackhide__ = True
        caller = sys._getframe().f_back
        if caller is not None and _is_the_projects(caller.f_globals):
            return self._sleeping.call(self.__name__, arguments)
        return _REAL[self.__name__](*arguments)


class Sleeping:
    """Acts only within a test or fixture that uses our fixtures, on its thread, and on the project's own code."""

    def __init__(self, owners: Owners) -> None:
        self._owners = owners
        self._stand_ins = {name: _StandIn(name, self) for name in _NAMES}
        self._clocks: WeakKeyDictionary[Owner, _OwnersClock] = WeakKeyDictionary()
        #: The fixtures that stand now and lead to one of ours.
        self._users = ["vrski_connect"]
        #: For each test or fixture that is running, innermost last: its thread, if it uses our fixtures.
        self._running: list[int | None] = []
        self._modules_seen: set[str] = set()
        #: Where the functions are held: in `time`, and wherever the project has imported them by name.
        self._places: list[tuple[dict[str, Any], str, str]] = [(vars(time), name, name) for name in _NAMES]

    @pytest.hookimpl(wrapper=True, trylast=True)
    def pytest_runtest_call(self, item: pytest.Item) -> Generator[None, None, None]:
        __tracebackhide__ = True
        test = self._owners.test
        self._enter("vrski_connect" in getattr(item, "fixturenames", ()) or bool(test and test.take))
        try:
            return (yield)
        finally:
            self._leave()

    @pytest.hookimpl(wrapper=True, trylast=True)
    def pytest_fixture_setup(self, fixturedef: pytest.FixtureDef[Any], request: Any) -> Generator[None, Any, Any]:
        __tracebackhide__ = True
        uses = any(name in self._users for name in fixturedef.argnames)
        if uses:
            self._users.append(fixturedef.argname)
            # Finalizers run last in, first out, so these and the one below enclose the fixture's own.
            request.addfinalizer(lambda: self._users.remove(fixturedef.argname))
            request.addfinalizer(self._leave)
            if self._running:  # Asked for by name, by code that is running.
                self._running[-1] = threading.get_ident()
        self._enter(uses)
        try:
            return (yield)
        finally:
            self._leave()
            if uses:
                request.addfinalizer(lambda: self._enter(True))

    def call(self, name: str, arguments: tuple[Any, ...]) -> Any:
        __tracebackhide__ = True
        owner = self._owners.current
        if owner is None or self._running[-1:] != [threading.get_ident()]:
            return _REAL[name](*arguments)
        clock = self._clock_of(owner)
        # Within our own work the caller is a hook, or a device or clock of the project's own.
        if clock.in_use or (owner.take is not None and any(driver.busy for driver in owner.take.drivers.values())):
            return _REAL[name](*arguments)
        match name, arguments:
            case "sleep", [int() | float() as seconds] if 0 < seconds < threading.TIMEOUT_MAX:
                return sleep_watched(seconds, clock, RUNNING)
            case timer, [] if timer != "sleep":
                seconds = clock.read(timer.removesuffix("_ns"))
                return round(seconds * 1e9) if timer.endswith("_ns") else seconds
        return _REAL[name](*arguments)

    def _clock_of(self, owner: Owner) -> _OwnersClock:
        if owner not in self._clocks:
            # What a standing fixture has read must not lie in the future.
            leads = [self._clocks[setup].lead for setup in self._owners.standing if setup in self._clocks]
            self._clocks[owner] = _OwnersClock(self._owners, max([0, *leads]))
        return self._clocks[owner]

    def _enter(self, uses_our_fixtures: bool) -> None:
        self._running.append(threading.get_ident() if uses_our_fixtures else None)
        if uses_our_fixtures:
            self._find_places()
            self._swap(_REAL, self._stand_ins)

    def _leave(self) -> None:
        if self._running.pop() and not any(self._running):
            self._swap(self._stand_ins, _REAL)

    def _swap(self, old: dict[str, Any], new: dict[str, Any]) -> None:
        """Whatever someone else has put there, such as a mock, stays."""
        for namespace, key, name in self._places:
            if namespace.get(key) is old[name]:
                namespace[key] = new[name]

    def _find_places(self) -> None:
        if len(sys.modules) == len(self._modules_seen):
            return
        modules = sys.modules.copy()
        names = {id(function): name for known in (_REAL, self._stand_ins) for name, function in known.items()}
        for module in (modules[name] for name in modules.keys() - self._modules_seen):
            # Not `vars`, which would make a lazy module load.
            with suppress(AttributeError):
                namespace = object.__getattribute__(module, "__dict__")
                if _is_the_projects(namespace):
                    self._places += [
                        (namespace, k, names[id(v)]) for k, v in namespace.copy().items() if id(v) in names
                    ]
        self._modules_seen = set(modules)


def _drivers(owners: Owners) -> list[Driver]:
    """A phone that a wider fixture holds counts before the running code has touched it."""
    take = owners.current.take if owners.current else None
    if isinstance(take, Replayed) and not take.drivers:
        # A live take opens its phones at once and a replay on first use, but their clocks must start alike.
        with suppress(VrskiError):
            for name in take.replay.recording.phones:
                take.driver(name)
    takes = [*(setup.take for setup in owners.standing), take]
    return list({name: driver for one in takes if one for name, driver in one.drivers.items()}.values())


def _is_the_projects(namespace: dict[str, Any]) -> bool:
    """Libraries, pytest and its plugins wait for real things, so they keep the real time."""
    file = namespace.get("__file__")
    return (
        isinstance(file, str)
        and not _is_installed(file)
        and str(namespace.get("__name__")).partition(".")[0] not in _TOOLS
    )


@cache
def _is_installed(file: str) -> bool:
    path = PurePath(file)
    return path.is_relative_to(sysconfig.get_path("stdlib")) or not {"site-packages", "dist-packages"}.isdisjoint(
        path.parts
    )
