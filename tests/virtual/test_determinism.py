import hashlib
import os
import subprocess
import sys
from pathlib import Path

import pytest

from pytest_vrski.device import actions
from pytest_vrski.virtual import Chaos
from tests.virtual.hand import LAUNCHER, SETTINGS, Hand, monkey


def digest(phone, steps=120):
    running = hashlib.sha256()
    for screen in monkey(phone, steps, seed=1):
        running.update(screen.xml)
    return hashlib.sha256(running.digest() + phone.screenshot()).hexdigest()


@pytest.mark.parametrize(("seed", "chaos"), [(0, 0), (1, 0.3), (2, 1)])
def test_a_monkey_always_leaves_a_readable_screen(seed, chaos):
    phone, seen = Hand(seed, chaos).phone, set()
    for step, screen in enumerate(monkey(phone, 500, seed)):
        assert screen.elements
        seen.add(screen.key)
        if step % 50 == 0:
            assert phone.screenshot().startswith(b"\x89PNG")
    assert len(seen) > 40


def test_another_process_gives_the_same_bytes():
    code = "from tests.virtual.test_determinism import *; print(digest(Hand(5, 0.5).phone))"
    root, env = Path(__file__).parents[2], os.environ | {"PYTHONHASHSEED": "123", "TZ": "Asia/Kathmandu"}
    other = subprocess.check_output([sys.executable, "-c", code], cwd=root, env=env, text=True)
    assert other.strip() == digest(Hand(5, 0.5).phone)


def test_seeds_vary_size_theme_order_and_data():
    hands = [Hand(seed) for seed in range(12)]
    assert len({hand.phone.info.size for hand in hands}) > 3
    assert len({hand.shell("settings get secure ui_night_mode") for hand in hands}) == 2
    assert len({hand.data.errands[0].title for hand in hands}) > 8
    assert len({hand.phone.data(SETTINGS).joined for hand in hands}) > 3


def test_a_restored_dialog_acts_on_the_restored_data(hand):
    hand.launch()
    hand.tap("Errand 2")
    snapshot, other = hand.phone.snapshot(), Hand(seed=4)
    other.phone.restore(snapshot)
    other.tap("Delete")
    assert (len(other.data.errands), len(hand.data.errands)) == (499, 500)
    other.phone.restore(snapshot)
    assert other.phone.dump() == hand.phone.dump() and len(other.data.errands) == 500


def test_a_snapshot_at_any_moment_has_the_same_future():
    phone = Hand(3, 0.8).phone
    for round_number in range(12):
        snapshot = phone.snapshot()
        future = [screen.xml for screen in monkey(phone, 15, round_number)]
        phone.restore(snapshot)
        assert [screen.xml for screen in monkey(phone, 15, round_number)] == future


def test_reset_forgets_everything(hand):
    new = hand.phone.dump()
    hand.tap("Settings", "Network & internet", "Airplane mode")
    hand.phone.clock.sleep(3600)
    hand.phone.reset()
    assert hand.phone.dump() == new


def test_a_slow_load_shows_a_spinner_first():
    hand = Hand(chaos=Chaos(slow_loads=1))
    hand.launch(SETTINGS)
    assert [element.role for element in hand.screen.elements] == ["progress"]
    hand.phone.clock.sleep(1.9)
    assert hand.sees("Battery")


def test_a_transition_shows_the_old_page_then_slides():
    hand = Hand(chaos=Chaos(transitions=1))
    hand.tap("Settings")
    assert hand.screen.package == LAUNCHER
    lefts = []
    for _ in range(95):
        hand.phone.clock.sleep(0.02)
        lefts += [row.bounds.left for row in hand.screen.find_all("Battery")]
    assert lefts == sorted(lefts, reverse=True) and lefts[0] > 0 == lefts[-1]


def test_text_for_a_page_on_its_way_out_is_lost():
    hand = Hand(chaos=Chaos(transitions=1))
    hand.tap("Search")
    hand.phone.clock.sleep(2)
    hand.tap("Settings")
    assert hand.screen.focused_field
    hand.phone.act(actions.Type("late"))
    hand.phone.clock.sleep(2)
    assert hand.sees("Battery") and b"late" not in hand.phone.dump()


def test_popups_and_hangs_can_be_dismissed():
    hand = Hand(chaos=Chaos(popups=1))
    hand.launch(SETTINGS)
    assert not hand.sees("Battery")
    hand.press("back")
    assert hand.sees("Battery")
    hand = Hand(chaos=Chaos(not_responding=1))
    hand.launch(SETTINGS)
    hand.phone.act(actions.Touch(5, 300))
    assert hand.sees("Settings isn't responding")
    hand.tap("Wait")
    assert hand.sees("Battery")


def test_a_lost_tap_does_nothing():
    hand = Hand(chaos=Chaos(lost_taps=1))
    hand.tap("Settings")
    assert hand.app == LAUNCHER


def test_chaos_reaches_an_app_with_no_icon():
    hand = Hand(chaos=Chaos(slow_loads=1, not_responding=1))
    hand.launch("com.google.android.gms")
    assert hand.sees("com.google.android.gms isn't responding")
    hand.tap("Wait")
    assert [element.role for element in hand.screen.elements] == ["progress"]
