"""Calendar and Clock. On the virtual phone and in replay, waiting for a timer takes no time."""

from pytest_vrski import expect

CALENDAR = "com.google.android.calendar"
CLOCK = "com.google.android.deskclock"


def add_event(vrski, title):
    vrski.launch(CALENDAR, restart=True)
    vrski.tap("Create new event")
    vrski.type(title, into="Add title")
    vrski.tap("Save")


def test_a_new_event_is_on_todays_schedule(vrski):
    add_event(vrski, "Kite festival")
    vrski.tap("Kite festival")
    today = vrski.today()
    expect(vrski.find(contains=f"{today:%b} {today.day}, {today.year}")).to_be_visible()


def test_a_deleted_event_leaves_the_schedule(vrski):
    add_event(vrski, "Kite festival")
    vrski.tap("Kite festival")
    vrski.tap("More options")
    vrski.tap("Delete")
    vrski.tap("Delete")
    expect(vrski).to_show_toast("Event deleted")
    expect(vrski.find("Kite festival")).to_be_hidden()


def test_a_new_alarm_is_switched_on(vrski):
    vrski.launch(CLOCK, restart=True)
    vrski.tap("Add alarm")
    vrski.type("4", into="Hour")
    vrski.type("05", into="Minute")
    vrski.tap("PM")
    vrski.tap("OK")
    expect(vrski.find("4:05 PM alarm")).to_be_checked()


def test_a_timer_runs_out(vrski):
    vrski.launch(CLOCK, restart=True)
    vrski.tap(content_desc="Timer")
    vrski.tap("5")
    vrski.tap("Start")
    expect(vrski.find("Time's up")).to_be_visible(timeout=10)
