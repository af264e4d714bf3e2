import textwrap

import pytest

PRELUDE = """
import os, uuid, pytest
from pytest_vrski import *
from tests.support.flows import *
"""


@pytest.fixture
def suite(pytester, pytestconfig, monkeypatch):
    """Writes a test module in a project of its own, and gives pytester."""
    monkeypatch.setenv("PYTHONPATH", str(pytestconfig.rootpath))
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")
    monkeypatch.setenv("COLUMNS", "200")
    pytester.makeini("[pytest]")

    def write(source, name="test_app"):
        pytester.makepyfile(**{name: PRELUDE + textwrap.dedent(source)})
        return pytester

    return write
