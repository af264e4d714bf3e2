"""Articles about an invented country. Their figures change with the seed, so they must be read and not recalled."""

from dataclasses import dataclass, field

from pytest_vrski.virtual.kit import Seed

# Title, kind, the opening sentence, and the title of a related article.
_SUBJECTS = """
Wrenfield|town|is a harbour town at the mouth of the River Sell.|River Sell
Ostermoor|town|is a market town on the high moor, known for wool.|Mount Harrow
Calder Quay|town|is a fishing town that faces the northern strait.|Gannet Lighthouse
Lindenby|town|is a university town among orchards.|Edith Varley
Port Averil|town|is the capital, and the end of the coast railway.|Averil Viaduct
River Sell|river|is the busiest river in the country.|Wrenfield
River Anner|river|is a fast upland river with many mills.|Ostermoor
River Tane|river|is a slow river that waters the orchard country.|Lindenby
Mount Harrow|mountain|is a granite peak above the high moor.|Jonas Thorne
Mount Ives|mountain|is an extinct volcano with a lake in its crater.|Ash moth
Grey Tor|mountain|is a bare summit that sailors use as a mark.|Calder Quay
Gannet Lighthouse|building|is a stone lighthouse on a reef in the strait.|Mara Lindqvist
Sell Lighthouse|building|is an iron lighthouse that guards the river mouth.|Wrenfield
Averil Viaduct|building|is a railway bridge of brick arches.|Mara Lindqvist
Lindenby Observatory|building|is a domed tower built for the study of comets.|Edith Varley
Edith Varley|person|was an astronomer who charted faint comets.|Lindenby Observatory
Mara Lindqvist|person|was an engineer of bridges and sea lights.|Gannet Lighthouse
Jonas Thorne|person|was a surveyor who drew the first map of the moor.|Mount Harrow
Oren Pask|person|was a composer who collected rowing songs.|Calder Quay
Marsh heron|animal|is a wading bird of reed beds and tidal creeks.|River Tane
Moor pony|animal|is a small, hardy horse that lives half wild.|Ostermoor
Ash moth|animal|is a pale moth found only on volcanic slopes.|Mount Ives
Silver eel|animal|is a fish that goes down the rivers each autumn.|River Anner
"""
# For each kind: its description, the range and unit of each quick fact, and its sections.
_KINDS: dict[str, tuple[str, dict[str, tuple[int, int, str]], dict[str, str]]] = {
    "town": (
        "Town",
        {"Population": (8000, 90_000, ""), "Founded": (1120, 1690, "")},
        {
            "History": "A fire in {year} destroyed {count} houses. The streets were then laid out again, wider.",
            "Economy": "Most people work in trade and repair. A fair is held for {few} days each summer.",
            "Transport": "Buses run to the nearby villages, and {few} trains stop on a weekday.",
        },
    ),
    "river": (
        "River",
        {"Length": (60, 480, " km"), "Source height": (300, 990, " m")},
        {
            "Course": "It is joined by {few} larger streams and passes under {count} bridges on its way to the sea.",
            "Floods": "The worst flood on record came in {year}, after a sudden thaw.",
        },
    ),
    "mountain": (
        "Mountain",
        {"Elevation": (900, 3400, " m"), "First ascent": (1760, 1890, "")},
        {
            "Climbing": "The usual path takes {few} hours. A hut built in {year} sleeps {count} walkers.",
            "Climate": "Cloud hides the top on most days, and snow lies in the gullies until early summer.",
        },
    ),
    "building": (
        "Landmark",
        {"Height": (22, 95, " m"), "Completed": (1790, 1880, "")},
        {
            "Construction": "The work took {few} years and employed {count} masons, who lived beside the site.",
            "Later use": "It was restored in {year}, and is open to visitors in fair weather.",
        },
    ),
    "person": (
        "Historical figure",
        {"Born": (1750, 1775, ""), "Died": (1840, 1860, "")},
        {
            "Early life": "One of {few} children, the future scholar was taught at home and then at sea.",
            "Legacy": "{count} notebooks survive. They were first printed in {year}.",
        },
    ),
    "animal": (
        "Species of animal",
        {"Wild population": (2100, 60_000, ""), "First described": (1760, 1900, "")},
        {
            "Habits": "It is most active at dusk, and keeps to {few} or so favoured feeding places.",
            "Conservation": "It has been protected since {year}, and now breeds at {count} known sites.",
        },
    ),
}


@dataclass
class Article:
    title: str
    description: str
    lead: str
    facts: dict[str, str]
    sections: dict[str, str]
    related: str


@dataclass
class Data:
    #: By title, which is how every list names them.
    articles: dict[str, Article]
    lists: dict[str, list[str]]
    #: The latest first.
    history: list[str]
    searches: list[str] = field(default_factory=list)
    #: In percent.
    text_size: int = 100


def first_data(seed: Seed) -> Data:
    articles, between = dict[str, Article](), seed.random.randrange
    # Buildings come last, so that on every seed a search can find what the first page does not show.
    for line in sorted(seed.shuffled(_SUBJECTS.strip().splitlines()), key=lambda line: "|building|" in line):
        title, kind, lead, related = line.split("|")
        description, ranges, texts = _KINDS[kind]
        facts = {name: f"{between(least, most)}{unit}" for name, (least, most, unit) in ranges.items()}
        sections = {
            name: text.format(year=between(1900, 1990), count=between(20, 200), few=between(3, 10))
            for name, text in texts.items()
        }
        articles[title] = Article(title, description, f"{title} {lead}", facts, sections, related)
    known = seed.some(("River Anner", "Moor pony", "Grey Tor", "Oren Pask", "Lindenby", "Silver eel"), 5)
    return Data(articles, {"Saved": known[:1], "Trip ideas": known[1:3]}, known[2:])
