"""A tap by label that changes a Settings screen, through a real adb server to a device that answers at once.

The baseline is stock uiautomator2's dump and click; ours also finds the target and waits for the screen to settle.
"""

import os
import tempfile
from pathlib import Path

import adbutils
import uiautomator2
from lxml import etree

from benchmarks.common import medians_ms
from benchmarks.table import report, times
from pytest_vrski import connect
from tests.support.adb import RealAdbServer
from tests.support.cli import emulating

LABEL = "Airplane mode"


def stock_tap(device):
    bounds = etree.fromstring(device.dump_hierarchy().encode()).xpath("//*[@text=$label]/@bounds", label=LABEL)[0]
    left, top, right, bottom = map(int, bounds.replace("][", ",").strip("[]").split(","))
    device.click((left + right) // 2, (top + bottom) // 2)


def our_tap(phone):
    assert phone.tap(LABEL).screen_changed


def main():
    with tempfile.TemporaryDirectory() as scratch, RealAdbServer(Path(scratch)) as adb:
        os.environ.update(ANDROID_ADB_SERVER_PORT=str(adb.port), VRSKI_STATE_DIR=scratch)
        # A phone each, so that neither finds the screen changed by the other.
        with emulating("--attach", env=adb.env) as first, emulating("--attach", env=adb.env) as second:
            for serial in (first, second):
                with connect(serial) as phone:
                    phone.tap("Settings")
                    phone.tap("Network & internet")
            stock = uiautomator2.connect(adbutils.AdbClient("127.0.0.1", adb.port).device(first))
            with connect(second) as phone:
                ours, theirs = medians_ms(lambda: our_tap(phone), lambda: stock_tap(stock), rounds=40)
            stock.stop_uiautomator(wait=False)
    report("A tap by label over adb, with finding and settling", ours, "ms", theirs, times(10))
