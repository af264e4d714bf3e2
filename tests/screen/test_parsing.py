import pytest

from pytest_vrski import Screen, ScreenUnreadable
from tests.support.screens import FULL, button, dump, field, keyboard, node, page, text, window

BOX = (0, 200, 500, 300)
GOOD = page(button("OK", BOX))
APPIUM = """<?xml version='1.0' encoding='UTF-8' standalone='yes' ?>
<hierarchy rotation="0" width="1080" height="2260">
  <android.widget.FrameLayout package="com.shop" bounds="[0,0][1080,2400]" displayed="true">
    <android.widget.Button text="Pay" clickable="true" bounds="[0,2300][500,2390]" displayed="true"/>
    <android.widget.Button text="Ghost" clickable="true" bounds="[0,0][500,90]" displayed="false"/>
    <android.widget.EditText text="Email" showing-hint="true" bounds="[0,100][500,190]" displayed="true"/>
  </android.widget.FrameLayout>
</hierarchy>"""


def labels(xml):
    return [element.label for element in Screen.parse(xml).elements]


@pytest.mark.parametrize(
    "spelled",
    [
        GOOD,
        GOOD.decode(),
        b"\xef\xbb\xbf" + GOOD,
        GOOD + b"UI hierchary dumped to: /dev/tty\n",
        b"WARNING: linker: unused DT entry\r\n" + GOOD,
        GOOD.replace(b"><", b">\r\n<"),
        GOOD.decode().replace("UTF-8", "UTF-16").encode("utf-16"),
    ],
    ids=["bytes", "text", "bom", "trailer", "preamble", "crlf", "utf-16"],
)
def test_a_dump_is_read_as_tools_deliver_it(spelled):
    assert labels(spelled) == ["OK"]


def test_appium_dialect():
    screen = Screen.parse(APPIUM)
    assert [(e.label, e.role, e.enabled) for e in screen.elements] == [
        ("Pay", "button", True),
        ("Email", "field", True),
    ]
    assert screen.elements[1].value == ""
    assert screen.package == "com.shop"


@pytest.mark.parametrize(
    ("written", "read"),
    [
        (b"a&#55357;", "a\ufffd"),
        (b"a&#55356;&#57173;", "a🍕"),
        (b"a&#0;b", "a\ufffdb"),
        (b"a\xff\x01", "a\ufffd\ufffd"),
    ],
)
def test_illegal_characters_are_repaired_and_the_raw_dump_is_kept(written, read):
    raw = GOOD.replace(b'"OK"', b'"%s"' % written)
    screen = Screen.parse(raw)
    assert (screen.elements[0].text, screen.xml) == (read, raw)


@pytest.mark.parametrize(
    ("xml", "cause"),
    [
        (b"", "it is empty"),
        (GOOD[:-40], "cut off"),
        (b"ERROR: could not get idle state.", "could not get idle state"),
        (b"<html><body/></html>", "not a UI dump"),
        (b'<hierarchy rotation="1" />', "blank"),
        (page(), "blank"),
        (GOOD.replace(b"</node>", b"</nod>", 1), "not well-formed"),
    ],
)
def test_what_is_not_a_screen_is_refused_with_the_cause(xml, cause):
    with pytest.raises(ScreenUnreadable, match=cause):
        Screen.parse(xml)


@pytest.mark.parametrize("entity", ['"boom"', 'SYSTEM "file:///etc/hostname"'])
def test_entities_are_not_expanded(entity):
    xml = f'<!DOCTYPE hierarchy [<!ENTITY e {entity}>]><hierarchy><node text="&e;" bounds="[0,0][9,9]"/></hierarchy>'
    with pytest.raises(ScreenUnreadable):
        Screen.parse(xml)


@pytest.mark.parametrize(
    ("body", "limit"),
    [("<node/>" * 50_001, "50,000"), ("<node>" * 300 + "</node>" * 300, "256 levels"), (" " * (21 << 20), "20 MB")],
    ids=["nodes", "levels", "bytes"],
)
def test_limits_are_named(body, limit):
    with pytest.raises(ScreenUnreadable, match=limit):
        Screen.parse(f"<hierarchy>{body}</hierarchy>")


def test_a_view_with_unreadable_bounds_is_left_out_and_the_rest_is_kept():
    assert labels(page(button("A", BOX), button("B", (1, 2, 3, 4))).replace(b"[1,2][3,4]", b"?")) == ["A"]


def test_states_are_exposed():
    xml = page(
        node("CheckBox", BOX, text="A", checkable=True, checked=True, clickable=True, enabled=False, selected=True),
        field((0, 400, 500, 500), password=True, focused=True, hint="PIN", text="PIN"),
    )
    box, pin = Screen.parse(xml).elements
    assert (box.role, box.checked, box.enabled, box.selected, box.focused) == ("checkbox", True, False, True, False)
    assert (pin.role, pin.password, pin.focused, pin.hint, pin.value) == ("field", True, True, "PIN", "")


@pytest.mark.parametrize("order", [(0, 1, 2), (2, 1, 0), (1, 2, 0)])
def test_windows_are_told_apart_in_any_order(order):
    clock = text("9:41", (0, 0, 90, 60), package="com.android.systemui")
    windows = [
        window(clock, bounds=(0, 0, 1080, 60), package="com.android.systemui"),
        window(button("A", BOX)),
        keyboard(),
    ]
    screen = Screen.parse(dump(*(windows[index] for index in order)))
    assert (screen.package, screen.keyboard.region.top) == ("com.example.app", 1500)
    assert [element.label for element in screen.elements] == ["A"]


def test_flags_for_when_the_tree_says_too_little():
    web = Screen.parse(page(node("android.webkit.WebView", FULL)))
    busy = Screen.parse(page(*(button(str(n), (0, n * 100, 90, n * 100 + 90)) for n in range(4))))
    assert (web.has_webview, web.low_signal, busy.has_webview, busy.low_signal) == (True, True, False, False)
