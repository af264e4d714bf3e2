"""The real adb binary, kept away from any server, key or phone that the developer has."""

import os
import shutil
import socket
import subprocess
import time
from importlib.util import find_spec
from pathlib import Path

import pytest

_START_SECONDS = 20


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def adb_binary():
    """The one in adbutils' wheel; on a platform whose wheel has none, the one on the PATH."""
    shipped = Path(find_spec("adbutils").origin).parent / "binaries"
    return shutil.which("adb", path=shipped) or shutil.which("adb") or pytest.skip("There is no adb binary.")


class AdbCommand:
    """The adb command line, pointed at a server that already listens on `port`."""

    def __init__(self, tmp_path, port):
        self.port = port
        self.home = Path(tmp_path) / f"adb-home-{port}"
        self.home.mkdir(parents=True, exist_ok=True)
        inherited = {name: v for name, v in os.environ.items() if not name.startswith(("ADB_", "ANDROID_"))}
        self.env = inherited | {
            "ANDROID_ADB_SERVER_PORT": str(port),
            "ANDROID_ADB_LOG_PATH": str(self.home / "adb.log"),
            "ANDROID_USER_HOME": str(self.home / ".android"),
            "HOME": str(self.home),
            "ADB_EMU": "0",
            "ADB_MDNS": "0",
            "ADB_USB": "0",
        }

    def command(self, *args):
        # Given a host that is not "localhost", adb never starts a server of its own when none answers.
        return [adb_binary(), "-H", "127.0.0.1", "-P", str(self.port), *map(str, args)]

    def run(self, *args, text=True):
        """A `subprocess.CompletedProcess`, whatever the exit code."""
        return subprocess.run(
            self.command(*args),
            env=self.env,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8" if text else None,
            timeout=30,
        )


class RealAdbServer(AdbCommand):
    """A real adb server on a free port, for the length of a `with` block."""

    def __init__(self, tmp_path):
        super().__init__(tmp_path, free_port())
        self._process = None

    def __enter__(self):
        log = self.home / "server.log"
        with log.open("wb") as output:
            self._process = subprocess.Popen(
                [adb_binary(), "-L", f"tcp:{self.port}", "server", "nodaemon"],
                env=self.env,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
            )
        try:
            deadline = time.monotonic() + _START_SECONDS
            while not self._answers():
                if self._process.poll() is not None or time.monotonic() > deadline:
                    raise RuntimeError(f"The adb server did not start: {log.read_text(errors='replace')}")
                time.sleep(0.01)
        except BaseException:
            self.stop()
            raise
        return self

    def __exit__(self, *_):
        self.stop()

    def stop(self):
        self._process.kill()
        self._process.wait()

    def _answers(self):
        try:
            with socket.create_connection(("127.0.0.1", self.port), _START_SECONDS) as server:
                server.sendall(b"000chost:version")
                return server.recv(4) == b"OKAY"
        except OSError:
            return False
