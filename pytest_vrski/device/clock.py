"""All waiting goes through a device's clock, so that the virtual phone and replay never sleep."""

import time
from typing import Protocol


class Clock(Protocol):
    def now(self) -> float:
        """Seconds from an arbitrary start; never goes back."""

    def sleep(self, seconds: float) -> None: ...


class SystemClock:
    def now(self) -> float:
        return time.monotonic()

    def sleep(self, seconds: float) -> None:
        time.sleep(seconds)


class SimulatedClock:
    """Moves only when told to. Whole milliseconds keep its sums exact."""

    def __init__(self) -> None:
        self.milliseconds = 0

    def now(self) -> float:
        return self.milliseconds / 1000

    def sleep(self, seconds: float) -> None:
        if seconds > 0:
            self.milliseconds += max(1, round(seconds * 1000))
