"""A scripted model on loopback, which speaks just enough of the three clients' APIs."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

SUMMARY = {"text": "<summary>Some work was done on the cart.</summary>"}


class Model(ThreadingHTTPServer):
    """A step is `{"text": ...}`, `{"tool": ..., "input": ...}` or `{"status": ...}`, and may give its `tokens`."""

    def __init__(self, steps):
        super().__init__(("127.0.0.1", 0), Handler)
        self.steps = list(steps)
        self.requests = []  # as (whether it is a step of the conversation, body)
        self.url = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def answer(self, body):
        request = json.loads(body)
        offers_tools = request.get("tools") or '"additional_tools"' in body
        is_step = bool(offers_tools) and "<summary>" not in json.dumps(request.get("messages", [])[-1:])
        self.requests.append((is_step, body))
        step = (self.steps.pop(0) if self.steps else {"text": "Done."}) if is_step else SUMMARY
        return {"id": len(self.requests), "model": request["model"], "tokens": 20_000, **step}


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["content-length"])).decode()
        if (api := APIS.get(self.path.partition("?")[0])) is None:
            self.send_error(404)
            return
        step = self.server.answer(body)
        if "status" in step:
            self.send_error(step["status"])
            return
        self.send_response(200)
        self.send_header("content-type", "text/event-stream")
        self.end_headers()
        for event in api(step):
            name = f"event: {event['type']}\n" if "type" in event else ""
            self.wfile.write(f"{name}data: {json.dumps(event)}\n\n".encode())

    def log_message(self, *_):
        pass


def messages(step):
    usage = {"input_tokens": step["tokens"], "output_tokens": 50}
    message = {"id": f"msg_{step['id']}", "type": "message", "role": "assistant", "model": step["model"]}
    if "tool" in step:
        block = {"type": "tool_use", "id": f"toolu_{step['id']}", "name": step["tool"], "input": {}}
        delta, reason = {"type": "input_json_delta", "partial_json": json.dumps(step["input"])}, "tool_use"
    else:
        block, delta, reason = {"type": "text", "text": ""}, {"type": "text_delta", "text": step["text"]}, "end_turn"
    yield {"type": "message_start", "message": {**message, "content": [], "usage": usage}}
    yield {"type": "content_block_start", "index": 0, "content_block": block}
    yield {"type": "content_block_delta", "index": 0, "delta": delta}
    yield {"type": "content_block_stop", "index": 0}
    yield {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": usage}
    yield {"type": "message_stop"}


def responses(step):
    if "tool" in step:
        item = {
            "type": "custom_tool_call",
            "call_id": f"call_{step['id']}",
            "name": step["tool"],
            "input": step["input"],
        }
    else:
        item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": step["text"]}]}
    usage = {"input_tokens": step["tokens"], "output_tokens": 50, "total_tokens": step["tokens"] + 50}
    yield {"type": "response.output_item.done", "item": item}
    yield {"type": "response.completed", "response": {"id": f"resp_{step['id']}", "usage": usage}}


def completions(step):
    if "tool" in step:
        function = {"name": step["tool"], "arguments": json.dumps(step["input"])}
        delta = {"tool_calls": [{"index": 0, "id": f"call_{step['id']}", "type": "function", "function": function}]}
    else:
        delta = {"content": step["text"]}
    choice = {"index": 0, "delta": delta, "finish_reason": "tool_calls" if "tool" in step else "stop"}
    usage = {"prompt_tokens": step["tokens"], "completion_tokens": 50, "total_tokens": step["tokens"] + 50}
    yield {"id": f"chunk_{step['id']}", "model": step["model"], "choices": [choice], "usage": usage}


APIS = {"/v1/messages": messages, "/v1/responses": responses, "/v1/chat/completions": completions}
