"""A loopback proxy that breaks a connection at a chosen request."""

import socket
import threading
from contextlib import suppress


class FaultyProxy:
    """The next `times` requests that hold `trigger` reach the server, but their reply is cut, held or garbled."""

    def __init__(self, port):
        self._upstream = port
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.port = self._listener.getsockname()[1]
        self.trigger, self.fault, self.times = None, None, 0
        self._sockets = [self._listener]

    def __enter__(self):
        threading.Thread(target=self._accept, daemon=True).start()
        return self

    def __exit__(self, *_):
        for one in self._sockets:
            self._end(one)
            one.close()

    def break_at(self, trigger, fault, times=1):
        self.trigger, self.fault, self.times = trigger, fault, times

    def _accept(self):
        with suppress(OSError):
            while True:
                client = self._listener.accept()[0]
                server = socket.create_connection(("127.0.0.1", self._upstream))
                self._sockets += [client, server]
                broken = []
                threading.Thread(target=self._requests, args=(client, server, broken), daemon=True).start()
                threading.Thread(target=self._replies, args=(server, client, broken), daemon=True).start()

    def _requests(self, client, server, broken):
        with suppress(OSError):
            while data := client.recv(1 << 16):
                if self.times and self.trigger in data:
                    self.times -= 1
                    broken.append(self.fault)
                server.sendall(data)
        self._end(server)

    def _replies(self, server, client, broken):
        with suppress(OSError):
            while data := server.recv(1 << 16):
                if not broken:
                    client.sendall(data)
                elif broken == ["stall"]:
                    return
                else:
                    client.sendall({"cut": b"", "half": data[: len(data) - 9], "garble": b"\xff" * 40}[broken[0]])
                    break
        self._end(client)

    @staticmethod
    def _end(one):
        with suppress(OSError):
            one.shutdown(socket.SHUT_RDWR)
