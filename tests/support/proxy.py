"""A loopback proxy that breaks a connection at a chosen request."""

import socket
import threading
from contextlib import suppress

#: What comes in place of the reply, before the connection ends.
_REPLIES = {
    "cut": lambda reply: b"",
    "half": lambda reply: reply[: len(reply) // 2],
    "garble": lambda reply: b"\xff" * 40,
    "garble end": lambda reply: reply[:-8] + b"\xff" * len(reply[-8:]),
}
#: After "drop" the request never arrives. After "stall" it does, and no reply comes.
FAULTS = [*_REPLIES, "drop", "stall"]


class FaultyProxy:
    """Breaks the next `times` requests that hold `trigger`, once `after` of them have passed."""

    def __init__(self, port):
        self._upstream = port
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.port = self._listener.getsockname()[1]
        self.requests = 0
        self.break_at(b"", None, times=0)
        self._sockets = [self._listener]

    def __enter__(self):
        threading.Thread(target=self._accept, daemon=True).start()
        return self

    def __exit__(self, *_):
        for one in self._sockets:
            self._end(one)
            one.close()

    def break_at(self, trigger, fault, times=1, after=0):
        self.trigger, self.fault, self.times, self.after = trigger, fault, times, after

    def _accept(self):
        with suppress(OSError):
            while True:
                client = self._listener.accept()[0]
                server = socket.create_connection(("127.0.0.1", self._upstream))
                self._sockets += [client, server]
                for one in (client, server):
                    one.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                broken = []
                threading.Thread(target=self._requests, args=(client, server, broken), daemon=True).start()
                threading.Thread(target=self._replies, args=(server, client, broken), daemon=True).start()

    def _requests(self, client, server, broken):
        with suppress(OSError):
            while data := client.recv(1 << 16):
                self.requests += 1
                if self.times and self.trigger in data:
                    self.after -= 1
                    if self.after < 0:
                        self.times -= 1
                        broken.append(self.fault)
                if broken == ["drop"]:
                    break
                server.sendall(data)
        self._end(server)

    def _replies(self, server, client, broken):
        with suppress(OSError):
            while data := server.recv(1 << 16):
                if not broken:
                    client.sendall(data)
                elif broken != ["stall"]:
                    client.sendall(_REPLIES.get(broken[0], _REPLIES["cut"])(data))
                    break
        if broken != ["stall"]:
            self._end(client)

    @staticmethod
    def _end(one):
        with suppress(OSError):
            one.shutdown(socket.SHUT_RDWR)
