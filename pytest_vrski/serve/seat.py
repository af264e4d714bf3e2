"""One phone under a server: opened on first use, used by one call at a time, and recorded on request."""

import secrets
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path

from pytest_vrski.api.devices import Phone, is_simulated, open_phone
from pytest_vrski.api.takes import Live, Recorded, Setup
from pytest_vrski.cassette.model import MAIN_PHONE
from pytest_vrski.errors import DeviceError, LostDeviceError, VrskiError
from pytest_vrski.serve.books import Books
from pytest_vrski.serve.tool import Refusal
from pytest_vrski.session import Session
from pytest_vrski.session.driver import Driver


class Seat:
    def __init__(self, spec: str, setup: Setup) -> None:
        self.spec, self.simulated = spec, is_simulated(spec)
        #: Approvals are for this phone alone. A real one is the same phone after a restart.
        self.identity = secrets.token_hex(8) if self.simulated else "served"
        self.lock = threading.Lock()
        self.session = Session.over(lambda: self._driver)
        #: As last seen, for listing it without waiting for a turn.
        self.current_app: str | None = None
        self.reachable = False
        self._setup = setup
        self._phone: Phone | None = None
        self._take: Live | None = None
        self._driver: Driver
        self._idle_since = time.monotonic()
        self._closed = False

    @property
    def is_fake(self) -> bool:
        """Also a virtual phone that is reached through adb."""
        return self.simulated or (self._phone is not None and self._phone.device.info.origin != "device")

    @contextmanager
    def turn(self, books: Books) -> Iterator[Session]:
        """The gate has that session's ledger and the device's policy, as they are now."""
        with self.lock:
            self._wake()
            capped = books.policy()[0].max_sensitive_actions is not None
            # Simulated phones share one cap, and must not each take its last action.
            with books.policy_lock if capped and self.simulated else nullcontext():
                gate = self._driver.gate
                gate.ledger, (gate.policy, before) = books, books.policy()
                gate.sensitive_count = before
                try:
                    yield self.session
                    if self._driver.last is not None:
                        self.current_app, self.reachable = self._driver.last.package, True
                except LostDeviceError:
                    self.reachable = False
                    raise
                finally:
                    self._idle_since = time.monotonic()
                    if gate.sensitive_count > before:
                        books.count(gate.sensitive_count - before)

    @property
    def status(self) -> str:
        return "busy" if self.lock.locked() else "error" if self._phone and not self.reachable else "ready"

    def record(self, folder: Path) -> None:
        """During a turn."""
        if isinstance(self._take, Recorded):
            raise Refusal(409, "recording", f"{self._take.folder.name} is being recorded. Call stop_recording first.")
        try:
            folder.mkdir(parents=True)
        except FileExistsError:
            raise Refusal(409, "name_taken", f"{folder.name} exists, and is left alone. Choose another name.") from None
        except OSError as error:
            raise Refusal(400, "cannot_record", f"The folder of recordings cannot be used: {error.strerror}.") from None
        self._use(Recorded(self._setup, self._opened, folder))

    def stop_recording(self) -> Path | None:
        """During a turn. Gives the cassette, if one was being recorded."""
        take = self._take
        if not isinstance(take, Recorded):
            return None
        self._use(Live(self._setup, self._opened))
        take.stop()
        take.finish()
        return take.folder

    def keep_alive(self, idle_seconds: float) -> None:
        """A read starts the phone's automation server again if that has died."""
        if (
            self.simulated
            or time.monotonic() - self._idle_since < idle_seconds
            or not self.lock.acquire(blocking=False)
        ):
            return
        try:
            if self._phone is not None and not self._closed:
                self._phone.device.dump()
                self.reachable = True
        except VrskiError as error:
            self.reachable = not isinstance(error, DeviceError)
        finally:
            self.lock.release()

    def close(self, patience: float = -1) -> None:
        locked, self._closed = self.lock.acquire(timeout=patience), True
        try:
            self.stop_recording()
        finally:
            phone, self._phone = self._phone, None
            if locked:
                self.lock.release()
            if phone is not None:
                phone.close()

    def _wake(self) -> None:
        if self._closed:
            raise Refusal(404, "unknown_session", "The session has ended. Start one.")
        if self._phone is None:
            self._phone = open_phone([self.spec], self._setup.redactor, self._setup.timing.timeout)
            self._use(Live(self._setup, self._opened))
            self.reachable = True
        elif self.simulated:
            # Its clock stands still between calls, and an agent expects a download to go on while it thinks.
            self._phone.device.clock.sleep(time.monotonic() - self._idle_since)

    def _opened(self, name: str) -> Phone:
        assert self._phone is not None
        return self._phone

    def _use(self, take: Live) -> None:
        driver = take.driver(MAIN_PHONE)
        if self._take is not None:
            # A ref or a request from before still means what it meant.
            driver.refs, driver.gate.stopped = self._driver.refs, self._driver.gate.stopped
        self._take, self._driver = take, driver
