"""A scripted model on loopback, behind Anthropic's Messages API and OpenAI's Chat Completions, streamed as their
documentation gives them.
"""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

PROMPT_TOKENS, CACHED_TOKENS, REPLY_TOKENS = 100, 40, 10


class Refusal(NamedTuple):
    status: int
    message: str = "Not now"


class Cut(NamedTuple):
    """All of the text comes, and the stream's end does not. `how` is "drop", "close", "error" or "garbage"."""

    reply: object
    how: str = "drop"


class Stopped(NamedTuple):
    """A whole stream, which gives this stop reason. Without one, it is that of `max_tokens`."""

    reply: object
    reason: str = ""


class Whole(NamedTuple):
    """One JSON body, from a server that ignores `stream`. With `lost`, that many of its bytes never come."""

    reply: object
    too_long: bool = False
    lost: int = 0


class Page(NamedTuple):
    """What answers at an address that is not the API's."""

    html: str


class Request(NamedTuple):
    path: str
    headers: dict
    body: dict

    def parts(self):
        for message in self.body["messages"]:
            content = message["content"]
            yield from [{"type": "text", "text": content}] if isinstance(content, str) else content

    @property
    def text(self):
        return "\n".join(part["text"] for part in self.parts() if part["type"] == "text")

    @property
    def pictures(self):
        """In base64."""
        images = (part for part in self.parts() if part["type"] != "text")
        return [one["source"]["data"] if "source" in one else one["image_url"]["url"].split(",")[1] for one in images]


class ModelServer(ThreadingHTTPServer):
    daemon_threads = True

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.says()

    def says(self, *replies, usage=None):
        """Each is text, JSON data, a fault from above, or a function of the request. The last one repeats.
        `usage` adds to what OpenAI's format reports; False leaves that out.
        """
        self.replies, self.requests, self.usage = list(replies), [], usage
        return self

    def url(self, provider):
        return f"http://127.0.0.1:{self.server_port}" + "/v1" * (provider == "openai")


@contextmanager
def model_server():
    with ModelServer() as server:
        thread = threading.Thread(target=server.serve_forever, args=(0.01,))
        thread.start()
        try:
            yield server
        finally:
            server.shutdown()
            thread.join()


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        request, replies = (
            Request(self.path, {k.lower(): v for k, v in self.headers.items()}, body),
            self.server.replies,
        )
        self.server.requests.append(request)
        reply = replies.pop(0) if len(replies) > 1 else replies[0]
        reply = reply(request) if callable(reply) else reply
        if self.path not in ("/v1/messages", "/v1/chat/completions"):
            reply = Refusal(404, "No such route")
        if isinstance(reply, Refusal):
            self._whole(reply.status, "application/json", json.dumps(_error(reply.message)))
        elif isinstance(reply, Whole):
            self._whole(200, "application/json", json.dumps(_unstreamed(self.path, reply)), reply.lost)
        elif isinstance(reply, Page):
            self._whole(200, "text/html", reply.html)
        else:
            self._stream(reply, body["model"])

    def log_message(self, *arguments):
        pass

    def _whole(self, status, kind, text, lost=0):
        self._begin(status, {"content-type": kind, "content-length": len(text.encode()) + lost, "retry-after-ms": 1})
        self.wfile.write(text.encode())

    def _stream(self, reply, model):
        said = reply.reply if isinstance(reply, Cut | Stopped) else reply
        text = said if isinstance(said, str) else json.dumps(said)
        pieces, stopped = [text[at : at + 7] for at in range(0, len(text), 7)], isinstance(reply, Stopped)
        if self.path == "/v1/messages":
            begun, end, error = _anthropic(model, pieces, (reply.reason or "max_tokens") if stopped else "end_turn")
        else:
            reason = (reply.reason or "length") if stopped else "stop"
            begun, end, error = _openai(model, pieces, reason, self.server.usage)
        how = reply.how if isinstance(reply, Cut) else ""
        rest = {"": end, "error": [error], "garbage": ["event: message_delta\ndata: {oops\n\n"]}.get(how, [])
        self._begin(200, {"content-type": "text/event-stream", "transfer-encoding": "chunked"})
        chunks = [event.encode() for event in [*begun, *rest]] + [b""] * (how != "drop")
        self.wfile.write(b"".join(b"%x\r\n%s\r\n" % (len(chunk), chunk) for chunk in chunks))

    def _begin(self, status, headers):
        self.send_response(status)
        for name, value in (headers | {"connection": "close", "set-cookie": "visitor=cookie-canary"}).items():
            self.send_header(name, str(value))
        self.end_headers()


