"""uiautomator2 on a session's device, with our errors raised to its caller."""

import logging
from collections.abc import Callable
from functools import wraps
from typing import Any, cast

from pytest_vrski.device import Device
from pytest_vrski.errors import ActionBlocked, ApprovalRequired, CassetteMismatch, LostDeviceError, is_expected
from pytest_vrski.wire import InProcessU2

# The wire can pass these on only as a command's output or a failed call, and uiautomator2 ignores most of those.
_MUST_BE_HEARD = (LostDeviceError, CassetteMismatch, ApprovalRequired, ActionBlocked)


class _Overheard:
    def __init__(self, device: Device) -> None:
        self.error: Exception | None = None
        self._device = device

    def __getattr__(self, name: str) -> Any:
        found = getattr(self._device, name)

        def call(*arguments: Any) -> Any:
            try:
                return found(*arguments)
            except _MUST_BE_HEARD as error:
                self.error = error
                raise

        return call if callable(found) else found

    def raising(self, call: Callable[..., Any]) -> Callable[..., Any]:
        @wraps(call)
        def checked(*arguments: Any, **options: Any) -> Any:
            __tracebackhide__ = is_expected
            self.error = None
            try:
                return call(*arguments, **options)
            finally:
                if self.error is not None:
                    raise self.error.with_traceback(None) from None

        return checked


def u2_on(device: Device) -> InProcessU2:
    # Its debug log holds every request whole, passwords too, before anyone can know them for secrets.
    log = logging.getLogger("uiautomator2")
    log.setLevel(log.level or logging.INFO)
    overheard = _Overheard(device)
    wire = InProcessU2(cast(Device, overheard))
    wire.u2.jsonrpc_call = overheard.raising(wire.u2.jsonrpc_call)
    wire.u2.adb_device.shell = overheard.raising(wire.u2.adb_device.shell)
    return wire
