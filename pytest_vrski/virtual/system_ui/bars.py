"""The status bar, the launcher's navigation bar, and what is only drawn: the gesture handle and toasts."""

from functools import lru_cache

from pytest_vrski.virtual.display import GESTURE_BAR_HEIGHT, STATUS_BAR_HEIGHT, Display
from pytest_vrski.virtual.kit import FILL, FIT, Column, Icon, Nest, Row, Space, Stack, Text, View, clock_time
from pytest_vrski.virtual.render.layout import Layout
from pytest_vrski.virtual.render.window import PlacedWindow, place
from pytest_vrski.virtual.state.system import System

SYSTEM_UI = "com.android.systemui"
LAUNCHER = "com.google.android.apps.nexuslauncher"
_MOST_NOTIFICATION_ICONS = 4
# For each key that the navigation bar presses: its id, its description and its icon.
_NAVIGATION = {
    "back": ("back", "Back", "back"),
    "home": ("home", "Home", "radio"),
    "recent": ("recent_apps", "Recents", "checkbox"),
}


def status_bar(system: System) -> PlacedWindow:
    posted = dict.fromkeys((note.app.icon, f"{note.app.label} notification: ") for note in system.notifications)
    wifi, airplane = system.settings.is_on("global/wifi_on"), system.settings.is_on("global/airplane_mode_on")
    icons = tuple(posted)[:_MOST_NOTIFICATION_ICONS]
    return _cached_status_bar(system.display, clock_time(system.minute), icons, wifi, airplane, system.battery)


@lru_cache(maxsize=32)
def _cached_status_bar(
    display: Display, time: str, posted: tuple[tuple[str, str], ...], wifi: bool, airplane: bool, battery: int
) -> PlacedWindow:
    def icon(name: str, desc: str, resource_id: str = "") -> View:
        return Icon(name, desc=desc, id=resource_id, width=16, height=16, color="text")

    start = Row(
        Text(time.split()[0], id="clock", desc=time, size=14),
        Row(*(icon(*entry) for entry in posted), id="notificationIcons", gap=4),
        id="status_bar_start_side_except_heads_up",
        gap=8,
    )
    status = Row(
        wifi and Nest("FrameLayout#wifi_combo", icon("wifi", "Wifi signal full.", "wifi_signal")),
        airplane and icon("airplane", "Airplane mode."),
        not airplane and Nest("FrameLayout#mobile_combo", icon("signal", "Phone signal full.", "mobile_signal")),
        id="statusIcons",
        gap=4,
    )
    contents = Row(
        Nest("FrameLayout#status_bar_start_side_container FrameLayout#status_bar_start_side_content", start),
        Space(FILL),
        Row(status, icon("battery", f"Battery {battery} percent.", "battery"), id="system_icons", gap=4),
        id="status_bar_contents",
        height=STATUS_BAR_HEIGHT,
        pad=(18, 0, 18, 0),
    )
    return _system_window(
        Nest("FrameLayout FrameLayout#status_bar_container FrameLayout#status_bar", contents), display
    )


@lru_cache(maxsize=16)
def taskbar(display: Display) -> PlacedWindow:
    """The launcher's navigation bar. It is as high as the gesture handle's strip, so pages have the same room."""
    buttons = [
        View("ImageView", id=resource_id, desc=desc, icon=icon, sends=key, width=80, height=FILL, pad=(0, 3, 0, 3))
        for key, (resource_id, desc, icon) in _NAVIGATION.items()
    ]
    row = Row(*buttons, id="end_nav_buttons", height=FILL, gap=24, align=(0.5, 0.5), fill="surface")
    width, height = display.dp
    view = Nest("FrameLayout#taskbar_container FrameLayout#navbuttons_view", row)
    box = Layout({}).measure(view, width, GESTURE_BAR_HEIGHT)
    return PlacedWindow(LAUNCHER, LAUNCHER, place(box, 0, height - GESTURE_BAR_HEIGHT, display))


def blackout(display: Display) -> PlacedWindow:
    """What is drawn while the display is off."""
    return _system_window(Stack(width=FILL, height=FILL, fill="#000000"), display)


def handle_and_toast(display: Display, toast: str | None, has_handle: bool) -> PlacedWindow:
    """The window that is only drawn, never dumped: the gesture handle, and the toast if there is one."""
    bubble = toast and Text(toast, size=14, lines=2, color="background", fill="text", radius=22, pad=(20, 12, 20, 12))
    handle = Stack(width=108, height=4, fill="muted" if has_handle else "", radius=2)
    column = Column(bubble, handle, width=FIT, gap=56, align=(0.5, 0))
    return _system_window(Stack(column, height=FILL, pad=(24, 0, 24, 10), align=(0.5, 1)), display)


def _system_window(view: View, display: Display) -> PlacedWindow:
    return PlacedWindow(SYSTEM_UI, SYSTEM_UI, place(Layout({}).measure(view, *display.dp), 0, 0, display))
