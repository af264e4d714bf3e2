"""What a page is given: its own state, its app's data, and everything that it can ask of the phone."""

from collections.abc import Callable
from datetime import date, datetime
from functools import partial
from typing import Generic, cast

from pytest_vrski.errors import DeviceError
from pytest_vrski.virtual.app import SEND, SUBJECT, TEXT, App, Data, PageFunction
from pytest_vrski.virtual.state.open_page import Args, OpenPage
from pytest_vrski.virtual.state.storage import FileSystem, SettingsStore, Table
from pytest_vrski.virtual.state.system import System
from pytest_vrski.virtual.view import Handler, nothing


class Ui(OpenPage, Generic[Data]):
    """The first argument of every page: its own state, its app's data, and what it can ask of the phone."""

    def __init__(self, system: System, app: App[Data], stack: list[OpenPage], page: PageFunction, args: Args) -> None:
        super().__init__(system.tasks.push, app, stack, page, args)
        self.system = system

    @property
    def data(self) -> Data:
        """The app's data, which all of its pages share."""
        return cast(Data, self.system.packages.data(self.app))

    @property
    def now(self) -> datetime:
        """The date and time on the phone."""
        return self.system.now

    @property
    def today(self) -> date:
        """The date on the phone. A page that needs no more than this is drawn less often than one that reads `now`."""
        return self.system.minute.date()

    @property
    def settings(self) -> SettingsStore:
        """Android's settings, which the `settings` command sees too."""
        return self.system.settings

    @property
    def files(self) -> FileSystem:
        """The phone's storage, which `ls`, push and pull see too."""
        return self.system.files

    def table(self, uri: str) -> Table:
        """Rows that are shared with other apps and with the `content` command."""
        return self.system.packages.table(uri)

    def to(self, page: PageFunction, *args: object) -> Handler:
        """A handler that opens a page."""
        return partial(self.open, page, *args)

    def close(self) -> None:
        """Leaves this page, and any that were opened from it."""
        self.system.tasks.close(self)

    def closing(self, then: Callable[..., object] | None, *args: object) -> Handler:
        """A handler that closes this page or popup and then calls `then(*args)`."""

        def handle() -> None:
            self.close()
            if then:
                then(*args)

        return handle

    def set(self, key: str, value: object) -> Handler:
        """A handler that stores a value in `state`."""
        return partial(self.state.__setitem__, key, value)

    def view(self, url: str) -> None:
        """Opens a URL in the app that takes it."""
        self._start_or_toast(partial(self.system.tasks.open_url, url, self))

    def start(self, action: str, **extras: object) -> None:
        """Opens the page that takes an intent. For a result, pass a function as an extra."""
        self._start_or_toast(partial(self.system.start, action, extras, self))

    def share(self, subject: str, text: str) -> None:
        """Offers the text to the clipboard and to every other app that takes it."""
        self.start(SEND, **{"type": "text/plain", SUBJECT: subject, TEXT: text})

    def _start_or_toast(self, start: Handler) -> None:
        try:
            start()
        except DeviceError:
            self.toast("No app can perform this action")

    def toast(self, text: str) -> None:
        """Shows a short message for two seconds."""
        self.system.show_toast(text)

    def notify(self, title: str, text: str, page: PageFunction | None = None, *args: object) -> None:
        """Posts a notification. A tap on it opens the app, and the page if one is given."""
        self.system.notify(self.app, title, text, page, args)

    def require(self, permission: str, then: Handler, otherwise: Handler = nothing) -> None:
        """Calls `then` once the app has a runtime permission, such as "CAMERA", asking for it if need be."""
        self.system.ask_permission(self, permission, then, otherwise)

    def after(self, seconds: float, then: Handler) -> None:
        """Calls `then` later by the phone's clock, unless the app has been stopped."""
        self.system.schedule(self.app, seconds, then)

    def load(self, seconds: float) -> None:
        """Shows a spinner in place of this page, or of the one that it has just opened."""
        (self.stack or [self])[-1].loading_until = self.system.time + seconds

    def log(self, tag: str, message: str, level: str = "I") -> None:
        """Writes to logcat under the app's process id."""
        self.system.log(self.app.package, level, tag, message)

    def crash(self, exception: str = "java.lang.IllegalStateException: unexpected state") -> None:
        """Acts out a crash: logs it, stops the app and shows Android's dialog."""
        self.system.crash(self.app, exception)
