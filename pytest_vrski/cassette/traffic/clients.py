"""The one method of each HTTP client that all its requests pass, wrapped to hand model calls to vcrpy.

vcrpy's own patching costs every test milliseconds, and holds back every streamed reply until it ends, a model's
or not. So it is imported, and sees a request, only once that is known to be a model call.
"""

import http.client
import urllib.error
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from types import ModuleType
from typing import Any

from pytest_vrski.cassette.traffic.calls import Sent, from_a_model_sdk, model_call
from pytest_vrski.cassette.traffic.capture import Capture
from pytest_vrski.cassette.traffic.playback import Playback

Traffic = Capture | Playback
#: Gives where a call that is made now belongs, or None to leave it alone.
Route = Callable[[], Traffic | None]
Wrap = Callable[[Any, Route, Any], Any]

# The SDKs give up on a longer wait, which replay must not change.
_LONGEST_RETRY_AFTER = 60
# What vcrpy decodes with no further package.
_ENCODINGS = "gzip, deflate"


def _httpx(real: Any, route: Route, httpx: Any) -> Any:
    def handle_request(transport: Any, request: Any) -> Any:
        sent = _httpx_call(request, request.read()) if _worth_reading(request, httpx) else None
        if sent is None or (traffic := route()) is None:
            return real(transport, request)
        from vcr.stubs.httpx_stubs import vcr_handle_request

        request.headers["accept-encoding"] = _ENCODINGS
        with _exchange(traffic, sent, httpx) as cassette:
            return vcr_handle_request(lambda: cassette, real, httpx)(transport, request)

    return handle_request


def _async_httpx(real: Any, route: Route, httpx: Any) -> Any:
    async def handle_async_request(transport: Any, request: Any) -> Any:
        sent = _httpx_call(request, await request.aread()) if _worth_reading(request, httpx) else None
        if sent is None or (traffic := route()) is None:
            return await real(transport, request)
        from vcr.stubs.httpx_stubs import vcr_handle_async_request

        request.headers["accept-encoding"] = _ENCODINGS
        with _exchange(traffic, sent, httpx) as cassette:
            return await vcr_handle_async_request(lambda: cassette, real, httpx)(transport, request)

    return handle_async_request


def _worth_reading(request: Any, httpx: Any) -> bool:
    return isinstance(request.stream, httpx.ByteStream) or from_a_model_sdk(request.headers)


def _httpx_call(request: Any, content: bytes) -> Sent | None:
    return _call(request.method, request.url, request.headers, content)


def _requests(real: Any, route: Route, adapters: Any) -> Any:
    def send(adapter: Any, request: Any, *arguments: Any, **options: Any) -> Any:
        sent = _call(request.method, request.url, request.headers, request.body)
        if sent is None or (traffic := route()) is None:
            return real(adapter, request, *arguments, **options)
        from requests import exceptions
        from vcr.stubs import VCRHTTPResponse

        with _exchange(traffic, sent, exceptions) as cassette:
            if cassette.responses:
                return adapter.build_response(request, VCRHTTPResponse(cassette.responses[0], request.url))
            response = real(adapter, request, *arguments, **options)
            headers = {name: value for name, value in response.headers.items() if name.lower() != "content-encoding"}
            cassette.append(request, _response(response.status_code, headers, response.content))
            return response

    return send


def _urllib(real: Any, route: Route, module: Any) -> Any:
    def do_open(handler: Any, connection: Any, request: Any, **options: Any) -> Any:
        sent = _call(request.get_method(), request.full_url, dict(request.header_items()), request.data)
        if sent is None or (traffic := route()) is None:
            return real(handler, connection, request, **options)
        from vcr.stubs import VCRHTTPResponse

        with _exchange(traffic, sent, urllib.error, http.client) as cassette:
            if not cassette.responses:
                with real(handler, connection, request, **options) as response:
                    cassette.append(request, _response(response.status, response.headers, response.read()))
            return VCRHTTPResponse(cassette.responses[0], request.full_url)

    return do_open


