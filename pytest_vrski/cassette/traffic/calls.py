"""Which HTTP requests are calls to a model, and the form in which they are kept and compared."""

import base64
import binascii
import hashlib
import re
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple
from urllib.parse import parse_qsl, urlencode, urlsplit

import msgspec

from pytest_vrski.cassette.model import IMAGE_MARK

_SDKS = re.compile(r"\w*(OpenAI|Anthropic)\w*/Python|google-genai-sdk/|ollama-python/|litellm/")
_PROMPTS = ("messages", "input", "prompt", "contents")
_KEY_NAME = re.compile("key|token|secret|signature|auth|cookie", re.IGNORECASE)
# PNG, JPEG and WebP, bare or in a data URL.
_BASE64_IMAGE = re.compile(r"(data:image/[\w.+-]+;base64,)?(?=iVBORw0KGgo|/9j/|UklGR)")
_BEFORE_ENDPOINT = re.compile(r"\A.*/v\d\w*(?=/)")


class Sent(NamedTuple):
    method: str
    #: The path and query, without the host or any key.
    url: str
    #: JSON data. A body of another kind is known by its hash.
    body: Any
    #: The credentials that went with it.
    keys: list[str]


def from_a_model_sdk(headers: Mapping[str, str]) -> bool:
    return bool(_SDKS.match(headers.get("user-agent", "")))


def model_call(method: str, url: str, headers: Mapping[str, str], content: bytes) -> Sent | None:
    """None for a request that is not to a model. The names of `headers` are in lower case."""
    parts = urlsplit(url)
    try:
        body = msgspec.json.decode(content) if content else None
    except (ValueError, RecursionError):
        boundary = headers.get("content-type", "").partition("boundary=")[2]
        body = f"sha256:{hashlib.sha256(content.replace(boundary.encode(), b'')).hexdigest()}"
    if not (from_a_model_sdk(headers) or (isinstance(body, dict) and _is_prompt(body, parts.path))):
        return None
    query = parse_qsl(parts.query)
    given = [value for name, value in (*headers.items(), *query) if _KEY_NAME.search(name)]
    keys = [value.rpartition(" ")[2] for value in given] + [parts.password or ""]
    kept = urlencode([(name, value) for name, value in query if not _KEY_NAME.search(name)])
    return Sent(method, parts.path + f"?{kept}" * bool(kept), body, keys)


def endpoint(url: str) -> str:
    """Hosts put the same API under different prefixes, and CI may have no base URL set at all."""
    return _BEFORE_ENDPOINT.sub("", url)


def with_images_named(body: Any, keep: Callable[[bytes], str]) -> Any:
    def named(text: str) -> str:
        start = _BASE64_IMAGE.match(text)
        try:
            image = start and base64.b64decode(text[start.end() :], validate=True)
        except binascii.Error:
            return text
        return f"{start[0]}{IMAGE_MARK}{keep(image)}" if start and image else text

    return in_strings(body, named)


def in_strings(value: Any, change: Callable[[str], str]) -> Any:
    if isinstance(value, dict):
        return {name: in_strings(item, change) for name, item in value.items()}
    if isinstance(value, list):
        return [in_strings(item, change) for item in value]
    return change(value) if isinstance(value, str) else value


def _is_prompt(body: dict[str, Any], path: str) -> bool:
    if isinstance(body.get("model"), str) or "generatecontent" in path.lower():
        return any(name in body for name in _PROMPTS)
    messages = body.get("messages")
    first = messages[0] if isinstance(messages, list) and messages else None
    return isinstance(first, dict) and first.get("role") in ("system", "developer", "user") and "content" in first
