"""The one redactor behind every cassette, report and error."""

import base64
import html
import json
import re
import shlex
from collections.abc import Iterable
from urllib.parse import quote, quote_plus

from pytest_vrski.errors import BadInput

SECRET = "[secret]"
REDACTED = "[redacted]"

_MASKS = f"{re.escape(SECRET)}|{re.escape(REDACTED)}"
# Shorter secrets are masked only as whole words, or a PIN of "12" would eat into every date.
_SHORTEST_INSIDE_WORDS = 4
_CUT = re.compile(r"(\.\.\.|…)")
_MATCHES_KEPT = 1000
_API_KEYS = r"\bsk-[A-Za-z0-9_-]{20,}|\bAIza[A-Za-z0-9_-]{35}"
_API_KEY = re.compile(_API_KEYS)


class Redactor:
    """Masks the secrets that it has been told, API keys, and matches of the user's patterns."""

    def __init__(self, patterns: Iterable[str | re.Pattern[str]] = ()) -> None:
        self._patterns = [_compile(pattern) for pattern in patterns]
        self._secrets: set[str] = set()
        self._matched: set[str] = set()
        self._spellings: re.Pattern[str] | None = None

    def add(self, secret: str) -> None:
        if secret.strip() and secret not in self._secrets:
            self._secrets.add(secret)
            self._compile_secrets()

    def copy(self) -> "Redactor":
        twin = Redactor(self._patterns)
        twin._secrets, twin._spellings = set(self._secrets), self._spellings
        return twin

    def forget_pins_since(self, earlier: "Redactor") -> None:
        """A few digits are soon somebody's price or count, so they are secret only for as long as their test."""
        pins = {secret for secret in self._secrets - earlier._secrets if re.fullmatch(r"\d{1,6}", secret)}
        if pins:
            self._secrets -= pins
            self._compile_secrets()

    def _compile_secrets(self) -> None:
        spellings = {spelling for known in self._secrets for spelling in _spellings(known)}
        longest_first = sorted(spellings, key=len, reverse=True)
        self._spellings = re.compile("|".join([f"({_MASKS})", *map(_literal, longest_first)])) if spellings else None

    def may_change(self, data: bytes) -> bool:
        """A quick test that is false only when there is certainly nothing to mask."""
        return bool(self._secrets or self._patterns) or b"sk-" in data or b"AIza" in data

    def __call__(self, text: str) -> str:
        if self._spellings:
            text = self._spellings.sub(lambda found: found[1] or SECRET, text)
        text = self._mask_patterns(text)
        return self._mask_cut_ends(text) if (self._secrets or self._matched) and _CUT.search(text) else text

    def _mask_cut_ends(self, text: str) -> str:
        """pytest, apps and our own messages shorten long text, which leaves the ends of a secret in it."""
        parts = _CUT.split(text)
        for at in range(1, len(parts), 2):
            for secret in (*self._secrets, *self._matched):
                lengths = range(len(secret) - 1, _SHORTEST_INSIDE_WORDS - 1, -1)
                if start := next((n for n in lengths if parts[at - 1].endswith(secret[:n])), 0):
                    parts[at - 1] = parts[at - 1][:-start] + SECRET
                if end := next((n for n in lengths if parts[at + 1].startswith(secret[-n:])), 0):
                    parts[at + 1] = SECRET + parts[at + 1][end:]
        return "".join(parts)

    def _mask_patterns(self, text: str) -> str:
        if "sk-" in text or "AIza" in text:
            text = _API_KEY.sub(SECRET, text)
        for pattern in self._patterns:
            # Masks are set aside, so that redacting twice changes nothing.
            parts = re.split(f"({_MASKS})", text)
            parts[::2] = [pattern.sub(self._mask_match, part) for part in parts[::2]]
            text = "".join(parts)
        return text

    def _mask_match(self, found: re.Match[str]) -> str:
        if len(self._matched) < _MATCHES_KEPT:
            self._matched.add(found[0])
        return found[0] and REDACTED

    def could_be(self, stored: str, given: str, hidden: str = "(?s:.)*") -> bool:
        """Whether `stored` can have been made from `given`, if each mask stands for a match of `hidden`."""
        if stored == given:
            return True
        if not has_mask(stored):
            return False
        # Without the patterns there is no telling what they matched, so anything may have.
        wild = re.escape(SECRET) if self._patterns else _MASKS
        first, *rest = map(re.escape, re.split(wild, stored))
        # Atomic, so that a text with many masks does not take exponential time to be refused.
        middle = "".join(f"(?>{hidden}?{part})" for part in rest[:-1])
        shape = re.compile(first + middle + "".join(hidden + part for part in rest[-1:]))
        return any(shape.fullmatch(text) for text in (given, self._mask_patterns(given), self(given)))


def has_mask(text: str) -> bool:
    return SECRET in text or REDACTED in text


def outside_masks(text: str) -> str:
    return re.sub(_MASKS, "", text)


def as_dumped(text: str) -> str:
    """How uiautomator2's dumper spells text: a dot for each control character and each half of an emoji."""
    dotted = re.sub("[\U00010000-\U0010ffff]", "..", text)
    return re.sub("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x84\x86-\x9f]", ".", dotted)


def _compile(pattern: str | re.Pattern[str]) -> re.Pattern[str]:
    try:
        return re.compile(pattern)
    except re.error as error:
        # The pattern may itself be the secret, so it is not repeated here.
        raise BadInput(f"A redaction pattern is not a regular expression: {error}. Correct it.") from None


def _spellings(secret: str) -> set[str]:
    """The forms that a secret takes in dumps, URLs, commands, JSON and tracebacks."""
    forms = {
        secret,
        secret.strip(),
        quote(secret, safe="", errors="replace"),
        quote_plus(secret, errors="replace"),
        html.escape(secret),
        html.escape(secret, quote=False),
        html.escape(secret).replace("&#x27;", "'"),
        json.dumps(secret)[1:-1],
        repr(secret)[1:-1],
        repr(secret.encode(errors="replace"))[2:-1],
        secret.encode("unicode_escape").decode(),  # In a test's id.
        secret.replace(" ", "%s"),
    }
    if "'" in secret:
        forms |= {shlex.quote(form)[1:-1] for form in (secret, secret.replace(" ", "%s"))}
    if as_dumped(secret).strip("."):
        forms.add(as_dumped(secret))
    if len(secret) >= _SHORTEST_INSIDE_WORDS:
        forms.add(base64.b64encode(secret.encode(errors="replace")).decode())
    return forms


def _literal(text: str) -> str:
    """Shells and string literals may put a backslash before any symbol."""
    escaped = "".join(c if c.isalnum() else rf"\\?{re.escape(c)}" for c in text)
    if text.isdecimal():
        return rf"(?<!\d){escaped}(?!\d)"
    return escaped if len(text) >= _SHORTEST_INSIDE_WORDS else rf"(?<!\w){escaped}(?!\w)"
