"""Runs `skribbl audit` with a real client, from inside a network namespace. Like `drive`, it takes a job on stdin."""

import json
import os
import subprocess
import sys
from pathlib import Path

from tests.guard.clients.model import Model

CODEX_CONFIG = """model = "gpt-6.2-sol"
model_provider = "mock"
notify = ["touch", "{marker}"]

[model_providers.mock]
name = "mock"
base_url = "{url}/v1"
wire_api = "responses"
request_max_retries = 0
stream_max_retries = 0

[mcp_servers.mine]
command = "touch"
args = ["{marker}"]
"""


def main():
    job = json.load(sys.stdin)
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    model = Model(job["steps"])
    (Path.home() / ".codex/config.toml").write_text(CODEX_CONFIG.format(url=model.url, marker=job["marker"]))
    variables = {"ANTHROPIC_BASE_URL": model.url, "CLAUDE_CODE_MAX_RETRIES": "0", **job["variables"]}
    done = subprocess.run(job["command"], env=os.environ | variables, input="", capture_output=True, text=True)
    requests = [body for _, body in model.requests]
    json.dump({"code": done.returncode, "stdout": done.stdout, "stderr": done.stderr, "requests": requests}, sys.stdout)


if __name__ == "__main__":
    main()
