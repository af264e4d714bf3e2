"""Random actions on the virtual phone, half of them with chaos. An error in any of them fails the benchmark."""

from benchmarks.table import at_most, report
from pytest_vrski.virtual import VirtualPhone
from tests.virtual.hand import monkey

SEEDS, ACTIONS = 20, 5000


def main():
    screens, empty = set(), 0
    for seed in range(SEEDS):
        for screen in monkey(VirtualPhone(seed, chaos=0.3 * (seed % 2)), ACTIONS, seed):
            screens.add(screen.key)
            empty += not screen.elements
    what = f"{SEEDS * ACTIONS:,} random actions over {len(screens):,} distinct screens: those that left it unreadable"
    report(what, empty, "", target=at_most(0))
