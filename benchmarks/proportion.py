"""Whether a cost grows in proportion and, where it does not, how much of it is not our own code's."""

import gc
import resource
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from benchmarks.table import IN_PROPORTION, UNEXPLAINED, report


@dataclass
class Cost:
    """Seconds of processor time."""

    whole: float = 0
    collecting: float = 0
    kernel: float = 0

    @property
    def own(self):
        return self.whole - self.collecting - self.kernel


@contextmanager
def costed() -> Iterator[Cost]:
    def note(phase, _):
        cost.collecting += time.process_time() * (1 if phase == "stop" else -1)

    gc.collect()  # Or it would be charged for the work before.
    cost, began, kernel = Cost(), time.process_time(), resource.getrusage(resource.RUSAGE_SELF).ru_stime
    gc.callbacks.append(note)
    yield cost
    gc.callbacks.remove(note)
    cost.whole, cost.kernel = time.process_time() - began, resource.getrusage(resource.RUSAGE_SELF).ru_stime - kernel


def report_growth(what, size, large, small):
    """`small` is the cost at a tenth of `size`."""
    rest = 10 * small.own / large.own
    why = (
        f"Python's cycle collector takes {large.collecting / large.whole:.0%} of it, and the kernel "
        f"{large.kernel / large.whole:.0%}; the rest gives {rest:.2f}x"
    )
    ours, baseline = large.whole / size * 1e6, small.whole / size * 1e7
    report(what, ours, "µs", baseline, IN_PROPORTION, why if IN_PROPORTION.holds(1, rest) else UNEXPLAINED)
