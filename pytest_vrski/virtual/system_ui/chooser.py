"""The sheet that asks which app to share with."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from pytest_vrski.virtual.kit import SEND, TEXT, Handler, Menu, Ui, View, text_in


def chooser(ui: Ui[Any], extras: Mapping[str, object], caller: Ui[Any] | None) -> View:
    def copy() -> None:
        ui.system.clipboard = text_in(extras, TEXT)
        ui.toast("Copied")

    tasks = ui.system.tasks
    entries: dict[str, Handler] = {"Copy": copy} if TEXT in extras else {}
    for app in tasks.share_targets(extras, caller):
        entries[app.name] = partial(tasks.start, SEND, extras, caller, app.package)
    return Menu(ui, entries)
