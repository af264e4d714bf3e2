"""The virtual phone as a `Device`."""

import io
import threading
from collections.abc import Iterable
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, Any, assert_never

from pytest_vrski.device import Clock, DeviceInfo, Reply, SimulatedClock, actions, queries
from pytest_vrski.device.actions import Action
from pytest_vrski.device.clock import BusyPollGuard
from pytest_vrski.device.intent import wakes_first
from pytest_vrski.device.queries import Query
from pytest_vrski.device.uiautomator.faults import Fault
from pytest_vrski.errors import BadInput
from pytest_vrski.virtual import input as user
from pytest_vrski.virtual.apk import install
from pytest_vrski.virtual.app import App
from pytest_vrski.virtual.apps import built_in_apps
from pytest_vrski.virtual.calls import Calls
from pytest_vrski.virtual.chaos import Chaos, Mishaps
from pytest_vrski.virtual.latency import CallKind, Latency, kind_of, taking
from pytest_vrski.virtual.render.dump import dump
from pytest_vrski.virtual.render.window import PlacedWindow
from pytest_vrski.virtual.scene import Scene, compose, painted
from pytest_vrski.virtual.shell import VirtualShell
from pytest_vrski.virtual.state.snapshot import Snapshot
from pytest_vrski.virtual.state.system import MODEL, SDK, System, SystemUi
from pytest_vrski.virtual.system_ui import dialogs, launcher, shade
from pytest_vrski.virtual.ui import Ui

if TYPE_CHECKING:
    from PIL.Image import Image

_MOST_TAPS = 10
_SYSTEM_UI = SystemUi(
    make_entry=Ui,
    launcher=launcher.app,
    shade=shade.app,
    android=dialogs.android,
    permission_controller=dialogs.permission_controller,
    share_sheet=dialogs.share_sheet,
    permission_dialog=dialogs.permission_dialog,
    crash_dialog=dialogs.crash_dialog,
)


