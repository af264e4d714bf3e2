"""What is on the display at one moment."""

from collections.abc import Sequence
from typing import NamedTuple

from pytest_vrski.virtual.clutter.crowding import crowded
from pytest_vrski.virtual.display import GESTURE_BAR_HEIGHT, STATUS_BAR_HEIGHT, Display
from pytest_vrski.virtual.kit import Nest, Spinner, Stack
from pytest_vrski.virtual.render.layout import Layout, focus_span
from pytest_vrski.virtual.render.window import PlacedWindow, Rectangle, place
from pytest_vrski.virtual.state.open_page import OpenPage
from pytest_vrski.virtual.state.system import System
from pytest_vrski.virtual.system_ui import bars
from pytest_vrski.virtual.system_ui.keyboard import keyboard_height, keyboard_window
from pytest_vrski.virtual.ui import Ui
from pytest_vrski.virtual.view import CENTER, FILL, FIT, View

_DECOR = "FrameLayout LinearLayout FrameLayout#android:id/content"
_ATTACHED_MARGIN = 16
# For each kind of popup: its greatest width, the least margin at its sides, and where it sits.
_POPUPS = {
    "dialog": (360, 24, CENTER),
    "menu": (220, 4, (1, 0)),
    "sheet": (640, 0, (0.5, 1)),
    "drawer": (300, 0, (0, 0)),
}


class Scene(NamedTuple):
    """The windows that can be dumped and touched at one moment, and the page that takes input."""

    system: System
    display: Display
    #: What takes input, and its window.
    ui: OpenPage
    window: PlacedWindow
    keyboard: PlacedWindow | None
    status_bar: PlacedWindow
    taskbar: PlacedWindow | None
    #: The page's tooltips and suggestions.
    attached: list[PlacedWindow]
    #: The time before which only an action or a timer can change it.
    lasts_until: float

    @property
    def dumped(self) -> list[PlacedWindow]:
        """The windows of a dump. Android leaves out those behind a modal one, and lists the rest in no set order."""
        windows: dict[str, Sequence[PlacedWindow | None]] = {
            # The shade and the lock screen are in front of the status bar.
            "status_bar": [] if self.ui.kind == "shade" else [self.status_bar],
            "keyboard": [self.keyboard],
            "page": [self.window],
            "attached": self.attached,
            "taskbar": [self.taskbar],
        }
        return [window for kind in self.system.window_order for window in windows[kind] if window]

    @property
    def over_page(self) -> list[PlacedWindow]:
        """The windows in front of the page, from back to front."""
        return [*self.attached, *filter(None, [self.keyboard, self.status_bar, self.taskbar])]

    def window_at(self, x: int, y: int) -> PlacedWindow | None:
        """The window that a finger at this point lands on."""
        return next((window for window in reversed([self.window, *self.over_page]) if window.contains(x, y)), None)


def compose(system: System, slide: float = 0) -> Scene:
    """Builds and lays out the top page. `slide` is the share of the display's width that it has yet to travel."""
    display, ui, time = system.display, system.tasks.top, system.time
    clock_reads = system.clock_reads
    view = _page_or_spinner(ui, time)
    field = ui.inputs.get(ui.focused or "") if ui.keyboard_open else None
    keyboard = keyboard_window(display, field.keys) if field else None
    bottom = keyboard_height(display) if field else GESTURE_BAR_HEIGHT
    window = _place_window(ui, view, display, bottom, slide)
    anchors = [(node.shown, node.view.attached) for node in window.nodes if node.view.attached]
    attached = [each for anchor, popup in anchors if (each := _attach(ui, anchor, popup, display, bottom)).nodes]
    taskbar = bars.taskbar(display) if system.has_taskbar and not system.locked else None
    lasts_until = time if slide or system.clock_reads > clock_reads else _next_change_of_clock_or_spinner(system, ui)
    scene = Scene(system, display, ui, window, keyboard, bars.status_bar(system), taskbar, attached, lasts_until)
    # Any other page keeps clear of the bars and the keyboard.
    if ui.pans or attached:
        window.covers = [each.bounds for each in scene.over_page]
    return scene


