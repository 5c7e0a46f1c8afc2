"""A stand-in for a vision model behind the chat completions API, written from OpenAI's and Ollama's docs."""

import base64
import io
import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from PIL import Image


class StandIn:
    """Says `reply`, after it has played each of `faults`: a status, "length", "torn" or "renamed"."""

    def __init__(self):
        self.reply, self.faults, self.requests, self.images = "", [], [], []

    def answer(self, path, headers, body):
        assert path == "/v1/chat/completions"
        self.requests.append(request := json.loads(body) | {"key": headers["Authorization"]})
        [message] = request["messages"]
        [address] = [part["image_url"]["url"] for part in message["content"] if part["type"] == "image_url"]
        image = Image.open(io.BytesIO(base64.b64decode(address.partition(";base64,")[2])))
        assert address.startswith(f"data:image/{image.format.lower()};")
        self.images.append(image)
        fault = self.faults.pop(0) if self.faults else None
        if fault == "renamed":
            return 400, {"error": {"message": "Unsupported parameter. Use 'max_completion_tokens' instead."}}, fault
        if isinstance(fault, int):
            return fault, {"error": {"message": f"No, {headers['Authorization']}", "type": "server_error"}}, fault
        text = self.reply[: len(self.reply) // 2] if fault == "length" else self.reply
        finish = "length" if fault == "length" else "stop"
        choice = {"index": 0, "message": {"role": "assistant", "content": text}, "finish_reason": finish}
        usage = {"prompt_tokens": 800, "completion_tokens": 40, "total_tokens": 840}
        return 200, {"object": "chat.completion", "model": request["model"], "choices": [choice], "usage": usage}, fault


@contextmanager
def serving():
    model = StandIn()

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["Content-Length"]))
            status, reply, fault = model.answer(self.path, self.headers, body)
            data = json.dumps(reply).encode()
            self.send_response(status)
            self.send_header("Content-Length", str(len(data)))
            if status == 429:
                self.send_header("Retry-After", "1")
            self.end_headers()
            self.wfile.write(data[: len(data) // 2] if fault == "torn" else data)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        model.url = f"http://127.0.0.1:{server.server_port}/v1"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield model
        server.shutdown()
