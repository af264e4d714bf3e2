"""uiautomator2's selectors, with the meaning that its server's source gives them."""

import pytest
from uiautomator2.exceptions import RPCUnknownError, UiObjectNotFoundError

from pytest_vrski.device import Reply
from pytest_vrski.device.actions import Touch, Type
from tests.support.screens import PACKAGE, button, page, text, window
from tests.wire.stub import SHOP, shop

LOADING = page(text("Loading", (0, 0, 9, 9)))


@pytest.mark.parametrize(
    ("criteria", "exists"),
    [
        ({"text": "Gift wrap"}, True),
        ({"text": "gift wrap"}, False),
        ({"text": "Gift"}, False),
        ({"text": "Hidden"}, False),
        ({"textContains": "ift w"}, True),
        ({"textStartsWith": "wrap"}, False),
        ({"textMatches": "Gift"}, False),
        ({"textMatches": r"Pay \d €"}, True),
        ({"textMatches": "(?i)none|(?i)GIFT WRAP"}, True),
        ({"textMatches": r"\QPay . \E€"}, False),
        ({"textMatches": r"\QPay 5 \E€"}, True),
        ({"description": "Pay now", "clickable": True}, True),
        ({"descriptionStartsWith": "Pay", "clickable": False}, False),
        ({"className": ".Switch", "checked": True}, True),
        ({"className": ".LinearLayout", "checked": True}, False),
        ({"resourceId": "name"}, False),
        ({"resourceIdMatches": ".*:id/name", "focused": True, "packageName": PACKAGE}, True),
        ({"className": "android.widget.LinearLayout", "index": 2}, True),
        ({"className": "android.widget.LinearLayout", "index": 3}, False),
        ({"textStartsWith": "Gift", "instance": 1}, True),
        ({"textStartsWith": "Gift", "instance": 2}, False),
        ({}, True),
        # The plain kind of selector against the kind that an instance brings in.
        ({"textContains": "WRAP"}, False),
        ({"textContains": "WRAP", "instance": 0}, True),
        ({"textMatches": "Express.*"}, False),
        ({"textMatches": "Express.*", "instance": 0}, True),
        ({"text": "11:54"}, True),
        ({"text": "11:54", "instance": 0}, False),
    ],
)
def test_exists(u2, stub, criteria, exists):
    assert u2(**criteria).exists() is exists
    assert stub.calls == ["dump"]


def test_counting_and_instances(u2):
    titles = u2(resourceId="android:id/title")
    assert [title.get_text() for title in titles] == ["Gift wrap", "Gift note", "Express\ndelivery"]
    assert (titles.count, titles[1].count, titles[3].count) == (3, 1, 0)
    assert titles[-1].get_text() == "Express\ndelivery"
    assert [info["bounds"]["top"] for info in titles.info_list()] == [400, 600, 800]


def test_chains(u2):
    switch = {"className": "android.widget.Switch"}
    assert u2(text="Gift note").sibling(**switch).info["checked"] is True
    assert u2(text="Gift wrap").sibling(**switch).info["checked"] is False
    assert u2(text="Gift note").right(**switch).info["checked"] is True
    assert u2(scrollable=True).child(**switch).count == 3
    assert u2(scrollable=True).child(index=1, clickable=True).child(index=0).get_text() == "Gift note"
    # The first row has no such child, so the search goes on to the second.
    assert u2(clickable=True).child(checked=True).info["bounds"]["top"] == 600
    assert not u2(scrollable=True).child(scrollable=True).exists


def test_a_dialog_is_the_active_window(u2, stub):
    dialog = window(button("Gift card", (90, 900, 500, 999)), bounds=(90, 900, 990, 1400))
    stub.frames = [SHOP.replace(b"</hierarchy>", dialog.encode() + b"</hierarchy>")]
    assert [info["text"] for info in u2(textStartsWith="Gift").info_list()] == ["Gift card"]


