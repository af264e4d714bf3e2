"""Headless Chromium, on files of our own and with no network."""

import base64
import json
import os
import select
import shutil
import subprocess
import sys
from contextlib import ExitStack, contextmanager

import pytest

_QUIET = ("gpu", "quic", "background-networking", "component-update", "sync")


class Browser:
    """Speaks the DevTools protocol over two pipes, so there is no port and no driver."""

    def __init__(self, commands, replies):
        self._commands, self._replies = commands, replies
        self._unread, self._sent, self._session, self._events = b"", 0, {}, []
        target = self._call("Target.createTarget", url="about:blank")
        self._session = self._call("Target.attachToTarget", **target, flatten=True)
        self._call("Page.enable")
        self._call("Network.enable")
        self._call("Runtime.enable")
        self._call("Log.enable")

    @property
    def requests(self):
        """Every address that the last page asked for."""
        return [e["params"]["request"]["url"] for e in self._events if e["method"] == "Network.requestWillBeSent"]

    @property
    def errors(self):
        """What the last page threw, or was refused."""
        self.evaluate("0")
        thrown = [e["params"]["exceptionDetails"] for e in self._events if e["method"] == "Runtime.exceptionThrown"]
        logged = [e["params"]["entry"] for e in self._events if e["method"] == "Log.entryAdded"]
        return thrown + [entry for entry in logged if entry["level"] == "error"]

    def open(self, path, width=1200, dark=False, anchor="", height=800, scale=1):
        metrics = {"width": width, "height": height, "deviceScaleFactor": scale, "mobile": False}
        self._call("Emulation.setDeviceMetricsOverride", **metrics)
        scheme = {"name": "prefers-color-scheme", "value": "dark" if dark else "light"}
        self._call("Emulation.setEmulatedMedia", features=[scheme])
        self._events.clear()
        if "loaderId" not in self._call("Page.navigate", url=path.as_uri() + anchor):
            self._wait_for("Page.navigatedWithinDocument")  # Only the anchor differed, which loads nothing.
            self._call("Page.reload")
        self._wait_for("Page.loadEventFired")

    def evaluate(self, expression):
        reply = self._call("Runtime.evaluate", expression=expression, returnByValue=True, awaitPromise=True)
        assert "exceptionDetails" not in reply, reply
        return reply["result"].get("value")

    def each(self, selector, expression="e.textContent.trim()"):
        return self.evaluate(f"[...document.querySelectorAll({json.dumps(selector)})].map(e => {expression})")

    def press(self, *keys):
        for key in keys:
            self._call("Input.dispatchKeyEvent", type="keyDown", key=key, text=key if len(key) == 1 else "")
            self._call("Input.dispatchKeyEvent", type="keyUp", key=key)

    def click(self, selector, across=0.5, down=0.5):
        """With the mouse, at these shares of the first match's width and height."""
        box = self.each(selector, "e.getBoundingClientRect().toJSON()")[0]
        point = {"x": box["x"] + across * box["width"], "y": box["y"] + down * box["height"]}
        for kind in ("mousePressed", "mouseReleased"):
            self._call("Input.dispatchMouseEvent", type=kind, button="left", clickCount=1, **point)

    def screenshot(self, top=0, height=800):
        clip = {"x": 0, "y": top, "width": self.evaluate("innerWidth"), "height": height, "scale": 1}
        return base64.b64decode(self._call("Page.captureScreenshot", clip=clip, captureBeyondViewport=True)["data"])

    def _wait_for(self, method):
        while not any(event["method"] == method for event in self._events):
            self._events.append(self._read())

    def _call(self, method, **params):
        self._sent += 1
        message = {"id": self._sent, "method": method, "params": params, **self._session}
        self._commands.write(json.dumps(message).encode() + b"\0")
        self._commands.flush()
        while "id" not in (reply := self._read()):
            self._events.append(reply)
        assert "error" not in reply, reply
        return reply["result"]

    def _read(self):
        while b"\0" not in self._unread:
            ready = select.select([self._replies], [], [], 60)[0]
            more = os.read(self._replies.fileno(), 1 << 20) if ready else b""
            assert more, "Chromium has ended, or does not answer."
            self._unread += more
        message, _, self._unread = self._unread.partition(b"\0")
        return json.loads(message)


_SHARED = pytest.StashKey[Browser]()


@pytest.fixture(name="browser")
def shared_browser(pytestconfig, tmp_path_factory):
    """One for all the modules that import this. A session-scoped fixture would start one for each."""
    if _SHARED not in pytestconfig.stash:
        stack = ExitStack()
        pytestconfig.add_cleanup(stack.close)
        pytestconfig.stash[_SHARED] = stack.enter_context(chromium(tmp_path_factory.mktemp("profile")))
    return pytestconfig.stash[_SHARED]


@contextmanager
def chromium(profile):
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if program is None or sys.platform == "win32":
        pytest.skip("There is no chromium on PATH.")
    flags = ["--headless", "--no-first-run", "--remote-debugging-pipe", "--hide-scrollbars"]
    flags += [f"--user-data-dir={profile}", "--host-resolver-rules=MAP * ~NOTFOUND"]
    flags += [f"--disable-{feature}" for feature in _QUIET] + ["--no-sandbox"] * (os.geteuid() == 0)
    # Chromium wants its pipes as descriptors 3 and 4.
    command = ["sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1', "sh", program, *flags]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        try:
            yield Browser(process.stdin, process.stdout)
        finally:
            process.terminate()
