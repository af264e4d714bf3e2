import io

import pytest
from lxml import etree
from PIL import Image, ImageChops

from pytest_vrski.device import actions
from pytest_vrski.virtual.render.lettering import lettering
from pytest_vrski.virtual.render.text import drawable, width_of, wrap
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


def ink(line, size=40):
    return lettering(drawable(line), size)


@pytest.mark.parametrize("size", [24, 28, 31.5, 36.75, 38.5, 44, 49])
@pytest.mark.parametrize("line", ["Road", "news.example.com", "Don’t allow", "Mill Road, Old Millfield Road"])
def test_the_last_letter_ends_within_the_measured_width(line, size):
    assert width_of(line, size) - size / 4 < ink(line, size).getbbox()[2] <= width_of(line, size) + 1


def test_an_ellipsis_fits_where_narrow_letters_were():
    room = width_of("fill", 10)
    [line], _ = wrap("fill fill", 10, room, 1)
    assert line.endswith("...") and width_of(line, 10) <= room


@pytest.mark.parametrize("letters", ["aàáâãäåāăą", "EÈÉÊËĚ", "iíìîï", "cçćč", "oøőơọộ", "lł"])
def test_each_accent_looks_different_and_takes_no_room(letters):
    assert len({ink(letter).tobytes() for letter in letters}) == len(letters)
    assert len({width_of(drawable(letter), 40) for letter in letters}) == 1


@pytest.mark.parametrize("seed", [0, 6, 7])
def test_a_month_and_recents_fit_in_landscape(seed):
    hand = Hand(seed)
    hand.launch("com.google.android.calendar")
    hand.phone.system.tasks.top.state["layout"] = "Month"
    hand.phone.act(actions.Rotate(1))
    hand.phone.act(actions.Swipe(200, min(hand.phone.info.size) - 100, 200, 200))
    assert any(node.text == "30" for node in hand.screen.nodes)
    hand.press("recent")
    height = hand.find("Clear all").bounds.height
    hand.phone.act(actions.Rotate(0))
    assert hand.find("Clear all").bounds.height == pytest.approx(height, abs=1)
