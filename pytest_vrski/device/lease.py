"""One holder for each device at a time, across processes. The system frees a dead holder's lock."""

import time
from collections.abc import Sequence
from urllib.parse import quote

from filelock import FileLock, Timeout

from pytest_vrski.errors import DeviceError
from pytest_vrski.settings import state_dir


class Lease:
    """Holds the first of `serials` that is or becomes free within `patience` seconds."""

    def __init__(self, serials: Sequence[str], server: tuple[str, int], patience: float) -> None:
        folder = state_dir() / "leases"
        folder.mkdir(parents=True, exist_ok=True)
        deadline = time.monotonic() + patience
        host, port = server
        while True:
            for serial in serials:
                name = quote(f"{serial}@{host.replace('localhost', '127.0.0.1')}:{port}", safe="@")
                self.serial, self._lock = serial, FileLock(folder / f"{name}.lock", thread_local=False)
                try:
                    self._lock.acquire(blocking=False)
                except Timeout:
                    continue
                return
            if time.monotonic() >= deadline:
                raise DeviceError(
                    f"{' and '.join(serials)} {'is' if len(serials) == 1 else 'are'} in use by another test run "
                    "or session. Wait for it to end, or choose another device."
                )
            time.sleep(0.05)

    def release(self) -> None:
        self._lock.release()
