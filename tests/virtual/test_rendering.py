import io

import pytest
from lxml import etree
from PIL import Image, ImageChops

from pytest_vrski.device import actions
from pytest_vrski.virtual.render.text import width_of, wrap
from tests.virtual.hand import SETTINGS, Hand


def picture(hand):
    return Image.open(io.BytesIO(hand.phone.screenshot())).convert("RGB")


def test_dumps_are_in_the_dialect_of_uiautomator2(hand):
    hand.tap("Settings", "Search settings")
    hand.phone.act(actions.Type('<"é"> & 😀\x00\ud800'))
    root = etree.fromstring(hand.phone.dump())
    packages = [window.get("package") for window in root]
    assert packages == ["com.android.systemui", "com.google.android.inputmethod.latin", SETTINGS]
    field = root.find(".//node[@class='android.widget.EditText']")
    assert (field.get("text"), field.get("hint")) == ('<"é"> & ....', "Search settings")
    assert field.keys()[-5:] == ["visible-to-user", "bounds", "drawing-order", "hint", "display-id"]


@pytest.mark.parametrize("seed", [0, 1, 2])
def test_every_label_is_drawn_inside_its_bounds(seed):
    hand = Hand(seed)
    hand.tap("Settings", "Network & internet")
    shot = picture(hand)
    assert shot.size == hand.phone.info.size
    labels = [node for node in hand.screen.nodes if node.text and node.bounds.bottom < shot.height * 0.9]
    assert len(labels) > 6
    for label in labels:
        assert len(shot.crop(label.bounds).getcolors()) == 2, label


def test_a_switch_changes_only_its_own_pixels(hand):
    hand.shell("am start -a android.settings.DISPLAY_SETTINGS")
    before = picture(hand)
    hand.tap("Adaptive brightness")
    changed = ImageChops.difference(before, picture(hand)).getbbox()
    switch = hand.find("Adaptive brightness").toggle.bounds
    assert switch.contains(*changed[:2]) and switch.contains(changed[2] - 1, changed[3] - 1)


def test_the_dark_theme_is_dark(hand):
    hand.shell("am start -a android.settings.DISPLAY_SETTINGS")
    assert min(picture(hand).getpixel((5, 400))) > 200
    hand.tap("Dark theme")
    assert max(picture(hand).getpixel((5, 400))) < 50


def test_rotation_turns_the_dump_and_the_picture(hand):
    hand.launch(SETTINGS)
    hand.phone.act(actions.Rotate(1))
    assert (hand.screen.rotation, hand.find("Network & internet").bounds.right) == (1, 2220)
    assert picture(hand).size == (2220, 1080)
    assert hand.phone.info.size == (1080, 2220)


def test_text_wraps_between_words_and_breaks_only_a_word_that_cannot_fit():
    room = width_of("one two", 10)
    assert wrap("one two one\nsix", 10, room, 0)[0] == ("one two", "one", "six")
    assert "".join(wrap("m" * 20, 10, room, 0)[0]) == "m" * 20
    assert wrap("one two one", 10, room, 1)[0] == ("one t...",)
