"""pytest's configuration file, for the code that runs before pytest has read it or without pytest."""

import configparser
import itertools
import shlex
import tomllib
from collections.abc import Callable
from pathlib import Path
from typing import Any

from pytest_vrski.errors import BadInput

# What makes a file pytest's; "" where its name is enough.
_SIGNS = {
    "pytest.toml": "",
    ".pytest.toml": "",
    "pytest.ini": "",
    ".pytest.ini": "",
    "pyproject.toml": "[tool.pytest",
    "tox.ini": "[pytest]",
    "setup.cfg": "[tool:pytest]",
}


def configuration_above(start: Path) -> Path | None:
    for folder, (name, sign) in itertools.product((start, *start.parents), _SIGNS.items()):
        if (folder / name).is_file() and sign.encode() in (folder / name).read_bytes():
            return folder / name
    return None


def configured_paths(key: str, start: Path) -> list[Path]:
    path = configuration_above(start)
    return [path.parent / folder for folder in _configured(key, path, shlex.split)] if path else []


def configured_lines(key: str, start: Path) -> list[str]:
    path = configuration_above(start)
    return [line.strip() for line in _configured(key, path, str.splitlines) if line.strip()] if path else []


def _configured(key: str, path: Path, split: Callable[[str], list[str]]) -> list[str]:
    try:
        value = _settings(path).get(key, [])
        return split(value) if isinstance(value, str) else list(map(str, value))
    except (ValueError, TypeError, configparser.Error) as error:
        raise BadInput(f"{key} cannot be read from {path}: {error}") from None


def _settings(path: Path) -> Any:
    text = path.read_text(encoding="utf-8-sig")
    if path.suffix == ".toml":
        tables = tomllib.loads(text)
        own = tables.get("tool", tables).get("pytest", {})
        return own.get("ini_options", own)
    parser = configparser.ConfigParser(interpolation=None)
    parser.read_string(text)
    return next((parser[name] for name in ("pytest", "tool:pytest") if name in parser), {})
