"""Invented channels and their videos."""

from dataclasses import dataclass, field
from typing import NamedTuple

from pytest_vrski.virtual.kit import Seed

OWNER = "@alexrowan"

# The topic of each channel, and its titles.
_CHANNELS = {
    "Small Kitchen": ("Cooking", "Sourdough for beginners|Ten-minute noodles|Sharpen any knife|Pancakes three ways"),
    "Night Signal": ("Music", "Lofi beats for a rainy desk|Piano at low tide|Jazz trio, live|First guitar chords"),
    "Plain Physics": ("Science", "Why tides come twice a day|How bridges carry weight|What colour is the sky?"),
    "Slow Roads": ("Travel", "Lisbon by tram|Night train to the north|Three days on foot|Pack one small bag"),
    "Bench Notes": ("Repairs", "Fix a flat bike tyre|Silence a dripping tap|Build a shelf for beginners"),
    "Daily Stretch": ("Fitness", "Morning yoga for beginners|Run your first 5 km|Stretches for desk days"),
    "Loop and Branch": ("Coding", "Python lists explained|Write your first test|Git without fear"),
    "Hedge Watch": ("Science", "A year with honey bees|Herons at dawn|Cats and their whiskers"),
}
TOPICS = tuple(dict.fromkeys(topic for topic, _ in _CHANNELS.values()))
_REMARKS = (
    "The part near the end finally made it click.",
    "Third time watching this.",
    "Could you make a longer one?",
    "I sent this to my whole family.",
    "No long intro. Thank you!",
)
_VIEWERS = ("@mossyboots", "@tin_robot", "@paperkite", "@late_bus", "@juniper42")


class Comment(NamedTuple):
    author: str
    text: str


@dataclass
class Video:
    title: str
    channel: str
    topic: str
    seconds: int
    views: int
    days_old: int
    comments: list[Comment]
    #: How many seconds in the user has got.
    position: float = 0


@dataclass
class Data:
    #: By title, which is how every list names them.
    videos: dict[str, Video]
    subscriptions: list[str]
    playlists: dict[str, list[str]]
    #: The latest first.
    history: list[str]
    disliked: list[str] = field(default_factory=list)
    searches: list[str] = field(default_factory=list)
    speed: float = 1
    captions: bool = False


def first_data(seed: Seed) -> Data:
    def make(title: str, channel: str, topic: str) -> Video:
        random = seed.random
        comments = list(map(Comment, random.sample(_VIEWERS, 3), random.sample(_REMARKS, 3)))
        length, views, age = random.randrange(95, 1500), random.randrange(900, 900_000), random.randrange(2, 300)
        return Video(title, channel, topic, length, views, age, comments)

    videos = [make(title, name, topic) for name, (topic, titles) in _CHANNELS.items() for title in titles.split("|")]
    known = seed.some((video.title for video in videos[1::2]), 9)
    playlists = {"Watch later": known[:2], "Liked videos": known[2:4], "Weekend": known[4:7]}
    # The last keeps its place, so that on every seed a search can find what the first page does not show.
    by_title = {video.title: video for video in [*seed.shuffled(videos[:-1]), videos[-1]]}
    return Data(by_title, seed.some(list(_CHANNELS)[1:], 3), playlists, known[5:])
