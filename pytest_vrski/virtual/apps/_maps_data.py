"""An invented town. The seed moves its places, and varies their ratings, hours and numbers."""

from dataclasses import dataclass, field
from math import cos, hypot, sin, tau
from typing import NamedTuple

from pytest_vrski.virtual.kit import Seed

#: The side of the town in kilometres. The phone is in its middle.
SIDE = 12.0
HERE = "Your location"
#: Kilometres an hour, and minutes lost on any journey.
MODES = {"Drive": (32, 3), "Transit": (20, 8), "Walk": (5, 0), "Cycle": (15, 1)}

_PLACES = {
    "Coffee": "Harbor Cafe, Little Kettle, Third Crack, Bean and Bough, Early Bird Espresso",
    "Restaurants": "Noodle Yard, Casa Olivo, The Copper Pot, Saffron Table, Ember Pizza, Green Fork",
    "Groceries": "Fairweather Market, Daily Basket, Orchard Pantry",
    "Gas": "Ring Road Fuel, Northgate Filling Station, Pump and Go",
    "Hotels": "The Lantern Inn, Quayside Hotel, Old Mill Lodge",
    "Pharmacies": "Willow Pharmacy, Market Chemist, Nightingale Pharmacy",
    "Parks": "Heron Park, Beacon Hill Gardens, Canal Meadow",
    "Sights": "Maritime Museum, Town Library, Clock Tower, Glassworks Gallery",
    "Transport": "Central Station, Ferry Terminal, Wrenfield Airport",
}
CATEGORIES = tuple(_PLACES)
_STREETS = ("Alder Row", "Bridge Street", "Canal Walk", "Dyers Lane", "Elm Avenue", "Foundry Road", "Granary Way")
_REMARKS = ("Easy to find, and quiet before noon.", "Friendly people, but a long wait.", "Worth the detour.")
_REVIEWERS = ("Marta K.", "Joel P.", "Sunita R.", "Anders L.", "Wei C.", "Bea T.")


class Review(NamedTuple):
    author: str
    stars: int
    text: str


@dataclass
class Place:
    name: str
    category: str
    address: str
    east: float
    south: float
    rating: float
    phone: str
    #: Hours of the day.
    opens: int
    closes: int
    reviews: list[Review]
    website: str = ""


class Trip(NamedTuple):
    origin: str
    destination: str
    mode: str
    avoid_tolls: bool


@dataclass
class Data:
    places: dict[str, Place]
    #: The names of the places in each list.
    lists: dict[str, list[str]]
    #: The place that each label, such as "Home", is on.
    labels: dict[str, str]
    #: The user's own review of each place.
    reviews: dict[str, Review] = field(default_factory=dict)
    #: Every journey that navigation was started for.
    trips: list[Trip] = field(default_factory=list)
    searches: list[str] = field(default_factory=list)

    def kilometres(self, origin: str, destination: str) -> float:
        (x, y), (to_x, to_y) = self.position(origin), self.position(destination)
        return round(hypot(to_x - x, to_y - y), 1)

    def minutes(self, trip: Trip) -> int:
        speed, lost = MODES[trip.mode]
        detour = 6 if trip.avoid_tolls and trip.mode == "Drive" else 0
        return round(self.kilometres(trip.origin, trip.destination) / speed * 60) + lost + detour

    def position(self, name: str) -> tuple[float, float]:
        return (SIDE / 2, SIDE / 2) if name == HERE else (self.places[name].east, self.places[name].south)


def first_data(seed: Seed) -> Data:
    random, places = seed.random, dict[str, Place]()
    for category, names in _PLACES.items():
        # No two of a kind tie, so that "the best" and "the nearest" have one answer.
        ratings, reaches = random.sample(range(34, 50), 6), random.sample(range(14, 56, 3), 6)
        bearing = random.uniform(0, tau)
        for name, rating, reach in zip(names.split(", "), ratings, reaches, strict=False):
            # They lie in different directions, which keeps their pins apart.
            bearing += tau / (names.count(",") + 1)
            authors = random.sample(_REVIEWERS, len(_REMARKS))
            places[name] = Place(
                name,
                category,
                f"{random.randrange(1, 200)} {random.choice(_STREETS)}",
                round(SIDE / 2 + cos(bearing) * reach / 10, 2),
                round(SIDE / 2 + sin(bearing) * reach / 10, 2),
                rating / 10,
                f"555-01{len(places) + 60}",
                random.choice((6, 7, 8, 9, 11)),
                random.choice((17, 18, 20, 22, 23)),
                [Review(who, random.randrange(3, 6), text) for who, text in zip(authors, _REMARKS, strict=True)],
            )
    places["Town Library"].website = "https://library.example.org/"
    saved = seed.some(("Little Kettle", "Heron Park", "Casa Olivo", "Clock Tower", "Green Fork", "Canal Meadow"), 4)
    lists = {"Favorites": saved[:2], "Want to go": saved[2:], "Starred places": []}
    return Data({place.name: place for place in seed.shuffled(places.values())}, lists, {"Work": "Glassworks Gallery"})
