"""The owner's token, which stands in for a person at a terminal and unlocks what only they may read."""

import hashlib
import secrets
from pathlib import Path

from pytest_vrski.settings import state_dir


def owner_token() -> str:
    """Made on first use, readable only by this user."""
    path = _path()
    if token := path.exists() and path.read_text(encoding="utf-8-sig").strip():
        return token
    from filelock import FileLock

    path.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(path.with_suffix(".lock")):
        path.touch(mode=0o600)
        if not path.read_text(encoding="utf-8-sig").strip():
            path.write_text(secrets.token_urlsafe(24), encoding="ascii")
    return owner_token()


def is_owner_token(given: str) -> bool:
    return bool(given) and _path().exists() and secrets.compare_digest(given.encode(), owner_token().encode())


def sealed(content: bytes, nonce: str) -> bytes:
    """Enciphered with the token, or deciphered if it was. A `nonce` is for one content only."""
    pad = hashlib.shake_256(f"{owner_token()}\n{nonce}".encode()).digest(len(content))
    return (int.from_bytes(content) ^ int.from_bytes(pad)).to_bytes(len(content))


def _path() -> Path:
    return state_dir() / "owner-token"
