"""What the gate keeps for one device: the kill switch, the approvals and the audit log."""

import secrets
import time
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from pathlib import Path
from typing import Literal
from urllib.parse import quote, unquote

import msgspec

from pytest_vrski.errors import BadInput
from pytest_vrski.gate.token import sealed
from pytest_vrski.settings import state_dir

AUDIT_FORMAT = 1
#: The name under which a pause holds for every device.
EVERY_DEVICE = "*"


class Approval(msgspec.Struct):
    pending_id: str
    what: str
    category: str
    #: The compact view of the screen, for the owner alone: what an agent typed as a secret is not masked in it.
    screen: str
    #: A digest of the action, its target and that screen.
    binding: str
    expires: float
    verdict: Literal["pending", "approved", "denied"] = "pending"
    #: The served session that asked, if one did.
    session: str = ""


class Entry(msgspec.Struct, omit_defaults=True):
    format: int
    #: Seconds since the epoch.
    ts: float
    #: docs/trust.md lists the kinds and the outcomes.
    kind: str
    outcome: str = ""
    what: str = ""
    category: str = ""
    pending_id: str = ""
    session: str = ""


class Ledger(ABC):
    """The owner's side of the gate. Never hand it to an agent."""

    #: The served session in whose name it writes.
    session = ""

    def pause(self) -> None:
        self._set_paused(True)
        try:
            self.log("paused")
        except BadInput as error:
            raise BadInput(f"The pause holds, but is not in the log. {error}") from None

    def resume(self) -> None:
        self._set_paused(False)
        self.log("resumed")

    def pending(self) -> list[Approval]:
        return [approval for approval in self.requests() if approval.verdict == "pending"]

    def requests(self) -> list[Approval]:
        """Those that wait, and those whose answer has not been used."""
        with self._approvals() as approvals:
            return list(approvals)

    def withdraw(self, *pending_ids: str) -> None:
        with self._approvals() as approvals:
            approvals[:] = [approval for approval in approvals if approval.pending_id not in pending_ids]

    def approve(self, pending_id: str, approved: bool = True) -> Approval:
        """Let that one action through, once, when it is next tried on the same screen."""
        with self._approvals() as approvals:
            found = next((a for a in approvals if a.pending_id == pending_id and a.verdict == "pending"), None)
            if found is None:
                raise BadInput(f"No request {pending_id} is waiting: it has expired or been answered. Ask again.")
            found.verdict = "approved" if approved else "denied"
        kind = "approval_granted" if approved else "approval_denied"
        self.log(kind, what=found.what, category=found.category, pending_id=pending_id)
        return found

    def claim(self, binding: str, what: str, category: str, screen: str, seconds: float) -> Approval:
        """Use up the owner's answer about this action or, if there is none, ask for one."""
        with self._approvals() as approvals:
            found = next((approval for approval in approvals if approval.binding == binding), None)
            if found is None:
                expires = time.time() + seconds
                found = Approval(secrets.token_hex(6), what, category, screen, binding, expires, session=self.session)
                approvals.append(found)
            elif found.verdict != "pending":
                approvals.remove(found)
            return found

    def log(self, kind: str, outcome: str = "", what: str = "", category: str = "", pending_id: str = "") -> None:
        self._append(
            Entry(AUDIT_FORMAT, round(time.time(), 3), kind, outcome, what, category, pending_id, self.session)
        )

    @contextmanager
    def _approvals(self) -> Iterator[list[Approval]]:
        with self._lock():
            stored = self._load()
            approvals = [msgspec.structs.replace(one) for one in stored if one.expires > time.time()]
            yield approvals
            if approvals != stored:
                self._store(approvals)

    @property
    @abstractmethod
    def paused(self) -> bool: ...

    @abstractmethod
    def audit(self) -> list[Entry]:
        """Oldest first."""

    @abstractmethod
    def _set_paused(self, paused: bool) -> None: ...

    @abstractmethod
    def _append(self, entry: Entry) -> None: ...

    @abstractmethod
    def _load(self) -> list[Approval]: ...

    @abstractmethod
    def _store(self, approvals: list[Approval]) -> None: ...

    def _lock(self) -> AbstractContextManager[object]:
        return nullcontext()


