"""suites/test_uiautomator2.py with the stock client live, against its replay with every server stopped.

The live side goes through a real adb server to `vrski emulate`, which answers in a millisecond or two and has no
animations; the script measures that. So its time is nearly all the stock client's own, and a real phone would add to
it. The suite has no sleep and no wait that runs out, which replay would skip.
"""

import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.common import medians_ms, report
from pytest_vrski.device.live import LiveDevice
from tests.support.adb import RealAdbServer
from tests.support.cli import emulating

SUITE = (Path(__file__).parents[1] / "suites/test_uiautomator2.py").read_text("utf-8")
OUR_FIXTURE = "@pytest.fixture\ndef d(vrski_u2):\n    return vrski_u2\n"
# Connected once for the whole run, which is the stock client's best case.
STOCK_FIXTURE = """@pytest.fixture(scope="session")
def d():
    import os, uiautomator2
    return uiautomator2.connect(os.environ["SERIAL"])
"""
# Both sides import their libraries before the first test, so that the tests' time is theirs alone.
CONFTEST = """
import time, pytest, uiautomator2, PIL.JpegImagePlugin

@pytest.hookimpl(wrapper=True)
def pytest_runtestloop(session):
    if session.config.pluginmanager.has_plugin("pytest_vrski.plugin"):
        import pytest_vrski.plugin.run, pytest_vrski.session.u2
    began = time.perf_counter()
    result = yield
    print(f"\\ntests took {time.perf_counter() - began}")
    return result
"""
ROUNDS = 3


def run(folder, env, *options):
    """Seconds in the tests with their fixtures, and in the whole process."""
    began = time.perf_counter()
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", *options]
    done = subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout
    return float(re.search(r"tests took (\S+)", done.stdout)[1]), time.perf_counter() - began


def project(folder, source):
    folder.mkdir()
    for name, text in (("pytest.ini", "[pytest]"), ("conftest.py", CONFTEST), ("test_suite.py", source)):
        (folder / name).write_text(text, "utf-8")
    return folder


def main():
    assert OUR_FIXTURE in SUITE
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        stock = project(scratch / "stock", SUITE.replace(OUR_FIXTURE, STOCK_FIXTURE))
        ours = project(scratch / "ours", SUITE)
        plugin, live, replayed = ("-p", "pytest_vrski.plugin"), [], []
        for turn in range(ROUNDS):
            with RealAdbServer(scratch) as adb, emulating("--attach", env=adb.env) as serial:
                env = adb.env | {"SERIAL": serial, "VRSKI_STATE_DIR": name, "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
                if not turn:
                    run(ours, env, *plugin, f"--vrski-device={serial}")
                    os.environ["ANDROID_ADB_SERVER_PORT"] = str(adb.port)
                    device = LiveDevice(serial)
                    [latency] = medians_ms(device.dump, rounds=30)
                    device.close()
                live.append(run(stock, env))
            replayed.append(run(ours, env, *plugin))
    print(f"the live side's device answers a dump, through adb, in {latency:.1f} ms")
    for index, (what, target) in enumerate((("a uiautomator2 suite's tests", 20), ("with pytest's start-up", 2))):
        report(what, *(statistics.median(times[index] for times in side) for side in (live, replayed)), "s", target)


if __name__ == "__main__":
    main()