class VirtualPhone:
    """An Android phone in memory. The same seed, actions and times give the same dumps and screenshots."""

    _system: System
    _mishaps: Mishaps
    _scene: Scene | None

    def __init__(
        self,
        seed: int = 0,
        chaos: float | Chaos = 0.0,
        clock: Clock | None = None,
        *,
        apps: Iterable[App[Any]] = (),
        latency: float | Latency = 0,
        chaos_variant: str = "",
        clutter: float = 0,
    ) -> None:
        """`apps` are installed besides the built-in ones, and replace those of the same package.

        Phones of one seed meet the same mishaps, unless they differ in `chaos_variant`. `clutter`, from 0 to 1,
        crowds the screens: at 1, as much as real ones are.
        """
        if not isinstance(seed, int):
            raise BadInput(f"seed must be a whole number, not {seed!r}.")
        if not isinstance(clutter, int | float) or not 0 <= clutter <= 1:
            raise BadInput(f"clutter must be a number from 0 to 1, not {clutter!r}.")
        self.seed = seed
        self.clutter = clutter
        self.chaos = Chaos.of(chaos)
        self._chaos_variant = chaos_variant
        self.latency = Latency.of(latency)
        self.clock: Clock = clock or SimulatedClock()
        self._apps = [*built_in_apps(), *apps]
        self._shell = VirtualShell(self, lambda: self._system)
        # The wire serves each connection on its own thread, and the shell calls back into the phone.
        self._lock = threading.RLock()
        #: Whether an action comes from a shell command, for which a live phone is not woken either.
        self._in_shell = False
        self._busy_poll_guard = BusyPollGuard()
        #: Whether a page is drawn only once until an action or the time changes it. Whoever sets this must call
        #: `redraw` after changing `system` or `data`.
        self.keeps_scenes = False
        self.reset()

    def __getstate__(self) -> dict[str, Any]:
        # A scene is quicker to draw again than to copy.
        return vars(self) | {"_scene": None}

    def redraw(self) -> None:
        """Drops the scene that is kept, so that the display shows a change that was made behind it."""
        self._scene = None

    def reset(self) -> None:
        """Makes it as it was when new."""
        system = System(self.seed, self._apps, _SYSTEM_UI, self.clutter)
        self._set_state(system, Mishaps(self.chaos, system, self._chaos_variant))

    def snapshot(self) -> Snapshot:
        """Copies all of its state, open dialogs and timers included, for `restore`."""
        with self._lock:
            self._advance_to_clock()
            return Snapshot((self._system, self._mishaps))

    def restore(self, snapshot: Snapshot) -> None:
        """Goes back to a snapshot of this or another phone. The date goes back too; `clock` does not."""
        self._set_state(*snapshot.load())

    def _set_state(self, system: System, mishaps: Mishaps) -> None:
        with self._lock:
            self._system, self._mishaps = system, mishaps
            self._booted = self.clock.now() - system.time
            self._busy_poll_guard.reset()
            self._scene = None
            #: The scene before each recent action, and until when a late display shows it.
            self._late_scenes: list[tuple[Scene, float]] = []
            self.info = DeviceInfo("virtual", system.display.width, system.display.height, MODEL, SDK)

    @property
    def system(self) -> System:
        """The state behind the screen, to set up a task or to check its result."""
        with self._lock:
            self._advance_to_clock()
            if not self.keeps_scenes:
                self.redraw()
            return self._system

    def data(self, package: str) -> Any:
        """An app's data, which its pages know as `ui.data`."""
        packages = self.system.packages
        return packages.data(packages.get(package))

    def next_change(self) -> float | None:
        """Seconds until a timer is due, a page has loaded or a transition ends. None if none of them is under way."""
        with self._lock:
            self._advance_to_clock()
            system = self._system
            times = (system.next_timer, system.tasks.top.loading_until, self._mishaps.transition_ends)
            return min((round(time - system.time, 3) for time in times if time > system.time), default=None)

    @property
    def is_sliding(self) -> bool:
        """Whether a page is on its way in."""
        with self._lock:
            self._advance_to_clock()
            return self._system.time < self._mishaps.transition_ends

    def front_window(self) -> PlacedWindow:
        """The laid-out views of the page in front, as they are once any transition has ended."""
        with self._lock:
            return (compose(self._system) if self.is_sliding else self._current_scene()).window

    def delay(self, kind: CallKind) -> AbstractContextManager[None]:
        """Makes all that is done inside count as one call of this kind. Other threads' calls go on meanwhile."""
        return taking(getattr(self.latency, kind), self.clock)

    def dump(self) -> bytes:
        """What is on the display, as uiautomator2's XML."""
        with self.delay("dump"), self._lock:
            self._busy_poll_guard.poll(self.clock)
            scene = self._shown_scene()
            return dump(scene.dumped, scene.display.rotation)

    def screenshot(self) -> bytes:
        """What is on the display, as a PNG."""
        file = io.BytesIO()
        self.picture().save(file, "PNG", compress_level=1, bits=8)
        return file.getvalue()

    def picture(self) -> "Image":
        """What `screenshot` shows, as Pillow's image with a palette, before it is encoded."""
        from pytest_vrski.virtual.render.paint import paint

        with self.delay("screenshot"), self._lock:
            scene = self._shown_scene()
            return paint(painted(scene), scene.display, self._system.theme)

    def query(self, query: Query) -> Reply:
        """Answers a query."""
        with self.delay(kind_of(query)), self._lock:
            self._busy_poll_guard.poll(self.clock)
            self._advance_to_clock()
            system = self._system
            match query:
                case queries.CurrentApp():
                    front = system.tasks.front[-1]
                    return Reply([front.app.package, front.activity])
                case queries.Packages():
                    return Reply(sorted(system.packages.installed))
                case queries.Date():
                    return Reply(system.now.isoformat(timespec="seconds"))
                case queries.Toast():
                    return Reply(system.toast)
                case queries.Logcat(lines, crashes):
                    return Reply(output=system.logcat.read(lines, crashes))
                case queries.Pull(path):
                    return Reply(output=system.files.read(path))
                case queries.ShellRead(command):
                    return self._run_shell(command)
                case queries.RpcRead(method, params):
                    return self._answer_rpc(method, params)
            assert_never(query)

    def act(self, action: Action) -> Reply:
        """Carries out an action, unless chaos loses it."""
        with self.delay(kind_of(action)), self._lock:
            self._busy_poll_guard.reset()
            self._advance_to_clock()
            if self._system.time >= self._system.toast_until:
                self._system.toast = None  # Or a toast that has long gone could pass for this action's.
            if wakes_first(action) and not (self._system.awake or self._in_shell):
                self._system.awake, self._scene = True, None
            match action:
                case actions.Shell(command):
                    return self._run_shell(command)
                case actions.Rpc(method, params):
                    return self._answer_rpc(method, params)
                case actions.Touch() if self._mishaps.loses_tap():
                    pass
                case actions.Touch(count=count):
                    for _ in range(min(count, _MOST_TAPS)):
                        self._act_once(action)
                case _:
                    self._act_once(action)
            return Reply()

    def close(self) -> None:
        """Does nothing, as the phone holds no connection or process."""

    def _advance_to_clock(self) -> None:
        time = round(self.clock.now() - self._booted, 3)
        if time > self._system.time:
            has_timer = 0 < self._system.next_timer <= time
            self._system.advance(time)
            if has_timer or not self.keeps_scenes or (self._scene and time >= self._scene.lasts_until):
                self._scene = None

    def _current_scene(self) -> Scene:
        self._advance_to_clock()
        if self._scene is None or not self.keeps_scenes:
            self._scene = self._mishaps.scene()
        return self._scene

    def _shown_scene(self) -> Scene:
        """The scene on the display, which may be from before the latest actions."""
        current = self._current_scene()
        self._late_scenes = [(scene, until) for scene, until in self._late_scenes if self._system.time < until]
        return self._late_scenes[0][0] if self._late_scenes else current

    def _act_once(self, action: Action) -> None:
        """Applies an action to the scene in front, and lets chaos strike any page that it opens."""
        mishaps, tasks = self._mishaps, self._system.tasks
        if mishaps.showing_old_page():
            # What is aimed at a page that is on its way out is lost with it.
            at_old_field = isinstance(action, actions.Type) and mishaps.scene().ui.focused is not None
            if at_old_field or isinstance(action, actions.Touch | actions.Swipe):
                return
            mishaps.end_transition()
            self._scene = None
        scene, self._scene = self._scene or mishaps.scene(), None
        if self.latency.late:
            self._late_scenes.append((scene, round(self._system.time + self.latency.late, 3)))
        already_open = [ui for stack in tasks.stacks.values() for ui in stack]
        self._apply_action(action, scene)
        page = tasks.top
        if page is not scene.ui:
            mishaps.end_transition()
        if page.kind == "page" and page.app is not launcher.app and page not in already_open:
            mishaps.on_page_opened(page, scene)

    def _apply_action(self, action: Action, scene: Scene) -> None:
        system = self._system
        match action:
            case actions.Touch():
                user.touch(scene, action)
            case actions.Swipe():
                user.swipe(scene, action)
            case actions.Key(key):
                user.press(scene, key)
            case actions.Type(text, append):
                user.enter_text(scene, text, append)
            case actions.Rotate(rotation):
                system.settings["system/user_rotation"] = str(rotation % 4)
            case actions.Launch(package, activity):
                system.tasks.launch(package, activity)
            case actions.Stop(package):
                system.stop(package)
            case actions.ClearData(package):
                system.clear(package)
            case actions.Install(apk):
                install(system, apk)
            case actions.Uninstall(package):
                system.uninstall(package)
            case actions.Grant(package, permission):
                system.packages.grant(package, permission)
            case actions.OpenUrl(url):
                system.tasks.open_url(url)
            case actions.Push(path, content):
                system.files.write(path, content)

    def _run_shell(self, command: str) -> Reply:
        self._in_shell = True
        try:
            return self._shell.run(command)
        finally:
            self._scene, self._in_shell = None, False

    def _answer_rpc(self, method: str, params: list[Any]) -> Reply:
        try:
            return Reply(Calls(self._system, self._current_scene, self._act_once).answer(method, params))
        except Fault as fault:
            return Reply(fault=fault.error)
        finally:
            self._scene = None
