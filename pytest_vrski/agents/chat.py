"""What the loop and the back ends say to each other."""

from typing import Any, Literal, NamedTuple

from pytest_vrski.agents.costs import Usage
from pytest_vrski.errors import VrskiError


class ModelError(VrskiError):
    """The endpoint turned the request down."""

    code = "model_error"


class ModelUnavailable(ModelError):
    """No prompt would have fared better: a rate limit, an outage, a bad key or an unknown model."""

    code = "model_unavailable"


class Message(NamedTuple):
    role: Literal["user", "assistant"]
    text: str


class Prompt(NamedTuple):
    system: str
    #: The next step's prompt starts with these too, so they can be cached. The last is the user's.
    messages: list[Message]
    #: What holds for this step only, and ends the last message.
    now: str
    #: A JPEG.
    picture: bytes | None
    #: Of the reply.
    schema: dict[str, Any]


class Completion(NamedTuple):
    text: str
    #: Whether it ran into `max_tokens`.
    truncated: bool = False


class Draft:
    """A reply as it streams in."""

    def __init__(self) -> None:
        self.pieces: list[str] = []
        #: Why the model stopped. A stream that ends without it was cut.
        self.stop = ""
        self.usage: Usage | None = None
