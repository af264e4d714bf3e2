"""Replay time and size of real traces, against the same replies in a vcrpy cassette parsed with lxml."""

import base64
import http.client
import io
import json
import tempfile
from functools import partial
from pathlib import Path

import vcr
from lxml import etree
from PIL import Image
from vcr.cassette import Cassette
from vcr.request import Request

from benchmarks.common import corpus, medians_ms
from benchmarks.table import report, times
from pytest_vrski import Screen, connect
from pytest_vrski.cassette.format.save import save
from pytest_vrski.cassette.importers import import_source
from pytest_vrski.redaction import Redactor

TARGETS = {"settings-wifi": 3, "shop-tshirt": 1.5}
WHY = "ours also finds each target and passes the gate, where the baseline only parses"
# What the baseline's client is told; vcrpy answers in its place, so nothing listens there.
HOST, PATH = "127.0.0.1:9008", "/jsonrpc/0"


def calls_of(trace, screenshots):
    """What uiautomator2 would exchange: two dumps and a click a step, and perhaps its JPEG screenshot."""
    for step in json.loads((trace / "trace.json").read_text())["steps"]:
        yield from [("dumpWindowHierarchy", (trace / step["dump"]).read_text("utf-8"))] * 2
        if screenshots:
            jpeg = io.BytesIO()
            Image.open(trace / step["screenshot"]).convert("RGB").save(jpeg, "JPEG", quality=80)
            yield "takeScreenshot", base64.b64encode(jpeg.getvalue()).decode()
        if "action" in step:
            yield "click", True


def write_baseline(trace, path, screenshots):
    cassette, methods = Cassette(str(path)), []
    for method, result in calls_of(trace, screenshots):
        reply = json.dumps({"jsonrpc": "2.0", "id": 1, "result": result}).encode()
        response = {"status": {"code": 200, "message": "OK"}, "headers": {}, "body": {"string": reply}}
        cassette.append(Request("POST", f"http://{HOST}{PATH}", method, {}), response)
        methods.append(method)
    cassette._save(force=True)
    return methods


def replay_baseline(path, methods):
    with vcr.use_cassette(str(path), record_mode="none"):
        for method in methods:
            connection = http.client.HTTPConnection(HOST)
            connection.request("POST", PATH, method)
            result = json.loads(connection.getresponse().read())["result"]
            if method == "dumpWindowHierarchy":
                etree.fromstring(result.encode())


def script_of(trace):
    """The trace as a test would be written: taps by label, with nth= where the label repeats."""
    for step in json.loads((trace / "trace.json").read_text())["steps"][:-1]:
        action = step["action"]
        if action["type"] == "tap":
            screen = Screen.parse((trace / step["dump"]).read_bytes())
            criteria = screen.selector_for(screen.element_at(action["x"], action["y"]))
            yield lambda phone, criteria=criteria: phone.tap(**criteria)
        elif action["type"] == "type":
            yield lambda phone, text=action["text"]: phone.type(text)
        else:
            yield lambda phone, key=action["key"]: phone.press(key)


def replay_ours(path, script):
    with connect(replay=path) as phone:
        for step in script:
            step(phone)


def kilobytes(path):
    return sum(file.stat().st_size for file in [path, *path.rglob("*")] if file.is_file()) / 1000


def main():
    for name, target in TARGETS.items():
        trace = corpus() / "traces" / name
        with tempfile.TemporaryDirectory() as scratch:
            theirs, ours = Path(scratch, "baseline.yaml"), Path(scratch, "ours")
            for screenshots, smaller in ((True, 4), (False, 30)):
                methods = write_baseline(trace, theirs, screenshots)
                save(import_source(trace, Redactor(), "each" if screenshots else "asked").recording, ours)
                what = f"The real trace `{name}` on disk, {'with' if screenshots else 'without'} screenshots"
                report(what, kilobytes(ours), "KB", kilobytes(theirs), times(smaller))
            contenders = partial(replay_ours, ours, list(script_of(trace))), partial(replay_baseline, theirs, methods)
            spent, baseline = medians_ms(*contenders, rounds=30)
            report(f"Load and replay `{name}`", spent, "ms", baseline, times(target), WHY)
