import pytest

from tests.virtual.hand import Hand


@pytest.fixture
def hand():
    return Hand()
