"""What the app has changed since a cassette was recorded."""

import re
from collections.abc import Sequence

from pytest_vrski.cassette.model import Recording
from pytest_vrski.screen import ScreenReader

_CHANGES_PER_STEP = 5


def drift(old: Recording, new: Recording, ignore: Sequence[str] = ()) -> list[str]:
    """A line for each step whose screen differs, for as long as both recordings take the same route."""
    reader, lines = ScreenReader(), []
    for phone in (phone for phone in old.phones if phone in new.phones):
        for was, now in zip(old.steps_of(phone), new.steps_of(phone), strict=False):
            if type(was.action) is not type(now.action):
                break
            frames = old.last_frame(was), new.last_frame(now)
            if frames[0] == frames[1]:
                continue
            before = reader.read_if_legible(frames[0], old.phones[phone].size)
            after = reader.read_if_legible(frames[1], new.phones[phone].size)
            changes = [c for c in before.diff(after) if not _is_count(c)] if before and after else []
            if changes:
                more = len(changes) - _CHANGES_PER_STEP
                where = f"step {now.step}" + (f" on phone {phone}" if len(new.phones) > 1 else "")
                lines.append(f"{where}: {'; '.join(changes[:_CHANGES_PER_STEP])}" + f"; and {more} more" * (more > 0))
    return lines


def _is_count(change: str) -> bool:
    """Battery levels, sizes and unread counts differ on every run. Prices are not counts."""
    was, _, now = change.partition(" is now ")
    return re.sub(r"\d+", "0", was) == re.sub(r"\d+", "0", now) and not re.search("[$€£¥₹₩₽]", change)
