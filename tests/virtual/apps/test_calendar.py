from datetime import datetime, timedelta

import pytest

from pytest_vrski.virtual.apps import calendar
from pytest_vrski.virtual.apps.calendar import EVENTS, REMINDERS, Event
from pytest_vrski.virtual.kit import to_millis
from tests.virtual.apps.personal import owner_of


@pytest.fixture
def owner():
    yield from owner_of(calendar.app)


def saved(owner, title):
    return [Event.of(row) for row in owner.table(EVENTS).where(title=title)]


def begin(owner):
    owner.tap("Create new event")
    owner.type("Regatta", into="Add title")
    owner.hide_keyboard()


def set_hour(owner, button, hour, half):
    owner.tap(element_id=button)
    owner.type(hour, into="Hour")
    owner.taps(half, "OK")


def test_an_event_is_saved_with_its_time_and_reminder(owner):
    begin(owner)
    set_hour(owner, "start_time", "6", "PM")
    owner.taps("Notification", "30 minutes before", "Calendar", "Work", "Save")
    (event,) = saved(owner, "Regatta")
    assert (event.start.date(), event.hours, event.calendar) == (owner.today(), "6:00 PM – 7:00 PM", 2)
    assert [row["minutes"] for row in owner.table(REMINDERS).where(event_id=event.id)] == [30]


def test_an_event_needs_a_title_and_an_end_after_its_start(owner):
    owner.taps("Create new event", "Save")
    assert owner.sees("Add a title")
    owner.type("Regatta", into="Add title")
    set_hour(owner, "end_time", "1", "AM")
    owner.tap("Save")
    assert owner.sees("The event must end after it starts")
    assert not saved(owner, "Regatta")


def test_an_all_day_event_is_edited_and_deleted(owner):
    begin(owner)
    owner.taps("All-day", "Save", "Regatta", "Edit")
    owner.type("Pier 3", into="Add location")
    owner.tap("Save")
    (event,) = saved(owner, "Regatta")
    assert (event.all_day, event.end - event.start, event.place) == (True, timedelta(days=1), "Pier 3")
    owner.taps("More options", "Delete", "Delete")
    assert not saved(owner, "Regatta")


def test_a_weekly_event_comes_back_next_week_but_not_tomorrow(owner):
    begin(owner)
    owner.taps("Repeat", "Every week", "Save", "Show Calendar List and Settings drawer", "Day", "Next day")
    assert not owner.sees("Regatta")
    owner.taps(*["Next day"] * 6)
    assert owner.sees("Regatta")


def test_an_event_from_the_shell_hides_with_its_calendar(owner):
    start = to_millis(owner.phone.system.now)
    owner.run(f"content insert --uri {EVENTS} --bind title:s:Regatta --bind calendar_id:i:2 --bind dtstart:l:{start}")
    assert owner.sees("Regatta")
    owner.taps("Show Calendar List and Settings drawer", "Work")
    owner.back()
    assert not owner.sees("Regatta")


@pytest.mark.parametrize("target", ["-t vnd.android.cursor.dir/event", f"-d {EVENTS}"])
def test_insert_fills_the_form_and_search_finds_the_event(owner, target):
    start = datetime(1965, 5, 4, 8)
    owner.run(f"am start -a android.intent.action.INSERT {target} --es title Regatta --el beginTime {to_millis(start)}")
    owner.taps("Save", "Search")
    owner.type("regat")
    owner.tap("Regatta")
    assert owner.sees("Tue, May 4, 1965")
    assert [event.start for event in saved(owner, "Regatta")] == [start]
