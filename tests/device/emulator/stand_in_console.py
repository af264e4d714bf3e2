"""The emulator's console, answering as console.cpp in its source does."""

import socket
import threading
from contextlib import suppress

TOKEN = "Zq3fT9xk"
_PROMPT = "Android Console: type 'help' for a list of commands\r\nOK\r\n"
_CHALLENGE = (
    "Android Console: Authentication required\r\n"
    "Android Console: type 'auth <auth_token>' to authenticate\r\n"
    "Android Console: you can find your <auth_token> in \r\n'/home/ada/.emulator_console_auth_token'\r\nOK\r\n"
)


class Listening:
    """Calls `serve` with each connection, on a thread of its own."""

    def __init__(self, serve, port=0):
        self._serve = serve
        self._listener = socket.create_server(("127.0.0.1", port))
        self.port = self._listener.getsockname()[1]
        threading.Thread(target=self._accept, daemon=True).start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    def close(self):
        with suppress(OSError):
            self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()

    def _accept(self):
        with suppress(OSError):
            while True:
                threading.Thread(target=self._talk, args=[self._listener.accept()[0]], daemon=True).start()

    def _talk(self, connection):
        with suppress(OSError), connection:
            self._serve(connection)


def keep_silent(connection):
    while connection.recv(4096):
        pass


class StandInConsole(Listening):
    def __init__(self, avd, port=0, *, token=TOKEN, headless=False):
        self.avd, self.token, self.headless = avd, token, headless
        self.snapshots = []
        #: Commands after the token, in order.
        self.heard = []
        #: Replies that replace the usual ones, by command. None hangs up.
        self.replies = {}
        super().__init__(self._converse, port)

    def save(self, name):
        self.snapshots = [*(other for other in self.snapshots if other != name), name]

    def load(self, name):
        pass

    def kill(self):
        self.close()

    def _converse(self, connection):
        trusted = not self.token
        connection.sendall((_PROMPT if trusted else _CHALLENGE).encode())
        with connection.makefile(encoding="utf-8") as lines:
            for command in (line.rstrip("\r\n") for line in lines):
                if trusted:
                    self.heard.append(command)
                    reply = self.replies[command] if command in self.replies else self._answer(command)
                elif trusted := command == f"auth {self.token}":
                    reply = _PROMPT
                else:
                    reply = "KO: authentication token does not match ~/.emulator_console_auth_token\r\n"
                if reply is None:
                    return
                connection.sendall(reply.encode())
                if reply.startswith("OK: killing") and command not in self.replies:
                    self.kill()
                    return

    def _answer(self, command):
        match command.split(maxsplit=3):
            case ["kill"]:
                return "OK: killing emulator, bye bye\r\n"
            case ["avd", "name"]:
                return f"{self.avd}\r\nOK\r\n"
            case ["avd", "windowtype"]:
                return f"windowtype={'headless' if self.headless else 'qtwindow'}\r\nOK\r\n"
            case ["avd", "snapshot", "list"]:
                return self._table() + "OK\r\n"
            case ["avd", "snapshot", "save", name]:
                self.save(name)
            case ["avd", "snapshot", "load", name] if name in self.snapshots:
                self.load(name)
            case ["avd", "snapshot", "del", name]:
                self.snapshots.remove(name)
            case _:
                return "KO: unknown command, try 'help'\r\n"
        return "OK\r\n"

    def _table(self):
        if not self.snapshots:
            return "There is no snapshot available.\r\n"
        return (
            "List of snapshots present on all disks:\r\n"
            "ID        TAG                 VM SIZE                DATE       VM CLOCK\r\n"
        ) + "".join(f"--        {name:20}    68M 2025-03-01 09:30:00   00:02:10.039\r\n" for name in self.snapshots)
