import pytest

from pytest_vrski.device.actions import OpenUrl, Touch
from pytest_vrski.virtual.apps._browser_data import Link
from pytest_vrski.virtual.apps.browser import app
from pytest_vrski.virtual.scene import compose

ADDRESS_BAR = "Search or type web address"
MENU = "Customize and control Google Chrome"


@pytest.fixture
def data(hand):
    hand.launch(app.package)
    return hand.phone.data(app.package)


def go(hand, words):
    hand.tap(ADDRESS_BAR)
    hand.type(ADDRESS_BAR, words)
    hand.press("enter")


def drawn(hand):
    return {node.view.text: node.shown for node in compose(hand.phone.system).window.nodes if not node.dumped}


def follow(hand, link):
    left, top, right, bottom = drawn(hand)[link]
    hand.phone.act(Touch((left + right) // 2, (top + bottom) // 2))


def test_a_page_is_only_in_pixels_and_its_links_take_taps(hand, data):
    go(hand, "https://WWW.Example.com/")
    assert hand.screen.has_webview
    assert b"Plain Recipes" not in hand.phone.dump()
    follow(hand, "Plain Recipes")
    assert [visit.url for visit in data.history[:2]] == ["recipes.example.com", "example.com"]
    hand.press("back")
    assert data.tabs[0].url == "example.com"
    hand.tap(MENU, "Forward")
    assert hand.sees("recipes.example.com")


def test_every_link_leads_somewhere(data):
    links = [line.url for page in data.web.values() for line in page.body if isinstance(line, Link)]
    assert {url for url in links if ":" not in url} <= set(data.web)


def test_words_are_searched_for(hand, data):
    go(hand, "weather tomorrow")
    follow(hand, "Weather tomorrow")
    assert data.tabs[0].url == "weather.example.com/tomorrow"


@pytest.mark.parametrize(
    ("url", "error"), [("nowhere.example.net", "ERR_NAME_NOT_RESOLVED"), ("example.com/none", "HTTP ERROR 404")]
)
def test_another_address_gets_an_error_page(hand, data, url, error):
    go(hand, url)
    assert error in drawn(hand)
    assert data.history[0].url != url


def test_incognito_keeps_no_history(hand, data):
    before = list(data.history)
    hand.tap(MENU, "New Incognito tab")
    go(hand, "example.org")
    assert (data.tabs[0].url, data.history) == ("example.org", before)


def test_a_link_from_outside_gets_a_tab_and_can_download(hand, data):
    hand.phone.act(OpenUrl("https://ferry.example.org/"))
    assert (len(data.tabs), data.tabs[0].url) == (4, "ferry.example.org")
    follow(hand, "Download the timetable")
    assert "The last boat" in hand.shell("cat /sdcard/Download/timetable.txt")


def test_tabs_are_switched_and_closed(hand, data):
    hand.tap("Switch or close tabs", "Close Rain jacket tab", "Walking boots")
    assert [tab.url for tab in data.tabs] == ["shop.example.com/boots", ""]
    hand.tap("Switch or close tabs", "More options", "Close all tabs", "Close all")
    assert [tab.url for tab in data.tabs] == [""]


def test_a_bookmark_outlives_the_history(hand, data):
    go(hand, "example.org")
    hand.tap(MENU, "Bookmark", MENU, "History", "Delete browsing data", "Delete data")
    assert (data.bookmarks["example.org"], data.history) == ("Community Pages", [])
