"""A map of one town: find places, save, label and review them, and get directions."""

from collections.abc import Callable
from datetime import time, timedelta
from functools import partial
from urllib.parse import parse_qsl, quote_plus

from pytest_vrski.virtual import kit
from pytest_vrski.virtual.apps import _library as library
from pytest_vrski.virtual.apps._maps_data import CATEGORIES, HERE, MODES, SIDE, Data, Place, Review, Trip, first_data
from pytest_vrski.virtual.kit import CENTER, FILL, FIT, App, Child, Chip, Column, Item, Nest, Row, Text, Ui, View

app = App(
    "com.google.android.apps.maps",
    "Maps",
    data=first_data,
    traces=["searches"],
    icon="place",
    color="#1e8e4e",
    adverts=True,
)
MapsUi = Ui[Data]

_SECTIONS = {"Explore": "place", "You": "star", "Contribute": "add"}
_FIXED_LISTS = ("Favorites", "Want to go", "Starred places")
_SEARCH_HINT = "Search here"
_SITE = "https://maps.example.com/"


@app.home("com.google.android.maps.MapsActivity")
def home(ui: MapsUi) -> View:
    section = kit.current_tab(ui, _SECTIONS)
    bar = kit.SearchBar(_SEARCH_HINT, ui.to(search), id="search_omnibox_text_box", desc=_SEARCH_HINT)
    body = {"Explore": _explore_tab, "You": _saved_tab, "Contribute": _reviews_tab}[section](ui)
    return kit.Page(ui, Nest("FrameLayout#search_omnibox_container", bar), body, bottom=kit.BottomNav(ui, _SECTIONS))


def _explore_tab(ui: MapsUi) -> View:
    chips = kit.Strip(*(Chip(name, ui.to(results, name)) for name in CATEGORIES), pad=(16, 0, 16, 8))
    sights = [place.name for place in ui.data.places.values() if place.category == "Sights"]
    return Column(Nest("FrameLayout#below_search_omnibox_container", chips), _map(ui, sights, FILL), height=FILL)


def _map(ui: MapsUi, names: list[str], height: float) -> View:
    """A map with a pin for each name. As on a phone, the pins take taps but are not dumped."""

    def pin(name: str) -> View:
        east, south = ui.data.position(name)
        here = name == HERE
        mark = kit.Icon("radio_on" if here else "place", color="accent" if here else "error")
        has_room = height == FILL or len(names) < 3
        label = has_room and not here and Text(name, size=11, lines=1)
        tap = None if here else ui.to(details, name)
        return Column(mark, label, width=FIT, align=CENTER, place=(east / SIDE, south / SIDE), on_tap=tap)

    shares = (0.15, 0.4, 0.62, 0.85)
    roads = [View("View", width=FILL, height=4, fill="background", place=(0, share)) for share in shares]
    roads += [View("View", width=4, height=FILL, fill="background", place=(share, 0)) for share in shares]
    pins = map(pin, dict.fromkeys([HERE, *names]))
    drawing = kit.Stack(*roads, *pins, class_name="android.view.TextureView", desc="Map", height=height, fill="tonal")
    drawing.pixels_only = True
    return Nest("FrameLayout#mainmap_container FrameLayout#map_frame", drawing)


def _saved_tab(ui: MapsUi) -> View:
    def labelled(label: str, name: str) -> View:
        remove = kit.IconButton("close", f"Remove label {label}", partial(ui.data.labels.pop, label))
        return Item(label, name, ui.to(details, name), icon="home", end=remove)

    trips = [Item(trip.destination, trip.mode, ui.to(directions, trip), icon="clock") for trip in ui.data.trips[::-1]]
    return kit.Scroll(
        kit.Heading("Your lists"),
        *library.ListRows(ui, ui.data.lists, "list", "place", saved_list),
        kit.Heading("Labeled"),
        *(labelled(label, name) for label, name in ui.data.labels.items()),
        bool(trips) and kit.Heading("Recent trips"),
        *trips[:10],
    )


