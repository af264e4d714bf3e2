import atexit
import threading
from contextlib import closing

import adbutils
import pytest
import uiautomator2

from pytest_vrski.wire import AdbServer, AttachedEmulator, InProcessU2
from tests.support.adb import AdbCommand, RealAdbServer
from tests.wire.stub import StubDevice


class Served(AdbCommand):
    """A device behind an adb server, and the stock clients pointed at it."""

    def __init__(self, tmp_path, port, serial):
        super().__init__(tmp_path, port)
        self.serial = serial
        self.client = adbutils.AdbClient("127.0.0.1", port)
        self.device = self.client.device(serial)
        self.connected = []

    def adb(self, *args, **options):
        return self.run("-s", self.serial, *args, **options)

    def connect_u2(self):
        self.connected.append(uiautomator2.connect(self.device))
        return self.connected[-1]

    def close(self):
        for u2 in self.connected:
            atexit.unregister(u2.stop_uiautomator)
            u2.stop_uiautomator(wait=False)


@pytest.fixture(autouse=True)
def leaves_no_thread(monkeypatch):
    def no_binary():
        raise AssertionError("adbutils found no server and was about to start one")

    monkeypatch.setattr("adbutils._adb.adb_path", no_binary)
    before = set(threading.enumerate())
    yield
    assert not [thread for thread in set(threading.enumerate()) - before if thread.name.startswith("vrski")]


@pytest.fixture
def stub():
    return StubDevice()


@pytest.fixture
def u2(stub):
    with closing(InProcessU2(stub)) as wire:
        yield wire.u2


@pytest.fixture(scope="module")
def real_server(tmp_path_factory):
    with RealAdbServer(tmp_path_factory.mktemp("adb")) as server:
        yield server


@pytest.fixture
def own(stub, tmp_path):
    with AdbServer(stub) as server, closing(Served(tmp_path, server.port, server.serial)) as clients:
        yield clients


@pytest.fixture
def attached(stub, tmp_path, real_server):
    with (
        AttachedEmulator(stub, adb_server=("127.0.0.1", real_server.port)) as emulator,
        closing(Served(tmp_path, real_server.port, emulator.serial)) as clients,
    ):
        yield clients


@pytest.fixture(params=["own", "attached"])
def served(request):
    return request.getfixturevalue(request.param)
