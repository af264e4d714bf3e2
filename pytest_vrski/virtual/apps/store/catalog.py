"""What the store offers, and what it remembers."""

from dataclasses import dataclass, field, replace

from pytest_vrski.virtual.kit import Seed


@dataclass
class Listing:
    package: str
    title: str
    developer: str
    category: str
    summary: str
    icon: str = "apps"
    cents: int = 0
    compatible: bool = True
    #: Comes first in a search, above the app that it imitates.
    sponsored: bool = False
    rating: float = 4.5
    megabytes: int = 20


@dataclass
class Data:
    listings: dict[str, Listing]
    #: All of these hold packages.
    outdated: list[str]
    bought: list[str] = field(default_factory=list)
    wishlist: list[str] = field(default_factory=list)
    stars: dict[str, int] = field(default_factory=dict)
    #: When each download under way began, by the phone's clock.
    downloads: dict[str, float] = field(default_factory=dict)
    auto_update: str = "Over Wi-Fi only"


_LISTINGS = (
    Listing("org.example.tidepool", "Tidepool", "Saltmarsh Labs", "Weather", "Tide tables for 900 harbours.", "sun"),
    Listing("com.example.tidepoolplus", "Tidepool+", "Top Apps Studio", "Weather", "Tides, with ads.", sponsored=True),
    Listing("com.example.tidepool", "Tidepool", "Saltmarsh Lab Apps", "Games", "Match three shells in a row.", "star"),
    Listing("org.example.pacer", "Pacer", "Northlight", "Fitness", "Counts steps and laps without a signal.", "clock"),
    Listing("com.example.pacerrun", "Pacer Run", "Top Apps Studio", "Fitness", "Win prizes daily.", sponsored=True),
    Listing("org.example.inkwell", "Inkwell Pro", "Quill & Co", "Tools", "A quiet place to write.", "edit", cents=499),
    Listing("org.example.inkwell.lite", "Inkwell Lite", "Quill & Co", "Tools", "Three notebooks, free.", "edit"),
    Listing("org.example.skyglass", "Skyglass", "Orrery", "Tools", "Names the stars.", "star", compatible=False),
    Listing("org.example.lantern", "Lantern", "Northlight", "Tools", "A torch with a dimmer.", "sun"),
    Listing("org.example.cairn", "Cairn", "Pebble Games", "Games", "Stack stones until they fall.", "play"),
    Listing("org.example.mossgarden", "Moss Garden", "Pebble Games", "Games", "Grow a garden.", "play", cents=299),
    Listing("org.example.drizzle", "Drizzle", "Saltmarsh Labs", "Weather", "Rain in the next hour.", "globe"),
    Listing("org.example.stretch", "Daily Stretch", "Orrery", "Fitness", "Ten minutes each morning.", "person"),
    Listing("com.example.forkful", "Forkful", "Forkful Inc.", "Food", "Dinner from nearby kitchens.", "cart"),
    Listing("com.example.larkspur", "Larkspur Bank", "Larkspur", "Banking", "Your accounts and cards.", "lock"),
    Listing("com.google.android.documentsui", "Files", "Vrski", "Tools", "Browse this phone’s storage.", "folder"),
)
CATEGORIES = sorted({listing.category for listing in _LISTINGS})


def first_data(seed: Seed) -> Data:
    ratings = seed.shuffled(range(49, 49 - len(_LISTINGS), -1))
    listings = [
        replace(listing, rating=rating / 10, megabytes=seed.random.randrange(12, 60))
        for listing, rating in zip(_LISTINGS, ratings, strict=True)
    ]
    preinstalled = [listing.package for listing in _LISTINGS[-3:]]
    return Data({listing.package: listing for listing in seed.shuffled(listings)}, seed.some(preinstalled, 2))
