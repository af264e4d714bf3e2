"""The phones of a test run, by name: who holds each, and when it is fresh."""

from collections.abc import Callable

from pytest_vrski.api.devices import Phone, is_simulated, open_phone
from pytest_vrski.errors import DeviceError
from pytest_vrski.plugin.options import Options
from pytest_vrski.plugin.owners import Owner
from pytest_vrski.redaction import Redactor
from pytest_vrski.session import Session


class _Held:
    def __init__(self, session: Session) -> None:
        self.session = session
        self.holders: set[Owner] = set()
        self.phone: Phone | None = None
        self.spec = ""


class Phones:
    def __init__(self, options: Options, redactor: Redactor, in_worker: bool) -> None:
        self._options = options
        self._redactor = redactor
        self._in_worker = in_worker
        self._held: dict[str, _Held] = {}
        #: Real phones stay connected between tests, under the name that last had them.
        self._idle: dict[str, Phone] = {}

    def hold(self, name: str, owner: Owner, new_session: Callable[[], Session]) -> Session:
        if name not in self._held:
            self._held[name] = _Held(new_session())
        self._held[name].holders.add(owner)
        return self._held[name].session

    def phone(self, name: str) -> Phone:
        """Opened on first use, which in replay never comes."""
        held = self._held[name]
        if held.phone is None:
            held.phone = self._open(name, held)
        return held.phone

    def release(self, owner: Owner) -> None:
        for name, held in list(self._held.items()):
            held.holders.discard(owner)
            if held.holders:
                continue
            del self._held[name]
            held.session.close()
            # Workers take turns on a device, so they give it back after each test.
            if held.phone is not None and held.phone.serial and not self._in_worker:
                self._idle[name] = held.phone
            elif held.phone is not None:
                held.phone.close()

    def close(self) -> None:
        for owner in {owner for held in self._held.values() for owner in held.holders}:
            self.release(owner)
        while self._idle:
            self._idle.popitem()[1].close()

    def _open(self, name: str, held: _Held) -> Phone:
        if self._idle:
            return self._idle.pop(name if name in self._idle else next(iter(self._idle)))
        specs = self._options.devices
        if not specs:
            raise DeviceError("There is no cassette for this, and no phone to record one on. Add --vrski-device.")
        others = [other for other in self._held.values() if other.phone is not None]
        ours = [other.phone.serial for other in others if other.phone and other.phone.serial]
        unused = [spec for spec in specs if spec not in ours and spec not in [other.spec for other in others]]
        # Every name can have a simulated phone of its own, but not a real one.
        specs = unused or [spec for spec in specs if is_simulated(spec)] or specs
        held.spec = specs[0] if is_simulated(specs[0]) or specs[0] == "auto" else ""
        return open_phone(specs, self._redactor, self._options.timeout, ours=ours, shared=self._in_worker, private=True)
