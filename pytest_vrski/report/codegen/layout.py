"""Python expressions, laid out as ruff would leave them. Text gets in only as a literal."""

from typing import Any, NamedTuple

_WIDTH = 88
_WIDEST = 120
_PIECE = 72
_INDENT = "    "
_BRACKETS = {list: ("[", "]"), dict: ("{", "}")}


class Code(NamedTuple):
    """Source that we wrote ourselves."""

    text: str


class Sum(NamedTuple):
    terms: list[Any]


class Apply(NamedTuple):
    function: str
    arguments: tuple[Any, ...] = ()
    keywords: dict[str, Any] = {}  # noqa: RUF012
    #: What is called on the result, as in `.to_be_visible()`.
    then: str = ""


def literal(text: str | bytes) -> str:
    """In double quotes, unless that takes more escapes."""
    written = repr(text)
    prefix, body = written[: isinstance(text, bytes)], written.removeprefix("b")[1:-1]
    singles, doubles = body.count("'"), body.count('"')
    if written.endswith('"') or doubles > singles:
        return written
    return prefix + '"' + body.replace("\\'", "'").replace('"', '\\"') + '"'


def flat(value: Any) -> str:
    match value:
        case Code(text):
            return text
        case Sum(terms):
            return " + ".join(map(flat, terms))
        case Apply(function, _, _, then):
            return f"{function}({', '.join(lead + flat(item) for lead, item in _items(value))}){then}"
        case tuple():
            return f"({', '.join(map(flat, value))})"
        case list():
            return f"[{', '.join(map(flat, value))}]"
        case dict():
            return f"{{{', '.join(lead + flat(item) for lead, item in _items(value))}}}"
        case str() | bytes():
            return literal(value)
    return repr(value)


def lines(value: Any, depth: int, lead: str = "", tail: str = "") -> list[str]:
    """One line if it fits; else one for each argument, with a last comma that keeps a formatter from joining them."""
    indent = _INDENT * depth
    line = indent + lead + flat(value) + tail
    if len(line) <= _WIDTH:
        return [line]
    if isinstance(value, str | bytes) and len(line) > _WIDEST:
        first, *rest = map(literal, _pieces(value))
        return [indent + lead + first, *(indent + piece + tail * (at == len(rest)) for at, piece in enumerate(rest, 1))]
    if isinstance(value, Sum):
        leads = [lead, *["+ "] * (len(value.terms) - 1)]
        laid = [line for start, term in zip(leads, value.terms, strict=True) for line in lines(term, depth, start)]
        return [*laid[:-1], laid[-1] + tail]
    if not isinstance(value, Apply | list | dict) or not _items(value):
        return [line]
    opening, closing = (f"{value.function}(", f"){value.then}") if isinstance(value, Apply) else _BRACKETS[type(value)]
    inner = [line for start, item in _items(value) for line in lines(item, depth + 1, start, ",")]
    return [indent + lead + opening, *inner, indent + closing + tail]


def _items(value: Apply | list[Any] | dict[Any, Any]) -> list[tuple[str, Any]]:
    if isinstance(value, Apply):
        return [*(("", item) for item in value.arguments), *((f"{k}=", item) for k, item in value.keywords.items())]
    return (
        [(f"{flat(k)}: ", item) for k, item in value.items()] if isinstance(value, dict) else [("", i) for i in value]
    )


def _pieces(text: Any) -> list[Any]:
    pieces, start = [], 0
    while start < len(text):
        end = min(start + _PIECE, len(text))
        while len(literal(text[start:end])) > _PIECE:
            end -= 1
        space = text.rfind(b" " if isinstance(text, bytes) else " ", start + _PIECE // 2, end)
        end = space + 1 if space > 0 and end < len(text) else end
        pieces.append(text[start:end])
        start = end
    return pieces
