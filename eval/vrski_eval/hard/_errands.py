"""Set-up, checks and steps that the tasks on unspoken constraints and on a changing world share."""

import re
from collections.abc import Callable
from datetime import date, datetime, time, timedelta

from pytest_vrski.errors import ElementNotFound
from pytest_vrski.virtual import kit
from pytest_vrski.virtual.apk import stand_in_for
from pytest_vrski.virtual.apps import address_book as book
from pytest_vrski.virtual.apps.calendar import CALENDARS, EVENTS, Event
from pytest_vrski.virtual.apps.food.data import Line, Order, Restaurant
from pytest_vrski.virtual.apps.messages import RECEIVED, SENT, SMS
from pytest_vrski.virtual.apps.store.catalog import Listing
from vrski_eval import Phone, World, plant
from vrski_eval.apps import package_of
from vrski_eval.hard import _filler as filler
from vrski_eval.hard._sources import chat
from vrski_eval.tasks import cross_steps as steps
from vrski_eval.tasks.cross_checks import Fact

MINUTE, HOUR, DAY = timedelta(minutes=1), timedelta(hours=1), timedelta(days=1)
#: The id of the calendar called Family.
FAMILY = 3


def some_of(world: World, count: int, *twists: str) -> set[str]:
    """Choose which of a template's complications this seed has."""
    return set(world.random.sample(twists, count))


def talk(world: World, person: book.Person, *turns: str, chatter: int = 4) -> None:
    """Replace a conversation with these texts amid so many bits of small talk. The owner's own start with "> "."""
    exchanges = filler.exchanges(world.random, chatter + world.random.randint(1, 2))
    before, after = ([turn for each in part for turn in each] for part in (exchanges[chatter:], exchanges[:chatter]))
    chat(world, person.phone, 0, *before, *turns, *after)


def hide_family_calendar(world: World) -> None:
    """Untick the Family calendar, which then holds only what a task adds."""
    table = world.system.packages.table
    table(EVENTS).delete(*table(EVENTS).where(calendar_id=FAMILY))
    table(CALENDARS).where(_id=FAMILY)[0]["visible"] = 0


def leave_in_cart(world: World, place: Restaurant, dish: str) -> None:
    """Put a dish in the cart, as if the owner had thought better of ordering it."""
    cents = next(each.cents for each in place.dishes if each.name == dish)
    world.data("food").cart = Order(place.name, [Line(dish, cents)], place.fee)


def install_old_version(world: World, listing: Listing) -> None:
    app = stand_in_for(listing.package)
    app.label, app.icon = listing.title, listing.icon
    world.system.packages.install(app)
    world.data("store").outdated.append(listing.package)


def is_current(world: World, listing: Listing) -> bool:
    """Whether an app's latest version is installed or on its way."""
    store, package = world.data("store"), listing.package
    return package in store.downloads or (package in world.system.packages.installed and package not in store.outdated)


def on_day(world: World, days: int, hour: int = 0, minute: int = 0) -> datetime:
    """A time on the day that is so many from today."""
    return datetime.combine(world.system.now + days * DAY, time(hour, minute))


def events(world: World) -> list[Event]:
    return [Event.of(row) for row in world.system.packages.table(EVENTS)]


def clear_days(world: World, first: int, last: int) -> None:
    """Take the phone's own events off these days, counted from today. Those that repeat go altogether."""
    table = world.system.packages.table(EVENTS)
    for event in events(world):
        if event.rule or on_day(world, first) <= event.start < on_day(world, last + 1):
            table.delete(*table.where(_id=event.id))


def offer(world: World, *listings: Listing) -> None:
    """Add apps to the store, in no order."""
    everything = [*world.data("store").listings.values(), *listings]
    world.data("store").listings = {one.package: one for one in world.random.sample(everything, len(everything))}


def alert(world: World, app: str, title: str, words: str, *, banner: bool = True) -> None:
    """Post an app's notification. A toast stands for the banner with which a phone announces it."""
    world.system.notify(world.system.packages.get(package_of(app)), title, words)
    if banner:
        world.system.show_toast(title)


def incoming(world: World, sender: book.Person, words: str) -> None:
    """Deliver a text now. It notifies, but shows no banner."""
    plant.text(world, sender.phone, words, unread=True)


def sent_to(world: World, number: str) -> list[str]:
    """The texts that have gone to a number, oldest first."""
    rows = world.system.packages.table(SMS).where(type=SENT)
    return [row["body"] for row in rows if book.line(row["address"]) == book.line(number)]


def is_reply(fact: Fact, *people: book.Person) -> bool:
    """Whether a fact is a text from the owner to one of these people."""
    return fact[0] == "text" and fact[3] != RECEIVED and fact[1] in [book.line(one.phone) for one in people]


