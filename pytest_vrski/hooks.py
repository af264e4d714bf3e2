"""The hooks by which other packages extend us, with or without pytest. Their entry-point group is `vrski`."""

from collections.abc import Iterable
from functools import cache
from typing import Any

import pluggy

_PREFIX = "pytest_vrski_"


class Specs:
    """A plugin is any module or object with functions of these names. Under pytest, so is a conftest.py."""

    def pytest_vrski_apps(self) -> Iterable[Any] | None:
        """Apps to install on every virtual phone. One with a built-in's package takes its place."""

    def pytest_vrski_commands(self, app: Any) -> None:
        """Add commands to the `vrski` command's typer app."""


class _Manager(pluggy.PluginManager):
    """Knows hooks by their names, as pytest does, so that they need no decorator."""

    def parse_hookspec_opts(self, module_or_class: Any, name: str) -> Any:
        return {} if name.startswith(_PREFIX) else None

    def parse_hookimpl_opts(self, plugin: Any, name: str) -> Any:
        return {} if name.startswith(_PREFIX) else None


@cache
def manager() -> pluggy.PluginManager:
    plugins = _Manager("vrski")
    plugins.add_hookspecs(Specs)
    plugins.load_setuptools_entrypoints("vrski")
    return plugins


def extra_apps() -> list[Any]:
    return [app for apps in manager().hook.pytest_vrski_apps() for app in apps]
