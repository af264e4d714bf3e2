import pytest

from tests.virtual.hand import Hand


@pytest.mark.parametrize("seed", range(8))
def test_settings_and_every_other_app_open_from_the_first_page(seed):
    hand = Hand(seed)
    assert hand.sees("Settings")
    for app in hand.phone.system.packages.launchable():
        hand.tap(app.label)
        assert hand.app == app.package
        hand.press("home")
