"""Android's Settings. These pass on the virtual phone; a real one's labels vary with its maker and version."""

import uuid

import pytest

from pytest_vrski import expect

SETTINGS = "com.android.settings"


@pytest.fixture
def settings(vrski):
    vrski.launch(SETTINGS, restart=True)
    return vrski


def test_wifi_turns_on(settings):
    settings.tap("Network & internet")
    settings.tap("Internet")
    settings.tap("Wi-Fi")
    expect(settings.find("Wi-Fi")).to_be_checked()
    assert settings.shell("settings get global wifi_on").output.strip() == "1"


def test_airplane_mode_disables_calls(settings):
    settings.tap("Network & internet")
    settings.tap("Airplane mode")
    expect(settings.find("Airplane mode")).to_be_checked()
    expect(settings.find("Calls & SMS")).not_to_be_enabled()


def test_a_network_is_saved_with_its_password(settings):
    name = settings.remember("network", lambda: f"Guest {uuid.uuid4().hex[:6]}")
    settings.tap("Network & internet")
    settings.tap("Internet")
    settings.tap("Add network")
    settings.type(name, into="Network name")
    settings.type("kept out of the cassette", into="Password")
    settings.tap("Save")
    expect(settings).to_show_toast("Network saved")
    settings.tap("Saved networks")
    expect(settings.find(name)).to_be_visible()


def test_the_phone_can_be_renamed(settings):
    settings.scroll_to("About phone")
    settings.tap("About phone")
    settings.tap("Device name")
    settings.type("Test bench")
    settings.tap("OK")
    expect(settings.find("Device name")).to_have_text("Test bench")