def _error(message):
    return {"type": "error", "error": {"type": "api_error", "message": message}}


def _unstreamed(path, whole):
    text = json.dumps(whole.reply)
    if path == "/v1/messages":
        content = [{"type": "thinking", "thinking": '{"action": "fail"}'}, {"type": "text", "text": text}]
        usage = {"input_tokens": PROMPT_TOKENS, "output_tokens": REPLY_TOKENS}
        return {"content": content, "stop_reason": "max_tokens" if whole.too_long else "end_turn", "usage": usage}
    choice = {"message": {"role": "assistant", "content": text}} | (
        {"finish_reason": "length"} if whole.too_long else {}
    )
    return {"choices": [choice], "usage": {"prompt_tokens": PROMPT_TOKENS, "completion_tokens": REPLY_TOKENS}}


def _anthropic(model, pieces, reason):
    def event(type, **fields):
        return f"event: {type}\ndata: {json.dumps({'type': type, **fields})}\n\n"

    usage = {"input_tokens": PROMPT_TOKENS - CACHED_TOKENS, "cache_read_input_tokens": CACHED_TOKENS}
    message = {"id": "msg_1", "type": "message", "role": "assistant", "model": model, "content": []}
    begun = [
        event("message_start", message=message | {"stop_reason": None, "usage": usage | {"output_tokens": 1}}),
        event("content_block_start", index=0, content_block={"type": "thinking", "thinking": ""}),
        event("content_block_delta", index=0, delta={"type": "thinking_delta", "thinking": '{"action": "fail"}'}),
        event("content_block_stop", index=0),
        event("ping"),
        event("content_block_start", index=1, content_block={"type": "text", "text": ""}),
        *(event("content_block_delta", index=1, delta={"type": "text_delta", "text": piece}) for piece in pieces),
    ]
    stop = {"stop_reason": reason, "stop_sequence": None}
    end = [
        event("content_block_stop", index=1),
        event("message_delta", delta=stop, usage={"output_tokens": REPLY_TOKENS}),
        event("message_stop"),
    ]
    return begun, end, event("error", error={"type": "overloaded_error", "message": "Overloaded"})


def _openai(model, pieces, reason, more_usage):
    def chunk(*choices, **fields):
        data = {"id": "chatcmpl-1", "object": "chat.completion.chunk", "created": 1, "model": model}
        return f"data: {json.dumps(data | {'choices': choices} | fields)}\n\n"

    def choice(delta, finish_reason=None):
        return {"index": 0, "delta": delta, "finish_reason": finish_reason}

    begun = [chunk(choice({"role": "assistant"})), *(chunk(choice({"content": piece})) for piece in pieces)]
    usage = {
        "prompt_tokens": PROMPT_TOKENS,
        "completion_tokens": REPLY_TOKENS,
        "total_tokens": PROMPT_TOKENS + REPLY_TOKENS,
        "prompt_tokens_details": {"cached_tokens": CACHED_TOKENS},
    }
    counted = [] if more_usage is False else [chunk(usage=usage | (more_usage or {}))]
    end = [chunk(choice({}, reason)), *counted, "data: [DONE]\n\n"]
    return begun, end, f"data: {json.dumps({'error': {'message': 'Overloaded'}})}\n\n"


def does(action, **fields):
    return {"action": action, **fields}
