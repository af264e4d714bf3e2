import pytest

from pytest_vrski.device import actions
from tests.virtual.hand import LAUNCHER, SETTINGS, Hand


@pytest.mark.parametrize("seed", range(12))
def test_four_taps_turn_wifi_on(seed):
    hand = Hand(seed)
    assert hand.app == LAUNCHER
    hand.tap("Settings", "Network & internet", "Internet")
    assert not hand.find("Wi-Fi").checked
    hand.tap("Wi-Fi")
    assert hand.find("Wi-Fi").checked
    assert hand.shell("settings get global wifi_on") == "1\n"


def test_the_shell_moves_a_switch(hand):
    hand.tap("Settings", "Network & internet")
    assert not hand.find("Airplane mode").checked
    hand.shell("settings put global airplane_mode_on 1")
    assert hand.find("Airplane mode").checked
    assert not hand.find("SIMs").enabled


def test_the_home_list_scrolls_both_ways(hand):
    hand.launch(SETTINGS)
    first = hand.phone.dump()
    assert not hand.sees("About phone")
    hand.swipe("Battery", down=-1700)
    assert hand.sees("About phone") and not hand.sees("Network & internet")
    hand.swipe("Display", down=1800)
    assert hand.phone.dump() == first


def test_search_leads_to_a_dialog_that_renames_the_phone(hand):
    hand.tap("Settings", "Search settings")
    hand.phone.act(actions.Type("device n"))
    hand.tap("Device name", "Device name")
    assert not hand.sees("Build number"), "a modal dialog hides the page from the dump"
    hand.phone.act(actions.Type("Pebble"))
    hand.tap("OK")
    assert hand.toast == "Device name updated"
    assert hand.shell("settings get global device_name") == "Pebble\n"


def test_a_password_is_checked_and_dumps_as_bullets(hand):
    hand.tap("Settings", "Network & internet", "Internet", "Add network")
    hand.type("Network name", "Attic")
    hand.type("Password", "short")
    field = hand.screen.focused_field
    assert (field.text, field.password) == ("•••••", True)
    hand.tap("Save")
    assert hand.sees("The password must have at least 8 characters")
    hand.phone.act(actions.Type(" no more", append=True))
    assert b"short" not in hand.phone.dump()
    hand.tap("Save")
    assert hand.phone.data(SETTINGS).saved["Attic"] == "short no more"


def test_a_slider_follows_the_finger(hand):
    hand.shell("am start -a android.settings.SOUND_SETTINGS")
    slider = hand.screen.find_all(role="slider")[0]
    hand.phone.act(actions.Swipe(*slider.bounds.center, 1079, slider.bounds.center[1]))
    assert hand.screen.find_all(role="slider")[0].text == "15.0"


def test_an_app_is_uninstalled_from_its_info_page(hand):
    hand.shell("am start -a android.intent.action.VIEW -d package:org.example.errands")
    hand.tap("Uninstall", "OK")
    assert hand.shell("pm list packages errands") == ""
    assert hand.app == LAUNCHER and not hand.sees("Errands")
