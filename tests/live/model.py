"""A model that gives a script's answers in order, and keeps what it was sent."""

import json
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit
from uuid import uuid4

from .wire import FORMATS, as_stream

PORT = 8399  # always free, since each client has a network of its own
URL = f"http://127.0.0.1:{PORT}"
QUESTION = "Judge a code change against"  # how forge begins with a reviewer


class Model(ThreadingHTTPServer):
    def __init__(self, answers, reviews):
        super().__init__(("127.0.0.1", PORT), _Handler)
        self.answers, self.requests = iter(answers), []
        self.reviews, self.questions = iter(reviews), []

    def answer(self, request):
        if QUESTION in str(request):
            self.questions.append(request)
            return next(self.reviews, ("The script has ended.", None))
        offers_tools = request.get("tools") or "additional_tools" in str(request.get("input"))
        if not offers_tools:  # the client's own errand, such as finding a title
            return "Fees", None
        self.requests.append(request)
        return next(self.answers, ("The script has ended.", None))


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        path = urlsplit(self.path).path
        events = next((events for end, events in FORMATS.items() if path.endswith(end)), None)
        if events is None:
            self.send_error(404)
            return
        stream = as_stream(events(uuid4().hex, *self.server.answer(request))).encode()
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.send_header("Content-Length", str(len(stream)))
        self.end_headers()
        self.wfile.write(stream)
