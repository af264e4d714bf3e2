"""The trace viewer on small and large recordings. There is no peer, so the small one is the baseline: a step or a
view of the large one may cost no more than twice as much. The few seconds that `vrski view` allows for the
selectors of untouched elements are left out, since they would flatter the large one. Opening needs chromium on PATH.
"""

import io
import shutil
import tempfile
import time
import tracemalloc
from contextlib import nullcontext
from pathlib import Path

from PIL import Image

from benchmarks.common import medians_ms, report
from pytest_vrski.cassette.tape import Tape
from pytest_vrski.device import DeviceInfo, actions
from pytest_vrski.redaction import Redactor
from pytest_vrski.report.viewer.page import as_page
from pytest_vrski.report.viewer.screens import Sketcher
from pytest_vrski.report.viewer.trace import About, trace_of
from pytest_vrski.screen import Screen
from tests.support.browser import chromium
from tests.support.screens import SIZE, button, node, page, text

ROWS_IN_SIGHT = 12


def shop(first, rows, height):
    """Four views to a row, and every button alike, which makes a selector hard to find."""
    made = []
    for row in range(rows):
        top, bottom = row * height, (row + 1) * height
        name, price = f"Article {first + row}", f"${row % 90}.50"
        inside = text(name, (0, top, 500, bottom), id="name"), text(price, (500, top, 800, bottom), id="price")
        made.append(node("LinearLayout", (0, top, 1080, bottom), *inside, button("Add", (800, top, 1080, bottom))))
    return page(node("ListView", (0, 0, *SIZE), *made, scrollable=True))


def recording_of(dumps, pictures):
    tape, met = Tape(Redactor()), None
    step = tape.start("main", DeviceInfo("virtual", *SIZE))
    for number, dump in enumerate(dumps):
        if number:
            step = tape.open_step("main", actions.Touch(900, 100), met)
        step.timeline.last_frame, met = tape.frame(dump), Screen.parse(dump)
        if pictures:
            colour, file = (number % 256, number // 256, 0), io.BytesIO()
            Image.new("RGB", (540, 1200), colour).save(file, "PNG")
            step.timeline.picture = tape.blob(file.getvalue())
    return tape.raw


def many_steps(steps):
    """No two screens or pictures are alike."""
    return recording_of((shop(first, ROWS_IN_SIGHT, 200) for first in range(steps + 1)), pictures=True)


def long_page(views):
    return recording_of([shop(first, views // 4, 200) for first in (0, 1)], pictures=False)


def crowded_screen(views):
    """Every view is in sight, as no real screen's are."""
    cells = [(20 * (n % 50), 6 * (n // 50)) for n in range(views)]
    dumps = [
        page(*(button(f"Seat {first + n}", (x, y, x + 20, y + 6)) for n, (x, y) in enumerate(cells)))
        for first in (0, 1)
    ]
    return recording_of(dumps, pictures=False)


def page_of(recording):
    return as_page(trace_of(recording, About("bench"), Sketcher(patience=0)))


def costs(recording, path, browser):
    tracemalloc.start()
    page_of(recording)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    began = time.process_time()
    path.write_text(page_of(recording), "utf-8")
    ms = (time.process_time() - began) * 1000
    told = f"written in {ms:,.0f} ms with {peak / 1e6:,.1f} MB of Python's memory; {path.stat().st_size / 1e6:,.2f} MB"
    if browser:
        opened, stepped = medians_ms(lambda: browser.open(path), lambda: browser.press("j"), rounds=3)
        told += f"; opens in {opened:,.0f} ms, and a key takes {stepped:,.0f} ms"
    return told, {"µs": ms * 1000, "bytes of memory": peak, "bytes of file": path.stat().st_size}


def main():
    shapes = [(many_steps, "step", 50, 5000), (long_page, "view", 400, 20_000), (crowded_screen, "view", 2000, 20_000)]
    with (
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder,
        chromium(Path(folder, "profile")) if shutil.which("chromium") else nullcontext() as browser,
    ):
        for make, unit, *sizes in shapes:
            name, each = make.__name__.replace("_", " "), []
            for size in sizes:
                told, figures = costs(make(size), Path(folder, f"{make.__name__}-{size}.html"), browser)
                print(f"{name}, {size:,} {unit}s: {told}")
                each.append({measure: figure / size for measure, figure in figures.items()})
            for measure, small in each[0].items():
                report(f"  for each {unit}, large against small", small, each[1][measure], measure, target=0.5)


if __name__ == "__main__":
    main()
