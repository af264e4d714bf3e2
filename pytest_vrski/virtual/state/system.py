"""All the state of one phone. It has no clock: it is told the time."""

from __future__ import annotations

import zlib
from bisect import insort
from collections.abc import Callable, Iterable, Mapping
from datetime import datetime, timedelta
from functools import partial
from typing import Any, NamedTuple

from pytest_vrski.errors import DeviceError
from pytest_vrski.virtual.app import SEND, TEXT, App, PageFunction
from pytest_vrski.virtual.display import ACCENTS, DISPLAYS, FONT_SCALES, Display, app_theme, theme
from pytest_vrski.virtual.state.back_stacks import BackStacks
from pytest_vrski.virtual.state.open_page import Args, OpenPage
from pytest_vrski.virtual.state.packages import PackageManager, apk_path, permission_name
from pytest_vrski.virtual.state.seed import Seed
from pytest_vrski.virtual.state.storage import FileSystem, Log, Record, SettingsStore
from pytest_vrski.virtual.view import Handler

MODEL = "Vrski Virtual Phone"
PRODUCT = "vrski_virtual"
SDK = 34
RELEASE = "14"

_TOAST_SECONDS = 2.0
_MOST_NOTIFICATIONS = 50
_SETTINGS = {
    "global/airplane_mode_on": "0", "global/auto_time": "1", "global/bluetooth_on": "0",
    "global/device_name": MODEL, "global/low_power": "0", "global/mobile_data": "1", "global/wifi_on": "0",
    "global/wifi_wakeup_enabled": "1", "global/zen_mode": "0", "secure/location_mode": "3",
    "system/accelerometer_rotation": "0", "system/screen_brightness": "102",
    "system/screen_off_timeout": "30000", "system/user_rotation": "0", "system/volume_alarm": "6",
    "system/volume_music": "5", "system/volume_ring": "5",
}  # fmt: skip


class Notification(NamedTuple):
    """A notification in the shade, and the page that a tap on it opens."""

    app: App[Any]
    title: str
    text: str
    page: PageFunction | None
    args: Args


class _Timer(NamedTuple):
    due: float
    package: str
    then: Handler


class SystemUi(NamedTuple):
    """Android's own apps and pages. They are written with the kit, which needs a `System`, so it is handed them."""

    make_entry: Callable[[System, App[Any], list[OpenPage], PageFunction, Args], OpenPage]
    launcher: App[Any]
    shade: App[Any]
    android: App[Any]
    permission_controller: App[Any]
    share_sheet: PageFunction
    permission_dialog: PageFunction
    crash_dialog: PageFunction


