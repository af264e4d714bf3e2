"""What an agent has used so far, so that an episode that is cut short is not taken to be free."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from pytest_vrski.session import Result


@dataclass
class Usage:
    tokens: int = 0
    cost: float = 0


# A process plays one episode at a time.
_running: list[Usage] = []


def report_usage(tokens: int = 0, cost: float = 0) -> None:
    """Adds to the running episode's totals. Outside an eval it does nothing."""
    checked = Result(tokens=tokens, cost=cost)
    for usage in _running:
        usage.tokens += checked.tokens
        usage.cost += checked.cost


@contextmanager
def counted() -> Iterator[Usage]:
    _running.append(Usage())
    try:
        yield _running[-1]
    finally:
        _running.pop()
