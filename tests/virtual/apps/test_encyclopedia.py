import pytest

from pytest_vrski.device.actions import OpenUrl
from pytest_vrski.virtual import VirtualPhone
from pytest_vrski.virtual.apps.encyclopedia import app

TITLE = "Gannet Lighthouse"


@pytest.fixture
def data(hand):
    hand.launch(app.package)
    hand.phone.act(OpenUrl("https://encyclopedia.example.org/wiki/Gannet_Lighthouse"))
    return hand.phone.data(app.package)


def test_the_facts_change_with_the_seed():
    heights = {VirtualPhone(seed).data(app.package).articles[TITLE].facts["Height"] for seed in range(5)}
    assert len(heights) > 2


def test_every_related_article_exists(data):
    assert {article.related for article in data.articles.values()} <= set(data.articles)


def test_the_contents_open_one_section(hand, data):
    article = data.articles[TITLE]
    assert hand.sees(article.facts["Height"])
    hand.tap("Contents", "Later use")
    assert hand.sees(article.sections["Later use"])
    assert not hand.sees(article.facts["Height"])


def test_reading_fills_the_history_until_it_is_cleared(hand, data):
    hand.tap("Quick facts", "Mara Lindqvist")
    assert data.history[:2] == ["Mara Lindqvist", TITLE]
    hand.press("back", "back")
    hand.tap("Search", "Clear history", "Clear")
    assert data.history == []


def test_a_reading_list_is_filled_renamed_and_thinned(hand, data):
    hand.tap("Save", "Trip ideas", "Done", "Navigate up", "Saved", "Trip ideas", "More options", "Rename list")
    hand.type("Name", "Summer")
    hand.tap("Save", "Remove from list")
    assert data.lists == {"Saved": ["River Anner"], "Summer": ["Grey Tor", TITLE]}


def test_search_puts_titles_before_mentions(hand, data):
    hand.tap("Search Wikipedia")
    hand.type("Search Wikipedia", "river sell")
    hand.press("enter")
    titles = [element.text for element in hand.screen.find_all(element_id="page_list_item_title")]
    assert titles[:2] == ["River Sell", "Wrenfield"]
    assert data.searches == ["river sell"]
