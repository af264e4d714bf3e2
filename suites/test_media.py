"""Watching videos, on the virtual phone's stand-in for YouTube."""

import pytest

from pytest_vrski import expect

VIDEO = "com.google.android.youtube"


@pytest.fixture
def watching(vrski):
    vrski.launch(VIDEO, restart=True)
    vrski.tap("Search")
    vrski.type("sourdough")
    vrski.press("enter")
    vrski.tap("Sourdough for beginners")
    return vrski


def test_a_video_plays_until_it_is_paused(watching):
    expect(watching.find(element_id="time_bar_current_time")).to_have_text("0:03")
    watching.tap("Pause video")
    expect(watching.find("Play video")).to_be_visible()


def test_subscribing_to_the_channel(watching):
    watching.tap("Subscribe")
    expect(watching.find("Subscribed")).to_be_visible()


def test_a_video_is_saved_for_later(watching):
    watching.tap("Save")
    watching.tap("Watch later")
    watching.tap("Done")
    watching.launch(VIDEO, restart=True)
    watching.tap("You")
    watching.tap("Watch later")
    expect(watching.find("Sourdough for beginners")).to_be_visible()
