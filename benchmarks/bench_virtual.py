"""Speed and size of the virtual phone, under random actions in all of its apps."""

import statistics
import tracemalloc
from collections import defaultdict

from benchmarks.common import milliseconds
from benchmarks.table import report, under
from pytest_vrski.device import actions, queries
from pytest_vrski.virtual import VirtualPhone
from tests.virtual.hand import monkey

TIMED_ACTIONS = 4000


def speed():
    phone = VirtualPhone()
    resets = [milliseconds(lambda: (phone.reset(), phone.dump())) for _ in range(200)]
    report("Reset and first dump", statistics.median(resets), "ms", target=under(5))

    # The monkey only chooses the actions; a second phone is timed, so that parsing is left out.
    timed, steps, shots, snapshots, act = VirtualPhone(), defaultdict(list), [], [], phone.act

    def act_on_both(action):
        timed.clock.sleep(phone.clock.now() - timed.clock.now())
        taken = milliseconds(lambda: (timed.act(action), timed.dump()))
        steps[timed.query(queries.CurrentApp()).value[0]].append(taken)
        return act(action)

    def reset_both():
        timed.clock.sleep(phone.clock.now() - timed.clock.now())
        VirtualPhone.reset(phone)
        timed.reset()

    phone.act, phone.reset = act_on_both, reset_both
    for number, _ in enumerate(monkey(phone, TIMED_ACTIONS, seed=0)):
        if number % 10 == 0:
            shots.append(milliseconds(timed.screenshot))
        if number % 50 == 0:
            snapshots.append(milliseconds(lambda: timed.restore(timed.snapshot())))
    every = [taken for samples in steps.values() for taken in samples]
    report("An action and its dump", statistics.median(every), "ms", target=under(2))
    apps = [app for app in VirtualPhone().system.packages.launchable() if steps[app.package]]
    slowest, label = max((statistics.median(steps[app.package]), app.label) for app in apps)
    report(f"The same, in the slowest app ({label})", slowest, "ms", target=under(2))
    report("A screenshot", statistics.median(shots), "ms", target=under(20))
    report("Snapshot and restore", statistics.median(snapshots), "ms")


def open_every_app(phone):
    for app in phone.system.packages.launchable():
        phone.act(actions.Launch(app.package))
        phone.dump()
    return phone


def size():
    open_every_app(VirtualPhone())
    tracemalloc.start()
    phones = [open_every_app(VirtualPhone(seed)) for seed in range(1, 21)]
    megabytes = tracemalloc.get_traced_memory()[0] / len(phones) / 1e6
    tracemalloc.stop()
    report("Each further phone, with every app open", megabytes, "MB", target=under(5))


def main():
    speed()
    size()
