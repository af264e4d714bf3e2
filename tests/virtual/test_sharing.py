import pytest

from pytest_vrski.virtual import kit

SHARE = f"am start -a {kit.SEND} -t text/plain --es {kit.TEXT} 'Buy milk'"
KEEP = "com.google.android.keep"


def offered(hand):
    return [label for label in ("Copy", "Gmail", "Messages", "Keep Notes") if hand.sees(label)]


def test_the_shell_gets_the_chooser(hand):
    hand.shell(SHARE)
    assert offered(hand) == ["Copy", "Gmail", "Messages", "Keep Notes"]
    hand.tap("Keep Notes", "Save")
    assert hand.phone.data(KEEP).notes[0].body == "Buy milk"


def test_copy_fills_the_clipboard(hand):
    hand.shell(SHARE)
    hand.tap("Copy")
    assert hand.phone.system.clipboard == "Buy milk"


def test_only_apps_that_take_the_type_are_offered(hand):
    hand.shell(f"am start -a {kit.SEND} -t image/png")
    assert offered(hand) == ["Gmail", "Keep Notes"]


@pytest.mark.parametrize("package", [KEEP, "com.google.android.gm"])
def test_a_named_package_skips_the_chooser_and_takes_any_extra(hand, package):
    hand.shell(f"am start -a {kit.SEND} --ei {kit.TEXT} 4711 -p {package}")
    assert hand.app == package and b"4711" in hand.phone.dump()


def test_any_app_gets_the_chooser_and_back_returns_to_it(hand):
    hand.launch()
    caller = hand.phone.system.tasks.top
    caller.share("List", "Buy milk")
    hand.tap("Keep Notes")
    assert hand.find("Title").text == "List"
    hand.press("back")
    assert hand.phone.system.tasks.top is caller
