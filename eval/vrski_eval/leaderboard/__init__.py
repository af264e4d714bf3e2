"""From runs to a leaderboard: a page, Markdown and JSON."""

import uuid
from pathlib import Path

import msgspec

from pytest_vrski.errors import BadInput
from vrski_eval.leaderboard.markdown import as_markdown
from vrski_eval.leaderboard.page import as_page
from vrski_eval.leaderboard.standings import MADE_BY, Standings
from vrski_eval.records import readable_json

# Each file says what made it within this many bytes.
_OPENING = 500


def write(standings: Standings, out: Path) -> None:
    files = {
        "index.html": as_page(standings).encode(),
        "leaderboard.md": as_markdown(standings).encode(),
        "leaderboard.json": _as_json(standings),
    }
    try:
        for path in (out / name for name in files):
            if path.exists() and MADE_BY.encode() not in path.read_bytes()[:_OPENING]:
                raise BadInput(f"{path} is not a leaderboard's, so it is left alone. Choose another folder.")
        out.mkdir(parents=True, exist_ok=True)
        for name, content in files.items():
            temporary = out / f".{uuid.uuid4().hex}.tmp"
            try:
                temporary.write_bytes(content)
                temporary.replace(out / name)
            finally:
                temporary.unlink(missing_ok=True)
    except OSError as error:
        raise BadInput(f"{out} cannot be written: {error.strerror}. Choose another folder.") from None


def _as_json(standings: Standings) -> bytes:
    """Without the episodes, which each run's own file has."""
    data = msgspec.to_builtins(standings)
    for row in (row for board in data["boards"] for row in board["rows"]):
        del row["attempts"]
    return readable_json(data)
