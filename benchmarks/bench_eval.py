"""Time and peak memory of `vrski eval` with the reference agent, recording included.

Each run has its own process, so that its peak, taken over the parent and every worker, stands alone.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

VRSKI = Path(sys.executable).with_name("vrski")


def measure(seeds, workers):
    with tempfile.TemporaryDirectory() as scratch:
        out = Path(scratch, "run")
        command = [VRSKI, "eval", "--agent", "reference", "--seeds", str(seeds), "--workers", str(workers)]
        start = time.perf_counter()
        run = subprocess.Popen([*command, "--min-success", "1", "--out", out], stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(run.pid, 0)
        seconds = time.perf_counter() - start
        if status:
            raise SystemExit("The reference agent did not pass every episode.")
        episodes = [json.loads(line) for line in (out / "episodes.jsonl").read_text().splitlines()]
    megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    print(
        f"{len(episodes) // seeds} templates x {seeds} seeds: {seconds:.1f} s,"
        f" {len(episodes) / seconds:.1f} episodes/s, largest process {megabytes:.0f} MB"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("seeds", nargs="*", type=int, default=[5], help="one run for each; 5 50 shows memory")
    parser.add_argument("--workers", type=int, default=2)
    options = parser.parse_args()
    for seeds in options.seeds:
        measure(seeds, options.workers)


if __name__ == "__main__":
    main()
