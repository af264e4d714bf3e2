"""A fitness log, which shows each week's distances only as a chart."""

from dataclasses import dataclass, field
from datetime import date, timedelta
from functools import partial

from pytest_vrski.virtual import kit
from pytest_vrski.virtual.kit import CENTER, FILL, App, IconButton, Page, Text, Ui, View


@dataclass
class Data:
    #: Kilometres by day.
    runs: dict[date, int] = field(default_factory=dict)
    walks: dict[date, int] = field(default_factory=dict)
    treadmill: dict[date, int] = field(default_factory=dict)
    #: The kinds of exercise that the chart leaves out.
    hidden: set[str] = field(default_factory=set)


app = App("com.example.stride", "Stride", data=lambda seed: Data(), icon="signal", color="#1f8a5b")


def week_of(day: date) -> list[date]:
    """The days from the Monday to the Sunday of a day's week."""
    return [day + timedelta(n - day.weekday()) for n in range(7)]


@app.home()
def home(ui: Ui[Data]) -> View:
    back = ui.state.get("back", 0)
    days = week_of(ui.today - timedelta(weeks=back))
    logs = {"Walk": ui.data.walks, "Run": ui.data.runs, "Treadmill": ui.data.treadmill}
    logs, hidden = {name: log for name, log in logs.items() if log}, ui.data.hidden
    series = {name: [log.get(day, 0) for day in days] for name, log in logs.items() if name not in hidden}
    longest = max([4, *(km for distances in series.values() for km in distances)])
    labels = [f"{kit.WEEKDAYS[day.weekday()][:2]} {day.day}" for day in days]
    header = kit.Row(
        IconButton("back", "Previous week", ui.set("back", back + 1)),
        Text(f"{kit.short_date(days[0])} to {kit.short_date(days[-1])}", id="week", width=FILL, align=CENTER),
        IconButton("next", "Next week", ui.set("back", back - 1), enabled=back > 0),
    )
    chart = kit.Chart(labels, series, range(0, longest + 2, 2), id="chart", desc="Distance chart")
    toggle = hidden.symmetric_difference_update
    chips = [kit.Chip(name, partial(toggle, {name}), checked=name not in hidden) for name in logs]
    shown = kit.Row(Text("Show", color="muted"), *chips, gap=8, pad=(16, 8, 8, 0))
    return Page(ui, "Stride", header, kit.Scroll(chart, shown, kit.Note("Whole kilometres for each day.")))
