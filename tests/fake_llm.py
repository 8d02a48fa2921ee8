"""A loopback stand-in for a paid LLM. The real SDK talks to it."""

import json
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Reply:
    content: str | None = None
    status: int = 200
    finish_reason: str = "stop"
    message: dict = field(default_factory=dict)  # further fields of the assistant's message
    hold: threading.Event | None = None  # the answer waits for it


def fact(quote, text, **fields):
    usual = {"kind": "other", "constraint": False, "repeats": [], "ends": [], "forget": False}
    return {"quote": quote, "text": text} | usual | fields


def facts(*proposed, **options):
    return Reply(json.dumps({"facts": proposed}), **options)


class FakeLlm:
    """Gives the queued `replies` in order, then `otherwise`. Each is a Reply, or a function of the request."""

    def __init__(self):
        self.requests, self.replies, self.otherwise = [], [], facts()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.llm = self
        self.url = f"http://127.0.0.1:{self._server.server_port}/v1"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    def answer(self, request):
        self.requests.append(request)
        reply = self.replies.pop(0) if self.replies else self.otherwise
        return reply(request) if callable(reply) else reply

    def shown(self, number=-1):
        """What the extractor showed the LLM in one of its requests."""
        return json.loads(self.requests[number]["messages"][-1]["content"])


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        reply = self.server.llm.answer(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        if reply.hold:
            reply.hold.wait(60)
        body = json.dumps(_completion(reply) if reply.status == 200 else {"error": {"message": reply.content}}).encode()
        try:
            self.send_response(reply.status)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)
        except ConnectionError:  # the caller timed out or was killed, as the test meant
            self.close_connection = True

    def log_message(self, *_):
        pass


def _completion(reply):
    message = {"role": "assistant", "content": reply.content} | reply.message
    return {
        "id": "chatcmpl-loopback",
        "object": "chat.completion",
        "created": 0,
        "model": "loopback",
        "choices": [{"index": 0, "message": message, "finish_reason": reply.finish_reason}],
        "usage": {"prompt_tokens": 100, "completion_tokens": 20, "total_tokens": 120},
    }
