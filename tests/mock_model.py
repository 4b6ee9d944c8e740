"""A scripted model on loopback, which speaks each agent host's API as server-sent events."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple


class Call(NamedTuple):
    tool: str
    arguments: dict | str
    remark: str = ""
    namespace: str | None = None


def anthropic(step, id):
    if isinstance(step, Call):
        block = {"type": "tool_use", "id": id, "name": step.tool, "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(step.arguments)}
    else:
        block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": step}
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {
        "id": f"msg_{id}",
        "role": "assistant",
        "model": "mock",
        "content": [],
        "usage": usage,
    }
    ending = {"stop_reason": "tool_use" if isinstance(step, Call) else "end_turn"}
    return [
        {"type": "message_start", "message": {"type": "message", **message}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": ending, "usage": usage},
        {"type": "message_stop"},
    ]


def responses(step, id):
    if not isinstance(step, Call):
        content = [{"type": "output_text", "text": step}]
        item = {"type": "message", "role": "assistant", "content": content}
    elif isinstance(step.arguments, str):
        item = {
            "type": "custom_tool_call",
            "call_id": id,
            "name": step.tool,
            "input": step.arguments,
        }
    else:
        item = {"type": "function_call", "call_id": id, "name": step.tool}
        item |= {"arguments": json.dumps(step.arguments), "namespace": step.namespace}
    usage = {"input_tokens": 1, "output_tokens": 1, "total_tokens": 2}
    return [
        {"type": "response.created", "response": {"id": id}},
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": {"id": id, "usage": usage}},
    ]


def gemini(step, id):
    is_call = isinstance(step, Call)
    part = (
        {"functionCall": {"name": step.tool, "args": step.arguments}} if is_call else {"text": step}
    )
    return [
        {"candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}]}
    ]


def chat(step, id):
    delta, ending = {"role": "assistant", "content": step}, "stop"
    if isinstance(step, Call):
        function = {"name": step.tool, "arguments": json.dumps(step.arguments)}
        call = {"index": 0, "id": id, "type": "function", "function": function}
        delta, ending = delta | {"content": step.remark, "tool_calls": [call]}, "tool_calls"
    chunk = {"id": id, "object": "chat.completion.chunk", "model": "mock"}
    return [
        chunk | {"choices": [{"index": 0, "delta": delta}]},
        chunk | {"choices": [{"index": 0, "delta": {}, "finish_reason": ending}]},
    ]


APIS = {"/messages": anthropic, "/responses": responses, ":stream": gemini, "/chat/": chat}


@contextmanager
def mock_model(next_step):
    """Yields the URL. `next_step` is given each request that offers tools, as text."""
    requests = iter(range(10**6))

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["Content-Length"])).decode()
            api = next((api for part, api in APIS.items() if part in self.path), None)
            if api is None or "count_tokens" in self.path:
                self.send_error(404)
                return
            step = next_step(body) if json.loads(body).get("tools") else "A title"
            self.send_response(200)
            self.send_header("Content-Type", "text/event-stream")
            self.end_headers()
            for event in api(step, f"call_{next(requests)}"):
                name = f"event: {event['type']}\n" if "type" in event else ""
                self.wfile.write(f"{name}data: {json.dumps(event)}\n\n".encode())
            if api is chat:
                self.wfile.write(b"data: [DONE]\n\n")

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
