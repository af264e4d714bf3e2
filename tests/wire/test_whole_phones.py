"""The wire in front of the virtual phone, a recorder and a player."""

import io

import pytest

from pytest_vrski import connect
from pytest_vrski.device import SimulatedClock
from pytest_vrski.errors import CassetteMismatch
from pytest_vrski.virtual import VirtualPhone


def search_settings(u2, words="wi é"):
    u2.app_start("com.android.settings", wait=True)
    u2(text="Network & internet").click()
    seen = [u2(text="Internet").wait(), u2(text="Nowhere").wait(timeout=1), u2.app_current()["package"]]
    u2.press("back")
    u2(textContains="Search").click()
    field = u2(className="android.widget.EditText", focused=True)
    field.must_wait()
    u2.send_keys(words, clear=True)
    u2.push(io.BytesIO(b"abc"), "/sdcard/a.txt")
    return [*seen, field.get_text(), u2.adb_device.sync.read_bytes("/sdcard/a.txt")]


SEEN = [True, False, "com.android.settings", "wi é", b"abc"]


@pytest.fixture
def stub():
    return VirtualPhone(clock=SimulatedClock())


def test_stock_uiautomator2_drives_the_virtual_phone_behind_a_real_adb_server(attached):
    assert search_settings(attached.connect_u2()) == SEEN


def test_the_same_calls_replay_and_others_do_not(tmp_path):
    cassette = tmp_path / "cassette"
    with connect("virtual", record=cassette) as phone:
        assert search_settings(phone.u2) == SEEN
    with connect(replay=cassette) as phone:
        assert search_settings(phone.u2) == SEEN
    with (
        pytest.raises(CassetteMismatch),
        connect(replay=cassette) as phone,
        pytest.raises(Exception, match="other words"),
    ):
        search_settings(phone.u2, "other words")
