import pytest

from pytest_vrski.device.actions import OpenUrl
from pytest_vrski.virtual.apps.video import app

TITLE = "Sourdough for beginners"


@pytest.fixture
def data(hand):
    hand.launch(app.package)
    hand.tap(TITLE)
    return hand.phone.data(app.package)


def position_after(hand, seconds):
    hand.phone.clock.sleep(seconds)
    return hand.phone.data(app.package).videos[TITLE].position


def test_the_position_follows_the_clock_until_a_pause(hand, data):
    assert position_after(hand, 65) == 65
    assert hand.sees("1:05")
    hand.tap("Pause video")
    assert position_after(hand, 30) == 65
    assert data.history[0] == TITLE


def test_a_quick_pause_and_play_does_not_double_the_speed(hand, data):
    hand.tap("Pause video", "Play video")
    assert position_after(hand, 10) == 10


def test_speed_and_skipping(hand, data):
    hand.tap("Fast forward 10 seconds", "Playback speed", "2x")
    assert position_after(hand, 5) == 20


def test_it_stops_at_the_end_and_plays_again_from_the_start(hand, data):
    assert position_after(hand, 2000) == data.videos[TITLE].seconds
    hand.tap("Play video")
    assert position_after(hand, 3) == 3


def test_leaving_pauses(hand, data):
    hand.press("home")
    assert position_after(hand, 10) == 0


def test_a_snapshot_goes_on_playing(hand, data):
    snapshot = hand.phone.snapshot()
    position_after(hand, 30)
    hand.phone.restore(snapshot)
    assert position_after(hand, 4) == 4


def test_a_dislike_takes_back_a_like(hand, data):
    hand.tap("Like")
    assert TITLE in data.playlists["Liked videos"]
    hand.tap("Dislike")
    assert (TITLE in data.playlists["Liked videos"], data.disliked) == (False, [TITLE])


def test_subscribing_and_commenting(hand, data):
    hand.tap("Subscribe", "Comments")
    hand.type("Add a comment", "It rose!")
    hand.tap("Send comment")
    assert "Small Kitchen" in data.subscriptions
    assert data.videos[TITLE].comments[0] == ("@alexrowan", "It rose!")


def test_a_playlist_is_made_and_deleted(hand, data):
    hand.tap("Save", "New playlist")
    hand.type("Name", "Baking")
    hand.tap("Save", "Done")
    assert data.playlists["Baking"] == [TITLE]
    hand.tap("Minimize", "You", "Baking", "More options", "Delete playlist", "Delete")
    assert "Baking" not in data.playlists


def test_a_link_plays_its_video(hand):
    hand.phone.act(OpenUrl("https://video.example.com/watch?v=Sourdough+for+beginners"))
    assert position_after(hand, 2) == 2
    hand.phone.act(OpenUrl("https://video.example.com/watch?v=nothing"))
    assert hand.sees("This video is unavailable")