def saved_list(ui: MapsUi, name: str) -> View:
    return library.ListPage(ui, ui.data.lists, "list", name, partial(_place_row, ui), _FIXED_LISTS)


def _reviews_tab(ui: MapsUi) -> View:
    def row(name: str, review: Review) -> View:
        ask = partial(kit.confirm, ui, "Delete this review?", partial(ui.data.reviews.pop, name), ok="Delete")
        delete = kit.IconButton("delete", f"Delete review of {name}", ask)
        return Item(name, _review_text(review), ui.to(write_review, name), end=delete)

    rows = [row(name, review) for name, review in ui.data.reviews.items()]
    return kit.Scroll(kit.Heading("Your reviews"), *(rows or [library.EmptyNotice("Open a place to write a review")]))


def _review_text(review: Review) -> str:
    return f"{kit.counted(review.stars, 'star')}. {review.text}".strip()


def _matching_places(ui: MapsUi, query: str) -> list[Place]:
    def words(place: Place) -> list[str]:
        return [place.name, place.category, place.address, *_labels_of(ui, place.name)]

    return [place for place in ui.data.places.values() if library.matches(query, *words(place))]


def _labels_of(ui: MapsUi, name: str) -> list[str]:
    return [label for label, labelled in ui.data.labels.items() if labelled == name]


def _is_open(ui: MapsUi, place: Place) -> bool:
    return place.opens <= ui.system.minute.hour < place.closes


def _opening_status(ui: MapsUi, place: Place) -> str:
    state, hour = ("Open, closes", place.closes) if _is_open(ui, place) else ("Closed, opens", place.opens)
    return f"{state} {kit.clock_time(time(hour))}"


def _rating_and_distance(ui: MapsUi, place: Place) -> View:
    return Row(
        Text(f"{place.rating}", id="rating", desc=f"{place.rating} stars", size=14),
        kit.Icon("star", width=14, height=14, color="accent"),
        Text(place.category, id="category", size=14, color="muted"),
        Text(f"{ui.data.kilometres(HERE, place.name)} km", id="distance", size=14, color="muted"),
        gap=8,
    )


def _place_row(ui: MapsUi, name: str) -> View:
    place = ui.data.places[name]
    return Column(
        Text(name, id="title", size=18, lines=1),
        _rating_and_distance(ui, place),
        Text(f"{place.address}. {_opening_status(ui, place)}", id="status", size=14, lines=1, color="muted"),
        class_name="RelativeLayout",
        on_tap=ui.to(details, name),
        pad=(20, 12, 12, 12),
        gap=2,
    )


def search(ui: MapsUi, query: str = "") -> View:
    def suggest(typed: str) -> list[View]:
        return [
            Item(place.name, place.address, ui.to(details, place.name), icon="place")
            for place in _matching_places(ui, typed)
        ]

    return library.SearchPage(ui, _SEARCH_HINT, "search_omnibox_edit_text", query, results, suggest)


def results(ui: MapsUi, query: str) -> View:
    orders: dict[str, Callable[[Place], float]] = {
        "Relevance": lambda place: 0,
        "Distance": lambda place: ui.data.kilometres(HERE, place.name),
        "Rating": lambda place: -place.rating,
    }
    order, only_open = kit.current_tab(ui, list(orders), "order"), ui.state.get("open", False)
    found = [place for place in _matching_places(ui, query) if not only_open or _is_open(ui, place)]
    names = [place.name for place in sorted(found, key=orders[order])]
    sort = partial(kit.choose, ui, "Sort by", list(orders), partial(ui.state.__setitem__, "order"), order)
    filters = Row(
        Chip(f"Sort by: {order}", sort),
        Chip("Open now", ui.set("open", not only_open), checked=only_open),
        id="filter_bar",
        gap=8,
        pad=(16, 8, 16, 4),
    )
    listing = library.Listing(names, partial(_place_row, ui), f"No results for {query}", "search_list_layout")
    return kit.Page(ui, library.QueryBar(ui, query, search), _small_map(ui, names), filters, listing)