def painted(scene: Scene) -> list[PlacedWindow]:
    """Every window in sight, from back to front."""
    system, windows = scene.system, [scene.window]
    if not system.awake:
        return [bars.blackout(scene.display)]
    if scene.ui.kind in _POPUPS:
        for ui in reversed([*system.tasks.front, *system.tasks.overlays]):
            if ui is not scene.ui:
                windows.insert(
                    0, _place_window(ui, _page_or_spinner(ui, system.time), scene.display, GESTURE_BAR_HEIGHT, 0)
                )
                if ui.kind not in _POPUPS:
                    break
    toast = system.toast if system.time < system.toast_until else None
    return [*windows, *scene.over_page, bars.handle_and_toast(scene.display, toast, not system.has_taskbar)]


def _next_change_of_clock_or_spinner(system: System, ui: OpenPage) -> float:
    # Times are kept in milliseconds, and one less keeps rounding from putting this in the next minute.
    next_minute = system.time + 59.999 - (system.now - system.minute).total_seconds()
    return min(next_minute, ui.loading_until) if system.time < ui.loading_until else next_minute


def _page_or_spinner(ui: OpenPage, time: float) -> View:
    if time < ui.loading_until:
        ui.inputs = {}
        return Stack(Spinner(), height=FILL if ui.kind == "page" else 120, align=CENTER)
    return crowded(ui, ui.build()) if isinstance(ui, Ui) and ui.system.clutter else ui.build()


def _place_window(ui: OpenPage, view: View, display: Display, bottom: float, slide: float) -> PlacedWindow:
    width, height = display.dp
    layout = Layout(ui.offsets, ui.reveal_focus, display.font_scale)
    if ui.kind not in _POPUPS:
        inset = GESTURE_BAR_HEIGHT if ui.pans else bottom
        page = Stack(view, height=FILL, pad=(0, STATUS_BAR_HEIGHT, 0, inset), fill=view.fill)
        box = layout.measure(Nest(_DECOR, page), width, height)
        if inset < bottom and (span := focus_span(box)):
            box.children[0].y -= max(span[1] - (height - bottom), 0)
        return PlacedWindow(ui.app.package, ui.app.namespace, place(box, slide * width, 0, display))
    widest, margin, (across, down) = _POPUPS[ui.kind]
    room_x, room_y = width - 2 * margin, height - STATUS_BAR_HEIGHT - bottom
    panel = Stack(view, height=FILL if ui.kind == "drawer" else FIT, min_height=48, fill="surface", radius=16)
    box = layout.measure(Nest(_DECOR, panel), min(widest, room_x), room_y)
    x, y = margin + (room_x - box.width) * across, STATUS_BAR_HEIGHT + max(room_y - box.height, 0) * down
    return PlacedWindow(ui.app.package, ui.app.namespace, place(box, x, y, display), dims=ui.kind != "menu")


def _attach(ui: OpenPage, anchor: Rectangle, popup: View, display: Display, bottom: float) -> PlacedWindow:
    """Places a popup below its anchor, or above if there is more room, and clear of the bars and the keyboard."""
    width, height = display.dp
    left, top, _, under = (edge / display.scale for edge in anchor)
    above, below = min(top, height - bottom) - STATUS_BAR_HEIGHT, height - bottom - max(under, STATUS_BAR_HEIGHT)
    layout = Layout(ui.offsets, font_scale=display.font_scale)
    box = layout.measure(popup, width - 2 * _ATTACHED_MARGIN, max(above, below), snug=True)
    x = max(min(left, width - _ATTACHED_MARGIN - box.width), _ATTACHED_MARGIN)
    y = height - bottom - below if box.height <= below else STATUS_BAR_HEIGHT + above - box.height
    return PlacedWindow(ui.app.package, ui.app.namespace, place(box, x, y, display))
