"""Runs the benchmarks, each in a process of its own, and puts their rows in docs/performance.md."""

import argparse
import os
import sys
import tempfile
import time
import traceback
from pathlib import Path

from benchmarks import table
from benchmarks.common import corpus, in_new_process, rows_of
from tests.support.adb import free_port

NAMES = sorted(path.stem.removeprefix("bench_") for path in Path(__file__).parent.glob("bench_*.py"))


def leave_the_users_settings(state):
    """No benchmark reaches the user's state or adb server. Compiled modules are kept, as an installed package's are."""
    for name in list(os.environ):
        if name.startswith(("VRSKI_", "ANDROID_", "PYTEST_", "PYTHONDONTWRITEBYTECODE")) and name != "VRSKI_CORPUS":
            del os.environ[name]
    sys.dont_write_bytecode = False

    os.environ.update(VRSKI_STATE_DIR=state, ANDROID_ADB_SERVER_PORT=str(free_port()))
    os.environ["PYTHON_KEYRING_BACKEND"] = "keyring.backends.null.Keyring"


def main():
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"run only these: {', '.join(NAMES)}")
    parser.add_argument("--print", action="store_true", help="leave the page as it is")
    options = parser.parse_args()
    if unknown := set(options.names) - set(NAMES):
        parser.error(f"there is no benchmark {', '.join(sorted(unknown))}. Use {', '.join(NAMES)}.")
    os.environ["VRSKI_CORPUS"] = str(corpus())
    faults = []
    with tempfile.TemporaryDirectory() as state:
        leave_the_users_settings(state)
        for name in options.names or NAMES:
            print(f"{name}:", flush=True)
            began = time.monotonic()
            try:
                rows = in_new_process(rows_of, name)
            except Exception:
                traceback.print_exc()
                faults.append(f"{name} failed, and keeps its old rows.")
                continue
            print(f"({time.monotonic() - began:.0f} s)\n", flush=True)
            faults += [f"{name} missed a target: {row[0]}" for row in rows if row[-1].endswith(table.UNEXPLAINED)]
            if not options.print:
                page = table.with_rows(table.PAGE.read_text("utf-8"), name, rows, table.machine())
                table.PAGE.write_text(page, "utf-8", newline="\n")
    sys.exit("\n".join(faults) or None)


if __name__ == "__main__":
    main()
