"""How wide text is and where it wraps. Pillow is not asked, so that dumps never depend on its version."""

import unicodedata
from functools import lru_cache

LINE_HEIGHT = 1.35

# Advances in Pillow's bundled font, in hundredths of the font size, from " " to "~".
_ADVANCES = (
    22, 24, 34, 58, 58, 74, 66, 18, 32, 32, 56, 58, 22, 28, 22, 31, 58, 58, 58, 58, 58, 58, 58, 58, 58, 58,
    22, 22, 58, 58, 58, 50, 86, 64, 63, 70, 71, 59, 57, 71, 73, 27, 55, 61, 58, 87, 72, 74, 60, 74, 62, 59,
    62, 68, 62, 96, 63, 58, 59, 31, 31, 30, 58, 50, 30, 53, 61, 53, 62, 55, 29, 62, 60, 24, 24, 52, 25, 86,
    60, 59, 61, 62, 33, 46, 32, 60, 52, 79, 48, 52, 46, 31, 25, 31, 58,
)  # fmt: skip
_ADVANCE = {chr(32 + offset): advance for offset, advance in enumerate(_ADVANCES)}
_OTHER_ADVANCE = 70
# That font has little more than ASCII.
_LOOKALIKES = str.maketrans(
    {"•": "*", "–": "-", "—": "-", "‐": "-", "−": "-", "×": "x", "€": "EUR", "£": "GBP", "ß": "ss", "ø": "o"}
)
_LONGEST = 20_000


def drawable(text: str) -> str:
    if text.isascii() and text.isprintable():
        return text
    letters = unicodedata.normalize("NFKD", text).translate(_LOOKALIKES)
    return "".join(c if c.isprintable() or c == "\n" else " " for c in letters if not unicodedata.combining(c))


def width_of(line: str, size: float) -> float:
    return sum(_ADVANCE.get(letter, _OTHER_ADVANCE) for letter in line) * size / 100


@lru_cache(maxsize=2048)
def wrap(text: str, size: float, room: float, most_lines: int) -> tuple[tuple[str, ...], float]:
    """The lines as they are drawn, and the width of the widest."""
    lines = [line for part in drawable(text[:_LONGEST]).split("\n") for line in _break(part, size, room)]
    if 0 < most_lines < len(lines):
        lines[most_lines - 1 :] = [lines[most_lines - 1][:-2] + "..."]
    return tuple(lines), min(room, max(width_of(line, size) for line in lines))


def _break(paragraph: str, size: float, room: float) -> list[str]:
    lines, start, used = [], 0, 0.0
    for position, letter in enumerate(paragraph):
        used += _ADVANCE.get(letter, _OTHER_ADVANCE) * size / 100
        if used > room + 0.01 and position > start and letter != " ":
            end = paragraph.rfind(" ", start, position) + 1 or position
            lines.append(paragraph[start:end].rstrip())
            start, used = end, width_of(paragraph[end : position + 1], size)
    return [*lines, paragraph[start:]]
