"""The action API: one `Session` for tests, scripts and agents."""

from pytest_vrski.session.expectations import expect
from pytest_vrski.session.locator import Locator
from pytest_vrski.session.results import ActionResult, Result, ShellResult
from pytest_vrski.session.session import Session

__all__ = ["ActionResult", "Locator", "Result", "Session", "ShellResult", "expect"]
