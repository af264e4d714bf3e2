"""A real phone or emulator, reached through adb."""

import base64
import math
import re
import shlex
import threading
import time
import uuid
from typing import Any, assert_never

from pytest_vrski.device import actions, queries
from pytest_vrski.device.automation import Automation
from pytest_vrski.device.clock import SystemClock
from pytest_vrski.device.files import Files
from pytest_vrski.device.keys import key_code
from pytest_vrski.device.link import Link
from pytest_vrski.device.protocol import ORIGIN_PROPERTY, DeviceInfo, Origin, Reply
from pytest_vrski.errors import BadInput, DeviceError, NotActionable, ScreenUnreadable
from pytest_vrski.screen import Screen

# uiautomator2's default of 50 silently cuts off web pages and React Native apps.
_DUMP_DEPTH = 250
_PAUSES_AFTER_EMPTY_DUMP = (0.05, 0.15, 0.3)
_SHELL_TAKES_TIMEOUTS = 6
_MS_PER_SWIPE_STEP = 5
_LONGEST_SCROLL_SECONDS = 600
_TOAST_SECONDS = 2
_DOUBLE_TAP_GAP = 0.05
_LAUNCHER = ("-c", "android.intent.category.LAUNCHER")
# FLAG_ACTIVITY_NEW_TASK | FLAG_ACTIVITY_RESET_TASK_IF_NEEDED, as a launcher sends.
_AS_FROM_LAUNCHER = ("-a", "android.intent.action.MAIN", *_LAUNCHER, "-f", "0x10200000")
_FOCUS = re.compile(r"(?:mFocusedApp=.*ActivityRecord|mCurrentFocus=Window)\{\w+ u\d+ ([\w.]+)/([\w.$]+)")
_ORIGINS: dict[str, Origin] = {"virtual": "virtual", "import": "import"}


