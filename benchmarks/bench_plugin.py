"""What the plugin costs a pytest run that does not use it. The baseline is the same run with an empty plugin."""

import statistics
import tempfile
from pathlib import Path

from benchmarks.common import milliseconds, run_pytest
from benchmarks.table import adds_under, report

ROUNDS = 60
WHY = "it imports five small modules, and adds its options and hooks"


def main():
    for count in (1, 100):
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "test_other.py").write_text("".join(f"def test_{n}(): pass\n" for n in range(count)))
            # Naming any plugin makes pytest search the installed packages, as an ordinary run does anyway.
            Path(folder, "empty.py").touch()
            runs = (lambda: run_pytest(folder, "-p", "empty", plugin=False), lambda: run_pytest(folder))
            pairs = [[milliseconds(run) for run in runs] for _ in range(ROUNDS + 1)][1:]
        # Differences within pairs, because a process's start varies by more than what is measured.
        extra = statistics.median(with_us - without for without, with_us in pairs)
        baseline = statistics.median(without for without, _ in pairs)
        what = f"A pytest run of {count} test{'s' * (count > 1)}, with no use for a phone"
        report(what, baseline + extra, "ms", baseline, adds_under(10), WHY)
