"""A scripted model, which speaks each client's protocol and keeps what it was sent."""

import json
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count

PORT = 8471
ADDRESS = f"http://127.0.0.1:{PORT}"


def say(text):
    return {"text": text}


def call(tool, **arguments):
    """`tool` is the end of the name, since each client puts its own prefix before a server's tools."""
    return {"tool": tool, "arguments": arguments}


def offered(tools, namespace=None):
    """The name and the namespace of each tool in a request's `tools`."""
    for tool in tools or []:
        if inner := tool.get("tools") or tool.get("functionDeclarations"):
            yield from offered(inner, tool.get("name"))
        elif name := tool.get("function", tool).get("name"):
            yield name, namespace


class ScriptedModel(ThreadingHTTPServer):
    def __init__(self, script):
        super().__init__(("127.0.0.1", PORT), _Handler)
        self.script = list(script)
        self.requests = []
        self.numbers = count(1)

    def next_step(self, request):
        """A request without tools is the client's own, as for a title, and takes no step."""
        self.requests.append(request)
        tools = list(offered(request.get("tools")))
        step = self.script.pop(0) if tools and self.script else say("Done.")
        if "tool" in step:
            matching = (tool for tool in tools if tool[0].endswith(step["tool"]))
            name, namespace = next(matching, (step["tool"], None))
            step = step | {"tool": name, "namespace": namespace}
        return step | {"id": f"step{next(self.numbers)}"}


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["content-length"])))
        path = self.path.partition("?")[0]
        protocol = next((events for end, events in _PROTOCOLS.items() if path.endswith(end)), None)
        if not protocol:
            self.send_error(404)
            return
        self.send_response(200)
        self.send_header("content-type", "text/event-stream")
        self.end_headers()
        for event in protocol(self.server.next_step(request)):
            name = f"event: {event['type']}\n" if "type" in event else ""
            self.wfile.write(f"{name}data: {json.dumps(event)}\n\n".encode())

    def log_message(self, *_):
        pass


def _anthropic(step):
    if "tool" in step:
        block = {"type": "tool_use", "id": step["id"], "name": step["tool"], "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(step["arguments"])}
    else:
        block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": step["text"]}
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": step["id"], "type": "message", "role": "assistant", "model": "scripted", "content": []}
    yield {"type": "message_start", "message": message | {"usage": usage}}
    yield {"type": "content_block_start", "index": 0, "content_block": block}
    yield {"type": "content_block_delta", "index": 0, "delta": delta}
    yield {"type": "content_block_stop", "index": 0}
    reason = "tool_use" if "tool" in step else "end_turn"
    yield {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": usage}
    yield {"type": "message_stop"}


def _openai_responses(step):
    if "tool" in step:
        item = {"type": "function_call", "call_id": step["id"], "namespace": step["namespace"]}
        item |= _function(step)
    else:
        content = [{"type": "output_text", "text": step["text"]}]
        item = {"type": "message", "id": step["id"], "role": "assistant", "content": content}
    yield {"type": "response.output_item.done", "item": item}
    yield {"type": "response.completed", "response": {"id": step["id"]}}


def _openai_chat(step):
    if "tool" in step:
        calls = [{"index": 0, "id": step["id"], "type": "function", "function": _function(step)}]
        delta, reason = {"tool_calls": calls}, "tool_calls"
    else:
        delta, reason = {"content": step["text"]}, "stop"
    yield {"choices": [{"index": 0, "delta": {"role": "assistant", **delta}, "finish_reason": reason}]}


def _function(step):
    return {"name": step["tool"], "arguments": json.dumps(step["arguments"])}


def _gemini(step):
    if "tool" in step:
        part = {"functionCall": {"name": step["tool"], "args": step["arguments"]}}
    else:
        part = {"text": step["text"]}
    yield {"candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}]}


_PROTOCOLS = {
    "/messages": _anthropic,
    "/responses": _openai_responses,
    "/chat/completions": _openai_chat,
    ":streamGenerateContent": _gemini,
}
