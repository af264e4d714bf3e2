"""What a page is given. It follows from the seed, the app and the page alone, so it is the same in every frame."""

from functools import lru_cache
from random import Random
from typing import NamedTuple

from pytest_vrski.virtual.clutter import words

# The chance of each addition at level 1. They are set so that benchmarks/bench_clutter.py finds what real screens have.
_ICONS = _LINKS = _TOPICS = _ROW_BUTTONS = 1
_CHIPS = 0.7
_LANGUAGES = 0.3
_PROMO = 0.4
_ADVERT = 0.4
_UNLABELLED = 0.54


class Plan(NamedTuple):
    """The additions for one page, which takes those that it has a place for. What is empty is left out."""

    icons: list[str]
    #: Whether the first icon of its toolbar or search bar, and one beside its chips, have no description.
    unlabelled: bool
    chips: list[str]
    links: list[str]
    languages: list[str]
    #: What a search suggests below what it has found.
    topics: list[str]
    row_button: str
    promo: tuple[str, str] | None
    advert: tuple[str, str] | None
    advert_mark: str
    #: The app's look: the colour of its toolbar, and the greatest radius of its buttons and cards.
    toolbar_fill: str
    roundness: float


@lru_cache(maxsize=512)
def plan_for(seed: int, level: float, package: str, page: str) -> Plan:
    """Draws a page's plan. A higher level adds to what a lower one has."""
    of_page, of_app = Random(f"{seed}:clutter:{package}:{page}"), Random(f"{seed}:clutter:{package}")

    def happens(chance: float) -> bool:
        return of_page.random() < chance * level

    first, last = of_app.sample([label for label in words.ICONS if label != words.HELP], 2)
    icons, chips = [first, words.HELP, last], of_page.sample(words.CHIPS, 5)
    links, languages = [words.HELP, *of_app.sample(words.LINKS, 3)], of_app.sample(words.LANGUAGES, 4)
    row_button, mark = of_app.choice(words.ROW_BUTTONS), of_app.choice(words.ADVERT_MARKS)
    promo, advert = of_page.choice(words.PROMOS), of_page.choice(words.ADVERTS)
    topics = of_page.sample(words.TOPICS, 6)
    return Plan(
        icons=icons if happens(_ICONS) else [],
        unlabelled=happens(_UNLABELLED),
        chips=chips if happens(_CHIPS) else [],
        links=links if happens(_LINKS) else [],
        languages=languages if happens(_LANGUAGES) else [],
        topics=topics if happens(_TOPICS) else [],
        row_button=row_button if happens(_ROW_BUTTONS) else "",
        promo=promo if happens(_PROMO) else None,
        advert=advert if happens(_ADVERT) else None,
        advert_mark=mark,
        # Never "tonal", the fill by which a button in the toolbar shows that it is on.
        toolbar_fill=of_app.choice(("", "surface", "surface")),
        roundness=of_app.choice((4, 10, 28)),
    )
