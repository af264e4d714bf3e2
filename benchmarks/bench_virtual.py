"""Speed and size of the virtual phone. From the repository's root: python -m benchmarks.bench_virtual

With `--monkey 100000` it also runs that many random actions, and prints a digest of every dump.
"""

import argparse
import hashlib
import statistics
import time
import tracemalloc
from collections import Counter, defaultdict

from pytest_vrski.device import actions, queries
from pytest_vrski.virtual import VirtualPhone
from tests.virtual.hand import monkey

MONKEY_SEEDS = 20
TIMED_ACTIONS = 8000


def milliseconds(work, *args):
    start = time.perf_counter()
    work(*args)
    return (time.perf_counter() - start) * 1000


def report(name, samples, target):
    slow = statistics.quantiles(samples, n=20)[-1]
    print(f"{name:22} median {statistics.median(samples):6.2f} ms   p95 {slow:6.2f} ms   target {target}")


def speed():
    phone = VirtualPhone()
    report("reset and first dump", [milliseconds(lambda: (phone.reset(), phone.dump())) for _ in range(200)], 5)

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
    report("action and dump", [taken for samples in steps.values() for taken in samples], 2)
    apps = {app.label: steps[app.package] for app in VirtualPhone().system.packages.launchable()}
    for label, samples in apps.items():
        report(f"  {label} ({len(samples)})", samples, 2)
    report("screenshot", shots, 20)
    report("snapshot and restore", snapshots, "none")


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
    print(f"{'each further phone':22} {megabytes:.2f} MB with every app open   target 5")


def endure(steps):
    digest, screens, nodes, visits, pages = hashlib.sha256(), set(), [], Counter(), defaultdict(set)
    for seed in range(MONKEY_SEEDS):
        phone = VirtualPhone(seed, chaos=0.3 * (seed % 2))
        packages = {app.package for app in phone.system.packages.launchable()}
        for number, screen in enumerate(monkey(phone, steps // MONKEY_SEEDS, seed)):
            assert screen.elements, f"seed {seed} left an empty screen at step {number}"
            top = phone.system.tasks.top
            visits[top.app.package] += 1
            if top.kind == "page":
                pages[top.app.package].add(top.page.__qualname__)
            screens.add(screen.key)
            nodes.append(screen.xml.count(b"<node "))
            digest.update(screen.xml + (phone.screenshot() if number % 100 == 0 else b""))
    for package in sorted(pages):
        print(f"  {package:40} {visits[package]:6} actions {len(pages[package]):3} pages")
    print(
        f"monkey: {steps} actions, {len(packages & set(pages))} of {len(packages)} apps, "
        f"{sum(map(len, pages.values()))} pages, {len(screens)} distinct screens, "
        f"median {statistics.median(nodes):.0f} nodes, digest {digest.hexdigest()[:16]}"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--monkey", type=int, default=0, metavar="ACTIONS")
    wanted = parser.parse_args().monkey
    speed()
    size()
    if wanted:
        endure(wanted)
