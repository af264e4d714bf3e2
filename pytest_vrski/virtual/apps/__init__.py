"""The built-in apps. Every module here that has an `app` is one; there is no list to add it to."""

import importlib
import pkgutil
from functools import cache
from typing import Any

from pytest_vrski.virtual.app import App


@cache
def built_in_apps() -> tuple[App[Any], ...]:
    names = sorted(module.name for module in pkgutil.iter_modules(__path__))
    modules = [importlib.import_module(f"{__name__}.{name}") for name in names]
    return tuple(module.app for module in modules if hasattr(module, "app"))
