import pytest

from pytest_vrski.device.actions import OpenUrl
from pytest_vrski.virtual import VirtualPhone
from pytest_vrski.virtual.apps._maps_data import CATEGORIES, HERE, Review, Trip
from pytest_vrski.virtual.apps.maps import app


@pytest.fixture
def data(hand):
    hand.phone.act(OpenUrl("geo:0,0?q=Harbor+Cafe"))
    return hand.phone.data(app.package)


@pytest.mark.parametrize("seed", range(10))
def test_no_two_places_of_a_kind_tie(seed):
    data = VirtualPhone(seed).data(app.package)
    for category in CATEGORIES:
        places = [place for place in data.places.values() if place.category == category]
        assert len({place.rating for place in places}) == len(places)
        assert len({data.kilometres(HERE, place.name) for place in places}) == len(places)


def test_results_sort_by_distance(hand, data):
    hand.phone.act(OpenUrl("geo:0,0?q=coffee"))
    hand.tap("Sort by: Relevance", "Distance")
    shown = [element.text for element in hand.screen.find_all(element_id="title")]
    assert len(shown) > 3
    assert shown == sorted(shown, key=lambda name: data.kilometres(HERE, name))


def test_a_place_is_saved_and_labelled(hand, data):
    hand.tap("Save", "Want to go", "Done", "Add label")
    hand.type("Label", "Home")
    hand.tap("Save")
    assert "Harbor Cafe" in data.lists["Want to go"]
    assert data.labels["Home"] == "Harbor Cafe"


def test_a_review_needs_stars(hand, data):
    hand.tap("Write a review", "Post")
    assert not data.reviews
    hand.tap("4 stars")
    hand.type("Share details of your visit", "Good buns")
    hand.tap("Post")
    assert data.reviews == {"Harbor Cafe": Review("You", 4, "Good buns")}


def test_navigation_starts_only_with_the_location(hand, data):
    walk = Trip(HERE, "Harbor Cafe", "Walk", False)
    hand.tap("Directions", "Walk")
    assert hand.sees(f"{data.minutes(walk)} min")
    hand.tap("Start")
    assert not data.trips
    hand.tap("While using the app")
    assert data.trips == [walk]
    assert hand.sees("Exit navigation")


def test_a_route_can_start_elsewhere(hand, data):
    hand.tap("Directions", "Start location", "Canal Meadow")
    assert hand.sees(f"{data.kilometres('Canal Meadow', 'Harbor Cafe')} km")


def test_a_place_is_shared_to_a_note(hand, data):
    hand.tap("Share", "Keep Notes", "Save")
    assert data.places["Harbor Cafe"].address in hand.phone.data("com.google.android.keep").notes[0].body
    assert hand.app == app.package