def _small_map(ui: MapsUi, names: list[str]) -> Child:
    """A small map, unless the display is too low to spare the room."""
    return ui.system.display.dp[1] > 600 and _map(ui, names[:6], 170)


@app.link(r"geo:|google\.navigation:|https://maps\.example\.com/")
def page_for_link(ui: MapsUi, url: str) -> View:
    query = dict(parse_qsl(url.partition("?")[2] or url.partition(":")[2])).get("q", "")
    if query not in ui.data.places:
        return results(ui, query) if query else home(ui)
    if url.startswith("google.navigation:"):
        return directions(ui, Trip(HERE, query, "Drive", False))
    return details(ui, query)


def details(ui: MapsUi, name: str) -> View:
    place, data = ui.data.places[name], ui.data
    lists = [title for title, members in data.lists.items() if name in members]
    call = partial(ui.view, f"tel:{place.phone}")

    def set_label(label: str) -> None:
        data.labels[label.strip()] = name

    buttons = kit.Strip(
        kit.Button(
            "Directions", ui.to(directions, Trip(HERE, name, "Drive", False)), min_height=36, pad=(16, 0, 16, 0)
        ),
        Chip("Call", call),
        Chip("Saved" if lists else "Save", partial(library.save_to, ui, data.lists, "list", name)),
        Chip("Share", partial(ui.share, name, f"{name}, {place.address} {_SITE}?q={quote_plus(name)}")),
        pad=(20, 8, 20, 8),
    )
    label = partial(kit.prompt, ui, "Add label", set_label, hint="Label", ok="Save", check=kit.required())
    own = [data.reviews[name]] if name in data.reviews else []
    sheet = kit.Scroll(
        _small_map(ui, [name]),
        Column(
            Text(name, id="title", size=24),
            _rating_and_distance(ui, place),
            Text(_opening_status(ui, place), id="status", size=14, color="muted"),
            bool(lists) and Text(f"Saved in {', '.join(lists)}", id="saved_in", size=14, color="accent"),
            id="place_header",
            gap=4,
            pad=(20, 12, 20, 4),
        ),
        buttons,
        Item(place.address, icon="place"),
        Item(f"{kit.clock_time(time(place.opens))} to {kit.clock_time(time(place.closes))}", "Every day", icon="clock"),
        Item(place.phone, "", call, icon="call"),
        place.website and Item("Website", place.website, partial(ui.view, place.website), icon="globe"),
        Item("Add label", ", ".join(_labels_of(ui, name)), label, icon="home"),
        kit.Heading("Reviews"),
        Item("Edit your review" if own else "Write a review", "", ui.to(write_review, name), icon="edit"),
        *(Item(review.author, _review_text(review), icon="person") for review in own + place.reviews),
        id="place_page",
    )
    return kit.Page(ui, "", Nest("FrameLayout#expandingscrollview_container", sheet))


def write_review(ui: MapsUi, name: str) -> View:
    earlier = ui.data.reviews.get(name, Review("You", 0, ""))
    stars = ui.state.get("stars", earlier.stars)

    def post() -> None:
        ui.data.reviews[name] = Review("You", stars, ui.form["review"].strip())
        ui.toast("Review posted")
        ui.close()

    def star(count: int) -> View:
        button = kit.IconButton("star", kit.counted(count, "star"), ui.set("stars", count), selected=count == stars)
        button.color, button.fill, button.radius = *(("accent", "tonal") if count <= stars else ("faint", "")), 24
        return button

    rating = Row(*map(star, range(1, 6)), id="rating_bar", align=CENTER, gap=8, pad=(0, 12, 0, 12))
    words = kit.Field(ui, "review", "Share details of your visit", earlier.text, multiline=True)
    return kit.Page(ui, name, kit.Scroll(rating, words), actions=[kit.Button("Post", post, enabled=stars > 0)])


