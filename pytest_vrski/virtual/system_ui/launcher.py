"""The home screen, the list of all apps, and recents."""

from functools import partial
from typing import Any
from urllib.parse import quote_plus

from pytest_vrski.virtual import kit
from pytest_vrski.virtual.kit import CENTER, FILL, App, Column, Grid, Icon, Nest, Row, Stack, Text, Ui, View
from pytest_vrski.virtual.state.system import System
from pytest_vrski.virtual.system_ui.bars import LAUNCHER
from pytest_vrski.virtual.system_ui.shade import open_shade

app: App[Any] = App(LAUNCHER, "", removable=False)

_COLUMNS = 5
_CELL_HEIGHT = 88
# The bars, the date, the dock and the search bar.
_FIXED_HEIGHT = 260
_DOCKED = ("com.google.android.dialer", "com.google.android.apps.messaging", "com.android.chrome")
_GROUP = "android.view.ViewGroup"


@app.home(".NexusLauncherActivity")
def home(ui: Ui[Any]) -> View:
    apps = ui.system.packages.launchable()
    docked = [each for package in _DOCKED for each in apps if each.package == package]
    # What cannot be removed comes first, so that Settings always has a place.
    others = sorted((each for each in apps if each not in docked), key=lambda each: each.removable)
    places = _COLUMNS * max(int((ui.system.display.dp[1] - _FIXED_HEIGHT) / _CELL_HEIGHT), 1)
    shown = kit.Seed(ui.system.seed, "home screen").shuffled(others[:places])
    today = kit.short_date(ui.today)
    date = Text(today, id="date", desc=today, size=22, pad=(20, 24, 20, 8), on_tap=kit.nothing)
    workspace = Column(
        Nest("FrameLayout#search_container_workspace FrameLayout#bc_smartspace_view RelativeLayout#text_group", date),
        kit.Space(height=FILL),
        _icon_grid(ui, shown),
        class_name=_GROUP,
        height=FILL,
        pad=(16, 0, 16, 0),
    )
    search = Row(
        Icon("search", id="g_icon"),
        class_name="FrameLayout",
        id="search_container_hotseat",
        desc="Search",
        on_tap=ui.to(all_apps, True),
        height=56,
        pad=(16, 0, 16, 0),
        fill="surface",
        radius=28,
    )
    dock = Row(*(_app_icon(ui, each, labelled=False) for each in docked), class_name=_GROUP)
    layer = Column(
        Nest("ScrollView#workspace", workspace),
        Column(dock, search, class_name=_GROUP, id="hotseat", gap=8, pad=(20, 8, 20, 12)),
        class_name="FrameLayout",
        id="drag_layer",
        height=FILL,
        on_swipe={"up": ui.to(all_apps, False), "down": partial(open_shade, ui.system)},
    )
    return Stack(layer, id="launcher", height=FILL, fill="tonal")


def all_apps(ui: Ui[Any], searching: bool) -> View:
    def search_web() -> None:
        ui.view(f"https://search.example/?q={quote_plus(ui.form['input'], errors='replace')}")

    field = kit.SearchField(ui, "Search your phone and more", key="input", autofocus=searching, on_enter=search_web)
    wanted = ui.form["input"].strip().casefold()
    found = [each for each in ui.system.packages.launchable() if wanted in each.label.casefold()]
    icons = _icon_grid(ui, sorted(found, key=lambda each: each.label)) if found else kit.Note("No apps found")
    listing = kit.Scroll(icons, id="apps_list_view", pad=(16, 16, 16, 0))
    return Column(field, listing, id="apps_view", height=FILL, on_swipe={"down": ui.close})


def toggle_recents(system: System) -> None:
    """Shows the recent apps or, if they are showing, returns to the latest of them."""
    tasks = system.tasks
    showing = tasks.top.page is recents
    tasks.home()
    if not showing:
        tasks.top.open(recents)
    elif recent := tasks.recent():
        tasks.launch(recent[0].package)


def recents(ui: Ui[Any]) -> View:
    tasks, room = ui.system.tasks, ui.system.display.dp[1]
    # In landscape the cards give way, to keep the button in sight.
    height = min(room * 0.55, room - 200)
    running = tasks.recent()

    def clear_all() -> None:
        for each in running:
            tasks.stop(each.package)
        ui.close()

    def card(each: App[Any]) -> View:
        preview = kit.Picture("", id="snapshot", caption=each.label, size=22, height=height, fill="surface", radius=20)
        task = Column(
            _round_logo(each), preview, class_name="FrameLayout", id="task", desc=each.label, width=230, gap=12
        )
        task.on_tap, task.on_swipe = partial(tasks.launch, each.package), {"up": partial(tasks.stop, each.package)}
        task.align = (0.5, 0)
        return task

    return Column(
        kit.Strip(*map(card, running), class_name="ListView", id="overview_panel", gap=16, pad=(24, 0, 24, 0)),
        kit.Button("Clear all", clear_all, id="clear_all") if running else Text("No recent items"),
        height=FILL,
        gap=16,
        align=CENTER,
        fill="tonal",
    )


def _icon_grid(ui: Ui[Any], apps: list[App[Any]]) -> View:
    return Grid(_COLUMNS, [_app_icon(ui, each) for each in apps], class_name=_GROUP)


def _app_icon(ui: Ui[Any], target: App[Any], labelled: bool = True) -> View:
    parts = [_round_logo(target), Text(target.label, size=12, lines=1)] if labelled else [_round_logo(target)]
    return View(
        "TextView",
        parts,
        text=target.label,
        desc=target.label,
        pixels_only=True,
        on_tap=partial(ui.system.tasks.launch, target.package),
        on_hold=lambda: kit.show_menu(ui, {"App info": partial(ui.view, f"package:{target.package}")}),
        width=FILL,
        height=_CELL_HEIGHT if labelled else 60,
        gap=6,
        align=CENTER,
    )


def _round_logo(target: App[Any]) -> View:
    badge = View("ImageView", icon=target.icon, width=52, height=52, pad=(12, 12, 12, 12), radius=26)
    badge.color, badge.fill = "#ffffff", target.color
    return badge
