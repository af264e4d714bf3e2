import textwrap

import pytest

# Loaded before pytester takes its snapshot of sys.modules, which it would otherwise unload after each test.
import pytest_vrski.plugin.run
import pytest_vrski.virtual
from pytest_vrski import connect

PRELUDE = """
import os, uuid, pytest
from pytest_vrski import *
from tests.support.flows import *
"""


@pytest.fixture(scope="session", autouse=True)
def _engine_loaded(tmp_path_factory):
    with connect(pytest_vrski.virtual.VirtualPhone(), record=tmp_path_factory.mktemp("warm")) as phone:
        phone.tap("Settings")
        assert phone.u2.info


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
