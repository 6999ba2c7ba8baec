"""A scripted model on loopback, which speaks the API of each of the programs.

`python model.py FOLDER COMMAND...` serves for as long as the command runs, and needs a new network namespace.
FOLDER/replies.json lists the replies, of which the last is repeated. Each request goes to FOLDER/requests.jsonl.

A reply may have `text`, `tool` (a name and its arguments) and `stop` ("length" or "refusal"), or else an `error`.
With `model`, it comes from another model than the one that was asked.
"""

import fcntl
import itertools
import json
import socket
import struct
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

PORT = 8765
_SIOCSIFFLAGS, _IFF_UP = 0x8914, 1


def anthropic(model, key, text="", tool=None, stop=None):
    usage = {"input_tokens": 9, "output_tokens": 9}
    message = {"id": key, "type": "message", "role": "assistant", "model": model, "content": [], "usage": usage}
    yield {"type": "message_start", "message": message}
    blocks = [({"type": "text", "text": ""}, {"type": "text_delta", "text": text})] if text else []
    if tool:
        delta = {"type": "input_json_delta", "partial_json": json.dumps(tool[1])}
        blocks.append(({"type": "tool_use", "id": key, "name": tool[0], "input": {}}, delta))
    for index, (block, delta) in enumerate(blocks):
        yield {"type": "content_block_start", "index": index, "content_block": block}
        yield {"type": "content_block_delta", "index": index, "delta": delta}
        yield {"type": "content_block_stop", "index": index}
    reason = {"length": "max_tokens", "refusal": "refusal", None: "tool_use" if tool else "end_turn"}[stop]
    yield {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": usage}
    yield {"type": "message_stop"}


def responses(model, key, text="", tool=None, stop=None):
    yield {"type": "response.created", "response": {"id": key, "model": model}}
    if text:
        content = [{"type": "output_text", "text": text}]
        item = {"type": "message", "id": f"msg_{key}", "role": "assistant", "content": content}
        yield {"type": "response.output_item.done", "item": item}
    if tool:
        item = {"type": "function_call", "call_id": key, "name": tool[0], "arguments": json.dumps(tool[1])}
        yield {"type": "response.output_item.done", "item": item}
    if stop:
        details = {"reason": {"length": "max_output_tokens", "refusal": "content_filter"}[stop]}
        yield {"type": "response.incomplete", "response": {"id": key, "incomplete_details": details}}
    else:
        usage = {"input_tokens": 9, "output_tokens": 9, "total_tokens": 18}
        yield {"type": "response.completed", "response": {"id": key, "usage": usage}}


def gemini(model, key, text="", tool=None, stop=None, tokens=90):
    parts = [{"text": text}] if text else []
    if tool:
        parts.append({"functionCall": {"name": tool[0], "args": tool[1]}})
    reason = {"length": "MAX_TOKENS", "refusal": "SAFETY", None: "STOP"}[stop]
    yield {
        "candidates": [{"content": {"role": "model", "parts": parts}, "finishReason": reason}],
        "usageMetadata": {"promptTokenCount": tokens, "candidatesTokenCount": 9, "totalTokenCount": tokens + 9},
        "modelVersion": model,
    }


def completions(model, key, text="", tool=None, stop=None):
    delta = {"role": "assistant", "content": text}
    if tool:
        function = {"name": tool[0], "arguments": json.dumps(tool[1])}
        delta["tool_calls"] = [{"index": 0, "id": key, "type": "function", "function": function}]
    reason = {"length": "length", "refusal": "content_filter", None: "tool_calls" if tool else "stop"}[stop]
    yield {"id": key, "model": model, "choices": [{"index": 0, "delta": delta}]}
    yield {"id": key, "model": model, "choices": [{"index": 0, "delta": {}, "finish_reason": reason}]}


APIS = {"/messages": anthropic, "/responses": responses, ":streamGenerateContent": gemini, "/completions": completions}


def serve(folder):
    replies, numbers = json.loads((folder / "replies.json").read_text()), itertools.count()

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body, path = json.loads(self.rfile.read(int(self.headers["Content-Length"]))), self.path.split("?")[0]
            model = body.get("model") or path.rpartition("/")[2].partition(":")[0]
            if path.endswith(":generateContent"):  # Gemini's router asks a small model how hard the task is.
                rating = json.dumps({"complexity_reasoning": "Hard.", "complexity_score": 99})
                return self.send(200, "application/json", json.dumps(next(gemini(model, "", rating, tokens=9))))
            api = next((api for ending, api in APIS.items() if path.endswith(ending)), None)
            if not api:
                return self.send(404, "application/json", "{}")
            if api is completions and not body.get("tools"):  # It wants a title for the conversation.
                return self.stream(api, model, "title", {"text": "Some work"})
            with (folder / "requests.jsonl").open("a") as log:
                log.write(json.dumps({**body, "model": model}) + "\n")
            number = next(numbers)
            reply = dict(replies[min(number, len(replies) - 1)])
            model = reply.pop("model", model)
            if "error" in reply:
                error = {"type": "invalid_request_error", "code": 400, "message": reply["error"]}
                return self.send(400, "application/json", json.dumps({"type": "error", "error": error}))
            return self.stream(api, model, f"reply_{number}", reply)

        def stream(self, api, model, key, reply):
            events = (
                (f"event: {event['type']}\n" if "type" in event else "") + f"data: {json.dumps(event)}\n\n"
                for event in api(model, key, **reply)
            )
            ending = "data: [DONE]\n\n" if api is completions else ""
            return self.send(200, "text/event-stream", "".join(events) + ending, model)

        def send(self, status, kind, text, model=""):
            self.send_response(status)
            self.send_header("Content-Type", kind)
            self.send_header("Content-Length", str(len(text.encode())))
            self.send_header("OpenAI-Model", model)
            self.end_headers()
            self.wfile.write(text.encode())

        def log_message(self, *arguments):
            pass

    server = ThreadingHTTPServer(("127.0.0.1", PORT), Handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()


if __name__ == "__main__":
    with socket.socket() as handle:
        fcntl.ioctl(handle, _SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", _IFF_UP))
    serve(Path(sys.argv[1]))
    sys.exit(subprocess.call(sys.argv[2:]))
