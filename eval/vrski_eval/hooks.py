"""Joins our commands to the `vrski` command."""

from typing import Any


def pytest_vrski_commands(app: Any) -> None:
    pass