def test_info(u2):
    assert u2(textStartsWith="Express").info == {
        "bounds": {"left": 0, "top": 800, "right": 800, "bottom": 1000},
        "visibleBounds": {"left": 0, "top": 800, "right": 800, "bottom": 900},
        "childCount": 0,
        "className": "android.widget.TextView",
        "contentDescription": None,
        "packageName": PACKAGE,
        "resourceName": "android:id/title",
        "text": "Express\ndelivery",
        "enabled": True,
        **dict.fromkeys(("checkable", "checked", "clickable", "longClickable", "scrollable"), False),
        **dict.fromkeys(("focusable", "focused", "selected"), False),
    }


def test_what_is_not_there_raises_the_clients_own_error(u2):
    with pytest.raises(UiObjectNotFoundError):
        u2(text="Nothing").bounds()


def test_clicks_aim_at_the_visible_part(u2, stub):
    row = u2(textStartsWith="Express")
    row.click()
    u2.jsonrpc.click(row.selector)
    u2.jsonrpc.longClick(row.selector)
    assert stub.requests == [Touch(400, 850), Touch(400, 850), Touch(400, 850, 750)]


def test_set_text_touches_only_a_field_without_the_focus(u2, stub):
    u2(resourceId=f"{PACKAGE}:id/name").set_text("Grace")
    u2(resourceId=f"{PACKAGE}:id/name").clear_text()
    stub.frames = [*[SHOP] * 5, shop(focus="city")]
    u2(resourceId=f"{PACKAGE}:id/city").set_text("Paris")
    assert stub.requests == [Type("Grace"), Type(""), Touch(540, 350), Type("Paris")]
    assert stub.frames == [shop(focus="city")], "typed before the focus had moved"


def test_set_text_never_types_into_another_field(u2, stub):
    with pytest.raises(RPCUnknownError, match="did not take the focus"):
        u2(resourceId=f"{PACKAGE}:id/city").set_text("Paris")
    assert stub.requests == [Touch(540, 350)]


@pytest.mark.parametrize("dumped", ["Hi ..", "Hi 🍕"])
def test_an_emoji_is_found_however_the_dump_spells_it(u2, stub, dumped):
    stub.frames = [SHOP.replace(b"Ada", dumped.encode())]
    assert (u2(text="Hi 🍕").count, u2(textContains="🍕").count, u2(textMatches="Hi 🍕+").count) == (1, 1, 1)
    assert u2(text="Hi 🍕").get_text() == dumped
    stub.answers["getText"] = Reply("Hi 🍕")
    assert u2(text="Hi 🍕").get_text() == "Hi 🍕"


def test_waits_poll_on_the_devices_clock(u2, stub):
    stub.frames = [LOADING, LOADING, LOADING, SHOP]
    assert u2(text="Ada").wait(timeout=20)
    assert (stub.calls, stub.clock.now()) == (["dump"] * 4, 0.3)
    stub.frames = [SHOP, LOADING]
    assert u2(text="Ada").wait_gone(timeout=20)


@pytest.mark.parametrize("start_ms", [0, 100, 700, 123_456_789])
def test_a_wait_that_times_out_dumps_as_often_whenever_it_starts(u2, stub, start_ms):
    stub.clock.milliseconds = start_ms
    assert not u2(text="Nothing").wait(timeout=0.3)
    assert (stub.calls, stub.clock.milliseconds - start_ms) == (["dump"] * 4, 300)


def test_a_wait_counts_from_its_first_dump(u2, stub):
    dump = stub.dump

    def slow_dump():
        stub.clock.sleep(5)
        return dump()

    stub.dump = slow_dump
    stub.frames = [LOADING, SHOP]
    assert u2(text="Ada").wait(timeout=1)


@pytest.mark.parametrize(
    ("criteria", "message"),
    [({"textMatches": "("}, "PatternSyntaxException"), ({"text": None}, "text must be a str")],
)
def test_a_bad_selector_says_what_is_wrong(u2, criteria, message):
    with pytest.raises(RPCUnknownError, match=message):
        u2(**criteria).exists()
