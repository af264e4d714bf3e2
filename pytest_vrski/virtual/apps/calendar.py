"""Calendar: events in Android's calendar tables, seen as a schedule or by day, week or month."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import date, datetime, time, timedelta
from functools import partial
from typing import Any

from pytest_vrski.virtual import kit
from pytest_vrski.virtual.apps import _library as library
from pytest_vrski.virtual.kit import FILL, App, Column, IconButton, Item, Page, Record, Seed, Text, Ui, View
from pytest_vrski.virtual.kit.dates import month_and_year
from pytest_vrski.virtual.state.open_page import Check

PROVIDER = "content://com.android.calendar"
EVENTS, CALENDARS, REMINDERS = (f"{PROVIDER}/{name}" for name in ("events", "calendars", "reminders"))

_DAY, _HOUR = timedelta(days=1), timedelta(hours=1)
_DAYS_SHOWN = {"Schedule": 60, "Day": 1, "Week": 7, "Month": 1}
_COLORS = ("#2f7f8a", "#3b66b8", "#3f7f5c", "#8a5aa8")
_REPEATS = {
    "": "Does not repeat", "FREQ=DAILY": "Every day", "FREQ=WEEKLY": "Every week",
    "FREQ=MONTHLY": "Every month", "FREQ=YEARLY": "Every year",
}  # fmt: skip
# What all the days of a series have in common.
_REPEATING_PART: dict[str, Callable[[date], object]] = {
    "FREQ=DAILY": lambda day: None,
    "FREQ=WEEKLY": lambda day: day.weekday(),
    "FREQ=MONTHLY": lambda day: day.day,
    "FREQ=YEARLY": lambda day: (day.month, day.day),
}
_REMINDER_LABELS = {-1: "No notification", 10: "10 minutes before", 30: "30 minutes before", 60: "1 hour before"}
# In the order of the calendars' ids.
_TITLES = {
    "Personal": "Dentist, Haircut, Pottery class, Book club, Bicycle repair, Eye test, Swim, Concert, Blood drive",
    "Work": "Budget review, Design critique, Interview, Roadmap talk, Safety training, Supplier call, Team lunch",
    "Family": "School play, Vet visit, Picnic, Piano recital, Parents evening, Museum trip, Garden day, Movie night",
}
_PLACES = ("Northgate Hall", "Heron Street 14", "Room 4B", "", "Millrace Park", "The Old Granary")
_NOTES = ("Bring the blue folder", "", "Use the side entrance", "", "Parking is behind the building")


@dataclass
class Event:
    title: str
    start: datetime
    #: For an all-day event, the midnight after its last day.
    end: datetime
    all_day: bool = False
    place: str = ""
    notes: str = ""
    rule: str = ""
    calendar: int = 1
    id: int = 0

    @classmethod
    def of(cls, row: Record) -> "Event":
        text, number = partial(kit.text_in, row), partial(kit.number_in, row)
        start, end = kit.from_millis(number("dtstart")), kit.from_millis(number("dtend", number("dtstart")))
        texts = text("eventLocation"), text("description"), text("rrule")
        all_day = bool(number("allDay"))
        end = end if end > start else start + (_DAY if all_day else _HOUR)
        return cls(text("title"), start, end, all_day, *texts, number("calendar_id"), row["_id"])

    def columns(self) -> Record:
        return {
            "calendar_id": self.calendar, "title": self.title, "dtstart": kit.to_millis(self.start),
            "dtend": kit.to_millis(self.end), "allDay": int(self.all_day), "eventLocation": self.place,
            "description": self.notes, "rrule": self.rule or None, "eventTimezone": "UTC", "deleted": 0,
        }  # fmt: skip

    @property
    def frequency(self) -> str:
        """The part of its rule that says how often it repeats, which is all that is understood."""
        return next((part for part in self.rule.split(";") if part in _REPEATS), "")

    @property
    def last_day(self) -> date:
        return (self.end - timedelta(milliseconds=1)).date()

    @property
    def hours(self) -> str:
        return "All day" if self.all_day else f"{kit.clock_time(self.start)} – {kit.clock_time(self.end)}"

    def days_among(self, days: list[date]) -> list[date]:
        """Those of `days` on which it takes place."""
        first, last, frequency = self.start.date(), self.last_day, self.frequency
        if not frequency:
            return [day for day in days if first <= day <= last]
        repeating = _REPEATING_PART[frequency]
        return [day for day in days if day >= first and repeating(day) == repeating(first)]


def _first_events(seed: Seed) -> list[Record]:
    today = datetime.combine(seed.now, time())
    titles = [(title, n) for n, names in enumerate(_TITLES.values(), 1) for title in names.split(", ")]
    events = []
    for n, (title, calendar) in enumerate(seed.shuffled(titles)):
        # Two fall today and a few are past. No two overlap.
        day = (0, 0, 1, -2, 2, 2, -5)[n] if n < 7 else n - 4 + n // 5
        start = today + day * _DAY + (9 + 5 * (n % 2) + seed.random.randrange(6) / 2) * _HOUR
        end = start + seed.random.choice((0.5, 1, 1.5, 2)) * _HOUR
        place, notes = _PLACES[n % len(_PLACES)], _NOTES[n % len(_NOTES)]
        events.append(Event(title, start, end, False, place, notes, "", calendar))
    run, holiday = today + seed.pick(range(-4, 0)) * _DAY + 7 * _HOUR, today + seed.pick(range(9, 20)) * _DAY
    events.append(Event("Morning run", run, run + _HOUR, rule="FREQ=WEEKLY"))
    events.append(Event("Day off", holiday, holiday + _DAY, all_day=True, calendar=2))
    return [event.columns() for event in events]


def _first_calendars(_: Seed) -> list[Record]:
    return [{"calendar_displayName": name, "account_name": "me@example.com", "visible": 1} for name in _TITLES]


app: App[Any] = App(
    "com.google.android.calendar",
    "Calendar",
    tables={EVENTS: _first_events, CALENDARS: _first_calendars, REMINDERS: lambda _: []},
    traces=["visible"],
    icon="calendar",
    color="#3b66b8",
)


def _visible_events(ui: Ui[Any]) -> list[Event]:
    hidden = [row["_id"] for row in ui.table(CALENDARS) if not kit.number_in(row, "visible")]
    events = [Event.of(row) for row in ui.table(EVENTS) if not kit.number_in(row, "deleted")]
    return [event for event in events if event.calendar not in hidden]


def _calendar_names(ui: Ui[Any]) -> dict[int, str]:
    return {row["_id"]: kit.text_in(row, "calendar_displayName") for row in ui.table(CALENDARS)}


def _reminder_minutes(ui: Ui[Any], event: Event) -> int:
    return next((kit.number_in(row, "minutes") for row in ui.table(REMINDERS).where(event_id=event.id)), -1)


def _set_reminder(ui: Ui[Any], event: Event, minutes: int) -> None:
    reminders = ui.table(REMINDERS)
    reminders.delete(*reminders.where(event_id=event.id))
    if minutes >= 0:
        reminders.insert(event_id=event.id, minutes=minutes, method=1)


@app.home("com.android.calendar.AllInOneActivity")
def home(ui: Ui[Any]) -> View:
    chosen: date = ui.state.get("day", ui.today)
    layout, month = ui.state.get("layout", "Schedule"), month_and_year(chosen)
    first = chosen - (chosen.isoweekday() % 7 if layout == "Week" else 0) * _DAY
    days = [first + timedelta(n) for n in range(_DAYS_SHOWN[layout])]

    show = partial(library.show, ui, "day")

    def paging_button(step: int) -> View:
        next_month = (chosen.replace(day=15) + step * 30 * _DAY).replace(day=1)
        target = next_month if layout == "Month" else chosen + step * len(days) * _DAY
        way = "next" if step > 0 else "previous"
        return IconButton(way, f"{way.title()} {layout.lower()}", partial(show, target))

    title = Text(month, id="date_picker_text_view", size=20, lines=1)
    toolbar = kit.Row(
        IconButton("menu", "Show Calendar List and Settings drawer", partial(ui.popup, drawer, ui, kind="drawer")),
        kit.Row(
            title,
            id="date_picker_button",
            desc="Show date picker",
            width=FILL,
            height=48,
            on_tap=partial(kit.pick_date, ui, chosen, show),
        ),
        IconButton("search", "Search", ui.to(search), id="action_search"),
        IconButton("calendar", "Jump to Today", partial(show, ui.today), id="action_today"),
        class_name="android.view.ViewGroup",
        id="toolbar",
        height=56,
    )
    span = " – ".join(dict.fromkeys(map(kit.short_date, (days[0], days[-1]))))
    paging = kit.Row(paging_button(-1), Text(span, id="date_range", width=FILL, align=kit.CENTER), paging_button(1))
    entries = [(day, event) for event in _visible_events(ui) for day in event.days_among(days)]
    body = [_agenda(ui, entries, "Nothing planned")]
    if layout == "Month":
        body = _with_month(ui, kit.MonthGrid(chosen, chosen, show), *body)
    return Page(
        ui,
        toolbar,
        layout != "Schedule" and paging,
        *body,
        fab=kit.Fab("add", "Create new event", ui.to(edit, None, chosen), id="floating_action_button"),
    )


def _with_month(ui: Ui[Any], month: View, agenda: View) -> list[View]:
    """A month over its agenda. In landscape a month is higher than the page, so it scrolls beside it."""
    if ui.system.display.rotation % 2 == 0:
        return [month, agenda]
    halves = kit.Scroll(month, id="month", width=FILL), kit.Stack(agenda, width=FILL, height=FILL)
    return [kit.Row(*halves, height=FILL)]


def drawer(ui: Ui[Any], behind: Ui[Any]) -> View:
    def checkbox(row: Record) -> View:
        name, shown = kit.text_in(row, "calendar_displayName"), bool(kit.number_in(row, "visible"))
        return kit.Checkbox(name, shown, partial(row.update, visible=int(not shown)), pad=(24, 0, 16, 0))

    layouts = [Item(name, "", ui.closing(behind.set("layout", name)), icon="calendar") for name in _DAYS_SHOWN]
    return kit.Scroll(*layouts, kit.Heading("My calendars"), *map(checkbox, ui.table(CALENDARS)), id="drawer_list")


def _agenda(ui: Ui[Any], entries: list[tuple[date, Event]], empty: str) -> View:
    def row(entry: tuple[date, Event]) -> View:
        day, event = entry
        weekday, _, month_and_day = kit.short_date(day).partition(", ")
        color = "accent" if day == ui.today else "muted"
        labels = (Text(words, size=14, color=color, lines=1) for words in (weekday, month_and_day))
        summary = f"{event.hours} at {event.place}" if event.place else event.hours
        chip = Column(
            Text(event.title or "(No title)", id="title", color="#ffffff", lines=1),
            Text(summary, id="time", size=13, color="#ffffff", lines=1),
            id="event_chip",
            width=FILL,
            pad=(12, 8, 12, 8),
            radius=10,
            fill=_COLORS[event.calendar % len(_COLORS)],
        )
        line = kit.Row(Column(*labels, id="day_header", width=60), chip, pad=(16, 4, 12, 4))
        line.on_tap = ui.to(details, event.id, day)
        return line

    entries = sorted(entries, key=lambda entry: (entry[0], entry[1].start.time()))
    return kit.Nest("FrameLayout#alternate_timeline_holder", kit.Listing(entries, row, empty))


def search(ui: Ui[Any]) -> View:
    box, wanted = kit.SearchField(ui, "Search", id="search_edit_text"), ui.form["query"].strip().casefold()
    found = [
        each
        for each in _visible_events(ui)
        if wanted and wanted in f"{each.title}\n{each.place}\n{each.notes}".casefold()
    ]
    empty = "No entries found" if wanted else "Search by title, place or description"
    return Page(ui, box, _agenda(ui, [(event.start.date(), event) for event in found], empty))


@app.activity(".event.EventInfoActivity")
def details(ui: Ui[Any], event_id: int, day: date) -> View:
    row = next(iter(ui.table(EVENTS).where(_id=event_id)), None)
    if row is None:
        return Page(ui, "", kit.Note("The event was not found"))
    event = Event.of(row)

    def delete() -> None:
        ui.table(EVENTS).delete(row)
        _set_reminder(ui, event, -1)
        ui.toast("Event deleted")

    days = (day,) if event.frequency else (event.start.date(), event.last_day)
    dates = " – ".join(dict.fromkeys(f"{kit.short_date(each)}, {each.year}" for each in days))
    question = "Delete all events in this series?" if event.frequency else "Delete this event?"
    minutes = _reminder_minutes(ui, event)
    body = kit.Scroll(
        Text(event.title or "(No title)", id="title", size=26, pad=(24, 8, 24, 8)),
        Item(dates, event.hours, icon="clock"),
        event.frequency and Item(_REPEATS[event.frequency], icon="next"),
        event.place and Item(event.place, "", partial(ui.view, f"geo:0,0?q={event.place}"), icon="place"),
        minutes >= 0 and Item(_REMINDER_LABELS.get(minutes, f"{minutes} minutes before"), icon="bell"),
        Item(_calendar_names(ui).get(event.calendar, "Events"), "Calendar", icon="calendar"),
        event.notes and kit.Note(event.notes, id="description", size=16, color="text"),
    )
    menu = {
        "Delete": partial(kit.confirm, ui, question, ui.closing(delete), ok="Delete"),
        "Duplicate": partial(ui.replace, edit, replace(event, id=0)),
    }
    return Page(ui, "", body, actions=[IconButton("edit", "Edit", ui.to(edit, event))], menu=menu)


def _begin_draft(ui: Ui[Any], event: Event | None = None, day: date | None = None) -> None:
    if event is None:
        next_hour = ui.now.replace(minute=0, second=0, microsecond=0) + _HOUR
        start = kit.to_millis(datetime.combine(day or next_hour, next_hour.time()))
        times = {"dtstart": ui.extras.get("beginTime", start), "dtend": ui.extras.get("endTime")}
        event = Event.of({"calendar_id": 1, **ui.extras, **times, "_id": 0})
    ui.state.update(draft=replace(event), before=event, reminder=_reminder_minutes(ui, event))


@app.link(f"{EVENTS}/?$")
@app.on_open(lambda ui, _: _begin_draft(ui))
def page_for_link(ui: Ui[Any], _url: str) -> View:
    return edit(ui)


@app.intent("android.intent.action.INSERT", "vnd.android.cursor.dir/event")
@app.intent("android.intent.action.INSERT", "vnd.android.cursor.item/event")
@app.on_open(_begin_draft)
def edit(ui: Ui[Any], *_: object) -> View:
    draft: Event = ui.state["draft"]

    def field(key: str, hint: str, check: Check | None = None) -> View:
        return kit.Field(ui, key, hint, getattr(draft, key), check=check, on_change=partial(setattr, draft, key))

    def option(title: str, icon: str, labels: dict[Any, str], current: object, store: Callable[[Any], object]) -> View:
        values, shown = {label: value for value, label in labels.items()}, labels.get(current, "Custom")
        ask = partial(kit.choose, ui, title, list(values), lambda label: store(values[label]), shown)
        return Item(title, shown, ask, icon=icon)

    def save() -> None:
        if not ui.valid():
            return
        if draft.end <= draft.start:
            kit.alert(ui, "The event must end after it starts")
            return
        row = next(iter(ui.table(EVENTS).where(_id=draft.id)), None) or ui.table(EVENTS).insert()
        draft.id, draft.title = row["_id"], draft.title.strip()
        row.update(draft.columns())
        _set_reminder(ui, draft, ui.state["reminder"])
        ui.toast("Event saved")
        ui.close()

    def flip_all_day() -> None:
        first, last = datetime.combine(draft.start, time()), datetime.combine(draft.last_day, time())
        draft.all_day = not draft.all_day
        draft.start, draft.end = (first, last + _DAY) if draft.all_day else (first + 9 * _HOUR, last + 10 * _HOUR)

    def move_start(start: datetime) -> None:
        draft.start, draft.end = start, start + (draft.end - draft.start)

    overhang = _DAY if draft.all_day else timedelta()
    form = kit.Scroll(
        field("title", "Add title", kit.required("Add a title")),
        kit.SwitchItem("All-day", draft.all_day, flip_all_day, icon="clock"),
        _date_and_time_row(ui, "Start", draft.start, move_start),
        _date_and_time_row(ui, "End", draft.end - overhang, lambda end: setattr(draft, "end", end + overhang)),
        field("place", "Add location"),
        field("notes", "Add description"),
        option("Repeat", "next", _REPEATS, draft.frequency, partial(setattr, draft, "rule")),
        option(
            "Notification", "bell", _REMINDER_LABELS, ui.state["reminder"], partial(ui.state.__setitem__, "reminder")
        ),
        option("Calendar", "calendar", _calendar_names(ui), draft.calendar, partial(setattr, draft, "calendar")),
    )
    leave = partial(kit.confirm, ui, "Discard your changes?", ui.close, ok="Discard")
    title, actions = "Edit event" if draft.id else "New event", [kit.Button("Save", save, id="save")]
    return Page(ui, title, form, actions=actions, on_back=leave if draft != ui.state["before"] else None)


def _date_and_time_row(ui: Ui[Any], name: str, moment: datetime, move: Callable[[datetime], object]) -> View:
    def button(part: str, words: str, tap: kit.Handler) -> View:
        return kit.Button(words, tap, flat=True, id=f"{name.lower()}_{part}", desc=f"{name} {part}: {words}")

    pick_day = partial(kit.pick_date, ui, moment, lambda day: move(datetime.combine(day, moment.time())))
    pick_time = partial(kit.pick_time, ui, moment.time(), lambda at: move(datetime.combine(moment, at)))
    return kit.Row(
        Text(name, color="muted", width=FILL),
        button("date", f"{kit.short_date(moment)}, {moment.year}", pick_day),
        not ui.state["draft"].all_day and button("time", kit.clock_time(moment), pick_time),
        pad=(24, 0, 12, 0),
    )
