"""The `vrski` command as its users run it."""

import subprocess
import sys
from contextlib import contextmanager

VRSKI = [sys.executable, "-m", "pytest_vrski"]


def vrski(*arguments, **options):
    options = {"stdin": subprocess.DEVNULL} | options if "input" not in options else options
    return subprocess.run([*VRSKI, *map(str, arguments)], capture_output=True, encoding="utf-8", timeout=60, **options)


@contextmanager
def emulating(*arguments, env=None):
    """Gives the serial that `vrski emulate` prints."""
    with subprocess.Popen(
        [*VRSKI, "emulate", *map(str, arguments)], stdout=subprocess.PIPE, env=env, text=True
    ) as server:
        try:
            yield server.stdout.readline().strip()
        finally:
            server.terminate()
