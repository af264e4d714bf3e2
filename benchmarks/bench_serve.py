"""What a server adds to an action, and 50 clients on 50 virtual phones."""

import asyncio
import http.client
import itertools
import json
import os
import subprocess
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

from mcp import Client, StdioServerParameters
from mcp.client.stdio import stdio_client

from benchmarks.common import medians_ms
from benchmarks.inputs import Slides, articles, word
from benchmarks.table import UNEXPLAINED, adds_under, at_most, report
from pytest_vrski import Policy, connect
from tests.support.cli import VRSKI
from tests.support.screens import page

SETTINGS = "com.android.settings"
# Into a page and out again, so that each tap changes the screen.
LABELS = ("Network & internet", "Navigate up")
ROUNDS, CLIENTS, SECONDS = 200, 50, 60
# Ten times the views of a usual screen.
LARGE = 600


class Rest:
    def __init__(self, url, session, package=SETTINGS):
        self.session, self._link = session, http.client.HTTPConnection(url.removeprefix("http://"))
        self.post("/session/start", session_id=session)
        if package:
            self.post(f"/session/{session}/launch", package_name=package)

    def post(self, path, headers=None, **body):
        self._link.request("POST", path, json.dumps(body).encode(), headers or {})
        return json.load(self._link.getresponse())

    def act(self, tool, **arguments):
        """The screen that it left."""
        fields = self.post(f"/session/{self.session}/action", type=tool, **arguments)
        assert fields["success"], fields["error"]
        return fields["screen"]


class BareMcp(Rest):
    """Streamable HTTP without the SDK's client, whose time is not the server's."""

    def act(self, tool, **arguments):
        headers = {"Content-Type": "application/json", "Accept": "application/json, text/event-stream"}
        params = {"name": f"vrski_{tool}", "arguments": {"session_id": self.session, **arguments}}
        result = self.post("/mcp", headers, jsonrpc="2.0", id=1, method="tools/call", params=params)["result"]
        assert not result["isError"], result
        return result["content"][1]["text"]


@contextmanager
def serving(device):
    command = [*VRSKI, "serve", "--device", device, "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        try:
            yield server.stdout.readline().strip()
        finally:
            server.terminate()


@contextmanager
def sdk_client(server, session):
    """Gives a function that taps through the SDK's client."""
    with asyncio.Runner() as runner:
        ready, done = runner.get_loop().create_future(), asyncio.Event()

        async def hold():
            async with Client(server) as client:
                ready.set_result(client)
                await done.wait()

        async def call(tool, **arguments):
            result = await (await ready).call_tool(f"vrski_{tool}", {"session_id": session, **arguments})
            assert not result.is_error, result

        holder = runner.get_loop().create_task(hold())
        runner.run(call("start_session"))
        runner.run(call("launch_app", package_name=SETTINGS))
        yield lambda label: runner.get_loop().run_until_complete(call("tap", label=label))
        done.set()
        runner.get_loop().run_until_complete(holder)


def in_turns(taps, labels):
    turns = [lambda tap=tap, labels=itertools.cycle(labels): tap(next(labels)) for tap in taps]  # noqa: B008
    return medians_ms(*turns, rounds=ROUNDS)


def one_at_a_time(url):
    command = StdioServerParameters(
        command=VRSKI[0], args=[*VRSKI[1:], "mcp", "--device=virtual"], env=dict(os.environ)
    )
    rest, bare = Rest(url, "rest"), BareMcp(url, "bare")
    with (
        connect("virtual", policy=Policy()) as phone,
        tempfile.TemporaryFile("w") as log,
        sdk_client(stdio_client(command, log), "stdio") as over_stdio,
        sdk_client(f"{url}/mcp", "http") as over_http,
    ):
        phone.launch(SETTINGS)
        taps = {
            "in this process": phone.tap,
            "REST": lambda label: rest.act("tap", label=label),
            "MCP over HTTP": lambda label: bare.act("tap", label=label),
            "MCP over stdio, with the SDK's client": over_stdio,
            "MCP over HTTP, with the SDK's client": over_http,
        }
        direct, *served = in_turns(taps.values(), LABELS)
    for way, spent in zip(list(taps)[1:], served, strict=True):
        why = "the client's own time counts here too" if "SDK" in way else UNEXPLAINED
        report(f"A tap by {way}", spent, "ms", direct, adds_under(5), why)


def on_large_screens(folder):
    """Back and forth between two screens of a cassette."""
    dumps = [page(articles(first, LARGE // 4, height=16)) for first in (0, LARGE)]
    labels = [f"Article {word(first)}" for first in (0, LARGE)]
    with connect(Slides([*dumps, dumps[0]]), record=folder, screenshots="asked") as phone:
        for label in labels:
            phone.tap(label)
    with serving(f"cassette:{folder}") as url, connect(f"cassette:{folder}", policy=Policy()) as phone:
        rest, bare = Rest(url, "rest", package=None), BareMcp(url, "bare", package=None)
        taps = phone.tap, lambda label: rest.act("tap", label=label), lambda label: bare.act("tap", label=label)
        direct, *served = in_turns(taps, labels)
    for way, spent in zip(("REST", "MCP over HTTP"), served, strict=True):
        report(f"A tap by {way}, on a screen of {LARGE} views", spent, "ms", direct, adds_under(5))


def crowd(url):
    """Each client adds to a text of its own. A call that reached another's phone would spoil two."""

    def client(number):
        phone, times, errors, crossed = (Rest, BareMcp)[number % 2](url, f"crowd-{number}"), [], 0, 0
        for label in ("Network & internet", "Internet", "Add network", "Network name"):
            phone.act("tap", label=label)
        held, end = "", time.monotonic() + SECONDS
        while (began := time.monotonic()) < end:
            afresh, word = len(times) % 3 == 0, f"<{number}.{len(times)}>"
            held = word if afresh else held + word
            try:
                screen = phone.act("type", text=word, clear_first=afresh)
                crossed += f" {held} |" not in screen or screen.count("<") != held.count("<")
            except (AssertionError, OSError, http.client.HTTPException):
                errors += 1
            times.append((time.monotonic() - began) * 1000)
        return times, errors, crossed

    with ThreadPoolExecutor(CLIENTS) as pool:
        times, errors, crossed = zip(*pool.map(client, range(CLIENTS)), strict=True)
    every = [spent for own in times for spent in own]
    what = f"{CLIENTS} clients on {CLIENTS} phones for {SECONDS} s, half REST and half MCP"
    report(f"{what}: errors and cross-talk", sum(errors) + sum(crossed), "", target=at_most(0))
    report(f"{what}: actions", len(every) / SECONDS, "a second")


def main():
    with tempfile.TemporaryDirectory() as folder:
        on_large_screens(folder)
    with serving("virtual") as address:
        one_at_a_time(address)
        crowd(address)
