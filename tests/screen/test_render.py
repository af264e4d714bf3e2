import io
import re

from PIL import Image

from pytest_vrski import Screen
from pytest_vrski.screen.marks import with_marks
from tests.support.screens import button, dump, field, keyboard, node, page, text, window
from tests.support.stage import png


def line(number):
    return (0, 200 * number, 1080, 200 * number + 150)


def wifi_row(on, summary="Home"):
    toggle = node("Switch", (900, 400, 1080, 550), checkable=True, checked=on)
    return node("LinearLayout", line(2), text("Wi-Fi", line(2)), text(summary, line(2)), toggle, clickable=True)


def without_tags(view):
    return re.sub(r"(?m)^[a-z](\d+) ", r"\1 ", view).splitlines()


def test_one_line_for_each_thing_that_can_be_read_or_used():
    app = window(
        text("Internet", line(1)),
        wifi_row(on=True),
        field(line(3), hint="Name", text="Ada", focused=True),
        button("Save", line(4), enabled=False),
        node("ImageButton", line(5), id="more", clickable=True),
        node("ImageButton", line(6), clickable=True),
        node("FrameLayout", line(7)),
    )
    assert without_tags(Screen.parse(dump(app, keyboard())).render()) == [
        "com.example.app",
        "- Internet",
        "1 Wi-Fi | Home [switch on]",
        "2 Ada | Name [field focused]",
        "3 Save [disabled]",
        "4 #more",
        "5 @540,1275",
        "[keyboard]",
    ]


def test_a_long_label_is_cut_and_can_be_read_whole():
    screen = Screen.parse(page(text("word " * 40, line(1))))
    assert screen.render().endswith("word " * 12 + "…")
    assert screen.render(full=True).endswith(("word " * 40).strip())


def test_screen_text_cannot_forge_a_line_or_steer_the_terminal():
    view = Screen.parse(page(text("Hi\na9 Pay\x9b2J\u202e", line(1)))).render()
    assert view.splitlines()[1:] == ["- Hi a9 Pay2J"]


def test_a_label_is_not_dropped_for_being_part_of_another():
    view = Screen.parse(page(text("115", line(1)), text("15", line(2)), text("5", line(3)))).render()
    assert view.splitlines()[1:] == ["- 115", "- 15", "- 5"]


def test_marks_outline_each_control():
    screen = Screen.parse(page(button("A", line(1)), text("B", line(3))))
    image = Image.open(io.BytesIO(with_marks(png("white"), screen)))
    assert min(image.getpixel((540, 201))) < 150 < min(image.getpixel((540, 601)))


def test_a_diff_in_words_leaves_out_clocks_and_movement():
    old = page(text("9:41", line(0)), wifi_row(on=False), button("Save", line(3)), button("Help", line(4), id="help"))
    new = page(text("9:42", line(0)), wifi_row(on=True), button("Done", line(5)), text("Rate us", line(6)))
    assert Screen.parse(old).diff(Screen.parse(new)) == [
        '"Wi-Fi" is now on',
        '"Save" is now "Done"',
        '"Help" is gone',
        'new text "Rate us"',
    ]
    assert Screen.parse(old).diff(Screen.parse(old.replace(b"9:41", b"9:59"))) == []


def test_a_switch_of_its_own_shares_its_rows_line_and_what_is_covered_has_no_ref():
    toggle = node("Switch", (900, 400, 1080, 550), checkable=True, clickable=True)
    row = node("LinearLayout", line(2), text("Wi-Fi", (0, 400, 500, 550)), toggle, clickable=True)
    screen = Screen.parse(page(row))
    assert screen.render().splitlines()[1:] == [f"{screen.tag}1 Wi-Fi [switch off {screen.tag}2]"]
    dialog = window(button("OK", line(5)), bounds=(0, 900, 1080, 1300))
    assert without_tags(Screen.parse(dump(window(button("Page", line(1))), dialog)).render())[1:] == [
        "- Page [covered]",
        "2 OK",
    ]
