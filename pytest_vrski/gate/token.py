"""The owner's token, which stands in for a person at a terminal."""

import secrets
from pathlib import Path

from pytest_vrski.settings import state_dir


def owner_token() -> str:
    """Made on first use, readable only by this user."""
    path = _path()
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch(mode=0o600)
        path.write_text(secrets.token_urlsafe(24), encoding="ascii")
    return path.read_text(encoding="ascii").strip()


def is_owner_token(given: str) -> bool:
    return bool(given) and _path().exists() and secrets.compare_digest(given.encode(), owner_token().encode())


def _path() -> Path:
    return state_dir() / "owner-token"