def directions(ui: MapsUi, planned: Trip) -> View:
    trip: Trip = ui.state.get("trip", planned)

    def change(to: Trip) -> kit.Handler:
        return ui.set("trip", to)

    def end(title: str, name: str, moved: Callable[[str], Trip]) -> View:
        return Item(name, title, ui.to(pick_place, title, lambda picked: change(moved(picked))()), icon="place")

    def start() -> None:
        ui.data.trips.append(trip)
        ui.open(navigation, trip)

    ends = Column(
        end("Start location", trip.origin, lambda name: trip._replace(origin=name)),
        end("Destination", trip.destination, lambda name: trip._replace(destination=name)),
        width=FILL,
    )
    swap = change(trip._replace(origin=trip.destination, destination=trip.origin))
    modes = [Chip(mode, change(trip._replace(mode=mode)), checked=mode == trip.mode, width=FILL) for mode in MODES]
    tolls = change(trip._replace(avoid_tolls=not trip.avoid_tolls))
    route = kit.Scroll(
        Row(ends, kit.IconButton("down", "Swap start and destination", swap), id="waypoints", pad=(0, 0, 8, 0)),
        Row(*modes, id="directions_mode_tabs", gap=8, pad=(16, 0, 16, 8)),
        _small_map(ui, [trip.origin, trip.destination]),
        trip.mode == "Drive" and kit.SwitchItem("Avoid tolls", trip.avoid_tolls, tolls),
        kit.Heading("Steps"),
        *(Item(step, icon="next") for step in _route_steps(ui, trip)),
    )
    denied = partial(ui.toast, "Navigation needs your location")
    begin = partial(ui.require, "ACCESS_FINE_LOCATION", start, denied)
    footer = _trip_bar(ui, trip, kit.Button("Start", begin, enabled=trip.origin != trip.destination))
    return kit.Page(ui, "Route", route, bottom=footer)


def _trip_bar(ui: MapsUi, trip: Trip, button: View) -> View:
    duration = Text(f"{ui.data.minutes(trip)} min", id="trip_duration", size=22, color="accent")
    length = Text(f"{ui.data.kilometres(trip.origin, trip.destination)} km", id="trip_distance", width=FILL)
    return Row(duration, length, button, id="trip_summary", gap=12, pad=(20, 8, 16, 8), fill="surface")


def _route_steps(ui: MapsUi, trip: Trip) -> list[str]:
    (x, y), (to_x, to_y) = ui.data.position(trip.origin), ui.data.position(trip.destination)
    place = ui.data.places.get(trip.destination)
    street = f" onto {place.address.partition(' ')[2]}" if place else ""
    turn = "right" if (to_x > x) == (to_y > y) else "left"
    return [f"Head {'east' if to_x > x else 'west'}", f"Turn {turn}{street}", f"Arrive at {trip.destination}"]


def pick_place(ui: MapsUi, title: str, on_pick: Callable[[str], object]) -> View:
    field = kit.SearchField(ui, f"Choose {title.lower()}", on_enter=kit.nothing)
    query = ui.form["query"]
    names = [place.name for place in _matching_places(ui, query)] if query else [HERE, *sorted(ui.data.places)]
    rows = library.Listing(names, lambda name: Item(name, "", ui.closing(on_pick, name)), "No such place", "places")
    return kit.Page(ui, field, rows)


def navigation(ui: MapsUi, trip: Trip) -> View:
    first, then, _ = _route_steps(ui, trip)
    arrival = kit.clock_time(ui.now + timedelta(minutes=ui.data.minutes(trip)))
    banner = Column(
        Text(first, id="step_instruction", size=26, color="on_accent"),
        Text(f"Then: {then}", id="next_step", color="on_accent"),
        Text(f"Reach {trip.destination} at {arrival}", id="arrival_time", color="on_accent"),
        fill="accent",
        pad=(20, 16, 20, 16),
    )
    footer = _trip_bar(ui, trip, kit.Button("Exit navigation", ui.close))
    return kit.Page(ui, banner, _map(ui, [trip.origin, trip.destination], FILL), bottom=footer)
