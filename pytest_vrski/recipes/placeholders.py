"""`{name}` in a recipe. It is marked before YAML reads the file, so that it is text even without quotes."""

import re
import shlex
from collections.abc import Callable, Mapping
from urllib.parse import quote

_OPEN, _CLOSE = "\ue000", "\ue001"
_WRITTEN = re.compile(r"\{\{([^\W\d]\w*)\}\}|\{([^\W\d]\w*)\}")
_MARKED = re.compile(f"{_OPEN}(\\w+){_CLOSE}")
_LITERAL = re.compile(f"{_OPEN}{_OPEN}(\\w+){_CLOSE}{_CLOSE}")
_ANY_MARK = re.compile(f"{_LITERAL.pattern}|{_MARKED.pattern}")
# What a shell has read so far, up to a quote that is still open.
_CLOSED_QUOTES = re.compile(r"""(?:[^'"\\]|\\.|'[^']*'|"(?:[^"\\]|\\.)*")*""", re.DOTALL)

#: Gives a parameter's value as it must be written after the text so far.
Escape = Callable[[str, str], str]


def mark(source: str) -> str:
    """`{{name}}` stands for the text `{name}` itself."""
    return _WRITTEN.sub(lambda found: found[0].replace("{", _OPEN).replace("}", _CLOSE), source)


def literally(text: str) -> str:
    """How to write text so that none of it is taken for a parameter."""
    return re.sub(r"\{[^\W\d]\w*\}", lambda found: f"{{{found[0]}}}", text)


def as_written(text: str) -> str:
    return text.replace(_OPEN, "{").replace(_CLOSE, "}")


def names_in(text: str) -> list[str]:
    return [found[2] for found in _ANY_MARK.finditer(text) if found[2]]


def fill(text: str, values: Mapping[str, str], escape: Escape = lambda before, value: value) -> str:
    def one(found: re.Match[str]) -> str:
        return f"{{{found[1]}}}" if found[1] else escape(text[: found.start()], values[found[2]])

    return _ANY_MARK.sub(one, text)


def for_shell(before: str, value: str) -> str:
    """One word's worth of plain text, also between the template's own quotes."""
    return open_quote(before) + shlex.quote(value) + open_quote(before)


def open_quote(command: str) -> str:
    """The quote that a shell is still inside at the end of this, if any."""
    closed = _CLOSED_QUOTES.match(command)
    return command[closed.end() if closed else 0 :][:1].strip("\\")


def for_url(before: str, value: str) -> str:
    """A parameter that starts the address is the address; any other is data in it."""
    return quote(value, safe="") if before.partition("://")[2] or (before and "://" not in before) else value
