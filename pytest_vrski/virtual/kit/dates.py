"""Dates and times in English. `strftime` would follow the host's locale, and differs between systems."""

from datetime import date, datetime, time, timedelta

#: January first.
MONTHS = (
    "January", "February", "March", "April", "May", "June",
    "July", "August", "September", "October", "November", "December",
)  # fmt: skip
#: Monday first, as `date.weekday()` counts.
WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")

_EPOCH = datetime(1970, 1, 1)
# About 1,000 years either way, which leaves room to add to any date.
_MOST_MILLIS = 2**45


def short_date(day: date) -> str:
    """A date written like "Tue, Mar 11"."""
    return f"{WEEKDAYS[day.weekday()][:3]}, {month_and_day(day)}"


def month_and_day(day: date) -> str:
    """A date written like "Mar 11"."""
    return f"{MONTHS[day.month - 1][:3]} {day.day}"


def month_and_year(day: date) -> str:
    """A month written like "March 2025"."""
    return f"{MONTHS[day.month - 1]} {day.year}"


def clock_time(moment: time | datetime) -> str:
    """A time written like "9:30 AM"."""
    return f"{moment.hour % 12 or 12}:{moment.minute:02} {'AM' if moment.hour < 12 else 'PM'}"


def time_or_day(moment: datetime, today: date) -> str:
    """The time of a moment if it was today, and otherwise its day, as a list of messages shows it."""
    return clock_time(moment) if moment.date() == today else month_and_day(moment)


def to_millis(moment: datetime) -> int:
    """Milliseconds since 1970, which is how Android's tables keep time. The phone's zone is GMT."""
    return (moment - _EPOCH) // timedelta(milliseconds=1)


def from_millis(millis: int) -> datetime:
    """The moment for milliseconds since 1970, kept within about 1,000 years of then."""
    return _EPOCH + timedelta(milliseconds=min(max(millis, -_MOST_MILLIS), _MOST_MILLIS))
