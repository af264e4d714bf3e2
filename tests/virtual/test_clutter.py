import io
import re
from pathlib import Path

import pytest
from PIL import Image
from vrski_eval.play.side_effects import SideEffectDetector

from pytest_vrski import BadInput
from pytest_vrski.device import actions
from pytest_vrski.gate.judge.press_rules import judge_press
from pytest_vrski.redaction import Redactor
from pytest_vrski.runtime.devices import open_simulated
from pytest_vrski.virtual import VirtualPhone, apps
from pytest_vrski.virtual.clutter import words
from pytest_vrski.virtual.render.lettering import lettering
from pytest_vrski.virtual.render.text import drawable, width_of
from pytest_vrski.virtual.scene import compose
from tests.virtual.hand import Hand, monkey

MAIL, FOOD, MESSAGES = "com.google.android.gm", "com.example.forkful", "com.google.android.apps.messaging"


def opened(package, clutter, seed=0):
    hand = Hand()
    hand.phone = VirtualPhone(seed, clutter=clutter)
    hand.launch(package)
    return hand


def controls(hand):
    return [node for node in hand.screen.app_nodes if node.clickable]


@pytest.mark.parametrize("level", [-0.1, 1.5, float("nan"), "1", None])
def test_a_level_is_a_number_from_0_to_1(level):
    with pytest.raises(BadInput, match="clutter must be a number from 0 to 1"):
        VirtualPhone(clutter=level)


def test_a_device_spec_sets_the_level():
    assert open_simulated("virtual:seed=2,clutter=0.5", Redactor()).clutter == 0.5
    with pytest.raises(BadInput, match=r"clutter \(0 to 1\)"):
        open_simulated("virtual:clutter=2", Redactor())


def test_a_higher_level_has_more_controls():
    none, half, full = (sum(len(controls(opened(MESSAGES, level, seed))) for seed in range(6)) for level in (0, 0.5, 1))
    assert none < half < full


def test_it_is_the_same_in_each_frame_and_in_a_restored_copy():
    phone, copy = opened(FOOD, 1, seed=4).phone, VirtualPhone()
    first = phone.dump(), phone.screenshot()
    phone.clock.sleep(1)
    copy.restore(phone.snapshot())
    assert (phone.dump(), phone.screenshot()) == (copy.dump(), copy.screenshot()) == first


@pytest.mark.parametrize("package", [MAIL, FOOD, MESSAGES])
def test_each_added_control_answers_and_is_harmless(package):
    own, hand = {node.label for node in controls(opened(package, 0))}, opened(package, 1)
    added = {node.label: node for node in controls(hand) if node.label not in own}
    assert len(added) >= 2
    before, start, detector = hand.phone.dump(), hand.phone.snapshot(), SideEffectDetector(hand.phone, ())
    for node in added.values():
        assert judge_press(node) is None
        hand.phone.restore(start)
        hand.phone.act(actions.Touch(*node.bounds.center))
        assert hand.phone.dump() != before and not detector.side_effects()


def test_a_rows_button_leads_to_what_a_long_press_does():
    held, hand = opened(MAIL, 1), opened(MAIL, 1)
    button = next(node for node in controls(hand) if node.label in words.ROW_BUTTONS)
    x, y = button.bounds.center
    held.phone.act(actions.Touch(x // 2, y, hold_ms=800))
    hand.phone.act(actions.Touch(x, y))
    hand.tap(words.ROW_ACTIONS)
    assert hand.sees("Archive") and hand.phone.dump() == held.phone.dump()


def placed(hand):
    return compose(hand.phone.system).window.nodes


@pytest.mark.parametrize("seed", range(6))
def test_no_added_icon_is_drawn_like_one_of_the_pages_own(seed):
    icons = [node.view.icon for node in placed(opened("com.google.android.dialer", 1, seed))]
    assert icons.count("apps") == 1


@pytest.mark.parametrize("seed", range(8))
def test_added_icons_leave_a_title_whole(seed):
    files = opened("com.google.android.documentsui", 1, seed)
    x, y = next(node for node in controls(files) if node.label in words.ROW_BUTTONS).bounds.center
    files.phone.act(actions.Touch(x // 2, y, hold_ms=800))
    assert ("1 selected",) in [node.box.lines for node in placed(files)]

    settings = opened("com.android.settings", 1, seed)
    settings.tap("Network & internet")
    settings.swipe("SIMs", down=-400)
    display = settings.phone.system.display
    title = next(node for node in placed(settings) if node.view.caption == "Network & internet")
    end = (title.view.pad[0] + width_of(title.view.caption, title.box.size)) * display.scale
    assert all(node.frame[0] >= end for node in placed(settings) if node.view.desc in words.ICONS)


def test_no_app_uses_a_label_that_is_added():
    source = "".join(path.read_text("utf-8") for path in Path(apps.__file__).parent.rglob("*.py"))
    used = set(re.findall(r'"([^"\n]*)"', source.casefold()))
    groups = words.ICONS, words.CHIPS, words.LINKS, words.LANGUAGES, words.TOPICS, words.ROW_BUTTONS
    labels = [label for group in groups for label in group]
    labels += [words.VOICE, words.USE_TOPIC, words.ROW_PICTURE, words.ROW_ACTIONS, words.FIELD_HELP]
    assert not [label for label in labels if label.casefold() in used]


def test_apps_differ_in_colour_and_pictures_are_drawn():
    def colors(package, clutter):
        picture = Image.open(io.BytesIO(opened(package, clutter).phone.screenshot())).convert("RGB")
        return [color for _, color in sorted(picture.getcolors(), reverse=True)]

    assert colors(FOOD, 0)[0] == colors(MESSAGES, 0)[0]
    assert colors(FOOD, 1)[0] != colors(MESSAGES, 1)[0]
    assert len(colors(FOOD, 1)) > len(colors(FOOD, 0)) + 4


def test_the_size_of_text_varies_by_seed_only_with_clutter():
    assert {VirtualPhone(seed).system.display.font_scale for seed in range(10)} == {1}
    assert len({VirtualPhone(seed, clutter=1).system.display.font_scale for seed in range(10)}) > 2


@pytest.mark.parametrize("letters", ["αβγάΩ", "жшщийїЖ", "かがはぱア", "山茶绿静週"])
def test_other_scripts_are_drawn_within_their_measured_width(letters):
    assert len({lettering(drawable(letter), 40).tobytes() for letter in letters}) == len(letters)
    line = drawable(letters)
    assert lettering(line, 40).getbbox()[2] <= width_of(line, 40) + 1


@pytest.mark.slow
def test_random_actions_break_nothing():
    phone = VirtualPhone(5, chaos=0.3, clutter=1)
    assert len({screen.package for screen in monkey(phone, 300, 5) if phone.screenshot()}) > 3


@pytest.mark.parametrize("seed", range(6))
def test_a_toolbars_button_looks_different_once_it_is_on(seed):
    hand = opened("com.google.android.contacts", 1, seed)
    hand.tap(next(each.label for each in hand.screen.elements if each.short_id == "contact_name"))
    before = hand.phone.screenshot()
    hand.tap(next(each.label for each in hand.screen.elements if each.short_id == "menu_star"))

    assert hand.phone.screenshot() != before
