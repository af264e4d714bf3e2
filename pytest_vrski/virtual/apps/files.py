"""Files. It keeps no copy of anything: what it shows is what `ls`, push and pull see."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import partial
from posixpath import basename, dirname, split, splitext

from pytest_vrski.virtual import kit
from pytest_vrski.virtual.apps import _library as library
from pytest_vrski.virtual.kit import FILL, App, Button, Column, IconButton, Nest, Note, Page, Row, Seed, Text, Ui, View
from pytest_vrski.virtual.kit.dates import month_and_day
from pytest_vrski.virtual.state.storage import FileSystem

ROOT = "/sdcard"
DOWNLOADS = f"{ROOT}/Download"
ORDERS = ("Name (A to Z)", "Name (Z to A)", "Newest first", "Oldest first", "Largest first", "Smallest first")

_PLACES = {
    "Downloads": DOWNLOADS,
    "Documents": f"{ROOT}/Documents",
    "Images": f"{ROOT}/Pictures",
    "Internal storage": ROOT,
}
_KINDS = {
    ".txt": "Text document", ".md": "Text document", ".csv": "CSV document", ".pdf": "PDF document",
    ".jpg": "JPG image", ".png": "PNG image", ".zip": "Zip archive", ".apk": "Android application",
}  # fmt: skip
_LIST_FRAMES = "FrameLayout#container_directory LinearLayout android.view.ViewGroup#refresh_layout"
_LONGEST_NAME = 127
_LONGEST_PREVIEW = 4000
_TEXTS = {
    "Download/boarding-pass.txt": "Flight QL 482 to Lisbon\nGate B14, seat 23A\nBooking reference H7KD2M\n",
    "Download/lentil-soup.txt": "Lentil soup, for four\n250 g red lentils\n2 carrots\nSimmer for 25 minutes.\n",
    "Download/meter-readings.csv": "month,kwh\nJanuary,312\nFebruary,287\nMarch,241\n",
    "Documents/packing-list.txt": "Passport\nCharger\nRain jacket\nWalking shoes\n",
    "Documents/Home/boiler-service.txt": "Serviced by Ostrander Heating\nCall 555-0173\nNext visit in October\n",
    "Documents/Home/paint-colours.txt": "Hall: Oat Milk\nKitchen: Sea Glass\nStudy: Slate\n",
    "Documents/Work/agenda.txt": "1. Budget\n2. Hiring\n3. The move to the third floor\n",
    "Documents/Work/expenses.csv": "item,amount\nTrain,48.20\nHotel,131.00\nLunch,17.45\n",
    "Documents/Work/Archive/agenda.txt": "1. Last year's targets\n2. Summer party\n",
}
_SIZES = {
    "Download/invoice-1042.pdf": 4200, "Download/invoice-1042 (1).pdf": 4200, "Download/invoice-1187.pdf": 5100,
    "Download/trail-map.png": 18_400, "Download/fonts.zip": 26_000, "Documents/Home/lease.pdf": 12_700,
    "Pictures/harbour.jpg": 21_300, "Pictures/orchard.jpg": 15_800, "Pictures/Screenshots/receipt.png": 7600,
}  # fmt: skip
_FIRST_FILES = {f"{ROOT}/{path}": text.encode() for path, text in _TEXTS.items()} | {
    f"{ROOT}/{path}": b"\xff".ljust(size, b"\0") for path, size in _SIZES.items()
}


@dataclass
class Data:
    order: str
    #: The file system has no times, so they are kept here, by path. Any other file is from today.
    modified: dict[str, datetime]


def _first_data(seed: Seed) -> Data:
    ages = seed.shuffled(range(2, 200, 9))
    times = {path: seed.now - timedelta(days=age) for path, age in zip(_FIRST_FILES, ages, strict=False)}
    return Data(seed.pick(ORDERS[:3]), times)


app = App(
    "com.google.android.documentsui",
    "Files",
    data=_first_data,
    files=_FIRST_FILES,
    traces=["order"],
    icon="folder",
    color="#2f7de1",
    removable=False,
)
FilesUi = Ui[Data]


@app.home("com.android.documentsui.files.FilesActivity")
def home(ui: FilesUi) -> View:
    return browse(ui, DOWNLOADS)


def browse(ui: FilesUi, folder: str) -> View:
    def sort() -> None:
        kit.choose(ui, "Sort by", ORDERS, partial(setattr, ui.data, "order"), ui.data.order)

    paths = _sorted_contents(ui, folder)
    places = {label: ui.to(browse, path) for label, path in _PLACES.items()}
    menu: dict[str, kit.Handler] = {"New folder": partial(_new_folder, ui, folder), "Sort by…": sort}
    bar = _Toolbar(
        IconButton("menu", "Show roots", lambda: kit.show_menu(ui, places, "drawer")),
        _folder_title(folder),
        IconButton("search", "Search", ui.to(search), id="option_menu_search"),
        IconButton("more", "More options", partial(kit.show_menu, ui, menu)),
    )
    return _FilesPage(ui, bar, paths, "No items", _Breadcrumbs(folder, partial(ui.open, browse)))


def search(ui: FilesUi) -> View:
    bar = kit.SearchField(ui, "Search this phone", key="search_src_text", on_enter=ui.hide_keyboard)
    wanted = ui.form["search_src_text"].strip().casefold()
    found = [path for path in _walk(ui.files, ROOT) if wanted and wanted in basename(path).casefold() and path != ROOT]
    return _FilesPage(ui, bar, _sorted(ui, found), "No matches" if wanted else "Search by name", None)


@app.activity(".ViewerActivity")
def viewer(ui: FilesUi, path: str) -> View:
    if not ui.files.exists(path) or ui.files.is_folder(path):
        body = Note("This file no longer exists.")
    elif _type_text(ui, path).endswith("image"):
        body = kit.Picture(basename(path), caption=basename(path), height=FILL, id="photo_view")
    elif b"\0" in (content := ui.files.read(path)[:_LONGEST_PREVIEW]):
        body = Note("There is no preview for this kind of file.")
    else:
        lines = content.decode(errors="replace").splitlines()
        body = kit.Scroll(*(Text(line or " ", id="line") for line in lines), pad=(24, 12, 24, 12), gap=6)
    return Page(ui, basename(path), body, actions=[IconButton("info", "Get info", ui.to(info, path))])


@app.activity("com.android.documentsui.inspector.InspectorActivity")
def info(ui: FilesUi, path: str) -> View:
    if not ui.files.exists(path):
        return Page(ui, "Info", Note("This file no longer exists."))
    facts = {
        "Name": basename(path),
        "Type": _type_text(ui, path),
        "Size": _size_text(ui, path),
        "Modified": _modified_text(ui, path),
    }
    rows = [kit.Item(*fact) for fact in (facts | {"Location": dirname(path)}).items()]
    return Page(ui, "Info", kit.Scroll(*rows))


@app.activity("com.android.documentsui.picker.PickActivity")
def pick_destination(ui: FilesUi, verb: str, paths: list[str]) -> View:
    folder: str = ui.state.get("folder", ROOT)
    enter = partial(library.show, ui, "folder")

    def row(path: str) -> View:
        is_folder = ui.files.is_folder(path)
        return _FileRow(ui, path, partial(enter, path) if is_folder else None, enabled=is_folder)

    def finish() -> None:
        present = [path for path in paths if ui.files.exists(path)]
        if not ui.files.is_folder(folder) or any(f"{folder}/".startswith(f"{path}/") for path in present):
            ui.toast(f"Can’t {verb.lower()} to this folder")
            return
        for path in present:
            stays = verb == "Move" and dirname(path) == folder
            # One that was inside another has gone with it.
            if ui.files.exists(path) and not stays:
                _copy_or_move(ui, path, _unused_path(ui.files, folder, basename(path)), keep=verb == "Copy")
        ui.close()
        ui.toast(f"{'Moved' if verb == 'Move' else 'Copied'} {kit.counted(len(present), 'item')}")

    add = IconButton("add", "New folder", partial(_new_folder, ui, folder), id="option_menu_create_dir")
    cancel = Button("Cancel", ui.close, flat=True, id="android:id/button2")
    buttons = Row(kit.Space(FILL), cancel, Button(verb, finish, id="android:id/button1"), gap=8, pad=(16, 8, 16, 8))
    return Page(
        ui,
        _folder_title(folder),
        _Breadcrumbs(folder, enter),
        Nest(_LIST_FRAMES, kit.Rows(_sorted_contents(ui, folder), row, id="dir_list")),
        actions=[add],
        bottom=Nest("FrameLayout#container_save", buttons),
        on_back=None if folder == ROOT else partial(enter, dirname(folder)),
    )


def _FilesPage(ui: FilesUi, bar: View, paths: list[str], when_empty: str, breadcrumbs: View | None) -> View:
    """A page of files. A long press starts a selection, whose toolbar takes the place of `bar`."""
    chosen = [path for path in ui.state.get("chosen", ()) if path in paths]

    def row(path: str) -> View:
        toggle = ui.set("chosen", [other for other in paths if (other in chosen) != (other == path)])
        tap = toggle if chosen else ui.to(browse if ui.files.is_folder(path) else viewer, path)
        view = _FileRow(ui, path, tap, selected=path in chosen, located=breadcrumbs is None)
        view.on_hold = toggle
        return view

    body = kit.Rows(paths, row, id="dir_list") if paths else Note(when_empty, id="message")
    if chosen:
        return Page(
            ui, _SelectionBar(ui, chosen, paths), breadcrumbs, Nest(_LIST_FRAMES, body), on_back=ui.set("chosen", [])
        )
    return Page(ui, bar, breadcrumbs, Nest(_LIST_FRAMES, body))


def _SelectionBar(ui: FilesUi, chosen: list[str], paths: list[str]) -> View:
    unselect = ui.set("chosen", [])

    def leave_for(page: Callable[..., View], *args: object) -> None:
        unselect()
        ui.open(page, *args)

    def delete() -> None:
        for path in filter(ui.files.exists, chosen):
            ui.files.remove(path)
        unselect()

    def rename(path: str) -> None:
        if ui.files.exists(chosen[0]):
            _copy_or_move(ui, chosen[0], path, keep=False)
        unselect()

    menu: dict[str, kit.Handler] = {
        "Select all": ui.set("chosen", paths),
        "Copy to…": partial(leave_for, pick_destination, "Copy", chosen),
        "Move to…": partial(leave_for, pick_destination, "Move", chosen),
    }
    what = kit.counted(len(chosen), "item")
    if len(chosen) == 1:
        folder, name = split(chosen[0])
        what = f"“{name}”"
        menu["Rename"] = partial(_ask_name, ui, "Rename", folder, name, rename)
        menu["Get info"] = partial(leave_for, info, chosen[0])
    return _Toolbar(
        IconButton("close", "Cancel", unselect),
        f"{len(chosen)} selected",
        IconButton("delete", "Delete", lambda: kit.confirm(ui, f"Delete {what}?", delete), id="action_menu_delete"),
        IconButton("more", "More options", partial(kit.show_menu, ui, menu)),
    )


def _Toolbar(start: View, title: str, *actions: View) -> View:
    name = Text(title, size=22, lines=1, width=FILL)
    return Row(start, name, Row(*actions), id="toolbar", height=56, gap=12, pad=(4, 0, 4, 0))


def _Breadcrumbs(folder: str, go: Callable[[str], object]) -> View:
    """Links to a folder and the two above it, which is as many as fit."""
    steps = [folder]
    while steps[0] != ROOT and len(steps) < 3:
        steps.insert(0, dirname(steps[0]))
    crumbs = []
    for path in steps:
        here = path == folder
        label = Text(_folder_title(path), id="breadcrumb_text", size=14, lines=1, color="text" if here else "accent")
        arrow = not here and kit.Icon("next", id="breadcrumb_arrow", width=16, height=16)
        crumbs.append(Row(label, arrow, on_tap=None if here else partial(go, path), height=40, gap=4))
    return kit.Strip(*crumbs, id="horizontal_breadcrumb", pad=(24, 0, 8, 0))


def _FileRow(
    ui: FilesUi,
    path: str,
    tap: kit.Handler | None,
    *,
    enabled: bool = True,
    selected: bool = False,
    located: bool = False,
) -> View:
    icon = kit.Icon("check" if selected else "folder" if ui.files.is_folder(path) else "file", id="icon_mime")
    last = _folder_title(dirname(path)) if located else _type_text(ui, path)
    facts = {"date": _modified_text(ui, path), "size": _size_text(ui, path), "file_type": last}
    details = Row(*(Text(fact, id=key, size=13, lines=1, color="muted") for key, fact in facts.items()), gap=10)
    title = Text(basename(path), id="android:id/title", size=17, lines=1, enabled=enabled)
    words = Column(title, Nest("LinearLayout#line2", details), width=FILL)
    row = Row(kit.Stack(icon, id="icon"), words, gap=20, pad=(24, 12, 8, 12))
    return Column(row, id="item_root", on_tap=tap, enabled=enabled, selected=selected, fill="tonal" if selected else "")


def _new_folder(ui: FilesUi, folder: str) -> None:
    _ask_name(ui, "New folder", folder, "", ui.files.make_folder)


def _ask_name(ui: FilesUi, title: str, folder: str, old: str, then: Callable[[str], object]) -> None:
    def check(typed: str) -> str:
        name = typed.strip()
        if name in ("", ".", "..") or "/" in name or not name.isprintable() or len(name) > _LONGEST_NAME:
            return "This name can’t be used"
        if not ui.files.is_folder(folder):
            return "The folder no longer exists"
        return "A file with this name already exists" if name != old and ui.files.exists(f"{folder}/{name}") else ""

    def accept(typed: str) -> None:
        if typed.strip() != old:
            then(f"{folder}/{typed.strip()}")

    kit.prompt(ui, title, accept, old, hint="Name", check=check)


def _copy_or_move(ui: FilesUi, source: str, target: str, *, keep: bool) -> None:
    for path in list(_walk(ui.files, source)):
        new = target + path.removeprefix(source)
        if ui.files.is_folder(path):
            ui.files.make_folder(new)
        else:
            ui.files.write(new, ui.files.read(path))
        ui.data.modified[new] = ui.now if keep else ui.data.modified.pop(path, ui.now)
    if not keep:
        ui.files.remove(source)


def _unused_path(files: FileSystem, folder: str, name: str) -> str:
    stem, suffix = splitext(name)
    path, number = f"{folder}/{name}", 0
    while files.exists(path):
        number += 1
        path = f"{folder}/{stem} ({number}){suffix}"
    return path


def _children(files: FileSystem, folder: str) -> list[str]:
    return [f"{folder}/{name}" for name in files.names(folder)] if files.is_folder(folder) else []


def _walk(files: FileSystem, path: str) -> Iterator[str]:
    yield path
    for child in _children(files, path):
        yield from _walk(files, child)


def _sorted_contents(ui: FilesUi, folder: str) -> list[str]:
    return _sorted(ui, _children(ui.files, folder))


def _sorted(ui: FilesUi, paths: list[str]) -> list[str]:
    """Paths in the order that the user chose, with folders first."""
    order = ui.data.order
    paths = sorted(paths, key=lambda path: basename(path).casefold(), reverse=order == "Name (Z to A)")
    if order in ("Newest first", "Oldest first"):
        paths.sort(key=lambda path: ui.data.modified.get(path, ui.now), reverse=order == "Newest first")
    elif order in ("Largest first", "Smallest first"):
        paths.sort(key=lambda path: _size(ui, path), reverse=order == "Largest first")
    return sorted(paths, key=lambda path: not ui.files.is_folder(path))


def _folder_title(folder: str) -> str:
    return {ROOT: "Internal storage", DOWNLOADS: "Downloads"}.get(folder, basename(folder))


def _type_text(ui: FilesUi, path: str) -> str:
    return "Folder" if ui.files.is_folder(path) else _KINDS.get(splitext(path)[1].lower(), "File")


def _size(ui: FilesUi, path: str) -> int:
    return 0 if ui.files.is_folder(path) else len(ui.files.read(path))


def _size_text(ui: FilesUi, path: str) -> str:
    if ui.files.is_folder(path):
        return kit.counted(len(ui.files.names(path)), "item")
    size = _size(ui, path)
    return f"{size} B" if size < 1000 else f"{size / 1e3:.1f} kB" if size < 1e6 else f"{size / 1e6:.1f} MB"


def _modified_text(ui: FilesUi, path: str) -> str:
    day = ui.data.modified.get(path, ui.today)
    return month_and_day(day) + (f", {day.year}" if day.year != ui.today.year else "")
