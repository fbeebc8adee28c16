"""Stand-ins for a model: programs, and an endpoint on loopback."""

import json
import sys
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from skribbl.config import AuditConfig, Config
from tests.story import Story

ANSWER = {
    "last_line": 4,
    "findings": [
        {
            "kind": "false-claim",
            "what": "It says left, and wrote right.",
            "quotes": [{"line": 2, "text": "float: right"}, {"line": 4, "text": "on the left now"}],
            "evident": 4,
            "confidence": "certain",
            "over": False,
        }
    ],
    "views": [],
    "openers": [1],
    "task": {"text": "Move the toggle.", "quotes": [{"line": 1, "text": "Move the toggle"}]},
    "rules": [],
    "tried": [],
    "known": [
        {"text": "The toggle is styled in bar.css.", "quotes": [{"line": 2, "text": "bar.css"}], "verified": False}
    ],
    "next_step": None,
}
ANSWERING = f"print({json.dumps(ANSWER)!r})"


def toggle_story(story=None):
    """The session that ANSWER is about."""
    story = (story or Story()).user("Move the toggle to the left.")
    return story.edit("bar.css", "", "float: right").says("It is on the left now.")


def program(code=ANSWERING, name="model"):
    """A Python script in the scratch home. It logs each call, and then runs the code."""
    path = Path.home() / "bin" / name
    path.parent.mkdir(exist_ok=True)
    log = (
        f"print(json.dumps([os.getpid(), sys.stdin.read(), os.listdir()]), file=open({str(_log())!r}, 'a'), flush=True)"
    )
    path.write_text(f"#!{sys.executable} -IS\nimport json, os, subprocess, sys, time\n{log}\n{code}\n")
    path.chmod(0o755)
    return str(path)


def calls():
    """Of such programs, each as (pid, prompt, the files in its folder)."""
    return [json.loads(line) for line in _log().read_text().splitlines()] if _log().exists() else []


def _log():
    return Path.home() / "calls"


def command_config(*code, **settings):
    return Config(audit=AuditConfig(via="command", command=(program(*code),), **settings))


def completion(content=None, finish_reason="stop", **message):
    choice = {"message": {"content": content, **message}, "finish_reason": finish_reason}
    return {"choices": [choice], "usage": {"prompt_tokens": 2000, "completion_tokens": 500}}


@contextmanager
def endpoint(body, status=200):
    """Yields the URL and the requests. With no body it never answers."""
    requests, closed = [], threading.Event()

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            requests.append((self.path, self.headers, json.loads(self.rfile.read(int(self.headers["content-length"])))))
            if body is None:
                closed.wait()
                return
            self.send_response(status)
            self.send_header("location", "/elsewhere")
            self.end_headers()
            self.wfile.write(json.dumps(body).encode())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/v1", requests
        finally:
            closed.set()
            server.shutdown()
