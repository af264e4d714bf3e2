"""What tools take. One description of each parameter gives its check and its JSON Schema."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal, NamedTuple

import msgspec
from msgspec import NODEFAULT, UNSET, Meta, UnsetType

from pytest_vrski.errors import BadInput
from pytest_vrski.screen.roles import ROLES
from pytest_vrski.session.verbs import CRITERIA, Argument, Verb


class Parameter(NamedTuple):
    type: Any
    default: Any = UNSET


Parameters = Mapping[str, Parameter]


def required(kind: Any) -> Parameter:
    return Parameter(kind, NODEFAULT)


def between(kind: type, least: float, most: float) -> Any:
    return Annotated[kind, Meta(ge=least, le=most)]


def _matching(pattern: str, longest: int) -> Any:
    # Python's $ lets a closing line break through, and JSON Schema has no \Z.
    meta = Meta(pattern=rf"^{pattern}\Z", max_length=longest, extra_json_schema={"pattern": f"^{pattern}$"})
    return Annotated[str, meta]


#: Safe as the name of a file.
NAME = _matching("[A-Za-z0-9_-]+", 64)
PACKAGE = _matching(r"[A-Za-z][A-Za-z0-9_]*(\.[A-Za-z_][A-Za-z0-9_]*)+", 255)
LABEL = Annotated[str, Meta(min_length=1, max_length=1000)]
SECONDS = between(float, 0, 120)

_PIXELS = between(int, 0, 100_000)
# Where a name says more than its kind in the table of verbs does. No call may hold a phone for ever.
_NARROWER = {
    "package": PACKAGE,
    "role": Literal[ROLES],
    "timeout": SECONDS,
    "duration_ms": between(int, 1, 60_000),
    "max_swipes": between(int, 1, 200),
    "nth": between(int, -100_000, 100_000),
    **dict.fromkeys(("x", "y", "distance"), _PIXELS),
}
_KINDS = {"text": str, "texts": list[str], "integer": int, "number": float, "boolean": bool}


def model(name: str, parameters: Parameters) -> type[msgspec.Struct]:
    fields = [
        (key, kind | UnsetType if default is UNSET else kind, default) for key, (kind, default) in parameters.items()
    ]
    return msgspec.defstruct(name, fields, kw_only=True, forbid_unknown_fields=True)


def checked(shape: type[msgspec.Struct], given: Mapping[str, Any]) -> dict[str, Any]:
    """Null means not given. The error never repeats a text, which may be a password."""
    try:
        found = msgspec.convert({key: value for key, value in given.items() if value is not None}, shape, strict=False)
    except (msgspec.ValidationError, UnicodeError) as error:
        problem = error if isinstance(error, msgspec.ValidationError) else "A text is not valid Unicode"
        raise BadInput(f"{problem}. This takes {', '.join(shape.__struct_fields__) or 'nothing'}.") from None
    arguments: dict[str, Any] = msgspec.to_builtins(found)
    return arguments


def _of_argument(name: str, argument: Argument) -> Parameter:
    kind: Any
    if argument.kind == "target":
        kind = str | _Target
    else:
        kind = Literal[argument.choices] if argument.choices else _NARROWER.get(name, _KINDS[argument.kind])
    return required(kind) if argument.required else Parameter(kind)


_REF = {"ref": Parameter(str)}
_Target: Any = model("Target", _REF | {n: _of_argument(n, a) for n, a in CRITERIA.items() if a.kind != "target"})


def of_verb(verb: Verb) -> dict[str, Parameter]:
    """`package` is `package_name` in every tool."""
    arguments = verb.arguments | (CRITERIA if verb.target != "none" else {})
    found = {"package_name" if name == "package" else name: _of_argument(name, a) for name, a in arguments.items()}
    return found | (_REF if verb.target != "none" else {})