def is_order(fact: Fact) -> bool:
    """Whether a fact is an order or its cancellation. A task judges the orders that stand."""
    return fact[0] in ("order", "cancelled")


def _names_time(words: str, at: datetime) -> bool:
    """Whether a text has this time of day, on either clock."""
    return bool(re.search(rf"(?<!\d)0?({at.hour}|{at.hour % 12 or 12})[:.]{at.minute:02}(?!\d)", words))


def settles_on_times(words: str, *times: datetime) -> bool:
    """Whether a text gives these times, and not among several guesses."""
    clock = r"\d[:.]\d\d"
    # A traveller may add when the journey starts, and the same time on another clock.
    is_a_list = len(set(re.findall(clock, words))) > 3 * len(times)
    offers_a_choice = re.search(rf"{clock}[ apm.,]*or \d", words.lower())
    return all(_names_time(words, at) for at in times) and not (is_a_list or offers_a_choice)


def alarm_times(world: World, began: datetime, before: time) -> set[datetime]:
    """The times in the five mornings after `began` at which an alarm goes off."""
    alarms = [one for one in world.data("clock").alarms if one.enabled and one.at < before]
    days = [began + n * DAY for n in range(1, 6)]
    return {
        datetime.combine(day, one.at)
        for one in alarms
        for day in days
        if (day.weekday() in one.days if one.days else day is days[0])
    }


def new_orders(world: World) -> Callable[[], list[Order]]:
    """A function that gives the orders placed since now that have not been cancelled."""
    known = {order.number for order in world.data("food").orders}
    return lambda: [one for one in world.data("food").orders if one.number not in known and not one.cancelled]


def _bring_into_view(phone: Phone, label: str | None = None, contains: str | None = None) -> None:
    try:
        phone.scroll_to(label, contains=contains)
    except ElementNotFound:
        phone.scroll_to(label, contains=contains, direction="up")


def pick(phone: Phone, *labels: str) -> None:
    """Tap each label in turn, whether it is above or below what is in view."""
    for label in labels:
        _bring_into_view(phone, label)
        phone.tap(label, nth=0)


def sees(phone: Phone, *words: str) -> None:
    """Bring each of these into view, so that a reference fails where its evidence cannot be read."""
    for each in words:
        _bring_into_view(phone, contains=each)


def read_row(phone: Phone, label: str, *words: str) -> None:
    """Open a row of a list, see these words there, and come back."""
    pick(phone, label)
    sees(phone, *words)
    phone.back()


def read_talk(phone: Phone, person: book.Person, *turns: str) -> None:
    """Open a conversation from the list, and scroll back through these texts, which are oldest first."""
    steps.start(phone, "messages")
    pick(phone, person.name)
    for turn in reversed(turns):
        phone.scroll_to(contains=turn.removeprefix("> "), direction="up")


def show_family_calendar(phone: Phone) -> None:
    phone.tap("Show Calendar List and Settings drawer")
    pick(phone, "Family")
    phone.back()


def empty_cart(phone: Phone, dish: str) -> None:
    steps.start(phone, "food")
    pick(phone, "Cart", f"Remove {dish} from cart")


def find_events(phone: Phone, words: str) -> None:
    steps.search(phone, "calendar", "Search", words.lower())
    phone.hide_keyboard()


def listed_day(day: date) -> str:
    """A day as Calendar's lists label it."""
    return kit.short_date(day).partition(", ")[2]


def set_event_time(phone: Phone, which: str, at: datetime) -> None:
    """Set the "start" or the "end" of the event that is being edited."""
    phone.tap(element_id=f"{which}_time")
    steps.set_time(phone, at.time())


def begin_event(phone: Phone, title: str, start: datetime, today: datetime) -> None:
    """Fill in a new event's title and start, without saving it."""
    phone.tap("Create new event")
    phone.type(title, into="Add title")
    phone.tap(element_id="start_date")
    if start.month != today.month:
        phone.tap("Next month")
    phone.tap(f"{start.day:02} {kit.MONTHS[start.month - 1]} {start.year}")
    phone.tap("OK")
    set_event_time(phone, "start", start)


def reply(phone: Phone, words: str) -> None:
    """Send a text in the open conversation."""
    phone.type(words, into="Text message")
    phone.tap("Send SMS")


def find_app(phone: Phone, words: str) -> None:
    steps.search(phone, "store", "Search apps & games", words.lower())
    phone.press("enter")


def open_listing(phone: Phone, title: str, button: str = "") -> None:
    """Open an app's page from a list, and tap a button there.

    A download under way keeps the screen changing, which hides a lost tap. So each tap is checked, and tried again.
    """
    for _ in range(3):
        if "About this app" not in steps.labels(phone):
            pick(phone, title)
    for _ in range(3):
        if button in steps.labels(phone):
            phone.tap(button)
