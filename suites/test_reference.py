"""Looking things up, on the virtual phone's stand-ins for Chrome and Wikipedia."""

from pytest_vrski import expect

BROWSER = "com.android.chrome"
ENCYCLOPEDIA = "org.wikipedia"
BROWSER_MENU = "Customize and control Google Chrome"


def test_an_address_opens_a_web_page(vrski):
    vrski.launch(BROWSER, restart=True)
    vrski.type("weather.example.com", into="Search or type web address")
    vrski.press("enter")
    expect(vrski.find(element_id="url_bar")).to_have_text("weather.example.com")
    assert vrski.screen().has_webview


def test_a_page_is_bookmarked(vrski):
    vrski.open_url("https://example.org/")
    vrski.tap(BROWSER_MENU)
    vrski.tap("Bookmark")
    vrski.tap(BROWSER_MENU)
    vrski.tap("Bookmarks")
    expect(vrski.find("Community Pages")).to_be_visible()


def test_one_article_leads_to_another(vrski):
    vrski.launch(ENCYCLOPEDIA, restart=True)
    vrski.type("lighthouse", into="Search Wikipedia")
    vrski.tap("Gannet Lighthouse")
    vrski.scroll_to("Mara Lindqvist")
    vrski.tap("Mara Lindqvist")
    expect(vrski.find(contains="engineer of bridges")).to_be_visible()
