import pytest


@pytest.fixture(autouse=True)
def _own_state(monkeypatch, tmp_path):
    monkeypatch.setenv("VRSKI_STATE_DIR", str(tmp_path / "state"))
