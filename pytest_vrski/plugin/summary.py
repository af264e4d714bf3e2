"""The section at the end of a run that used a phone."""

from collections import Counter
from typing import Any, NamedTuple

_ORIGINS = {"device": "a real device", "virtual": "the virtual phone", "import": "an import"}


class Event(NamedTuple):
    #: An outcome of a take, "failed" or "not recorded".
    what: str
    #: The cassette, or for a failure the folder of its files.
    name: str
    origin: str
    notes: list[str]
    drift: list[str]


def write_summary(terminal: Any, plain_events: list[Any]) -> None:
    events = [Event(*event) for event in plain_events]
    terminal.section("vrski")
    counts = Counter((event.what, event.origin) for event in events if event.what not in ("failed", "not recorded"))
    for (what, origin), count in sorted(counts.items()):
        done = "ran live, cassette kept" if what == "kept" else what
        terminal.line(f"{count} {done}" + (f" (screens from {_ORIGINS[origin]})" if origin else ""))
    for event in sorted(events):
        if event.what in ("recorded", "re-recorded") or event.notes:
            terminal.line(f"{event.what} {event.name}" + "".join(f": {note}" for note in event.notes))
        elif event.what == "failed":
            terminal.line(f"failure files in {event.name}")
        if event.drift:
            terminal.line(f"drift in {event.name}:", yellow=True)
            for line in event.drift:
                terminal.line(f"  {line}")
