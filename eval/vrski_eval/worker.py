"""Episodes are played in a child process, so that an agent that hangs or dies costs one episode and no more."""

import os
import queue
import signal
import subprocess
import sys
import threading
from contextlib import suppress
from typing import IO, Any, Literal

import msgspec

from pytest_vrski.api.devices import Phone, open_phone
from pytest_vrski.device.queries import ShellRead
from pytest_vrski.errors import BadInput, DeviceError, VrskiError, error_from
from pytest_vrski.redaction import Redactor
from vrski_eval.agents.loading import load_agent
from vrski_eval.agents.models import model_used
from vrski_eval.episode import Played, play, unplayed
from vrski_eval.records import Key, Settings
from vrski_eval.suites import load_suite

# Beyond the agent's own time, for setting up and checking. It matters only if the agent freezes its whole process.
_GRACE_SECONDS = {"simulated": 10, "adb": 120}
_START_SECONDS = 600
_PHONE_TIMEOUT = 10


class Assignment(msgspec.Struct, frozen=True):
    settings: Settings
    #: An adb serial, or None for the suite's own phones.
    device: str | None = None
    allow_real_device: bool = False


class _Message(msgspec.Struct):
    kind: Literal["ready", "refused", "starting", "played"]
    played: Played | None = None
    code: str = ""
    error: str = ""


class Worker:
    """The parent's end. The child is started on first use, and again after any episode that spoils it."""

    def __init__(self, assignment: Assignment) -> None:
        self.assignment = assignment
        self._child: subprocess.Popen[bytes] | None = None
        self._expired = False

    def start(self) -> None:
        if self._child is not None:
            return
        command = [sys.executable, "-m", "vrski_eval.worker"]
        self._child = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, start_new_session=True)
        answer = self._ask(self.assignment, _START_SECONDS)[-1:]
        if not answer or answer[0].kind != "ready":
            self.close()
            died = BadInput("The agent's process died as it started; its output is above. Try importing the agent.")
            raise error_from(answer[0].code, answer[0].error) if answer else died

    def play(self, key: Key) -> Played:
        self.start()
        settings = self.assignment.settings
        messages = self._ask(key, settings.deadline + _GRACE_SECONDS[settings.phones])
        played = messages[-1].played if messages else None
        if played is None:
            template = load_suite(settings.suite).templates[key[0]]
            if not messages:
                played = Played(unplayed(template, key[1], "infra_error", "infra", "The set-up died or hung."))
            elif self._expired:
                played = Played(unplayed(template, key[1], "agent_error", "timed_out", "The agent froze its process."))
            else:
                played = Played(unplayed(template, key[1], "agent_error", "crashed", "The agent's process died."))
        if played.episode.ending == "timed_out" or not messages or messages[-1].played is None:
            self.close()
        return played

    def close(self) -> None:
        child, self._child = self._child, None
        if child is not None:
            _kill(child)
            with suppress(OSError, ValueError):
                child.communicate()

    def _ask(self, request: object, seconds: float) -> list[_Message]:
        """What the child says, up to its answer or its death."""
        child, messages = self._child, list[_Message]()
        assert child is not None and child.stdin is not None and child.stdout is not None

        def expire() -> None:
            self._expired = True
            _kill(child)

        self._expired, timer = False, threading.Timer(seconds, expire)
        timer.daemon = True
        timer.start()
        with suppress(OSError, EOFError, ValueError):
            _send(child.stdin, request)
            while not messages or messages[-1].kind == "starting":
                messages.append(_receive(child.stdout, _Message))
        timer.cancel()
        return messages


def _kill(child: subprocess.Popen[bytes]) -> None:
    """With whatever the agent has started."""
    with suppress(OSError):
        if sys.platform != "win32" and child.returncode is None:
            os.killpg(child.pid, signal.SIGKILL)
        child.kill()


def _send(pipe: IO[bytes], value: object) -> None:
    content = msgspec.msgpack.encode(value)
    pipe.write(len(content).to_bytes(4) + content)
    pipe.flush()


def _receive(pipe: IO[bytes], shape: Any) -> Any:
    size = int.from_bytes(pipe.read(4))
    content = pipe.read(size)
    if not size or len(content) < size:
        raise EOFError
    return msgspec.msgpack.decode(content, type=shape)


def _borrow(assignment: Assignment) -> Phone | None:
    if assignment.device is None:
        return None
    phone = open_phone([assignment.device], Redactor(), _PHONE_TIMEOUT)
    flags = phone.device.query(ShellRead("getprop ro.kernel.qemu; getprop ro.boot.qemu")).text.split()
    if phone.device.info.origin == "device" and "1" not in flags and not assignment.allow_real_device:
        phone.close()
        raise BadInput(
            f"{assignment.device} is not an emulator. Tasks change its settings and data, and an agent may do worse. "
            "Use an emulator, or pass --allow-real-device."
        )
    return phone


def _listen(requests: IO[bytes], keys: queue.SimpleQueue[Key]) -> None:
    """The pipe closes when the runner is killed, and then the agent must not go on spending."""
    with suppress(EOFError):
        while True:
            keys.put(_receive(requests, Key))
    if sys.platform != "win32":
        os.killpg(0, signal.SIGKILL)
    os._exit(1)


def _serve() -> None:
    # The agent may print and read as it likes, so the pipes are moved out of its reach.
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    assignment: Assignment = _receive(requests, Assignment)
    keys = queue.SimpleQueue[Key]()
    threading.Thread(target=_listen, args=(requests, keys), daemon=True).start()
    settings = assignment.settings
    try:
        suite, agent = load_suite(settings.suite), load_agent(settings.agent)
        if suite.version != settings.suite_version:
            raise DeviceError(f"A worker has version {suite.version} of the suite, not {settings.suite_version}.")
        if model_used(settings.agent) != settings.model:
            raise DeviceError("A worker has another endpoint or release of the agent. Give it this environment.")
        phone = _borrow(assignment)
    except VrskiError as error:
        _send(replies, _Message("refused", code=error.code, error=str(error)))
        return
    _send(replies, _Message("ready"))
    while True:
        task, seed = keys.get()
        played = play(suite.templates[task], seed, agent, settings, phone, lambda: _send(replies, _Message("starting")))
        sys.stdout.flush()
        _send(replies, _Message("played", played))


if __name__ == "__main__":
    with suppress(EOFError, BrokenPipeError):
        _serve()
    os._exit(0)  # Without waiting for threads that an agent has left running.
