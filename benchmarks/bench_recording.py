"""What recording adds on a device whose dumps and taps take 100 ms. The baseline is the same run, not recorded."""

import gc
import json
import tempfile
from pathlib import Path

from benchmarks.bench_cassettes import script_of
from benchmarks.common import corpus, milliseconds
from benchmarks.inputs import Slides
from benchmarks.table import adds_under_percent, report
from pytest_vrski import connect
from pytest_vrski.cassette.importers import import_source
from pytest_vrski.device import SystemClock
from pytest_vrski.redaction import Redactor

DELAY = 0.1
TRACE = "shop-tshirt"
WHY = "after each action it searches these large pages for secrets, and saves so that a kill loses nothing"


def main():
    trace = corpus() / "traces" / TRACE
    imported, script = import_source(trace, Redactor(), "asked").recording, list(script_of(trace))
    dumps, (info,) = [imported.last_frame(step) for step in imported.steps], imported.phones.values()
    steps = json.loads((trace / "trace.json").read_text("utf-8"))["steps"]
    pictures = [(trace / step["screenshot"]).read_bytes() for step in steps]

    def run(delay=DELAY, **options):
        """Milliseconds in the actions, and in the whole run with its saving."""
        gc.collect()  # Or it would be charged for the run before.
        phone = connect(Slides(dumps, info.size, SystemClock(), delay, pictures), **options)
        acting = sum(milliseconds(step, phone) for step in script)
        return acting, acting + milliseconds(phone.close)

    with tempfile.TemporaryDirectory() as scratch:
        run(0, record=Path(scratch, "warming"))
        plain = run()
        dumps_only = run(record=Path(scratch, "dumps"), screenshots="asked")
        pictured = run(record=Path(scratch, "pictures"))
    what = f"The {len(script)} actions of `{TRACE}`"
    report(f"{what}, with their dumps recorded and saved", dumps_only[1], "ms", plain[1], adds_under_percent(3), WHY)
    report(f"{what}, with a screenshot kept of each", pictured[0], "ms", plain[0], adds_under_percent(3), WHY)
    report("Encoding and saving those, after the last action", (pictured[1] - pictured[0]) / len(dumps), "ms a step")