class System:
    """All the state of one phone: its settings, files, apps, open pages, notifications, timers and log."""

    def __init__(self, seed: int, apps: Iterable[App[Any]], system_ui: SystemUi, clutter: float = 0) -> None:
        self._ui = system_ui
        choices = Seed(seed, "phone")
        self.seed = seed
        #: How crowded the screens are, from 0 to 1.
        self.clutter = clutter
        self._time = 0.0
        #: How often `time` and `now` have been read. A page that reads neither looks the same a moment later.
        self.clock_reads = 0
        self._started = choices.now
        self._panel = choices.pick(DISPLAYS)
        self._accent = choices.pick(ACCENTS)
        self._font_scale = Seed(seed, "font").pick(FONT_SCALES) if clutter else 1
        self.battery = choices.pick(range(100, 20, -1))
        self.settings = SettingsStore(_SETTINGS | {"secure/ui_night_mode": choices.pick("112")})
        #: Whether the launcher has a navigation bar with three buttons, in place of the gesture handle.
        self.has_taskbar = seed % 3 == 2
        #: The order in which a dump lists the kinds of window.
        self.window_order = Seed(seed, "windows").shuffled(("status_bar", "keyboard", "page", "attached", "taskbar"))
        #: Whether the display is on. It goes off only when it is told to.
        self.awake = True
        #: What the lock screen asks for. With none, a swipe opens it.
        self.lock_password = ""
        self.clipboard = ""
        #: The settings of the radios that the shell's airplane mode has turned off.
        self.suspended_radios: list[str] = []
        #: The language tags of the apps that do not follow the phone's, by package.
        self.app_locales: dict[str, str] = {}
        #: Whether the shell may feign a location, as `appops` words it, and the place that it gave each provider.
        self.mock_location_mode = "default"
        self.test_providers: dict[str, tuple[float, float] | None] = {}
        self.toast: str | None = None
        self.toast_until = 0.0
        self.notifications: list[Notification] = []
        self._timers: list[_Timer] = []
        self.logcat = Log()
        own = (system_ui.launcher, system_ui.shade, system_ui.android, system_ui.permission_controller)
        self.packages = PackageManager(seed, [*own, *apps], self._tell_watchers)
        self.files = FileSystem()
        for app in self.packages.installed.values():
            for path, content in app.files.items():
                self.files.write(path, content)
        log_start = partial(self.log, "android", "I", "ActivityTaskManager")
        self.tasks = BackStacks(self.packages, system_ui.launcher, partial(system_ui.make_entry, self), log_start)
        self.tasks.home()

    @property
    def locked(self) -> bool:
        """Whether the lock screen is over everything."""
        return bool(self.tasks.lock_screen)

    @property
    def location(self) -> tuple[float, float] | None:
        """The latitude and longitude that a test has set, if any."""
        return next(filter(None, self.test_providers.values()), None)

    @property
    def time(self) -> float:
        """Seconds since it started."""
        self.clock_reads += 1
        return self._time

    @property
    def now(self) -> datetime:
        return self._started + timedelta(seconds=self.time)

    @property
    def minute(self) -> datetime:
        """`now` without its seconds. It is not among the `clock_reads`."""
        return (self._started + timedelta(seconds=self._time)).replace(second=0, microsecond=0)

    @property
    def display(self) -> Display:
        return Display(*self._panel[:3], self.settings.number("system/user_rotation") % 4, self._font_scale)

    @property
    def theme(self) -> dict[str, str]:
        dark, app = self.settings.get("secure/ui_night_mode") == "2", self.tasks.front[-1].app
        return app_theme(dark, app.color) if self.clutter and app.label else theme(dark, self._accent)

    @property
    def next_timer(self) -> float:
        """The time at which the next timer is due, or 0."""
        return self._timers[0].due if self._timers else 0

    def advance(self, time: float) -> None:
        """Moves the time forward, and runs each timer that falls due on the way."""
        while self._timers and self._timers[0].due <= time:
            timer = self._timers.pop(0)
            self._time = timer.due
            timer.then()
        self._time = time

    def schedule(self, app: App[Any], seconds: float, then: Handler) -> None:
        """Calls `then` after some seconds, unless the app has been stopped by then."""
        # Some delay is kept, or a timer that sets itself again would never let time pass.
        timer = _Timer(round(self.time + max(seconds, 0.001), 3), app.package, then)
        insort(self._timers, timer, key=lambda timer: timer.due)

    def _tell_watchers(self, uri: str, row: Record) -> None:
        for app in self.packages.installed.values():
            if uri in app.watchers:
                app.watchers[uri](self, row)

    def show_toast(self, text: str) -> None:
        self.toast, self.toast_until = text, self.time + _TOAST_SECONDS

    def notify(self, app: App[Any], title: str, text: str, page: PageFunction | None = None, args: Args = ()) -> None:
        """Posts a notification, unless the same one is showing."""
        if any(posted[:3] == (app, title, text) for posted in self.notifications):
            return
        self.notifications.insert(0, Notification(app, title, text, page, args))
        del self.notifications[_MOST_NOTIFICATIONS:]

    def start(
        self, action: str, extras: Mapping[str, object], caller: OpenPage | None = None, package: str = ""
    ) -> None:
        """Delivers an intent. One that shares, and names no app, asks the user for one."""
        if action != SEND or package or not (TEXT in extras or self.tasks.share_targets(extras, caller)):
            self.tasks.start(action, extras, caller, package)
        elif caller:
            caller.popup(self._ui.share_sheet, extras, caller, kind="sheet")
        else:
            self.tasks.overlay(self._ui.android, self._ui.share_sheet, extras, None, kind="sheet")

    def ask_permission(self, asker: OpenPage, permission: str, then: Handler, otherwise: Handler) -> None:
        """Calls `then` if the app has a permission or is given it in Android's dialog, and else `otherwise`."""
        permission = permission_name(permission)
        if permission in self.packages.permissions(asker.app.package):
            then()
            return
        args = (asker.app, permission, then, otherwise)
        self.tasks.push(self._ui.permission_controller, asker.stack, self._ui.permission_dialog, args, "dialog")

    def stop(self, package: str) -> None:
        """Force-stops an app: its pages, timers and notifications go."""
        self.tasks.stop(package)
        self._timers = [timer for timer in self._timers if timer.package != package]
        self.notifications = [posted for posted in self.notifications if posted.app.package != package]

    def clear(self, package: str) -> None:
        """Stops an app, and drops its data and permissions."""
        self.stop(self.packages.get(package).package)
        self.packages.forget(package)
        self.app_locales.pop(package, None)

    def uninstall(self, package: str) -> None:
        if not self.packages.get(package).removable:
            raise DeviceError(f"The package {package} is part of the system, and cannot be uninstalled.")
        self.clear(package)
        self.packages.remove(package)
        if self.files.exists(apk_path(package)):
            self.files.remove(apk_path(package))

    def crash(self, app: App[Any], exception: str) -> None:
        """Logs a fatal exception, stops the app and shows Android's dialog."""
        for line in (
            "FATAL EXCEPTION: main",
            f"Process: {app.package}, PID: {process_id(app.package)}",
            exception,
            "\tat android.os.Handler.dispatchMessage(Handler.java:99)",
            "\tat android.app.ActivityThread.main(ActivityThread.java:8177)",
        ):
            self.log(app.package, "E", "AndroidRuntime", line, crash=True)
        self.stop(app.package)
        self.tasks.overlay(self._ui.android, self._ui.crash_dialog, app)

    def log(self, package: str, level: str, tag: str, message: str, crash: bool = False) -> None:
        stamp, pid = self.now.isoformat(" ", "milliseconds")[5:], process_id(package)
        for line in message.splitlines():
            self.logcat.add(f"{stamp} {pid:5} {pid:5} {level} {tag:8}: {line}", crash)


def process_id(package: str) -> int:
    return 1000 + zlib.crc32(package.encode()) % 30_000
