"""The uiautomator2 calls that type into whichever field has the focus, by way of the clipboard."""

from typing import Any

from pytest_vrski.device.actions import Type
from pytest_vrski.errors import VrskiError
from pytest_vrski.wire.calls import NOT_MODELLED, Fault, pass_through
from pytest_vrski.wire.shared_device import SharedDevice


class Clipboard:
    def __init__(self, device: SharedDevice) -> None:
        self._device = device
        self._text: str | None = None
        self._set_by_action = -1
        self._failure = ""

    def call(self, method: str, params: list[Any]) -> object:
        with self._device.lock:
            try:
                return self._call(method, params)
            except (VrskiError, Fault) as error:
                self._failure = str(error)
                raise

    def take_failure(self) -> str:
        """Why the last of these calls failed, once."""
        failure, self._failure = self._failure, ""
        return failure

    def _call(self, method: str, params: list[Any]) -> object:
        match method, params:
            case "setClipboard", [_, text]:
                self._text = None
                result = pass_through(self._device, method, params)
                self._text = text if isinstance(text, str) else None
                self._set_by_action = self._device.actions_so_far
                return result
            # Any later action may have copied something else.
            case "getClipboard", [] if self._set_by_action == self._device.actions_so_far:
                return self._text
            case "pasteClipboard", [] if self._text is not None:
                self._device.act(Type(self._text, append=True))
                return None
            case "clearInputText", []:
                self._device.act(Type(""))
                return None
        return NOT_MODELLED
