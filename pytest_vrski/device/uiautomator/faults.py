"""The server's errors."""

from typing import Any

_JAVA_EXCEPTION = -32001


class Fault(Exception):
    """A failure as the phone's own server would report it."""

    def __init__(self, error: dict[str, Any]) -> None:
        super().__init__(error.get("message"))
        #: The JSON-RPC error object.
        self.error = error

    @classmethod
    def of(cls, message: str, detail: str) -> "Fault":
        return cls({"code": _JAVA_EXCEPTION, "message": message, "data": detail})

    @classmethod
    def not_found(cls, what: str) -> "Fault":
        return cls.of("androidx.test.uiautomator.UiObjectNotFoundException", what)
