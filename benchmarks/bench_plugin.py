"""What the plugin costs a pytest run that does not use it."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROUNDS = 60


def run_ms(folder, *options):
    start = time.perf_counter()
    # With compiled modules kept, as an installed package has them.
    kept = os.environ | {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": str(Path(folder, ".bytecode"))}
    command = [sys.executable, "-m", "pytest", "-q", *options]
    subprocess.run(command, cwd=folder, env=kept, check=True, capture_output=True)
    return (time.perf_counter() - start) * 1000


def main():
    for count in (1, 100):
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "test_other.py").write_text("".join(f"def test_{n}(): pass\n" for n in range(count)))
            # Differences within pairs, because a process's start varies by more than what is measured.
            pairs = [(run_ms(folder, "-p", "no:vrski"), run_ms(folder)) for _ in range(ROUNDS + 1)][1:]
        extra = statistics.median(with_us - without for without, with_us in pairs)
        baseline = statistics.median(without for without, _ in pairs)
        verdict = "met" if extra < 10 else "MISSED"
        print(f"a run of {count} other tests: {extra:+.1f} ms on {baseline:.0f} ms (target under 10 ms, {verdict})")


if __name__ == "__main__":
    main()
