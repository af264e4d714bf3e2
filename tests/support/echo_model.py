"""A model on loopback that says its prompt back, in the formats of Anthropic and OpenAI."""

import gzip
import json
import threading
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

COOKIE = "session=cookie-canary-4471"


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        self.server.requests.append(body)
        trouble = self.server.troubles.pop(0) if self.server.troubles else None
        if isinstance(trouble, int):
            key = self.headers.get("x-api-key") or self.headers.get("authorization", "")
            return self._send(trouble, json.dumps({"error": {"message": f"no luck with {key}"}}))
        prompt = body["messages"][-1]["content"] if "messages" in body else "not a model"
        said = self.server.prefix + (prompt if isinstance(prompt, str) else prompt[0]["text"])
        whole, events = (_anthropic if "/messages" in self.path else _openai)(said)
        if not body.get("stream"):
            return self._send(200, json.dumps(whole))
        lines = (f"event: {e.get('type')}\n" * ("type" in e) + f"data: {json.dumps(e)}\n\n" for e in events)
        return self._send(200, "".join(lines), "text/event-stream", cut=trouble == "cut")

    def _send(self, status, text, kind="application/json", cut=False):
        zipped = "gzip" in self.headers.get("accept-encoding", "") and not cut
        data = gzip.compress(text.encode()) if zipped else text.encode()
        self.send_response(status)
        headers = {"content-type": kind, "content-length": len(data), "Set-Cookie": COOKIE, "retry-after-ms": 1}
        for name, value in (headers | ({"content-encoding": "gzip"} if zipped else {})).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(data[: len(data) // 2] if cut else data)

    def log_message(self, *_):
        pass


def _pieces(text):
    return [text[at : at + 3] for at in range(0, len(text), 3)]


def _anthropic(said):
    usage = {"input_tokens": 3, "output_tokens": 5}
    empty = {"id": uuid.uuid4().hex, "type": "message", "role": "assistant", "model": "m", "usage": usage}
    deltas = ({"type": "text_delta", "text": piece} for piece in _pieces(said))
    return empty | {"content": [{"type": "text", "text": said}], "stop_reason": "end_turn"}, [
        {"type": "message_start", "message": empty | {"content": []}},
        {"type": "content_block_start", "index": 0, "content_block": {"type": "text", "text": ""}},
        *({"type": "content_block_delta", "index": 0, "delta": delta} for delta in deltas),
        {"type": "content_block_stop", "index": 0},
        {"type": "message_stop"},
    ]


def _openai(said):
    head = {"id": uuid.uuid4().hex, "created": 1, "model": "m"}
    choice = {"index": 0, "message": {"role": "assistant", "content": said}, "finish_reason": "stop"}
    chunks = [head | {"choices": [{"index": 0, "delta": {"content": piece}}]} for piece in _pieces(said)]
    return head | {"object": "chat.completion", "choices": [choice]}, chunks


class EchoModel(ThreadingHTTPServer):
    """`troubles` are statuses, or "cut", for the next requests."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests, self.troubles, self.prefix = [], [], ""
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def stop(self):
        self.shutdown()
        self.server_close()
