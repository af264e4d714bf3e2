"""The part of the plugin that exists only once a phone is asked for: which take each owner gets, and when
it is saved or checked.
"""

import inspect
import shlex
from collections.abc import Generator
from functools import partial
from pathlib import Path
from typing import Any

import pytest

from pytest_vrski import hooks
from pytest_vrski.api.takes import Checked, Live, Recorded, Replayed, Setup, Take
from pytest_vrski.cassette.load import is_cassette
from pytest_vrski.cassette.model import MAIN_PHONE
from pytest_vrski.device import Origin
from pytest_vrski.errors import BadInput, ExpectationFailed, VrskiError
from pytest_vrski.gate.policy import Policy
from pytest_vrski.plugin import evidence, naming
from pytest_vrski.plugin.owners import Owner, Owners, marker_of
from pytest_vrski.plugin.phones import Phones
from pytest_vrski.plugin.summary import Event
from pytest_vrski.redaction import Redactor
from pytest_vrski.session import Session
from pytest_vrski.session.driver import Driver
from pytest_vrski.settings import Timing


class Run:
    def __init__(self, config: pytest.Config, owners: Owners) -> None:
        self._config = config
        self._owners = owners
        self._options = owners.options
        # One for the whole run: a password typed in one test may be on the screen in the next.
        self._redactor = Redactor(self._options.redact)
        self._known_outside_tests = self._redactor.copy()
        self._phones = Phones(self._options, self._redactor, hasattr(config, "workerinput"))
        #: Which test or fixture has written, or been found to fit, each cassette in this run.
        self._claimed: dict[Path, str] = {}
        self._torn_down: list[Owner] = []
        #: Set-ups that returned a value, which pytest goes on handing out, but did not fit their cassettes.
        self._broken: dict[Owner, VrskiError] = {}
        self._events: list[Event] = []
        self._sections: list[tuple[str, str]] = []
        if self._options.mode != "replay":
            hooks.manager().register(self)

    def connect(self, name: str = MAIN_PHONE) -> Session:
        __tracebackhide__ = True
        with _PlainErrors():
            if not isinstance(name, str) or not name:
                raise BadInput(f'The name of a phone is a string, such as "alice", not {name!r}.')
            owner = self._owner()
            session = self._phones.hold(name, owner.setup or owner, lambda: Session.over(partial(self._driver, name)))
            # A missing phone is an error in set-up; a missing cassette is left to fail the test itself.
            if isinstance(take := self._take(owner), Live):
                take.driver(name)
            return session

    def fixture_ended(self, owner: Owner) -> None:
        __tracebackhide__ = True
        if owner.setup is not None:
            if owner.take is not None:
                owner.take.stop()
            # Whether a teardown went well shows only when pytest's phase ends.
            self._torn_down.append(owner)
            self._phones.release(owner.setup)
            return
        self._known_outside_tests = self._redactor.copy()
        if isinstance(owner.error, Exception):
            self._keep_evidence(owner, owner.error)
        try:
            self._finish(owner)
        except VrskiError as error:
            self._broken[owner] = error
            raise

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_call(self, item: pytest.Item) -> Generator[None, None, None]:
        __tracebackhide__ = True
        for setup, error in self._broken.items():
            if (
                setup in self._owners.standing
                and setup.fixture
                and setup.fixture.argname in getattr(item, "fixturenames", ())
            ):
                raise error.with_traceback(None)
        test = self._owners.test
        assert test is not None
        try:
            yield
        except (pytest.skip.Exception, pytest.xfail.Exception):
            if isinstance(test.take, Replayed) and test.take.mismatch is not None:
                raise test.take.mismatch.with_traceback(None) from None
            raise
        with _PlainErrors():
            if take := self._take_if_due(test):
                take.end_body()

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_teardown(self) -> Generator[None, None, None]:
        __tracebackhide__ = True
        test, clean = self._owners.test, False
        try:
            yield
            clean = True
        finally:
            ended, self._torn_down = self._torn_down, []
            self._owners.test = None
            try:
                for owner in [test, *ended] if test else ended:
                    owner.passed = clean and (owner.setup or owner).passed
                    self._finish(owner)
            finally:
                if test is not None:
                    self._phones.release(test)

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_makereport(self, call: pytest.CallInfo[None]) -> Generator[None, Any, Any]:
        report = yield
        test = self._owners.test
        if test is not None and report.when != "teardown":
            test.passed = report.when == "call" and report.passed and not test.failed
            if report.failed:
                test.failed = True
                self._keep_evidence(test, call.excinfo.value if call.excinfo else None)
            elif report.skipped and isinstance(test.take, Recorded) and not is_cassette(test.take.folder):
                note = (
                    "it did not pass, so replay will miss its cassette; mark it vrski(cassette=None) to skip it there"
                )
                self._events.append(Event("not recorded", self._shown(test.take.folder), "", [note], []))
        report.sections += self._sections
        # Plain data on the report reaches the controller under xdist too.
        report.vrski_events = [tuple(event) for event in self._events]
        self._events, self._sections = [], []
        evidence.redact_report(report, self._redactor)
        if report.when == "teardown":
            self._redactor.forget_pins_since(self._known_outside_tests)
        return report

    @pytest.hookimpl(wrapper=True, trylast=True, specname="pytest_runtest_makereport")
    def pytest_redact_before_other_plugins(self, call: pytest.CallInfo[None]) -> Generator[None, Any, Any]:
        """Allure and the like read the report, and the error itself, as soon as it is made."""
        report = yield
        evidence.redact_report(report, self._redactor)
        if call.excinfo is not None:
            evidence.redact_error(call.excinfo.value, self._redactor)
        return report

    @pytest.hookimpl(tryfirst=True)
    def pytest_warning_recorded(self, warning_message: Any) -> None:
        evidence.redact_error(warning_message.message, self._redactor)

    @pytest.hookimpl(trylast=True)
    def pytest_sessionfinish(self) -> None:
        self._phones.close()
        if self._options.mode != "replay":
            hooks.manager().unregister(self)

    def pytest_vrski_apps(self) -> list[Any]:
        """Passes on what conftest.py files and pytest's plugins offer."""
        offers = self._config.pluginmanager.subset_hook_caller("pytest_vrski_apps", [self])()
        return [app for apps in offers for app in apps]

    def _owner(self) -> Owner:
        if self._owners.current is None:
            raise BadInput("A phone can be used only while a test or a fixture is running.")
        return self._owners.current

    def _driver(self, name: str) -> Driver:
        __tracebackhide__ = True
        with _PlainErrors():
            return self._take(self._owner()).driver(name)

    def _take(self, owner: Owner) -> Take:
        if owner.take is None:
            owner.take = self._new_take(owner)
        return owner.take

    def _take_if_due(self, owner: Owner) -> Take | None:
        """An owner that did nothing still answers to its cassette, which may say that it should have."""
        if owner.take is not None:
            return owner.take
        if owner.kind == "test" and "vrski_connect" not in getattr(owner.node, "fixturenames", ()):
            return None
        folder = self._folder(owner)
        return self._take(owner) if folder is not None and is_cassette(folder) else None

    def _new_take(self, owner: Owner) -> Take:
        options, marker = self._options, marker_of(owner.node)
        policy = marker.get("policy")
        if not isinstance(policy, Policy | None):
            raise BadInput(f"policy= takes a Policy, not {policy!r}. Import Policy from pytest_vrski.")
        inherited = {k: v for setup in self._owners.standing if setup.take for k, v in setup.take.remembered.items()}
        timing = Timing(marker.get("timeout", options.timeout), options.settle_timeout)
        setup = Setup(
            self._redactor, timing, policy, options.screenshots, inherited, options.recipes, options.drift_ignore
        )
        folder, phone = self._folder(owner), self._phones.phone
        if options.mode == "replay" or (options.mode == "missing" and not self._needs_phone(owner)):
            return Replayed(setup, folder or self._own_folder(owner), partial(self._remedy, owner))
        if folder is None or options.mode == "off" or (options.mode == "missing" and is_cassette(folder)):
            return Live(setup, phone)
        # A test that is run again may record again; a fixture that is set up again must do as before.
        shared = folder in self._claimed and (owner.fixture is not None or self._claimed[folder] != owner.node.nodeid)
        if options.mode == "record" and not shared:
            return Recorded(setup, phone, folder)
        return Checked(setup, phone, folder, keep_on_drift=options.drift == "fail", shared=shared)

    def _needs_phone(self, owner: Owner) -> bool:
        """Set-up must really happen if any test that stands on it is to be recorded."""
        if owner.setup is not None and owner.setup.take is not None:
            return isinstance(owner.setup.take, Live)
        owners = [owner]
        if owner.fixture is not None and self._options.devices:
            # A fixture that was asked for by name may be asked for by any test that has `request`.
            asking = self._owners.test.node.fixturenames if self._owners.test else ()
            sign = owner.fixture.argname if owner.fixture.argname in asking else "request"
            tests = (item for item in owner.node.session.items if owner.node in item.listchain())
            owners += [Owner("test", test) for test in tests if sign in getattr(test, "fixturenames", ())]
            if inspect.isgeneratorfunction(owner.fixture.func):
                owners.append(owner.undoing())
        return not all(folder and is_cassette(folder) for folder in map(self._folder, owners))

    def _folder(self, owner: Owner) -> Path | None:
        """None for what is live only."""
        chosen = marker_of(owner.node).get("cassette", "")
        if not isinstance(chosen, str | Path | None):
            raise BadInput(f"cassette= takes a path or None, not {chosen!r}.")
        if chosen is None:
            return None
        return self._options.cassette_dir / chosen if chosen and owner.kind == "test" else self._own_folder(owner)

    def _own_folder(self, owner: Owner) -> Path:
        return self._options.cassette_dir / naming.relative_folder(owner)

    def _remedy(self, owner: Owner, origin: Origin | None) -> str:
        device = self._options.devices or ["virtual" if origin == "virtual" else "auto"]
        test = self._owners.test.node if self._owners.test and owner.setup is None else owner.node
        words = [*(f"--vrski-device={spec}" for spec in device), "--vrski-mode=record", *self._options.repeat]
        chosen = str(self._config.cwd_relative_nodeid(test.nodeid))
        return shlex.join(["pytest", *words, *([chosen] if chosen else [])])

    def _finish(self, owner: Owner) -> None:
        __tracebackhide__ = True
        with _PlainErrors():
            take = self._take_if_due(owner) if owner.passed else None
            if take is None:
                return
            if owner.kind != "teardown":
                take.stop()
            if isinstance(take, Recorded):
                self._refuse_secret_name(take.folder)
            outcome = take.finish()
            if isinstance(take, Recorded):
                self._claimed[take.folder] = owner.node.nodeid
            name = self._shown(take.folder) if isinstance(take, Recorded | Replayed) else owner.node.nodeid
            self._events.append(Event(outcome.what, name, outcome.origin or "", [*outcome.notes], [*outcome.drift]))
            if outcome.drift and self._options.drift == "fail":
                raise ExpectationFailed(
                    "The app has changed since the cassette was recorded:\n  " + "\n  ".join(outcome.drift)
                    + f"\nIf that is expected, record again: {self._remedy(owner, outcome.origin)}"
                )  # fmt: skip

    def _refuse_secret_name(self, folder: Path) -> None:
        parameters = folder.name.partition("[")[2]
        if self._redactor(parameters) != parameters:
            raise BadInput("The test's id holds a secret, which would name its cassette. Give parametrize ids=.")

    def _keep_evidence(self, owner: Owner, error: BaseException | None) -> None:
        if owner.take is None or not owner.take.drivers:
            return
        folder = self._options.artifacts / self._redactor(str(naming.relative_folder(owner)))
        self._sections += evidence.keep(owner.take, folder, error)
        self._events.append(Event("failed", self._shown(folder), "", [], []))

    def _shown(self, path: Path) -> str:
        here = self._config.invocation_params.dir
        return str(path.relative_to(here) if path.is_relative_to(here) else path)


class _PlainErrors:
    """Our expected errors say everything themselves; our frames would only bury that."""

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> None:
        __tracebackhide__ = True
        if isinstance(error, VrskiError):
            raise error.with_traceback(None) from None