def _aiohttp(real: Any, route: Route, client: Any) -> Any:
    async def request(session: Any, method: str, url: Any, **options: Any) -> Any:
        body = options.get("data") if options.get("json") is None else session.json_serialize(options["json"])
        sent = _call(method, url, {**session.headers, **dict(options.get("headers") or {})}, body)
        if sent is None or (traffic := route()) is None:
            return await real(session, method, url, **options)
        from vcr.stubs.aiohttp_stubs import vcr_request

        with _exchange(traffic, sent, client) as cassette:
            return await vcr_request(lambda: cassette, real)(session, method, url, **options)

    return request


#: By module: the class, its method, and what wraps that.
CLIENTS: dict[str, list[tuple[str, str, Wrap]]] = {
    **{
        name: [
            ("HTTPTransport", "handle_request", _httpx),
            ("AsyncHTTPTransport", "handle_async_request", _async_httpx),
        ]
        for name in ("httpx", "httpx2")
    },
    "requests.adapters": [("HTTPAdapter", "send", _requests)],
    "urllib.request": [("AbstractHTTPHandler", "do_open", _urllib)],
    "aiohttp.client": [("ClientSession", "_request", _aiohttp)],
}


def _call(method: str, url: object, headers: Mapping[Any, Any], body: object) -> Sent | None:
    content = body.encode() if isinstance(body, str) else body if isinstance(body, bytes) else b""
    return model_call(method.upper(), str(url), {str(k).lower(): str(v) for k, v in headers.items()}, content)


@contextmanager
def _exchange(traffic: Traffic, sent: Sent, *errors: ModuleType) -> Iterator[Any]:
    """A vcrpy cassette for this one call. `errors` hold the kinds of error that the client raises."""
    from vcr.cassette import Cassette
    from vcr.filters import decode_response
    from vcr.record_mode import RecordMode
    from vcr.request import Request

    if isinstance(traffic, Playback):
        call, body = traffic.answer(sent)
        if call.error:
            raise _rebuilt(call.error, errors)
        cassette = Cassette("", record_mode=RecordMode.NONE, match_on=(), allow_playback_repeats=True)
        request = Request(sent.method, f"http://model{sent.url}", None, {})
        cassette.append(request, _response(call.status, _without_waiting(call.status, call.headers), body))
        yield cassette
        return
    traffic.note_keys(sent)
    cassette = Cassette("", record_mode=RecordMode.ALL, before_record_response=decode_response)
    try:
        yield cassette
    except Exception as error:
        if not cassette.responses:
            traffic.add(sent, 0, {}, b"", type(error).__name__)
        raise
    finally:
        for response in cassette.responses[-1:]:
            headers = {name: values[0] for name, values in response["headers"].items()}
            traffic.add(sent, response["status"]["code"], headers, response["body"]["string"] or b"")


def _response(status: int, headers: Any, body: bytes) -> dict[str, Any]:
    return {
        "status": {"code": status, "message": http.client.responses.get(status, "")},
        "headers": {name: [value] for name, value in headers.items()},
        "body": {"string": body},
    }


def _without_waiting(status: int, headers: dict[str, str]) -> dict[str, str]:
    wait = headers.get("retry-after", "0")
    hurry = status >= 400 and wait.replace(".", "", 1).isdecimal() and float(wait) <= _LONGEST_RETRY_AFTER
    return headers | {"retry-after-ms": "1"} if hurry else headers


def _rebuilt(name: str, homes: tuple[ModuleType, ...]) -> Exception:
    message = f"{name}, as when this was recorded"
    for kind in (getattr(home, name, None) for home in homes):
        if isinstance(kind, type) and issubclass(kind, Exception):
            try:
                return kind(message)
            except TypeError:
                break
    return TimeoutError(message) if "Timeout" in name else ConnectionError(message)
