"""Plays prompts to a real client, from inside a network namespace. Reads a job on stdin, and prints what was seen."""

import json
import os
import subprocess
import sys
from pathlib import Path

from tests.guard.clients.model import Model


def claude_code(program, prompts, url):
    variables = {
        "ANTHROPIC_BASE_URL": url,
        "ANTHROPIC_API_KEY": "none",
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
    }
    streaming = ["-p", "--verbose", "--input-format", "stream-json", "--output-format", "stream-json"]
    permissions = ["--permission-mode", "manual", "--allowedTools", "Bash,Edit,Read,Agent,mcp__skribbl"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([program, *streaming, *permissions], env=os.environ | variables, **pipes) as client:
        for prompt in prompts:
            message = {"type": "user", "message": {"role": "user", "content": prompt}}
            print(json.dumps(message), file=client.stdin, flush=True)
            for line in client.stdout:
                yield line
                if json.loads(line)["type"] == "result":
                    break
        client.communicate()


def codex(program, prompts, url):
    provider = f'model_providers.mock={{name="mock", base_url="{url}/v1", wire_api="responses"}}'
    options = ["-c", provider, "-c", 'model_provider="mock"', "-m", "gpt-6.2-sol", "-s", "danger-full-access"]
    for prompt in prompts:  # nobody is there to trust the hooks, which the test has just written itself
        yield run([program, "exec", "--skip-git-repo-check", "--dangerously-bypass-hook-trust", *options, prompt])


def kimi_code(program, prompts, url):
    model = {"KIMI_MODEL_NAME": "kimi-for-coding", "KIMI_MODEL_API_KEY": "none", "KIMI_MODEL_BASE_URL": f"{url}/v1"}
    for prompt in prompts:
        yield run([program, "-p", prompt], **model, KIMI_DISABLE_TELEMETRY="1", KIMI_CODE_NO_AUTO_UPDATE="1")


def run(command, **variables):
    done = subprocess.run(command, env=os.environ | variables, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    return done.stdout + done.stderr


def main():
    job = json.load(sys.stdin)
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    os.chdir(Path(job["project"]))
    model = Model(job["steps"])
    client = {"claude-code": claude_code, "codex": codex, "kimi-code": kimi_code}[job["agent"]]
    shown = "".join(client(job["program"], job["prompts"], model.url))
    json.dump({"shown": shown, "requests": model.requests}, sys.stdout)


if __name__ == "__main__":
    main()