class LiveDevice:
    def __init__(self, serial: str, timeout: float = 10) -> None:
        self.serial = serial
        self.clock = SystemClock()
        self._lock = threading.RLock()
        self._toast_forgotten = -math.inf
        #: The last dump since the last action, and the last one before it.
        self._seen: bytes | None = None
        self._met: bytes | None = None
        self._link = Link(timeout)
        self._link.usable(serial)
        self._adb = self._link.client.device(serial)
        self._automation = Automation(self._link, self._adb)
        self._files = Files(self._link, self._adb)
        with self._link.limit(f"connecting to {serial}"):
            self._has_shell_v2 = "shell_v2" in self._adb.get_features().split(",")
        self.info = self._read_info()
        self._automation.start()

    def close(self) -> None:
        self._automation.stop()

    def dump(self) -> bytes:
        with self._lock:
            for pause in (0, *_PAUSES_AFTER_EMPTY_DUMP):
                if pause:
                    time.sleep(pause)
                # The dumper throws when a view goes away under it, which the next try gets past.
                reply = self._automation.read(
                    self._doing("reading the screen"), "dumpWindowHierarchy", False, _DUMP_DEPTH
                )
                if isinstance(reply.value, str) and "bounds=" in reply.value:
                    self._seen = reply.value.encode(errors="replace")
                    return self._seen
        cause = f"failed to dump its screen ({reply.fault.get('message')})" if reply.fault else "gave an empty tree"
        raise ScreenUnreadable(f"{self.serial} {cause}. Check that its screen is on and unlocked.")

    def screenshot(self) -> bytes:
        with self._lock:
            doing = self._doing("taking a screenshot")
            if encoded := self._automation.read(doing, "takeScreenshot", 1, 90).value:
                return base64.b64decode(encoded)
            # With several displays, screencap prints a warning ahead of the image.
            _, signature, rest = self._shell("screencap -p").output.partition(b"\x89PNG\r\n\x1a\n")
        if not signature:
            raise DeviceError(f"{self.serial} gave no screenshot. The app may forbid them; use the tree.")
        return signature + rest

    def query(self, query: queries.Query) -> Reply:
        with self._lock:
            match query:
                case queries.CurrentApp():
                    return Reply(self._current_app())
                case queries.Packages():
                    return Reply(self._packages())
                case queries.Date():
                    return Reply(self._run("date", "+%Y-%m-%dT%H:%M:%S").strip())
                case queries.Toast():
                    return Reply(self._automation.read(self._doing("reading the toast"), "getLastToast").value)
                case queries.Logcat(lines, crashes):
                    return self._shell(f"logcat -d -v threadtime -t {lines:d}" + " -b crash" * crashes)
                case queries.Pull(path):
                    return Reply(output=self._files.pull(path))
                case queries.ShellRead(command):
                    return self._shell(command)
                case queries.RpcRead(method, params):
                    waits = (
                        params[-1] / 1000 if method.startswith("wait") and params and isinstance(params[-1], int) else 0
                    )
                    return self._automation.read(
                        self._doing(f"calling {method}"), method, *params, extra_seconds=max(waits, 0)
                    )
                case queries.Remember():
                    return Reply(query.make())
                case _:
                    assert_never(query)

    def act(self, action: actions.Action) -> Reply:
        with self._lock:
            self._forget_old_toast()
            self._met, self._seen = self._seen, None
            match action:
                case actions.Touch():
                    self._touch(action)
                case actions.Swipe(x, y, to_x, to_y, duration, drag):
                    steps = max(2, duration // _MS_PER_SWIPE_STEP)
                    # Each step also waits for the app to take the event, which a frame or two may pass for.
                    self._send("swiping", "drag" if drag else "swipe", x, y, to_x, to_y, steps, lasts=steps / 30)
                case actions.Key(key):
                    self._send(f"pressing {key}", "pressKeyCode", key_code(key))
                case actions.Type():
                    self._type(action)
                case actions.Rotate(rotation):
                    self._rotate(rotation)
                case actions.Launch(package, activity):
                    component = f"{package}/{activity}" if activity else self._launcher_of(package)
                    self._run("am", "start", "-W", *_AS_FROM_LAUNCHER, "-n", component)
                case actions.Stop(package):
                    self._run("am", "force-stop", package)
                case actions.ClearData(package):
                    self._run("pm", "clear", package)
                case actions.Install(apk):
                    self._install(apk)
                case actions.Uninstall(package):
                    self._run("pm", "uninstall", package)
                case actions.Grant(package, permission):
                    self._run("pm", "grant", package, permission)
                case actions.OpenUrl(url):
                    self._run("am", "start", "-W", "-a", "android.intent.action.VIEW", "-d", url)
                case actions.Push(path, content):
                    self._files.push(path, content)
                case actions.Shell(command):
                    return self._shell(command)
                case actions.Rpc(method, params):
                    usual = self._link.timeout * (_SHELL_TAKES_TIMEOUTS - 1)
                    patience = _LONGEST_SCROLL_SECONDS if method.startswith(("scrollTo", "flingTo")) else usual
                    return self._automation.send(
                        self._doing(f"calling {method}"), method, *params, extra_seconds=patience
                    )
                case _:
                    assert_never(action)
        return Reply()

    def _forget_old_toast(self) -> None:
        """The server keeps its last toast for ever, which would let an earlier test's pass for this one's."""
        if time.monotonic() - self._toast_forgotten > _TOAST_SECONDS:
            self._automation.read(self._doing("getting ready to act"), "clearLastToast")
            self._toast_forgotten = time.monotonic()

    def _doing(self, what: str) -> str:
        return f"{what} on {self.serial}"

    def _send(self, what: str, method: str, *params: Any, lasts: float = 0) -> None:
        reply = self._automation.send(self._doing(what), method, *params, extra_seconds=lasts)
        if reply.fault is not None:
            said = f"{reply.fault.get('message')}"
            if "INJECT_EVENTS" in str(reply.fault):
                said += '. Turn on "USB debugging (Security settings)" in the developer options'
            raise DeviceError(f"{self._doing(what).capitalize()} failed: {said}")
        # False is also the answer when the touch closed its own window, so it counts only if nothing changed.
        if reply.value is False and self._met in (None, self.dump()):
            raise NotActionable(
                f"Android refused the input while {self._doing(what)}, and it was not sent again. "
                "Check that the screen is on and that no secure or system window is in front."
            )

    def _shell(self, command: str, seconds: float | None = None) -> Reply:
        # The command may hold a secret, so errors name only its program.
        doing = self._doing(f"running `{command.split(maxsplit=1)[0] if command.strip() else ''}`")
        if len(command.encode()) > 0xFF00:
            raise BadInput("adb takes commands of up to 64 KB. Push a script and run that.")
        with self._link.limit(doing, seconds or self._link.timeout * _SHELL_TAKES_TIMEOUTS):
            # Without v2 the exit code is echoed after the command, which `exit`, `&` or `#` would upset.
            line = command if self._has_shell_v2 else f"({command}\n)"
            result = self._adb.shell2(line, encoding=None, v2=self._has_shell_v2)
        return Reply(output=result.output, exit_code=result.returncode)

    def _run(self, *words: str, seconds: float | None = None) -> str:
        """A command of ours that must work. Android's tools often report failure in words and exit 0."""
        reply = self._shell(shlex.join(words), seconds)
        failure = re.search(r"^(?:Error|Failure|Failed|Exception|java\.lang\.|Security).*", reply.text, re.M | re.S)
        if failure or reply.exit_code:
            said = " ".join((failure[0] if failure else reply.text).split())[:400]
            raise DeviceError(f"`{' '.join(words[:2])}` failed on {self.serial}: {said}")
        return reply.text

    def _read_info(self) -> DeviceInfo:
        listing = self._shell("getprop", self._link.timeout).text
        properties = dict(re.findall(r"^\[(.+?)\]: \[(.*)\]", listing, re.M))
        # An override, where there is one, comes last.
        sizes = re.findall(r"size: (\d+)x(\d+)", self._shell("wm size", self._link.timeout).text)
        if not sizes:
            raise DeviceError(f"{self.serial} does not report a display. Wait for it to finish booting.")
        sdk = properties.get("ro.build.version.sdk", "")
        return DeviceInfo(
            origin=_ORIGINS.get(properties.get(ORIGIN_PROPERTY, ""), "device"),
            width=int(sizes[-1][0]),
            height=int(sizes[-1][1]),
            model=properties.get("ro.product.model", ""),
            sdk=int(sdk) if sdk.isdecimal() else 0,
        )

    def _touch(self, touch: actions.Touch) -> None:
        point = (touch.x, touch.y)
        if touch.hold_ms:
            self._send("pressing", "click", *point, touch.hold_ms, lasts=touch.hold_ms / 1000)
        elif touch.count == 1:
            self._send("tapping", "click", *point)
        else:
            # A click holds for 100 ms, which with the wire's delay could miss the double-tap window.
            for tap in range(touch.count):
                time.sleep(_DOUBLE_TAP_GAP if tap else 0)
                self._send("tapping", "click", *point, 10)

    def _type(self, typing: actions.Type) -> None:
        """Through accessibility: any text arrives, and neither clipboard nor keyboard is touched."""
        from uiautomator2 import Selector

        self._met = self.dump()
        field = Screen.parse(self._met).focused_field
        if field is None:
            raise NotActionable("No text field has the focus. Tap one first.")
        # Without `instance` the server clicks the field first: a tap that nobody asked for or judged.
        selector = Selector(focused=True, className=field.class_name, packageName=field.package, instance=0)
        held = field.value if typing.append else ""
        if held and field.password:
            raise NotActionable("A password field cannot be read, so it cannot be added to. Type all of it.")
        if held and field.node.get("hint") is None and not typing.secret:
            # Before Android 8 a hint cannot be told from text, and only a paste adds to the right one.
            self._send("typing", "setClipboard", None, typing.text)
            self._send("typing", "pasteClipboard")
            return
        if held:
            # The dump spells emoji as dots; getText does not.
            held = self._automation.read(self._doing("reading the field"), "getText", selector).value or held
        self._send("typing", "setText", selector, held + typing.text)

    def _rotate(self, rotation: int) -> None:
        if rotation == 2:
            # The server has no name for upside down.
            self._run("settings", "put", "system", "accelerometer_rotation", "0")
            self._run("settings", "put", "system", "user_rotation", "2")
        else:
            self._send("rotating", "setOrientation", {0: "natural", 1: "left", 3: "right"}[rotation])

    def _packages(self) -> list[str]:
        """With a second user, such as Samsung's Secure Folder, `pm` lists ours and then fails on theirs."""
        listing = self._shell("pm list packages").text
        if found := re.findall(r"^package:(\S+)", listing, re.M):
            return sorted(found)
        raise DeviceError(f"`pm list` failed on {self.serial}: {' '.join(listing.split())[:400]}")

    def _launcher_of(self, package: str) -> str:
        """`monkey` would find it too, but takes most of a second and unlocks the rotation."""
        listing = self._shell(shlex.join(["cmd", "package", "resolve-activity", "--brief", *_LAUNCHER, package])).text
        own = re.compile(rf"^\s*({re.escape(package)}/\S+)", re.M)
        if "ResolverActivity" in listing:
            # An app with several icons resolves to the system's chooser.
            words = ["cmd", "package", "query-activities", "--brief", *_AS_FROM_LAUNCHER[:4], package]
            listing = self._shell(shlex.join(words)).text
        if found := own.search(listing):
            return found[1]
        raise DeviceError(f"{package} is not installed on {self.serial}, or has no launcher icon. Check its name.")

    def _current_app(self) -> list[str]:
        for section in ("displays", "windows") if not 0 < self.info.sdk < 29 else ("windows",):
            if found := _FOCUS.search(self._shell(f"dumpsys window {section}").text):
                package, activity = found.groups()
                return [package, package + activity if activity.startswith(".") else activity]
        return [Screen.parse(self.dump()).package, ""]

    def _install(self, apk: bytes) -> None:
        path = f"/data/local/tmp/vrski-{uuid.uuid4().hex}.apk"
        self._files.push(path, apk)
        seconds = self._files.seconds_for(len(apk)) * _SHELL_TAKES_TIMEOUTS
        try:
            self._run("pm", "install", "-r", "-t", path, seconds=seconds)
        finally:
            self._shell(f"rm -f {path}", self._link.timeout)
