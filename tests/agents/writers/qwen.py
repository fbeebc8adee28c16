import re

from tests.agents.steps import MODEL, SESSION_ID, Compact, Edit, Prompt, Read, Run, Say, iso
from tests.agents.writers.files import write_lines


def write(steps, home, folder):
    project = re.sub("[^A-Za-z0-9]", "-", str(folder))
    return write_lines(home / ".qwen/projects" / project / "chats" / f"{SESSION_ID}.jsonl", rows(steps, folder))


def rows(steps, folder):
    written = []
    for index, step in enumerate(steps):
        for row in step_rows(step, index, folder):
            links = {"uuid": f"row-{len(written)}", "parentUuid": written[-1]["uuid"] if written else None}
            written.append(links | {"sessionId": SESSION_ID, "timestamp": iso(index), "cwd": str(folder)} | row)
    return written


def step_rows(step, index, folder):
    outcome = "output"
    match step:
        case Prompt(text):
            return [message("user", {"text": text})]
        case Compact(summary):
            history = [{"role": "user", "parts": [{"text": summary}]}]
            return [system("chat_compression", info={"compressionStatus": 1}, compressedHistory=history)]
        case Say(text):
            return reply(step, {"text": text})
        case Run(command, output, code):
            name, args, outcome = "run_shell_command", {"command": command}, "error" if code else "output"
            output = f"Command: {command}\nDirectory: (root)\nOutput: {output}\nError: (none)\nExit Code: {code}"
            output += f"\nSignal: (none)\nProcess Group PGID: {4000 + index}"
        case Edit(path, old, new):
            name, output = "edit", "Updated."
            args = {"file_path": str(folder / path), "old_string": old, "new_string": new}
        case Read(path, output):
            name, args = "read_file", {"file_path": str(folder / path)}
    call = {"id": f"call_{index}", "name": name}
    result = message("tool_result", {"functionResponse": call | {"response": {outcome: output}}})
    return [*reply(step, {"functionCall": call | {"args": args}}), result]


def message(kind, part):
    return {"type": kind, "message": {"role": "model" if kind == "assistant" else "user", "parts": [part]}}


def system(subtype, **payload):
    return {"type": "system", "subtype": subtype, "systemPayload": payload}


def telemetry(tokens, **fields):
    counts = {"input_token_count": tokens.prompt, "cached_content_token_count": tokens.cache_read}
    counts |= {"output_token_count": tokens.output, "total_token_count": tokens.total}
    return system("ui_telemetry", uiEvent={"event.name": "qwen-code.api_response", "model": MODEL} | counts | fields)


def reply(step, part):
    tokens = step.tokens
    usage = {"promptTokenCount": tokens.prompt, "cachedContentTokenCount": tokens.cache_read}
    usage |= {"candidatesTokenCount": tokens.output, "thoughtsTokenCount": 1, "totalTokenCount": tokens.total}
    facts = {"model": MODEL, "usageMetadata": usage, "contextWindowSize": 200_000}
    return [telemetry(tokens), message("assistant", part) | facts]
