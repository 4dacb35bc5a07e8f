"""A stand-in for the model behind a real agent host. It makes a fixed list of tool calls.

It speaks Anthropic's, OpenAI's and Gemini's streaming APIs, and keeps what the host sent.
"""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from uuid import uuid4


def _messages(step, number):
    if step:
        block = {
            "type": "tool_use",
            "id": f"toolu_{uuid4().hex}",
            "name": step["name"],
            "input": {},
        }
        delta = {"type": "input_json_delta", "partial_json": json.dumps(step["input"])}
    else:
        block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": "Done."}
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": f"msg_{number}", "role": "assistant", "model": "m", "content": []}
    stop = {"stop_reason": "tool_use" if step else "end_turn"}
    return [
        {"type": "message_start", "message": message | {"type": "message", "usage": usage}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": stop, "usage": usage},
        {"type": "message_stop"},
    ]


def _responses(step, number):
    if step:
        item = {"type": "function_call", "call_id": f"call_{number}", **step}
        if item["type"] == "function_call":
            item["arguments"] = json.dumps(item.pop("input"))
    else:
        content = [{"type": "output_text", "text": "Done."}]
        item = {"type": "message", "role": "assistant", "content": content}
    return [
        {"type": "response.created", "response": {"id": f"r{number}"}},
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": {"id": f"r{number}"}},
    ]


def _chat(step, number):
    delta = {"role": "assistant", "content": "Done."}
    if step:
        function = {"name": step["name"], "arguments": json.dumps(step["input"])}
        call = {"index": 0, "id": f"call_{uuid4().hex}", "type": "function", "function": function}
        delta = {"role": "assistant", "tool_calls": [call]}
    chunk = {"id": f"c{number}", "object": "chat.completion.chunk", "created": 1, "model": "m"}
    ending = {"index": 0, "delta": {}, "finish_reason": "tool_calls" if step else "stop"}
    return [chunk | {"choices": [{"index": 0, "delta": delta}]}, chunk | {"choices": [ending]}]


def _gemini(step, number):
    part = {"functionCall": {"name": step["name"], "args": step["input"]}} if step else None
    content = {"role": "model", "parts": [part or {"text": "Done."}]}
    return [{"candidates": [{"content": content, "finishReason": "STOP"}]}]


_PROTOCOLS = {"responses": _responses, "completions": _chat, "Content": _gemini, "": _messages}


@contextmanager
def scripted_model(steps):
    """Yields the server's URL, and the list of the requests that offered tools."""
    requests = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            number, step = len(requests), None
            if request.get("tools") and (request.get("stream") or "stream" in self.path):
                step = steps[number] if number < len(steps) else None
                requests.append(request)
            speak = next(each for word, each in _PROTOCOLS.items() if word in self.path)
            self.send_response(200)
            self.send_header("Content-Type", "text/event-stream")
            self.end_headers()
            for event in speak(step, number):
                name = f"event: {event['type']}\n" if "type" in event else ""
                self.wfile.write(f"{name}data: {json.dumps(event)}\n\n".encode())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}", requests
        finally:
            server.shutdown()