class MemoryLedger(Ledger):
    """For replay and a test's own virtual phone, which no other process can reach."""

    def __init__(self) -> None:
        self._paused = False
        self._entries: list[Entry] = []
        self._kept: list[Approval] = []

    @property
    def paused(self) -> bool:
        return self._paused

    def audit(self) -> list[Entry]:
        return list(self._entries)

    def _set_paused(self, paused: bool) -> None:
        self._paused = paused

    def _append(self, entry: Entry) -> None:
        self._entries.append(entry)

    def _load(self) -> list[Approval]:
        return self._kept

    def _store(self, approvals: list[Approval]) -> None:
        self._kept = approvals


class FolderLedger(Ledger):
    """In the user's state folder, where it outlives the process and the `vrski` command can reach it."""

    def __init__(self, device: str) -> None:
        self.device = device
        self._folder = _folder_of(device)
        self._switches = (self._folder / "paused", _folder_of(EVERY_DEVICE) / "paused")
        with self._writing():
            self._folder.mkdir(parents=True, exist_ok=True, mode=0o700)

    @staticmethod
    def known() -> list["FolderLedger"]:
        return [FolderLedger(unquote(folder.name)) for folder in sorted(state_dir().glob("devices/*/"))]

    @property
    def paused(self) -> bool:
        return any(switch.exists() for switch in self._switches)

    @property
    def is_in_use(self) -> bool:
        """Whether anything has tried to act on it."""
        with suppress(FileNotFoundError), (self._folder / "audit.jsonl").open("rb") as log:
            return any(b'"outcome":' in line for line in log)
        return False

    def audit(self) -> list[Entry]:
        path, entries = self._folder / "audit.jsonl", list[Entry]()
        for number, line in enumerate(path.read_bytes().splitlines() if path.exists() else [], 1):
            try:
                entries += [msgspec.json.decode(line, type=Entry)] if line.strip() else []
            except ValueError:
                # A kill can cut a line short. That is shown, and hides nothing after it.
                entries.append(Entry(AUDIT_FORMAT, entries[-1].ts if entries else 0, "damaged", what=f"line {number}"))
        return entries

    def _set_paused(self, paused: bool) -> None:
        with self._writing():
            if paused:
                self._switches[0].touch()
            else:
                self._switches[0].unlink(missing_ok=True)

    def _append(self, entry: Entry) -> None:
        with self._writing():
            append_line(self._folder / "audit.jsonl", entry)

    def _load(self) -> list[Approval]:
        try:
            stored = msgspec.json.decode((self._folder / "approvals.json").read_bytes(), type=list[Approval])
            for one in stored:
                one.screen = sealed(bytes.fromhex(one.screen), one.pending_id).decode()
            return stored
        except (FileNotFoundError, ValueError):
            return []  # Losing approvals only means asking again.

    def _store(self, approvals: list[Approval]) -> None:
        with self._writing():
            stored = [
                msgspec.structs.replace(one, screen=sealed(one.screen.encode(), one.pending_id).hex())
                for one in approvals
            ]
            (self._folder / "approvals.json").write_bytes(msgspec.json.encode(stored))

    def _lock(self) -> AbstractContextManager[object]:
        from filelock import FileLock

        return FileLock(self._folder / "approvals.lock")

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise BadInput(
                f"The audit folder {self._folder} cannot be written ({error.strerror}), and nothing is done "
                "unaudited. Set VRSKI_STATE_DIR to a folder that can."
            ) from None


def append_line(path: Path, entry: object) -> None:
    # Buffered, because only then is a write that a full disk cuts short an error.
    with path.open("a+b") as log:
        unfinished = log.seek(0, 2) > 0 and log.seek(-1, 2) >= 0 and log.read(1) != b"\n"
        log.write(b"\n" * unfinished + msgspec.json.encode(entry) + b"\n")


def _folder_of(device: str) -> Path:
    if not device.strip("."):
        raise BadInput(f"{device!r} is not a device. `vrski devices` lists them.")
    return state_dir() / "devices" / quote(device, safe="")
