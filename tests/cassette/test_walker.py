import pytest

from pytest_vrski import CassetteMismatch, CassetteMissing, connect, expect
from tests.support.screens import button, dump, field, node, text, window
from tests.support.stage import Stage

SYSTEM = "com.android.systemui"


def shown(title, *more, clock="9:41"):
    bar = window(text(f"{clock}, 80%", (0, 0, 200, 60), package=SYSTEM), bounds=(0, 0, 1080, 60), package=SYSTEM)
    views = [text(title, (0, 100, 900, 200)), text(clock, (0, 200, 900, 300))]
    return dump(bar, window(*views, button("A", (0, 400, 900, 500)), button("B", (0, 600, 900, 700)), *more))


def record(folder, taps, *screens):
    with connect(Stage(*screens), record=folder, screenshots="asked") as phone:
        for label in taps:
            phone.tap(label)


def title_after(folder, taps):
    with connect(f"cassette:{folder}") as phone:
        for label in taps:
            phone.tap(label)
        return phone.screen().elements[0].label


def test_any_recorded_edge_can_be_taken_whatever_the_clock_shows(tmp_path):
    record(tmp_path / "1", "AA", shown("Start"), shown("Hub"), shown("One"))
    record(tmp_path / "deep" / "2", "B", shown("Hub", clock="17:05"), shown("Two"))
    assert (title_after(tmp_path, "AA"), title_after(tmp_path, "AB")) == ("One", "Two")
    with pytest.raises(CassetteMismatch, match=r'(?s)tap button "B".*Recorded here:\s+tap button "A"'):
        title_after(tmp_path, "B")


@pytest.mark.parametrize(
    "variant",
    [
        lambda on: node("Switch", (0, 900, 200, 1000), checkable=True, checked=on),
        lambda on: text("$500" if on else "$5", (0, 900, 200, 1000)),
        lambda on: field((0, 900, 900, 1000), text="10:00" if on else "11:00"),
    ],
    ids=["switch", "price", "field"],
)
def test_screens_that_differ_in_state_are_never_merged(tmp_path, variant):
    record(tmp_path / "1", "A", shown("Hub", variant(True)), shown("One"))
    record(tmp_path / "2", "B", shown("Hub", variant(False)), shown("Two"))
    with pytest.raises(CassetteMismatch):
        title_after(tmp_path, "B")


def test_it_stays_in_its_cassette_and_else_takes_the_longest_continuation(tmp_path):
    record(tmp_path / "1", "A", shown("Hub"), shown("Own"))
    record(tmp_path / "2", "AAA", shown("Hub"), shown("Other"), shown("x"), shown("y"))
    record(tmp_path / "3", "B", shown("Hub"), shown("Short"))
    record(tmp_path / "4", "BA", shown("Hub"), shown("Long"), shown("z"))
    assert (title_after(tmp_path, "A"), title_after(tmp_path, "B")) == ("Own", "Long")
    assert title_after(f"{tmp_path / '2'}#2", "A") == "y"


def test_a_launch_or_a_tap_may_come_as_a_shell_command(tmp_path):
    with connect("virtual", record=tmp_path) as phone:
        phone.launch("com.android.settings")
        x, y = phone.tap("Network & internet").target.bounds.center
    with connect(f"cassette:{tmp_path}") as phone:
        assert phone.shell("monkey -p com.android.settings 1").exit_code == 0
        phone.shell(f"input tap {x} {y}")
        expect(phone.find("Airplane mode")).to_be_visible()
        assert phone.current_app().package == "com.android.settings"
        with pytest.raises(CassetteMismatch, match="No answer was recorded"):
            phone.shell("settings get global wifi_on")


def test_a_folder_with_no_cassette_is_refused(tmp_path):
    with pytest.raises(CassetteMissing, match="no cassette at or below"):
        connect(f"cassette:{tmp_path}")
