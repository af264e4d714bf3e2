from datetime import time

import pytest

from pytest_vrski.virtual.apps import clock
from tests.virtual.apps.personal import owner_of


@pytest.fixture
def owner():
    yield from owner_of(clock.app)


ALARM = "android.intent.extra.alarm"


def set_alarm(owner):
    extras = f"--ei {ALARM}.HOUR 19 --ei {ALARM}.MINUTES 5 --es {ALARM}.MESSAGE Tea"
    owner.run(f"am start -a android.intent.action.SET_ALARM {extras}")
    return next(alarm for alarm in owner.data.alarms if alarm.label == "Tea")


def test_an_alarm_rings_once_and_switches_off(owner):
    alarm = set_alarm(owner)
    assert (alarm.at, alarm.enabled) == (time(19, 5), True)
    owner.phone.clock.sleep(24 * 3600)
    assert ("Tea", "7:05 PM") in owner.notifications
    assert not alarm.enabled


def test_an_alarm_is_edited_and_a_deleted_one_is_silent(owner):
    alarm = set_alarm(owner)
    owner.taps("Friday", "Monday", "Vibrate", "Default (Pebble)", "Harbor", "Tea")
    owner.type("Supper")
    owner.tap("OK")
    assert alarm == clock.Alarm(time(19, 5), "Supper", [0, 4], True, False, "Harbor")
    owner.taps("Delete", "Delete")
    owner.phone.clock.sleep(7 * 24 * 3600)
    assert alarm not in owner.data.alarms
    assert "Supper" not in dict(owner.notifications)


def test_a_timer_counts_only_while_it_runs(owner):
    owner.tap(content_desc="Timer")
    owner.taps("2", "0", "0", "Start", "Pause", "Add 1 minute")
    owner.phone.clock.sleep(600)
    owner.tap("Start")
    owner.phone.clock.sleep(170)
    assert owner.notifications == []
    owner.phone.clock.sleep(10)
    assert owner.notifications == [("Timer", "Time’s up")]
    owner.taps("Stop", "Delete timer")
    assert owner.data.timers == []


def test_the_timer_intent_starts_one(owner):
    owner.run(f"am start -a android.intent.action.SET_TIMER --ei {ALARM}.LENGTH 90")
    assert owner.sees("01:30 Timer")
    assert owner.sees("Pause")


def test_the_stopwatch_runs_while_the_app_is_closed(owner):
    owner.tap(content_desc="Stopwatch")
    owner.tap("Start")
    owner.close_app(owner.package)
    owner.phone.clock.sleep(60)
    owner.launch(owner.package)
    owner.tap(content_desc="Stopwatch")
    owner.tap("Lap")
    assert owner.data.stopwatch.laps == [pytest.approx(62, abs=2)]
    owner.tap("Reset")
    assert owner.data.stopwatch == clock.Watch()


def test_a_city_is_added_and_removed(owner):
    before = list(owner.data.cities)
    owner.tap(content_desc="Clock")
    owner.tap("Add city")
    owner.type("mum")
    owner.tap("Mumbai")
    assert owner.sees("+5.5 hr")
    owner.taps(f"Remove {before[0]}", "Remove")
    assert owner.data.cities == [before[1], "Mumbai"]
