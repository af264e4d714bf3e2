"""Places and directions, on the virtual phone's stand-in for Maps."""

from pytest_vrski import expect

MAPS = "com.google.android.apps.maps"


def minutes(vrski):
    return int(vrski.find(element_id="trip_duration").text().removesuffix(" min"))


def test_a_place_is_found_and_saved(vrski):
    vrski.launch(MAPS, restart=True)
    vrski.type("museum", into="Search here")
    vrski.press("enter")
    vrski.tap("Maritime Museum")
    vrski.tap("Save")
    vrski.tap("Want to go")
    vrski.tap("Done")
    expect(vrski.find("Saved in Want to go")).to_be_visible()


def test_walking_takes_longer_than_driving(vrski):
    vrski.open_url("geo:0,0?q=Central+Station")
    vrski.tap("Directions")
    driving = minutes(vrski)
    vrski.tap("Walk")
    assert minutes(vrski) > driving


def test_navigation_starts(vrski):
    vrski.grant(MAPS, "ACCESS_FINE_LOCATION")
    vrski.open_url("google.navigation:q=Ferry+Terminal")
    vrski.tap("Start")
    expect(vrski.find(contains="Reach Ferry Terminal")).to_be_visible()
