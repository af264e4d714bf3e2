"""uiautomator2 on a `Device` in the same process, with no port and no adb."""

from __future__ import annotations

import atexit
import socket
from typing import TYPE_CHECKING

from pytest_vrski.device import Device
from pytest_vrski.errors import DeviceError
from pytest_vrski.wire.connections import Connections
from pytest_vrski.wire.forwards import Forwards
from pytest_vrski.wire.services import Services
from pytest_vrski.wire.smart_socket import SERIAL, SmartSocket

if TYPE_CHECKING:
    import uiautomator2


class InProcessU2:
    def __init__(self, device: Device) -> None:
        import uiautomator2

        from pytest_vrski.device.adb import client_over, server_jar

        self._services = Services(device, server_jar())
        self._connections = Connections()
        self._forwards = Forwards(self._services, self._connections)
        self._smart_socket = SmartSocket(self._services, self._forwards, kill=self._release)
        self._closed = False
        try:
            self.u2: uiautomator2.Device = uiautomator2.Device(client_over(self._open_socket).device(SERIAL))
        except BaseException:
            self._release()
            raise

    def close(self) -> None:
        """End every connection and thread. The device stays open."""
        # uiautomator2 asks to be stopped at exit, which would keep the device in memory until then.
        atexit.unregister(self.u2.stop_uiautomator)
        self.u2.stop_uiautomator(wait=False)
        self._release()

    def _release(self) -> None:
        self._closed = True
        self._services.close()
        self._connections.close()
        self._forwards.remove_all()

    def _open_socket(self) -> socket.socket:
        if self._closed:
            raise DeviceError("This uiautomator2 device has been closed, along with the session that it was for.")
        ours, theirs = socket.socketpair()
        if ours.family in (socket.AF_INET, socket.AF_INET6):  # As on Windows.
            for end in (ours, theirs):
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        # A default time-out would end the launch stream, and adbutils needs each send to be whole.
        for end in (ours, theirs):
            end.settimeout(None)
        self._connections.serve(ours, self._smart_socket.serve)
        return theirs
