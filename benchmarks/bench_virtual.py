"""Speed and size of the virtual phone. From the repository's root: python -m benchmarks.bench_virtual

With `--monkey 100000` it also runs that many random actions, and prints a digest of every dump.
"""

import argparse
import hashlib
import statistics
import time
import tracemalloc

from pytest_vrski.device import actions
from pytest_vrski.virtual import VirtualPhone
from tests.virtual.hand import SETTINGS, Hand, monkey

MONKEY_SEEDS = 20


def milliseconds(work, *args):
    start = time.perf_counter()
    work(*args)
    return (time.perf_counter() - start) * 1000


def report(name, samples, target):
    slow = statistics.quantiles(samples, n=20)[-1]
    print(f"{name:22} median {statistics.median(samples):6.2f} ms   p95 {slow:6.2f} ms   target {target}")


def speed():
    phone = Hand().phone
    report("reset and first dump", [milliseconds(lambda: (phone.reset(), phone.dump())) for _ in range(200)], 5)

    # The monkey only chooses the actions; a second phone is timed, so that parsing is left out.
    timed, steps, shots, snapshots, act = Hand().phone, [], [], [], phone.act

    def act_on_both(action):
        timed.clock.sleep(phone.clock.now() - timed.clock.now())
        steps.append(milliseconds(lambda: (timed.act(action), timed.dump())))
        return act(action)

    def reset_both():
        timed.clock.sleep(phone.clock.now() - timed.clock.now())
        VirtualPhone.reset(phone)
        timed.reset()

    phone.act, phone.reset, nodes = act_on_both, reset_both, []
    for number, screen in enumerate(monkey(phone, 3000, seed=0)):
        nodes.append(len(screen.nodes))
        if number % 10 == 0:
            shots.append(milliseconds(timed.screenshot))
            snapshots.append(milliseconds(lambda: timed.restore(timed.snapshot())))
    report("action and dump", steps, 2)
    report("screenshot", shots, 20)
    report("snapshot and restore", snapshots, "none")
    print(f"{'nodes in a dump':22} median {statistics.median(nodes):.0f}")


def size():
    tracemalloc.start()
    phones = [VirtualPhone(seed) for seed in range(50)]
    for phone in phones:
        phone.act(actions.Launch(SETTINGS))
        phone.dump()
    megabytes = tracemalloc.get_traced_memory()[0] / len(phones) / 1e6
    tracemalloc.stop()
    print(f"{'each further phone':22} {megabytes:.2f} MB   target 5")


def endure(steps):
    digest, screens = hashlib.sha256(), set()
    for seed in range(MONKEY_SEEDS):
        phone = Hand(seed, chaos=0.3 * (seed % 2)).phone
        for number, screen in enumerate(monkey(phone, steps // MONKEY_SEEDS, seed)):
            assert screen.elements, f"seed {seed} left an empty screen at step {number}"
            screens.add(screen.key)
            digest.update(screen.xml + (phone.screenshot() if number % 100 == 0 else b""))
    print(f"monkey: {steps} actions, {len(screens)} distinct screens, digest {digest.hexdigest()[:16]}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--monkey", type=int, default=0, metavar="ACTIONS")
    wanted = parser.parse_args().monkey
    speed()
    size()
    if wanted:
        endure(wanted)
