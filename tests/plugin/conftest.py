import textwrap

import pytest

PRELUDE = """
import os, uuid, pytest
from pytest_vrski import *
from tests.support.flows import *
"""


@pytest.fixture
def suite(pytester, pytestconfig, monkeypatch):
    """Writes a test module in a project of its own, and gives pytester. Other plugins need their -p."""
    monkeypatch.setenv("PYTHONPATH", str(pytestconfig.rootpath))
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")
    monkeypatch.setenv("COLUMNS", "200")
    # Each of these costs an inner run more than its tests do.
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    monkeypatch.setenv("PYTEST_ADDOPTS", "-p vrski -p no:unraisableexception")
    monkeypatch.setenv("VRSKI_SCREENSHOTS", "asked")
    pytester.makeini("[pytest]")

    def write(source, name="test_app"):
        pytester.makepyfile(**{name: PRELUDE + textwrap.dedent(source)})
        return pytester

    return write
